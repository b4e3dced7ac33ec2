"""The packages that wait for their first use."""

import asyncio
import sys
from dataclasses import replace
from importlib import metadata

import psutil
import pytest
from PIL import Image

import environment
from lock import name_of
from mindloft.core.errors import DownloadError
from mindloft.core.events import ignore
from mindloft.foundation import extras
from tests.support.helpers import cli_json, refusal, run, until
from tests.windows.journey import total_of_amounts

ABSENT = replace(extras.SPEECH, module="not_yet_there", size=1)


@pytest.fixture
def installer(tmp_path, monkeypatch):
    """Gives a function that sets what the installer's script does."""
    monkeypatch.setattr(extras, "INSTALLER", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    return (tmp_path / "add_extra.py").write_text


@pytest.fixture
def light(tmp_path, monkeypatch):
    """In the processes that a test starts, nothing of those packages can be found."""
    waiting = {name_of(line) for group in environment.EXTRAS for line in environment.locked(group)}
    owners = metadata.packages_distributions().items()
    hidden = [
        module for module, names in owners if {name.lower().replace("_", "-") for name in names} <= waiting
    ]
    assert {"torch", "scipy", "av", "cv2"} <= set(hidden)
    (folder := tmp_path / "hiding").mkdir()
    (folder / "sitecustomize.py").write_text(
        "from importlib.machinery import PathFinder\n"
        "find = PathFinder.find_spec\n"
        f"PathFinder.find_spec = lambda name, *more: None if name in {hidden!r} else find(name, *more)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))


def test_the_app_and_the_installer_know_the_same_groups():
    assert {extra.group: extra.module for extra in extras.EXTRAS} == environment.EXTRAS


def test_chat_memory_documents_tables_and_chess_need_none_of_them(
    light, tiny, encoders, stockfish, folders, tmp_path
):
    (tmp_path / "key.txt").write_text("The spare key is under the blue flowerpot.")
    (tmp_path / "spent.csv").write_text("Date,Shop,Amount\n2026-01-02,Baker,3.50\n2026-01-03,Grocer,40.25\n")
    assert cli_json("ask", "Hello", "--reply-length", 4)["answer"]
    cli_json("memory", "add", "My dog is called Biscuit.")
    assert "Biscuit" in str(cli_json("memory", "search", "my pet"))
    cli_json("docs", "add", tmp_path / "key.txt")
    assert "flowerpot" in str(cli_json("docs", "search", "extra key"))
    cli_json("docs", "add", tmp_path / "spent.csv")
    assert "43.75" in asyncio.run(total_of_amounts(folders.home))
    assert "Ra8" in str(cli_json("ask", "Best move in 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"))


async def test_a_picture_asks_for_its_reader_and_can_be_added_once_that_is_there(
    mind, light, encoders, senses, tmp_path, monkeypatch
):
    async def unreachable(extra, emit):
        raise DownloadError(f"{extra.name} could not be fetched.")

    async def fetched(extra, emit):
        monkeypatch.delenv("PYTHONPATH", raising=False)

    Image.new("RGB", (64, 64), "white").save(tmp_path / "blank.png")
    monkeypatch.setattr(extras.Extra, "provide", unreachable)
    assert "picture reader could not" in await refusal(mind, "docs add", path=str(tmp_path / "blank.png"))
    monkeypatch.setattr(extras.Extra, "provide", fetched)
    await run(mind, "docs add", path=str(tmp_path / "blank.png"))
    assert [document["state"] for document in await run(mind, "docs list")] == ["ready"]


async def test_one_is_installed_once_with_progress(installer):
    installer("open('not_yet_there.py', 'x')")
    events = []
    for _ in range(2):
        await ABSENT.provide(events.append)
    assert events[0].text.startswith("Getting the sound software")
    assert all(0 <= event.fraction < 1 for event in events)


async def test_a_failure_says_what_to_do(installer):
    with pytest.raises(DownloadError, match="Install Mindloft again"):
        await ABSENT.provide(ignore)
    installer("raise SystemExit('no route')")
    with pytest.raises(DownloadError, match="Check the connection"):
        await ABSENT.provide(ignore)


async def test_none_is_fetched_while_network_use_is_off(mind, installer):
    installer("open('not_yet_there.py', 'x')")
    await run(mind, "offline on")
    with pytest.raises(DownloadError, match="switched off"):
        await ABSENT.provide(ignore)
    assert not ABSENT.here


async def test_stopping_ends_the_installer_and_what_it_started(installer, tmp_path):
    waiting = "import os, time; os.mkdir(f'{os.getpid()}.pid'); time.sleep(60)"
    installer(f"import subprocess, sys; subprocess.run([sys.executable, '-c', {waiting!r}])")
    fetching = asyncio.create_task(ABSENT.provide(ignore))
    await until(lambda: list(tmp_path.glob("*.pid")))
    pip = psutil.Process(int(next(tmp_path.glob("*.pid")).stem))
    fetching.cancel()
    await asyncio.wait([fetching])
    await until(lambda: not pip.is_running() or pip.status() == psutil.STATUS_ZOMBIE)


def test_one_that_was_cut_off_is_not_here(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert extras.OCR.here
    (tmp_path / "ocr.unfinished").touch()
    assert not extras.OCR.here


def test_set_up_keeps_those_that_an_install_already_has_up_to_date(tmp_path, monkeypatch):
    provided = []
    (tmp_path / "lib" / "python3.11" / "site-packages" / "transformers").mkdir(parents=True)
    monkeypatch.setattr(environment, "VENV", tmp_path)
    monkeypatch.setattr(environment, "provide", provided.extend)
    monkeypatch.setattr(environment, "run", lambda *_: None)
    environment.prepare(testing=False, window=False)
    assert provided == ["app", "torch"]
