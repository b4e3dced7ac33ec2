"""Installing system packages where we may, and otherwise naming them."""

import os
import shutil
import sys
from collections.abc import Iterable

from running import ROOT, SetupError, run, say

sys.path.append(str(ROOT / "desktop"))

from mindloft.core import display


def try_to_install(packages: Iterable[str]) -> bool:
    """Only root on Debian and its relatives can."""
    if sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("apt-get"):
        return False
    names = list(packages)
    try:
        run("Refreshing the system's package lists", ["apt-get", "update"])
    except SetupError:
        say("That failed; trying with the lists as they are.")
    install = ["apt-get", "install", "--yes", "--no-install-recommends", *names]
    run(f"Installing {', '.join(names)}", install, {"DEBIAN_FRONTEND": "noninteractive"})
    return True


def require(packages: list[str], purpose: str) -> None:
    if not try_to_install(packages):
        raise SetupError(f"{purpose}. On Debian or Ubuntu:\n  sudo apt-get install {' '.join(packages)}")


def provide_qt_libraries(*, name_them: bool) -> None:
    """Not fatal: the command line works without them."""
    if not (missing := display.missing_qt_libraries()):
        return
    try:
        installed = try_to_install(missing.values())
    except SetupError as error:
        installed = False
        say(str(error))
    if name_them and not installed:
        say(f"The window needs some system libraries. Install them with:\n  {display.install_line(missing)}")
