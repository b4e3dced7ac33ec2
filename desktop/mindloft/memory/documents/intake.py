"""Reading the files that are waiting, and indexing what they hold."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import cast
from weakref import WeakValueDictionary

from msgspec import structs

from mindloft.core.errors import DownloadError, InputError, MindloftError, WorkerError
from mindloft.core.events import Emit, Notice, Progress
from mindloft.core.media import is_recording
from mindloft.core.text import format_size
from mindloft.core.workers.parent import Worker
from mindloft.foundation.senses.senses import Senses
from mindloft.memory.documents.pictures import Picture, Pictures
from mindloft.memory.documents.recordings import paged
from mindloft.memory.documents.scanning import stamp_of
from mindloft.memory.documents.store import Document, Documents
from mindloft.memory.index.index import Gate, Index
from mindloft.memory.readers import jobs
from mindloft.memory.readers.asking import ask_reader
from mindloft.memory.tables.files import RowFiles

_SILENCE_S = 180.0


class Intake:
    def __init__(
        self, documents: Documents, index: Index, pictures: Pictures, senses: Senses, row_files: RowFiles
    ) -> None:
        self._row_files = row_files
        self._pictures = pictures
        self._senses = senses
        self._documents = documents
        self._index = index
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def take_in(self, wanted: Sequence[Document], emit: Emit, password: str = "") -> list[Document]:
        """Read and index these now, and return them as they then stand."""
        documents = await self.read(wanted, emit, password=password)
        keys = await self._documents.keys([document.id for document in documents])
        await self._index.catch_up(self._documents, emit, only=keys)
        return documents

    async def read_again(self, document_id: str, emit: Emit) -> None:
        """Rebuild the files of its rows, as after a restore. If it is gone, what was read of it stays."""
        document = await self._documents.get(document_id)
        if document and stamp_of(Path(document.path)):
            await self._documents.mark_unread(document_id)
            await self.read([structs.replace(document, state="pending")], emit)

    async def keep(self, attachment: Document, scope: str, emit: Emit) -> None:
        """Take a chat's attachment into the library."""
        if picture := await self._pictures.get(attachment.id):
            await self._pictures.keep(attachment.id, attachment.stamp, await self._findable(picture, emit))
        await self._documents.move(attachment, scope)

    async def parse(self, path: Path, emit: Emit) -> jobs.Parsed:
        """Read a file that is not to be kept."""
        worker = Worker(jobs.WORKER, "the reader")
        try:
            return await self._parse(worker, jobs.Read(str(path)), emit)
        except (InputError, WorkerError) as error:
            raise InputError(_refusal(path.name, error)) from None
        finally:
            await worker.close()

    async def read(
        self, wanted: Sequence[Document], emit: Emit, *, password: str = "", gate: Gate | None = None
    ) -> list[Document]:
        """Returns them as they then stand.

        A file that cannot be read is marked with the reason, and not tried again until it changes.
        """
        states = ("pending", "failed") if password else ("pending",)
        waiting = [each for each in wanted if each.state in states and each.available]
        worker = Worker(jobs.WORKER, "the reader")
        try:
            for done, document in enumerate(waiting):
                await gate() if gate else None
                async with self._locks.setdefault(document.id, asyncio.Lock()):
                    if (now := await self._documents.get(document.id)) and now.state in states:
                        of_many = f" ({done + 1} of {len(waiting)})" * (len(waiting) > 1)
                        emit(Progress(f"Reading {document.name}{of_many}", done / len(waiting)))
                        await self._read_one(worker, document, password, emit)
                        await self._row_files.tidy(document.id)
        finally:
            await worker.close()
        return [now for document in wanted if (now := await self._documents.get(document.id))]

    async def _read_one(self, worker: Worker, document: Document, password: str, emit: Emit) -> None:
        stamp = stamp_of(Path(document.path))
        try:
            job = jobs.Read(document.path, password, str(self._row_files.folder / document.id))
            parsed = await self._parse(worker, job, emit)
        except MindloftError as error:
            if isinstance(error, WorkerError):
                await worker.close()  # It may still be exiting, and the next file needs a living one.
            only_for_an_upgrade = document.pages and not document.stamp
            if only_for_an_upgrade and jobs.NEEDS_PASSWORD in str(error):  # Its password was not kept.
                await self._documents.keep_earlier_reading(document.id, stamp or "")
            else:
                await self._documents.keep_reading(
                    document.id, stamp or "", None, _refusal(document.name, error)
                )
            return
        if not parsed.picture:
            await self._documents.keep_reading(document.id, stamp or "", parsed)
            return
        picture = Picture(parsed.picture, parsed.pages[0])
        await self._pictures.keep(
            document.id, stamp or "", picture if document.chat_id else await self._findable(picture, emit)
        )

    async def _parse(self, worker: Worker, job: jobs.Read, emit: Emit) -> jobs.Parsed:
        path = Path(job.file)
        if not (stamp := stamp_of(path)):
            raise InputError("it is no longer there")
        if int(stamp.split()[0]) > jobs.MOST_FILE_BYTES:
            raise InputError(f"it is larger than the limit of {format_size(jobs.MOST_FILE_BYTES)}")
        if is_recording(path.name):
            return paged(await self._senses.transcribe(path, emit))
        return await ask_reader(worker, job, emit, _SILENCE_S)

    async def _findable(self, picture: Picture, emit: Emit) -> Picture:
        try:
            return await self._pictures.studied(picture, emit)
        except (DownloadError, WorkerError) as error:
            emit(Notice(f"The picture is kept, but can be found only by its name and text. {error}"))
            return picture


def _refusal(name: str, error: MindloftError) -> str:
    return f"{name} cannot be read: {str(error).rstrip('.')}."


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
