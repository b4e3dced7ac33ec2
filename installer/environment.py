"""Bringing .venv into line with the lock files. When it already is, this only reads a few small files."""

import hashlib
import importlib.util
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from running import PYTHON, ROOT, VENV, SetupError, pip, run, say, works

LOCKS = ROOT / "installer" / "locks"
EXTRAS = {"ocr": "rapidocr", "speech": "faster_whisper", "torch": "transformers"}
"""The groups that wait for their first use, each with a package that shows it to be there."""
LLAMA = "llama-cpp-python"


def prepare(*, testing: bool, window: bool) -> None:
    extras = [group for group in EXTRAS if testing or _is_there(group)]
    groups = ["app", *extras, *(["test"] if testing else [])]
    if stale := not all(map(is_current, groups)):
        provide(groups)
    if stale or window or testing:
        import system_packages

        system_packages.provide_qt_libraries(name_them=not window)  # The window names them itself.
    if stale or testing:
        try:
            run("Looking for Stockfish", [PYTHON, ROOT / "installer" / "fetch_chess.py"])
        except SetupError as error:  # The app tries again when chess is first wanted.
            say(f"That can wait. {error}")


def provide(groups: list[str]) -> None:
    import llama_wheel
    import preflight

    preflight.require_supported()
    with _exclusively():
        _ensure_venv()
        if not is_current("app"):
            llama_wheel.make_sure_of(pinned(LLAMA))
        for group in groups:
            if not is_current(group):
                _install(group)


def is_current(group: str) -> bool:
    stamp = stamp_of(group)
    return PYTHON.exists() and stamp.exists() and stamp.read_text() == _fingerprint(group)


def locked(group: str) -> list[str]:
    return [line for line in (LOCKS / f"{group}.txt").read_text().splitlines() if not line.startswith("#")]


def pinned(package: str, group: str = "app") -> str:
    """Its line in the group's lock, if it has one."""
    return next((line for line in locked(group) if line.startswith(f"{package}==")), "")


def _is_there(group: str) -> bool:
    """One that was cut off halfway is left for its next use, so that starting needs no network."""
    return any((site / EXTRAS[group]).exists() for site in _sites()) and not _unfinished(group).exists()


def _sites() -> list[Path]:
    return [VENV / "Lib" / "site-packages", *VENV.glob("lib/*/site-packages")]


def stamp_of(group: str) -> Path:
    return VENV / f"{group}.ready"


def _unfinished(group: str) -> Path:
    """The app looks for this file too."""
    return VENV / f"{group}.unfinished"


def _fingerprint(group: str) -> str:
    """Changes when a pull changes what is needed, or when the checkout moves."""
    wanted = (LOCKS / f"{group}.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    return hashlib.sha256(wanted + bytes(ROOT)).hexdigest()


@contextmanager
def _exclusively() -> Iterator[None]:
    """Commands started together set up once."""
    sys.path.append(str(ROOT / "desktop"))
    from mindloft.core.locks import FileLock

    VENV.mkdir(exist_ok=True)
    lock = FileLock(VENV / "setup.lock")
    if not lock.acquire():
        say("Waiting for another set-up to finish...")
    while not lock.acquire():
        time.sleep(0.5)
    try:
        yield
    finally:
        lock.release()


def _ensure_venv() -> None:
    if works("import pip._internal.cli.main"):
        return
    import shutil

    import system_packages

    if not importlib.util.find_spec("ensurepip"):
        system_packages.require(
            [f"python3.{sys.version_info.minor}-venv"], "This Python lacks its venv module"
        )
    for entry in VENV.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry.name != "setup.lock":
            entry.unlink()
    run("Creating .venv", [sys.executable, "-m", "venv", VENV])


def _install(group: str) -> None:
    import llama_wheel

    llama, torch = pinned(LLAMA, group), pinned("torch", group)
    # An install that was cut off can leave a package recorded as installed with files missing.
    repair = ["--force-reinstall"] if _unfinished(group).exists() else []
    _unfinished(group).touch()
    with tempfile.TemporaryDirectory() as folder:
        requirements = Path(folder, "requirements.txt")
        requirements.write_text("\n".join(line for line in locked(group) if line not in (llama, torch)))
        plain = ("install", "--no-deps", "--no-compile")
        pip(f"Installing the {group} packages", *plain, *repair, "-r", requirements)
    # A GPU build that the user installed is left alone.
    if torch and not works(f"import torch; assert torch.__version__.startswith({torch.split('==')[1]!r})"):
        install_torch(torch)
    _unfinished(group).unlink()
    if llama:
        llama_wheel.install(llama)
    if group == "app":
        pip("Installing Mindloft", "install", "--no-deps", "--no-build-isolation", "--editable", ROOT)
        _point_at_the_source()
    if group not in ("test", "torch"):
        _compile()
    stamp_of(group).write_text(_fingerprint(group))


def _point_at_the_source() -> None:
    """By a relative path. On Windows, Python misreads any letter outside ASCII in the one that pip wrote."""
    for site in _sites():
        for pointer in site.glob("*mindloft*.pth"):
            pointer.write_text(os.path.relpath(ROOT / "desktop", site) + "\n")


def _compile() -> None:
    """Where Python is told to write no bytecode, every start would otherwise take several times as long.

    The large packages that only a conversion imports are left out.
    """
    rarely = r"[\\/](torch|transformers|sympy|scipy|sklearn|networkx|mpmath|pip|onnx|tests?)[\\/]"
    with suppress(SetupError):  # Some packages hold files that are not meant to compile.
        folders = [*VENV.glob("[Ll]ib"), ROOT / "desktop"]
        run("Compiling", [PYTHON, "-m", "compileall", "-qq", "-j0", "-x", rarely, *folders])


def install_torch(requirement: str, python: Path = PYTHON) -> None:
    """On Linux the usual build brings gigabytes of CUDA."""
    plain = ("install", "--no-deps", "--no-compile", "--force-reinstall")
    if sys.platform != "linux":
        pip("Installing torch", *plain, requirement, python=python)
        return
    with suppress(SetupError):
        pip("Installing CPU torch", *plain, f"{requirement}+cpu", python=python)
        return
    with suppress(SetupError):
        pip("Installing uv, which knows where PyTorch keeps its CPU builds", "install", "uv", python=python)
        uv = [python, "-m", "uv", "pip", "install", "--python", python, "--no-deps", "--reinstall"]
        run("Installing CPU torch from PyTorch", [*map(str, uv), "--torch-backend", "cpu", requirement])
        return
    usual = "No CPU build is to be had; installing the usual torch, which takes several GB"
    pip(usual, "install", requirement, python=python)
