"""Where set-up keeps things, and how it runs other programs. All its output goes to stderr."""

import os
import re
import subprocess
import sys
import time
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

_PROGRESS = re.compile(r"\[\s*\d+(/\d+|%)\]|^(Collecting|Downloading|Processing|Installing|Setting up) \S+")
_LOG_EVERY_S = 10.0


class SetupError(Exception):
    """Its message says what to do."""


def cache_folder() -> Path:
    """Per user, so that a second checkout need not build or fetch anything again."""
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA", Path.home())) / "mindloft" / "Cache"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "mindloft"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mindloft"


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(label: str, command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> None:
    """Show the command's progress under ``label``; if it fails, raise SetupError with its last lines."""
    say(f"{label}...")
    tail: deque[str] = deque(maxlen=20)
    live, logged = sys.stderr.isatty(), time.monotonic()
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        env={**os.environ, "PYTHONUNBUFFERED": "1", **(variables or {})},
    ) as process:
        for line in process.stdout or ():
            tail.append(line.rstrip())
            if not (match := _PROGRESS.search(line.strip())):
                continue
            if live:
                print(f"\r\x1b[K  {match[0][:70]}", end="", file=sys.stderr, flush=True)
            elif time.monotonic() - logged > _LOG_EVERY_S:
                logged = time.monotonic()
                say(f"  {match[0][:70]}")
    if live:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    if process.returncode:
        raise SetupError("\n".join([f"{label} failed.", *tail, "Run the same command to try again."]))


def pip(
    label: str, *arguments: str | Path, variables: Mapping[str, str] | None = None, python: Path | None = None
) -> None:
    run(
        label,
        [python or PYTHON, "-m", "pip", "--disable-pip-version-check", "--no-input", *arguments],
        variables,
    )


def works(code: str) -> bool:
    """Whether the environment's Python can run ``code``."""
    return (
        PYTHON.exists()
        and subprocess.run([PYTHON, "-c", code], capture_output=True, check=False).returncode == 0
    )
