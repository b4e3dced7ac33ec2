"""Keeps long-term memory in step: in the background with the window open, and otherwise on use."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from mindloft.core.changes import Notifier
from mindloft.core.errors import explain
from mindloft.core.events import Emit, Event, Progress
from mindloft.foundation import hardware
from mindloft.foundation.idle import Idle
from mindloft.memory.documents.scanning import stamp_of
from mindloft.memory.documents.store import Document
from mindloft.memory.long_term import LongTerm

RESCAN_S, BATTERY_RESCAN_S = 20.0, 120.0
_LONGEST_BREATHER_S = 5.0
_SMALL_BYTES, _MOST_SMALL_FILES = 300_000, 20
_PATIENCE_S = 2.0


def _size(document: Document) -> int:
    stamp = stamp_of(Path(document.path))
    return int(stamp.split()[0]) if stamp else 0


class Indexer:
    def __init__(self, long_term: LongTerm, idle: Idle) -> None:
        self._long_term = long_term
        self._idle = idle
        self._wake = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._scanned = False
        self._finished = False
        self._resumed = 0.0
        self.progress: Progress | None = None
        self.error = ""
        self.changed: Notifier[None] = Notifier()
        for notifier in (long_term.memories.changed, long_term.documents.changed):
            notifier.listen(lambda _: self._wake.set())

    @property
    def running(self) -> bool:
        return self._task is not None

    @property
    def unfinished(self) -> str:
        """What to tell the user when ``prepare`` has left something out."""
        if self._idle.enabled:
            return "Indexing is still under way, so not everything was searched."
        return (
            "Indexing is unfinished, so not everything was searched. "
            "To finish it, open the window or run: mindloft docs search WORD"
        )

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

    async def prepare(self, query: str, scopes: list[str] | None, emit: Emit) -> bool:
        """Make ready what a turn's searches need, and return whether that was everything.

        A long backlog is left to the window's background work, or to ``docs add`` and ``docs search``.
        """
        long_term = self._long_term
        if not self._idle.enabled and not self._scanned:
            await long_term.shelves.refresh()
            await self._read_for(query, await self._unread(scopes), emit)
            self._scanned = True
        memories_whole = await long_term.index.catch_up_for(long_term.memories, query, scopes, emit)
        documents_whole = await long_term.index.catch_up_for(long_term.documents, query, scopes, emit)
        return memories_whole and documents_whole and not await self._unread(scopes)

    async def finish(self, emit: Emit) -> None:
        """Read and index everything. With no window, the folders are looked at once in a run."""
        if self._idle.enabled or not self._finished:
            await self._long_term.catch_up(emit)
            self._scanned = self._finished = True
        else:
            await self._long_term.index.catch_up(self._long_term.documents, emit)

    async def _unread(self, scopes: list[str] | None) -> list[Document]:
        return [
            document
            for document in await self._long_term.documents.all(scopes)
            if document.state == "pending" and document.available and not document.chat_id
        ]

    async def _read_for(self, query: str, unread: list[Document], emit: Emit) -> None:
        """Read the files that the query names and a few small ones, and give the others a moment."""
        unread = sorted(unread, key=_size)
        named = [document for document in unread if document.name.casefold() in query.casefold()]
        small = [document for document in unread[:_MOST_SMALL_FILES] if _size(document) <= _SMALL_BYTES]
        await self._long_term.intake.read([*named, *small], emit)
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_S):
                await self._long_term.intake.read(unread, emit)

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
