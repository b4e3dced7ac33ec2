"""Keeps long-term memory in step: in the background with the window open, and otherwise on use."""

import asyncio
import time
from contextlib import suppress

from mindloft.core.changes import Notifier
from mindloft.core.errors import explain
from mindloft.core.events import Emit, Event, Progress
from mindloft.foundation import hardware
from mindloft.memory.long_term import LongTerm
from mindloft.workspace.idle import Idle

RESCAN_S, BATTERY_RESCAN_S = 20.0, 120.0
_LONGEST_BREATHER_S = 5.0
_WORTH_WAITING_FOR = 200


class Keeper:
    def __init__(self, long_term: LongTerm, idle: Idle) -> None:
        self._long_term = long_term
        self._idle = idle
        self._wake = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._scanned = False
        self._resumed = 0.0
        self.progress: Progress | None = None
        self.error = ""
        self.changed: Notifier[None] = Notifier()
        for notifier in (long_term.memories.changed, long_term.documents.changed):
            notifier.listen(lambda _: self._wake.set())

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self) -> None:
        self._task = self._task or asyncio.create_task(self._run())
        self._wake.set()
        self.changed.notify(None)

    async def stop(self) -> None:
        if task := self._task:
            self._task, self._scanned = None, True
            task.cancel()
            await asyncio.wait([task])
        self._report(None)

    async def prepare(self, emit: Emit) -> bool:
        """Make the index ready for a search, and return whether it is whole.

        With the window open, a long backlog is left to the background, so that the chat stays usable.
        """
        long_term, whole = self._long_term, True
        if not self._idle.enabled and not self._scanned:
            await long_term.catch_up(emit)
            self._scanned = True
        elif self._idle.enabled:
            whole = not any(
                each.state == "pending" and each.available and not each.chat_id
                for each in await long_term.documents.all()
            )
        for corpus in (long_term.memories, long_term.documents):
            if self._idle.enabled and await long_term.index.backlog(corpus) > _WORTH_WAITING_FOR:
                whole = False
            else:
                await long_term.index.catch_up(corpus, emit)
        return whole

    def _report(self, event: Event | None) -> None:
        if event is None or isinstance(event, Progress):
            self.progress = event
            self.changed.notify(None)

    async def _give_way(self) -> None:
        """On battery, it rests as long as it worked."""
        if hardware.on_battery():
            await asyncio.sleep(min(time.monotonic() - self._resumed, _LONGEST_BREATHER_S))
        await self._idle.quiet()
        self._resumed = time.monotonic()

    async def _run(self) -> None:
        while True:
            self._resumed = time.monotonic()
            self._wake.clear()
            try:
                await self._long_term.catch_up(self._report, self._give_way)
                self.error = ""
            except Exception as error:  # noqa: BLE001 - shown on the pages, and tried again
                self.error = explain(error)
            self._report(None)
            watching = not self.error and (
                await self._long_term.shelves.folders() or await self._long_term.documents.all()
            )
            wait = BATTERY_RESCAN_S if hardware.on_battery() else RESCAN_S
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), wait if watching else None)
