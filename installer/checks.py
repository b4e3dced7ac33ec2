"""The test command: fetch the real programs that the tests use, then run the linters and pytest."""

import os
import shutil
import subprocess
import sys

import system_packages
from running import PYTHON, ROOT, cache_folder, run, say

_TEST_PROGRAMS = {
    "bwrap": "bubblewrap",
    "strace": "strace",
    "pulseaudio": "pulseaudio",
    "paplay": "pulseaudio-utils",
    "dbus-daemon": "dbus",
    "gnome-keyring-daemon": "gnome-keyring",
    "Xvfb": "xvfb",
    "xdotool": "xdotool",
}
_LINTERS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",))
_ON_EVERY_CORE = ("--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal")


def run_checks(pytest_arguments: list[str]) -> int:
    _provide_programs()
    commands = [*(() if pytest_arguments else _LINTERS), ("pytest", *_ON_EVERY_CORE, *pytest_arguments)]
    # Without bytecode, each process that a test starts would compile torch or the tests' own packages anew.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    failed = []
    for program, *arguments in commands:
        say(f"== {' '.join([program, *arguments])}")
        module = [PYTHON.with_name(program)] if program == "lint-imports" else [PYTHON, "-m", program]
        if subprocess.call([*module, *arguments], cwd=ROOT, env=variables):
            failed.append(program)
    if failed:
        say(f"Failed: {', '.join(failed)}")
    return int(bool(failed))


def _provide_programs() -> None:
    """A test whose program is missing is skipped with the reason, except in CI, where it fails."""
    missing = [package for program, package in _TEST_PROGRAMS.items() if not shutil.which(program)]
    if missing and sys.platform == "linux" and not system_packages.try_to_install(missing):
        say(f"Some tests need: sudo apt-get install {' '.join(missing)}")
    prefix = cache_folder() / "llama-server"
    if shutil.which("llama-server") or (prefix / "bin" / "llama-server").exists():
        return
    if conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None):
        shutil.rmtree(prefix, ignore_errors=True)
        create = [
            conda,
            "create",
            "--yes",
            "--prefix",
            str(prefix),
            "--override-channels",
            "--channel",
            "conda-forge",
        ]
        run("Installing llama-server from conda-forge", [*create, "llama.cpp=*=cpu*"])
    else:
        say("Some tests need llama-server on PATH, or micromamba to fetch it with.")
