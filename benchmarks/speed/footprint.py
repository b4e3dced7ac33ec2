"""The app as a process of its own: how soon it is usable, its memory, and what it uses at rest."""

import asyncio
import json
import sys
import time
from contextlib import suppress
from statistics import median

import psutil

from benchmarks.speed.first_word import CHAT
from benchmarks.speed.smoothness import store_chat
from benchmarks.speed.stage import Figure, Setup, bare, scratch, staged
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER

_PIPE = asyncio.subprocess.PIPE
_REST_S = 60
_EMPTY = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([])
class Window(QMainWindow):
    def paintEvent(self, event):
        print(flush=True); os._exit(0)
window = Window(); window.show(); app.exec()
"""
_OURS = """
import gc, os, sys
gc.disable()  # As the app does before it imports the window.
from mindloft.cli import main
from mindloft.ui.chat.chat_rows import RowPainter
def usable(*_):
    print(flush=True); os._exit(0)
RowPainter.paint = usable
os.environ["MINDLOFT_HOME"] = sys.argv[1]
main([])
"""
"""Usable is when the list of chats is first painted, by which time the rest has been."""


async def _until_painted(*arguments: str) -> float:
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", *arguments, stdout=_PIPE)
    assert process.stdout
    assert await process.stdout.readline()
    seconds = time.perf_counter() - started
    await process.wait()
    await asyncio.sleep(1)
    return seconds


async def start(setup: Setup) -> list[Figure]:
    with scratch() as folders:
        async with staged(setup, folders, load=False) as stage:
            chats = [await store_chat(stage.mind, 10) for _ in range(1000)]
            await stage.open(chats[-1])
        rounds = [
            (await _until_painted(_EMPTY), await _until_painted(_OURS, str(folders.home))) for _ in range(9)
        ]
    empty, ours = map(median, zip(*rounds, strict=True))
    return [
        ("window usable with 1,000 chats, seconds", ours, {}),
        ("  an empty PySide6 window", empty, {}),
        ("  ratio", ours / empty, {"at_most": 3}),
    ]


def family(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def _megabytes(processes: list[psutil.Process]) -> float:
    """Proportional set sizes, so that what our processes share is counted once."""
    return float(sum(each.memory_full_info().pss for each in processes) / 1e6)


async def _reranker_megabytes(encoders: Encoders) -> float:
    await encoders.embed(DEFAULT_EMBEDDER, CHAT)
    before = _megabytes(psutil.Process().children())
    await encoders.rerank(CHAT[0], CHAT)
    after = _megabytes(psutil.Process().children())
    await encoders.close()
    return after - before


async def memory_and_rest(setup: Setup) -> list[Figure]:
    with scratch() as folders:
        async with staged(setup, folders) as stage:
            prompt = (await stage.send(CHAT[0]))[0].trace.calls[-1].prompt
        command = (sys.executable, "-m", "mindloft", "--home", str(folders.home))
        window = await asyncio.create_subprocess_exec(*command)
        try:
            while not (folders.home / "owner.json").exists():
                await asyncio.sleep(0.2)
            chat_id = stage.pane.conversation.chat_id or ""
            for text in CHAT[1:4]:
                asking = await asyncio.create_subprocess_exec(
                    *command, "ask", text, "--chat", chat_id, "--json", stdout=_PIPE
                )
                assert json.loads((await asking.communicate())[0])["answer"]
            ours = _megabytes(processes := family(window.pid))
            shared = _shared_with_this_process(processes)
            await asyncio.sleep(20)
            before = sum(sum(each.cpu_times()[:2]) for each in processes)
            await asyncio.sleep(_REST_S / (3 if setup.quick else 1))
            used = sum(sum(each.cpu_times()[:2]) for each in processes) - before
        finally:
            with suppress(ProcessLookupError):
                window.terminate()
            await window.wait()
    plain, reranker = (
        await bare("memory", stage.model, prompt=prompt) / 1e6,
        await _reranker_megabytes(Encoders(folders.models)),
    )
    return [
        ("MB in all our processes while chatting", ours + shared, {}),
        ("  the bare model", plain, {}),
        ("  the reranker", reranker, {}),
        ("  more than those two", ours + shared - plain - reranker, {"at_most": 600}),
        ("percent of one core used at rest", 100 * used / _REST_S * (3 if setup.quick else 1), {}),
    ]


def _shared_with_this_process(processes: list[psutil.Process]) -> float:
    """This process maps Qt too, and so carries a share that the app alone would pay for."""
    theirs = {each.path for process in processes for each in process.memory_maps()}
    mine = (
        each for each in psutil.Process().memory_maps() if each.path in theirs and each.path.startswith("/")
    )
    return float(sum(each.pss - each.private_clean - each.private_dirty for each in mine) / 1e6)
