"""Whether a window can open here. The installer imports this too, so it uses the standard library alone."""

import ctypes
import os
import sys
from typing import Protocol

_DEBIAN_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}

NO_DISPLAY = (
    "There is no display, so the window cannot open. You can still chat from here:\n"
    '  python3 installer/start.py ask "Hello"'
)


class AnswerCall(Protocol):
    def __call__(self, *, quick: bool = False) -> None:
        """Bring the open window forward for a second launch, or its Quick ask box."""


def has_display() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(os.environ.get(name) for name in variables)


def missing_qt_libraries() -> dict[str, str]:
    """The system libraries that Qt needs and cannot find, each with its Debian package."""
    missing = {}
    for library, package in _DEBIAN_PACKAGES.items() if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library, os.RTLD_LAZY)
        except OSError:
            missing[library] = package
    return missing


def install_line(missing: dict[str, str]) -> str:
    """One line to paste that installs ``missing``."""
    from shutil import which

    if not which("apt-get") and (tool := next(filter(which, ("dnf", "zypper")), None)):
        return f"sudo {tool} install " + " ".join(f"'{library}()(64bit)'" for library in missing)
    return f"sudo apt-get install {' '.join(missing.values())}"
