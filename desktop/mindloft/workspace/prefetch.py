"""When to read a message that is being typed, so that the reply starts as it is sent."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Literal

from mindloft.core.errors import MindloftError
from mindloft.core.text import clean
from mindloft.foundation import hardware
from mindloft.foundation.idle import Idle
from mindloft.store.settings import Setting
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn

State = Literal["growing", "paused"]

READ_AHEAD = Setting("read_ahead", bool, True)
PAUSE_S, BATTERY_PAUSE_S = 0.4, 1.2
_EVERY_S = 0.6
"""How often a draft is read while the typing goes on. Never, on battery."""
_ABANDONED_S = 20.0
"""Background work would push the draft out of the cache, so it waits this long."""
_LONGEST = 20_000


@dataclass(frozen=True)
class Draft:
    text: str
    request: TurnRequest
    chat_id: str | None


class Prefetcher:
    def __init__(
        self, read: Callable[[Draft, State], Awaitable[bool]], stream: ThoughtStream, idle: Idle
    ) -> None:
        self._read_ahead = read
        self._stream = stream
        self._idle = idle
        self._draft: Draft | None = None
        self._reading: Draft | None = None
        self._breakable: asyncio.Future[bool] | None = None
        self._typed = asyncio.Event()
        self._typed_at = 0.0
        self._task: asyncio.Task[None] | None = None
        stream.changed.listen(self._on_turn)

    def typed(self, text: str, request: TurnRequest, chat_id: str | None) -> None:
        """Call this at each change of the text."""
        if self._stream.turns:
            return
        usable = text.strip() and len(text) <= _LONGEST
        self._draft = Draft(clean(text).strip("\r\n").rstrip(), request, chat_id) if usable else None
        if self._breakable and self._draft != self._reading:
            self._breakable.cancel()
        self._typed_at = time.monotonic()
        self._typed.set()
        if self._draft and (not self._task or self._task.done() or self._task.cancelling()):
            self._task = asyncio.create_task(self._follow())

    async def stop(self) -> None:
        self._draft = None
        if self._task and self._task.cancel():
            await asyncio.wait([self._task])

    def _on_turn(self, turn: Turn) -> None:
        """If it is the very message that is being read, breaking off would only lose a batch."""
        if turn.ended.is_set() or not self._task:
            return
        self._draft = None
        self._typed.set()
        if not (self._reading and self._reading.text == turn.question.text):
            self._task.cancel()

    async def _follow(self) -> None:
        with ExitStack() as holding:
            holding.enter_context(self._idle.paused())
            while True:
                paused = await self._next_moment()
                if not (draft := self._draft):
                    return
                if not await self._read(draft, paused):
                    holding.close()  # It may be idle work that makes room.
                    while self._draft and await self._typed_within(_ABANDONED_S):
                        pass
                    return
                if paused and not await self._typed_within(_ABANDONED_S):
                    return

    async def _next_moment(self) -> bool:
        """Wait for a pause, and return True, or until it is time to read on regardless."""
        unplugged, started = hardware.on_battery(), time.monotonic()
        pause = BATTERY_PAUSE_S if unplugged else PAUSE_S
        self._typed.clear()
        while self._draft and await self._typed_within(self._typed_at + pause - time.monotonic()):
            if not unplugged and time.monotonic() - started > _EVERY_S:
                return False
        return True

    async def _typed_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._typed.wait()
        typed = self._typed.is_set()
        self._typed.clear()
        return typed

    async def _read(self, draft: Draft, paused: bool) -> bool:
        """At a pause the model may write too, which is broken off if the typing goes on."""
        self._reading = draft
        reading = asyncio.ensure_future(self._read_ahead(draft, "paused" if paused else "growing"))
        self._breakable = reading if paused else None
        try:
            await asyncio.wait([reading])
            return reading.cancelled() or reading.result()
        except (MindloftError, OSError):  # The turn will meet the same trouble, and say so.
            return False
        finally:
            self._reading = self._breakable = None
            if reading.cancel():
                await asyncio.wait([reading])
