"""The real window on a throwaway data folder, with something to remember, and someone to type in it."""

import asyncio
import json
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from benchmarks.harness import run_command
from mindloft.core.events import Text, ignore
from mindloft.core.folders import Folders
from mindloft.foundation.options import REPLY_OPTIONS, ReplyOptions
from mindloft.foundation.scheduler import Caller
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind, open_mind
from mindloft.ui.assembly import open_window
from mindloft.ui.chat.page import ChatPage
from mindloft.ui.kit.loop import EventLoop
from mindloft.ui.window import MainWindow
from mindloft.workspace.prefetch import READ_AHEAD
from mindloft.workspace.turn import Turn

CONTEXT = 4096
KEY_S, PAUSE_S = 0.2, 2.0
"""Sixty words a minute, and then the pause before Send."""
FACTS = (
    "I am vegetarian and love spicy food.",
    "My sister Ines lives in Porto.",
    "My dog Biscuit is a three-year-old beagle.",
    "I work as a nurse on night shifts.",
    "I am learning to play the cello.",
    "I am allergic to hazelnuts.",
    "My car is a green Skoda Fabia from 2016.",
    "I run five kilometres every Sunday morning.",
    "My favourite author is Ursula Le Guin.",
    "I grow tomatoes and basil on my balcony.",
    "My mother turns seventy in March.",
    "I am saving up for a trip to Japan.",
)
Figure = tuple[str, float, dict[str, float]]
"""Its name, its value, and any target."""


@dataclass(frozen=True)
class Setup:
    model: str
    quick: bool


Part = Callable[[Setup], Awaitable[list[Figure]]]


class Stage:
    def __init__(self, mind: Mind, window: MainWindow) -> None:
        self.mind = mind
        self.window = window
        page, model = window.open_page("Chat"), mind.pool.chat_model
        assert isinstance(page, ChatPage)
        assert isinstance(model, LocalModel)
        self.pane, self.model = page.pane, model

    async def open(self, chat_id: str | None, agent_id: str = "") -> None:
        changed = asyncio.Event()
        self.pane.conversation.changed.connect(lambda: changed.set(), Qt.ConnectionType.SingleShotConnection)
        self.pane.addressee.pick(agent_id) if agent_id else self.pane.open(chat_id)
        await changed.wait()

    async def reply_length(self, tokens: int) -> None:
        await self.mind.settings.put(REPLY_OPTIONS, ReplyOptions(0.0, tokens, CONTEXT))

    async def send(self, text: str, *, typed: bool = False) -> tuple[Turn, list[float]]:
        """Returns the turn, and the seconds from Send to each piece of its text."""
        if self.mind.settings.get(READ_AHEAD) != typed:
            await self.mind.settings.put(READ_AHEAD, typed)
        for piece in text if typed else [text]:
            self.pane.composer.edit.insertPlainText(piece)
            await asyncio.sleep(KEY_S * typed)
        await asyncio.sleep(PAUSE_S * typed)
        turns: asyncio.Queue[Turn] = asyncio.Queue()
        times: list[float] = []
        with self.mind.stream.changed.listening(turns.put_nowait):
            started = time.perf_counter()
            self.pane.composer.submitted.emit()
            turn = await turns.get()
        turn.events.listen(
            lambda event: times.append(time.perf_counter() - started) if isinstance(event, Text) else None
        )
        if (await turn.wait()).error:
            raise RuntimeError(turn.reply.error)
        await asyncio.sleep(0.2)
        return turn, times


@contextmanager
def scratch() -> Iterator[Folders]:
    with tempfile.TemporaryDirectory(prefix="mindloft-benchmark-") as name:
        yield Folders(Path(name, "home"), Folders.from_environment().models)


@asynccontextmanager
async def staged(setup: Setup, folders: Folders, *, load: bool = True) -> AsyncIterator[Stage]:
    async with open_mind(folders) as mind:
        await mind.pool.assign("reply", await mind.library.add(setup.model, ignore))
        for fact in () if await mind.long_term.memories.any() else FACTS:
            await run_command(mind, "memory add", text=fact, kind="user")
        async with open_window(mind) as window:
            stage = Stage(mind, window)
            await stage.reply_length(48)
            if load:
                await mind.scheduler.prepare(
                    stage.model, Caller("", mind.settings.get(REPLY_OPTIONS), ignore)
                )
                await run_command(mind, "memory search", text="Is it all loaded?")
                await mind.classifier.read("")
            yield stage


def run_with_qt(main: Callable[[], Awaitable[None]]) -> None:
    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    with closing(EventLoop()) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(main())


async def bare(task: str, model: LocalModel, **given: object) -> Any:
    """Run one of bare.py's baselines in a process of its own."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "benchmarks.speed.bare", stdin=pipe, stdout=pipe
    )
    output, _ = await process.communicate(json.dumps([task, model.file, CONTEXT, given]).encode())
    return json.loads(output)


def prose(sentences: int, start: int = 0) -> str:
    """About twenty tokens to a sentence, and no two alike."""
    return " ".join(
        f"On day {n} the ferry carried {n * 7 % 90} crates past the lighthouse before the fog came."
        for n in range(start, start + sentences)
    )
