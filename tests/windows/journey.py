"""What a person on Windows does, step by step, with real processes. ``installer/under_wine.py`` runs it.

pytest's fixtures lean on links and signals that Windows lacks, so this stands alone.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
import zipfile
from datetime import datetime
from pathlib import Path

from mindloft.core.clock import local_time, timestamp_of
from mindloft.core.errors import MindloftError
from mindloft.core.events import ignore
from mindloft.core.folders import Folders
from mindloft.core.locks import FileLock
from mindloft.foundation.catalogue import find_listing
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.foundation.hub.install import install
from mindloft.memory.tables.engine import Engine
from mindloft.specialists.added.programs import split_command

ROOT = Path(__file__).parents[2]
MODEL = "smollm2-135m"
MINDLOFT = (sys.executable, "-P", "-m", "mindloft")
WAIT_S = 240


def mindloft(*words):
    done = subprocess.run(
        [*MINDLOFT, *map(str, words), "--json"], input=b"", capture_output=True, timeout=WAIT_S, check=False
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return json.loads(done.stdout)


def checks(folder):
    """Set-up's checks of the system, of the path's length and of the compiler."""
    import preflight
    import running

    assert preflight.system_problem() == ""
    assert running.PYTHON.parts[-2:] == ("Scripts", "python.exe")
    assert running.cache_folder().is_relative_to(os.environ["LOCALAPPDATA"])
    preflight.VENV = Path("C:/", "deep" * 20)
    assert ("too long" in preflight.path_problem()) != preflight.allows_long_paths()
    assert not preflight.has_compiler()


def set_up(folder):
    """From a fresh copy of the code and a kept llama.cpp wheel, set-up installs everything and chats."""
    for name in ("installer", "desktop", "resources", "models", "docs"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    keep_llama_as_a_wheel()
    command = [sys.executable, folder / "installer" / "start.py", "ask", "Hello", "--reply-length", "8"]
    variables = os.environ | {"MINDLOFT_CHESS_DOWNLOADS": ""}
    done = subprocess.run(
        command, input=b"", env=variables, capture_output=True, timeout=5 * WAIT_S, check=False
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    assert done.stdout.strip()
    assert (folder / ".venv" / "app.ready").exists()


def keep_llama_as_a_wheel():
    import llama_cpp

    import llama_wheel

    package, version = Path(llama_cpp.__file__).parent, llama_cpp.__version__
    (kept := llama_wheel.wheel_folder(version)).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(kept / f"llama_cpp_python-{version}-py3-none-win_amd64.whl", "w") as wheel:
        for path in (*package.rglob("*.py"), *package.rglob("*.dll")):
            wheel.write(path, path.relative_to(package.parent))
        about = f"llama_cpp_python-{version}.dist-info"
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: llama_cpp_python\nVersion: {version}\n"
        )
        wheel.writestr(
            f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-win_amd64\n"
        )
        wheel.writestr(f"{about}/RECORD", "")


def lock(folder):
    """A lock keeps another process out until it is released."""
    held = FileLock(folder / "lock")
    trying = (
        "import sys, pathlib; from mindloft.core.locks import *; print(FileLock(Path(sys.argv[1])).acquire())"
    )

    def other_gets_it():
        return subprocess.check_output([sys.executable, "-c", trying, folder / "lock"], input=b"").strip()

    assert held.acquire()
    assert other_gets_it() == b"False"
    held.release()
    assert other_gets_it() == b"True"


def paths(folder):
    """A backup and its restoring, a command with backslashes, and a date before 1970."""
    mindloft("agents", "list")
    mindloft("backup", "create", folder / "Zoë's backup.zip")
    mindloft("backup", "restore", folder / "Zoë's backup.zip")
    assert split_command(f"{sys.executable} C:\\a\\b 'C:\\my files' \"C:\\x y\"")[1:] == [
        "C:\\a\\b",
        "C:\\my files",
        "C:\\x y",
    ]
    assert local_time(timestamp_of(datetime(1955, 6, 1, 9))) == datetime(1955, 6, 1, 9)


def chat(folder):
    """Two turns with llama.cpp in a worker, the second from the first one's snapshot."""
    first = mindloft("ask", "What is the capital of France?", "--reply-length", 24, "--creativity", 0)
    assert "Paris" in first["answer"], first
    assert list((folder / "data" / "snapshots").glob("*.state"))
    assert mindloft("ask", "Thanks!", "--chat", first["chat"], "--reply-length", 8)["answer"]


def search(folder):
    """A document is read, embedded, indexed in LanceDB and found."""
    (folder / "Zoë.txt").write_text("The spare key is under the blue flowerpot.", "utf-8")
    mindloft("docs", "add", folder / "Zoë.txt")
    assert "flowerpot" in json.dumps(mindloft("docs", "search", "where is the extra key"))


def tables(folder):
    """A CSV file is read, and added up by DuckDB."""
    (folder / "spending.csv").write_text("Date,Shop,Amount\n2026-01-02,Baker,3.50\n2026-01-03,Grocer,40.25\n")
    mindloft("docs", "add", folder / "spending.csv")
    assert "43.75" in asyncio.run(total_of_amounts(folder / "data"))


async def total_of_amounts(home):
    engine, rows = Engine(), next(path for path in (home / "tables").rglob("*") if path.is_file())
    try:
        return str(await engine.select({"spending": str(rows)}, ["SELECT sum(v2) FROM spending"]))
    finally:
        await engine.close()


def forwarding(folder):
    """While one process owns the data folder, another's command runs in it."""
    with subprocess.Popen(
        [*MINDLOFT, "serve", "--port", "0"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as owner:
        try:
            assert json.loads(owner.stdout.readline())["url"]
            assert mindloft("agents", "list")
        finally:
            owner.kill()


def window(folder):
    """The window opens, and answers a forwarded message with the model."""
    with subprocess.Popen(
        MINDLOFT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as app:
        try:
            deadline = time.monotonic() + WAIT_S
            while not (folder / "data" / "owner.json").exists():
                assert app.poll() is None, app.stdout.read().decode(errors="replace")
                assert time.monotonic() < deadline
                time.sleep(0.5)
            assert mindloft() == {"window": "raised"}
            assert mindloft("ask", "Hello", "--reply-length", 8)["answer"]
        finally:
            app.kill()


STEPS = (checks, set_up, lock, paths, chat, search, tables, forwarding, window)


async def fetch_models():
    listing, models = find_listing(MODEL), Folders.from_environment().models
    await install(listing.name, listing.sources, listing.model(models).path, ignore)
    await Encoders(models).provide(DEFAULT_EMBEDDER, ignore)


def works(step):
    with tempfile.TemporaryDirectory(suffix=" Zoë 田中", ignore_cleanup_errors=True) as name:
        os.environ.update(MINDLOFT_HOME=str(Path(name, "data")), MINDLOFT_MODEL=MODEL, MINDLOFT_SERVERS=",")
        try:
            step(Path(name))
        except (AssertionError, MindloftError, OSError, LookupError, ValueError, subprocess.SubprocessError):
            print(f"FAILED {step.__name__}: {step.__doc__}\n{traceback.format_exc()}", flush=True)
            return False
    print(f"ok     {step.__name__}: {step.__doc__}", flush=True)
    return True


if __name__ == "__main__":
    if sys.argv[1:] == ["--fetch"]:
        asyncio.run(fetch_models())
    else:
        sys.path.insert(0, str(ROOT / "installer"))
        sys.stdout.reconfigure(encoding="utf-8")
        results = [works(step) for step in STEPS if step.__name__ in sys.argv[1:] or not sys.argv[1:]]
        sys.exit(not (results and all(results)))
