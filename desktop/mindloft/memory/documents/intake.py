"""Reading the files that are waiting, and indexing what they hold."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import cast
from weakref import WeakValueDictionary

from mindloft.core.errors import InputError, MindloftError, WorkerError
from mindloft.core.events import Emit, Progress
from mindloft.core.text import format_size
from mindloft.core.workers.parent import Worker
from mindloft.memory.documents.scanning import stamp_of
from mindloft.memory.documents.store import Document, Documents
from mindloft.memory.index.index import Gate, Index
from mindloft.memory.readers import jobs

_SILENCE_S = 180.0


class Intake:
    def __init__(self, documents: Documents, index: Index) -> None:
        self._documents = documents
        self._index = index
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def take_in(self, wanted: Sequence[Document], emit: Emit, password: str = "") -> list[Document]:
        """Read and index these now, and return them as they then stand."""
        await self.read(wanted, emit, password=password)
        ids = [each.id for each in wanted]
        await self._index.catch_up(self._documents, emit, only=await self._documents.keys(ids))
        return [document for key in ids if (document := await self._documents.get(key))]

    async def read(
        self, wanted: Sequence[Document], emit: Emit, *, password: str = "", gate: Gate | None = None
    ) -> None:
        """A file that cannot be read is marked with the reason, and not tried again until it changes."""
        states = ("pending", "failed") if password else ("pending",)
        waiting = [each for each in wanted if each.state in states and each.available]
        worker = Worker(jobs.WORKER, "the reader", lowly=gate is not None)
        try:
            for done, document in enumerate(waiting):
                await gate() if gate else None
                async with self._locks.setdefault(document.id, asyncio.Lock()):
                    if (now := await self._documents.get(document.id)) and now.state in states:
                        of_many = f" ({done + 1} of {len(waiting)})" * (len(waiting) > 1)
                        emit(Progress(f"Reading {document.name}{of_many}", done / len(waiting)))
                        await self._read_one(worker, document, password, emit)
        finally:
            await worker.close()

    async def _read_one(self, worker: Worker, document: Document, password: str, emit: Emit) -> None:
        stamp = stamp_of(Path(document.path))
        try:
            if stamp is None:
                raise InputError("it is no longer there")
            if int(stamp.split()[0]) > jobs.MOST_FILE_BYTES:
                raise InputError(f"it is larger than the limit of {format_size(jobs.MOST_FILE_BYTES)}")
            parsed = await worker.call(
                jobs.Read(document.path, password), jobs.Parsed, emit, silence_s=_SILENCE_S
            )
        except MindloftError as error:
            reason = f"{document.name} cannot be read: {str(error).rstrip('.')}."
            await self._documents.keep_reading(document.id, stamp or "", None, reason)
        else:
            await self._documents.keep_reading(document.id, stamp, parsed)


async def render_page(document: Document, page: int, quote: str) -> jobs.Rendered | None:
    """A PDF's page with the quote marked, if the file is still as it was read and is not locked."""
    if not document.name.lower().endswith(".pdf") or stamp_of(Path(document.path)) != document.stamp:
        return None
    worker = Worker(jobs.WORKER, "The reader")
    try:
        job, answer = jobs.Render(document.path, page, quote), cast(type[jobs.Rendered], jobs.Rendered | None)
        return await worker.call(job, answer, silence_s=_SILENCE_S)
    except (InputError, WorkerError):
        return None
    finally:
        await worker.close()
