"""``mindloft doctor``.

It only looks, so it works while the window is open and when the database is damaged.
"""

import asyncio
import os
import platform
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import msgspec

from mindloft import __version__
from mindloft.cli.command import Report
from mindloft.coach import supplies
from mindloft.core import display
from mindloft.core.errors import MindloftError
from mindloft.core.folders import Folders
from mindloft.core.text import format_size
from mindloft.foundation import catalogue, hardware
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.foundation.gguf_header import read_header
from mindloft.foundation.options import Task
from mindloft.foundation.pool import ASSIGNED
from mindloft.foundation.specs import ModelSpec, ServerModel
from mindloft.specialists.sandbox.bubblewrap import bubblewrap_works
from mindloft.store import opening
from mindloft.store.secrets import system_keyring

_SET_UP = "python3 installer/start.py"


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str = ""


def examine(folders: Folders) -> Report:
    memory = f"{format_size(hardware.total_memory())} of memory, {hardware.threads()} cores for the model"
    database = _database(folders.database)
    findings = [
        Finding("Mindloft", True, f"{__version__} on Python {platform.python_version()}"),
        Finding("computer", True, memory),
        _llama(),
        _window(),
        _folder("data folder", folders.home, "MINDLOFT_HOME"),
        _folder("models folder", folders.models, "MINDLOFT_MODELS"),
        database,
        _chat_model(folders, readable=database.ok and folders.database.exists()),
        _search_models(folders),
        _stockfish(folders),
        _sandbox(),
        _keyring(),
    ]
    lines = [
        f"{'ok     ' if each.ok else 'MISSING'} {each.name}: {each.detail}"
        + (f"\n        {each.fix}" if each.fix else "")
        for each in findings
    ]
    return Report({"ok": all(each.ok for each in findings), "checks": findings}, "\n".join(lines))


def _llama() -> Finding:
    probe = "import llama_cpp; print(llama_cpp.llama_supports_gpu_offload())"
    done = subprocess.run([sys.executable, "-P", "-c", probe], capture_output=True, text=True, check=False)
    if done.returncode:
        return Finding(
            "llama.cpp", False, "it is not installed, or does not load", f"Delete .venv and run: {_SET_UP}"
        )
    device = "with GPU support" if "True" in done.stdout else "on the CPU"
    return Finding("llama.cpp", True, f"llama-cpp-python {metadata.version('llama-cpp-python')}, {device}")


def _window() -> Finding:
    if missing := display.missing_qt_libraries():
        return Finding(
            "window", False, f"Qt needs {', '.join(missing)}", f"Run: {display.install_line(missing)}"
        )
    if not display.has_display():
        return Finding("window", False, "there is no display", f'Use a desktop, or: {_SET_UP} ask "Hello"')
    return Finding("window", True, f"Qt {metadata.version('pyside6-essentials')}")


def _folder(name: str, path: Path, variable: str) -> Finding:
    existing = next(each for each in (path, *path.parents) if each.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        return Finding(
            name, False, f"{path} cannot be written to", f"Set {variable} to a folder of your own."
        )
    return Finding(name, True, f"{path} ({format_size(shutil.disk_usage(existing).free)} free)")


def _database(path: Path) -> Finding:
    try:
        opening.require_present(path)
        return Finding(
            "database", True, f"format {opening.check(path)}" if path.exists() else "not created yet"
        )
    except MindloftError as error:
        return Finding("database", False, "it cannot be opened", str(error))


def _chat_model(folders: Folders, readable: bool) -> Finding:
    chosen, added = _stored_models(folders.database) if readable else ("", {})
    name = os.environ.get("MINDLOFT_MODEL") or chosen or catalogue.suggest(hardware.memory_budget()).id
    listing = catalogue.find_listing(name)
    model = listing.model(folders.models) if listing else added.get(name)
    if isinstance(model, ServerModel):
        return Finding("chat model", True, f"{model.name}, {model.place}")
    if listing and model and not model.installed:
        detail = f"{model.name} ({format_size(model.size)}) is not downloaded"
        return Finding("chat model", False, detail, f"Run: {_SET_UP} models add {model.id}")
    path = model.path if model else Path(name)
    try:
        size = read_header(path).size
    except (MindloftError, OSError) as error:
        return Finding("chat model", False, str(error), f"Choose another from: {_SET_UP} models list")
    return Finding("chat model", True, f"{model.name if model else path.name} ({format_size(size)})")


def _stored_models(path: Path) -> tuple[str, dict[str, ModelSpec]]:
    try:
        with closing(opening.connect(path)) as db:
            row = db.execute("SELECT value FROM settings WHERE key = ?", (ASSIGNED.key,)).fetchone()
            added = {
                key: msgspec.json.decode(body, type=ModelSpec)
                for key, body in db.execute("SELECT * FROM models")
            }
    except sqlite3.OperationalError:  # A format from before the pool.
        return "", {}
    return (msgspec.json.decode(row[0]).get(Task.REPLY, "") if row else ""), added


def _search_models(folders: Folders) -> Finding:
    if Encoders(folders.models).has(DEFAULT_EMBEDDER):
        return Finding("search models", True, "ready for memory and documents")
    fix = f"They download on first use, or run: {_SET_UP} memory embedder {DEFAULT_EMBEDDER}"
    return Finding("search models", False, "not downloaded (1.4 GB, which take 450 MB once prepared)", fix)


def _stockfish(folders: Folders) -> Finding:
    if path := supplies.find_engine(folders.chess):
        return Finding("Stockfish", True, str(path))
    return Finding("Stockfish", False, "not found in the usual places", f"Run: {_SET_UP} chess engine [FILE]")


def _sandbox() -> Finding:
    full = asyncio.run(bubblewrap_works())
    return Finding(
        "sandbox",
        True,
        "full Python, under bubblewrap"
        if full
        else "Monty, a subset of Python; on Linux, bubblewrap gives all of it",
    )


def _keyring() -> Finding:
    if backend := system_keyring():
        return Finding("keyring", True, backend.name)
    fix = "Only a server's key needs one. On Linux, install and start GNOME Keyring or KWallet."
    return Finding("keyring", False, "none found, so keys last for one run", fix)
