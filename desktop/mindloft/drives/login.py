"""Starting Mindloft, in the tray, when the user logs in, and from the applications menu."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from mindloft.core.errors import InputError
from mindloft.core.folders import RESOURCES, writing

_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_NAME = "Mindloft"
PORTAL_ID = "app.mindloft.QuickAsk"
_MENU_LINES = "Comment=Personal agents that run offline\nCategories=Utility;\nStartupWMClass=Mindloft\n"


def _entry() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / "app.mindloft.plist"
    return (
        Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "autostart" / "mindloft.desktop"
    )


def starts_at_login() -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, _NAME)[0])
        return False
    return _entry().exists()


def start_at_login(home: Path, wanted: bool) -> None:
    """``home`` is the data folder, which a login session would not know from its environment."""
    command = [*_launcher(), "--background", "--home", str(home)]
    if sys.platform == "win32":
        import winreg

        command[0] = str(Path(sys.executable).with_name("pythonw.exe"))
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key, suppress(FileNotFoundError):
            if wanted:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(command))
            else:
                winreg.DeleteValue(key, _NAME)
    elif wanted:
        _entry().parent.mkdir(parents=True, exist_ok=True)
        with writing(_entry()) as file:
            file.write(_launch_agent(command) if sys.platform == "darwin" else _desktop_entry(command))
    else:
        _entry().unlink(missing_ok=True)


def _launch_agent(command: list[str]) -> str:
    return plistlib.dumps({"Label": "app.mindloft", "ProgramArguments": command, "RunAtLoad": True}).decode()


def menu_files() -> list[Path]:
    """The entry, its icon, and the portal's entry. Elsewhere than on Linux, the menu shows the bundle."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    files = [data / "applications" / "mindloft.desktop", data / "icons/hicolor/scalable/apps/mindloft.svg"]
    files.append(data / "applications" / f"{PORTAL_ID}.desktop")
    return files if sys.platform == "linux" else []


def add_to_menu() -> Path:
    if not menu_files():
        raise InputError("Only Linux needs a menu entry to be added.")
    entry, icon, _ = menu_files()
    for path, text in (
        (icon, (RESOURCES / "icons" / "mindloft.svg").read_text("utf-8")),
        (entry, _desktop_entry(_launcher()) + f"Icon={icon}\n{_MENU_LINES}"),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing(path) as file:
            file.write(text)
    return entry


def add_portal_entry() -> None:
    """Wayland's portal gives a shortcut only to a program that it can find an entry for."""
    entry = menu_files()[-1]
    entry.parent.mkdir(parents=True, exist_ok=True)
    with writing(entry) as file:
        file.write(_desktop_entry([*_launcher(), "quick"]) + "NoDisplay=true\n")


def _launcher() -> list[str]:
    """A bundle has a script of its own, which sets its environment."""
    script = os.environ.get("MINDLOFT_LAUNCHER")
    return [script] if script else [sys.executable, "-P", "-m", "mindloft"]


def _desktop_entry(command: list[str]) -> str:
    """An argument is escaped once for its quotes, and again as a value of the file."""
    quoted = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", each) + '"' for each in command)
    line = quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    return f"[Desktop Entry]\nType=Application\nName={_NAME}\nExec={line}\n"
