"""What must hold before anything is downloaded. Each failure is one sentence on what to do."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import system_packages
from running import VENV, SetupError

SYSTEMS = {
    "linux-x86_64": "x86_64-manylinux_2_34",
    "linux-aarch64": "aarch64-manylinux_2_39",
    "macosx-arm64": "aarch64-apple-darwin",
    "win-amd64": "x86_64-pc-windows-msvc",
}
"""Those for which every package has a wheel, each with uv's name for it."""
LEAST_MACOS = (14, 0)
_LEAST_GLIBC = {
    "x86_64": ("2.34", "Ubuntu 22.04 or Debian 12"),
    "aarch64": ("2.39", "Ubuntu 24.04 or Debian 13"),
}
_LONGEST_PATH = 259
_DEEPEST_FILE = len(r"\Lib\site-packages" + "\\") + 171
"""Below .venv. It is a licence in torch."""
_LONG_PATHS = (
    "switch on “Enable long paths” in Windows' Settings, under System, Advanced "
    "(or set LongPathsEnabled to 1 in the registry)"
)


def require_supported() -> None:
    if problem := system_problem() or path_problem():
        raise SetupError(problem)


def system_problem() -> str:
    system, machine = sysconfig.get_platform().partition("-")[0], platform.machine().lower()
    if sys.maxsize < 2**32 or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "This Python is 32-bit or free-threaded: install the usual 64-bit one, and run this with it."
    if system == "macosx" and machine != "arm64":
        return (
            "Mindloft needs a Mac with Apple silicon: if this is one, run this with a Python made for it, "
            "and not for Intel."
        )
    if sysconfig.get_platform() == "win-arm64":
        return "Some packages are not made for Windows on ARM: install Python for x64, and run this with it."
    if system == "macosx" and _version(platform.mac_ver()[0]) < LEAST_MACOS:
        return f"Mindloft needs macOS {LEAST_MACOS[0]} or later: update it in System Settings."
    if system != "win" and f"{system}-{machine}" not in SYSTEMS:
        return "Mindloft is not made for this system: use Linux, Windows or macOS, on x86-64 or 64-bit ARM."
    if system == "linux":
        (library, version), (least, examples) = platform.libc_ver(), _LEAST_GLIBC[machine]
        if library != "glibc" or _version(version) < _version(least):
            return f"Mindloft needs glibc {least} or later: use a system as new as {examples}."
    return ""


def path_problem() -> str:
    if len(str(VENV)) + _DEEPEST_FILE <= _LONGEST_PATH or allows_long_paths():
        return ""
    return rf"This folder's path is too long for Windows: move it to one like C:\Mindloft, or {_LONG_PATHS}."


def require_compiler() -> None:
    """For building llama.cpp."""
    purpose = "llama.cpp must be built here, which needs a C++ compiler"
    if not has_compiler():
        if platform.system() == "Darwin":
            raise SetupError(f"{purpose}: run `xcode-select --install`, and then this again.")
        if platform.system() == "Windows":
            raise SetupError(
                f"{purpose}: install Visual Studio's Build Tools with “Desktop development with C++”."
            )
        system_packages.require(["build-essential"], purpose)
    if not allows_long_paths():
        raise SetupError(f"llama.cpp must be built here, and its source has long paths: {_LONG_PATHS}.")


def has_compiler() -> bool:
    if platform.system() == "Darwin":  # There, c++ always exists, and only offers to install the compiler.
        return bool(_output("xcode-select", "--print-path"))
    if platform.system() == "Windows" and not shutil.which("cl"):
        finder = Path(
            os.environ.get("PROGRAMFILES(X86)", ""), "Microsoft Visual Studio/Installer/vswhere.exe"
        )
        tools = "Microsoft.VisualStudio.Component.VC.Tools.x86.x64"
        if _output(finder, "-products", "*", "-requires", tools, "-property", "installationPath"):
            return True
    return bool(os.environ.get("CXX")) or any(map(shutil.which, ("c++", "cl")))


def allows_long_paths() -> bool:
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(
                winreg.HKEY_LOCAL_MACHINE, r"SYSTEM\CurrentControlSet\Control\FileSystem"
            ) as key:
                return bool(winreg.QueryValueEx(key, "LongPathsEnabled")[0])
        except OSError:
            return False
    return True


def _version(text: str) -> tuple[int, ...]:
    return tuple(int(part) for part in f"{text}.0".split(".")[:2] if part.isdigit())


def _output(*command: str | Path) -> bytes:
    try:
        return subprocess.run(command, capture_output=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return b""
