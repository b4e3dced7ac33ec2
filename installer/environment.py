"""Bringing .venv into line with the lock files. When it already is, this only reads a few small files."""

import hashlib
import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from running import PYTHON, ROOT, VENV, SetupError, pip, run, say, works

LOCKS = ROOT / "installer" / "locks"
_OWN_STEP = ("llama-cpp-python", "torch")


def prepare(*, testing: bool, window: bool) -> None:
    groups = ["app", "test"] if testing else ["app"]
    stale = not all(map(is_current, groups))
    if stale:
        with _exclusively():
            _ensure_venv()
            for group in groups:
                if not is_current(group):
                    _install(group)
    if stale or window or testing:
        import system_packages

        system_packages.provide_qt_libraries(name_them=not window)  # The window names them itself.
    if stale or testing:
        import system_packages

        system_packages.provide_chess()


def is_current(group: str) -> bool:
    stamp = _stamp(group)
    return PYTHON.exists() and stamp.exists() and stamp.read_text() == _fingerprint(group)


def _stamp(group: str) -> Path:
    return VENV / f"{group}.ready"


def _fingerprint(group: str) -> str:
    """Changes when a pull changes what is needed, or when the checkout moves."""
    wanted = (LOCKS / f"{group}.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    return hashlib.sha256(wanted + bytes(ROOT)).hexdigest()


@contextmanager
def _exclusively() -> Iterator[None]:
    """Commands started together set up once."""
    VENV.mkdir(exist_ok=True)
    with (VENV / "setup.lock").open("w") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say("Waiting for another set-up to finish...")
                fcntl.flock(file, fcntl.LOCK_EX)
        yield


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

    lines = [line for line in (LOCKS / f"{group}.txt").read_text().splitlines() if not line.startswith("#")]
    apart = {
        line.partition("==")[0]: line for line in lines if line.startswith(tuple(f"{n}==" for n in _OWN_STEP))
    }
    unfinished = VENV / f"{group}.unfinished"
    # An install that was cut off can leave a package recorded as installed with files missing.
    repair = ["--force-reinstall"] if unfinished.exists() else []
    unfinished.touch()
    with tempfile.TemporaryDirectory() as folder:
        requirements = Path(folder, "requirements.txt")
        requirements.write_text("\n".join(line for line in lines if line not in apart.values()))
        pip(
            f"Installing the {group} packages",
            "install",
            "--no-deps",
            "--no-compile",
            *repair,
            "-r",
            requirements,
        )
    version = apart.get("torch", "").partition("==")[2]
    # A GPU build that the user installed is left alone.
    if version and not works(f"import torch; assert torch.__version__.startswith({version!r})"):
        install_torch(apart["torch"])
    unfinished.unlink()
    if "llama-cpp-python" in apart:
        llama_wheel.install(apart["llama-cpp-python"])
    if group == "app":
        pip("Installing Mindloft", "install", "--no-deps", "--no-build-isolation", "--editable", ROOT)
        _compile()
    _stamp(group).write_text(_fingerprint(group))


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
