"""Which files and folders are in the library, kept in step with the disk."""

import asyncio
import sqlite3
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mindloft.core.errors import InputError
from mindloft.memory.documents.scanning import Scan, scan_folder, stamp_of
from mindloft.memory.documents.store import Document, Documents, select
from mindloft.memory.scopes import TRIAL, of_chat
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import Erasure
from mindloft.store.rows import IN_LIST, as_list


@dataclass(frozen=True)
class Folder:
    path: str
    scope: str
    available: bool


class Shelves(Repository):
    def __init__(self, database: Database, documents: Documents, erasure: Erasure) -> None:
        super().__init__(database)
        self._documents = documents
        self._erasure = erasure

    async def add(self, path: Path, scope: str, chat_id: str | None = None) -> list[Document]:
        """Note a file, or start watching a folder. Nothing is read yet. A chat's folder is not watched."""
        path = path.expanduser().resolve() if path.expanduser().exists() else path
        scope = of_chat(chat_id) if chat_id else scope
        if path.is_dir():
            scan = await asyncio.to_thread(scan_folder, path, self._database.path.parent)
            if not scan.covers(str(path)) and any(path.iterdir()):
                raise InputError(f"{path} cannot be opened.")
            return await self._note(scan, scope, None if chat_id else str(path), chat_id)
        if not (stamp := stamp_of(path)):
            raise InputError(f"There is no file or folder at {path}.")
        return await self._note(Scan({str(path): stamp}), scope, None, chat_id, retry=True)

    async def paths(self, scope: str) -> tuple[Path, ...]:
        """A scope's watched folders, and the files that were added one by one."""
        watched = [folder.path for folder in await self.folders() if folder.scope == scope]
        loose = [document.path for document in await self._documents.all([scope]) if not document.folder]
        return tuple(map(Path, [*watched, *loose]))

    async def check(self, scope: str, paths: Sequence[Path]) -> None:
        """Raises InputError for a path that ``change`` could not add. A folder is watched for one scope."""
        watched = {folder.path: folder.scope for folder in await self.folders()}
        for path in paths:
            if not path.exists():
                raise InputError(f"There is no file or folder at {path}.")
            if watched.get(str(path.resolve()), scope) != scope:
                raise InputError(
                    f"The folder {path.name} is already in the Library, and can be there only once. "
                    "Remove it there first, or add its files one by one."
                )

    async def change(self, scope: str, was: Sequence[Path], now: Sequence[Path]) -> None:
        """Add and remove what differs between two lists of a scope's paths."""
        for path in now:
            if path not in was:
                await self.add(path, scope)
        own = {document.path: document.id for document in await self._documents.all([scope])}
        watched = {folder.path for folder in await self.folders() if folder.scope == scope}
        for gone in (str(path) for path in was if path not in now):
            if gone in own or gone in watched:
                await self.remove(own.get(gone, gone))

    async def lend(self, paths: Sequence[Path]) -> None:
        """Make these the documents of a trial, and erase any others. A folder is not watched."""
        stamps: dict[str, str] = {}
        for path in paths:
            if path.is_dir():
                stamps |= (await asyncio.to_thread(scan_folder, path, self._database.path.parent)).stamps
            elif stamp := stamp_of(path):
                stamps[str(path)] = stamp
        lent = await self._documents.all([TRIAL])
        if stale := [document.id for document in lent if document.path not in stamps]:
            delete = f"DELETE FROM documents WHERE id {IN_LIST}"
            await self._erasure.erase(lambda db: db.execute(delete, (as_list(stale),)).close(), derived=True)
        if stamps:
            await self._note(Scan(stamps), TRIAL, None, None)

    async def refresh(self) -> None:
        """Take in new and changed files, and drop deleted ones.

        What cannot be reached is only unavailable.
        """
        for folder in await self.folders():
            try:
                scan = await asyncio.to_thread(scan_folder, Path(folder.path), self._database.path.parent)
            except InputError:
                scan = Scan(unseen=[Path(folder.path)])
            await self._note(scan, folder.scope, folder.path, None, watched_already=True)
        loose = [each for each in await self._documents.all() if not each.folder and not each.chat_id]
        stamps = await asyncio.to_thread(lambda: [stamp_of(Path(each.path)) for each in loose])
        await self._note_loose(list(zip(loose, stamps, strict=True)))

    async def remove(self, name: str) -> list[Document]:
        """Erase a document, named by id, path or file name, or a watched folder. The files are left alone."""
        path = str(Path(name).resolve()) if Path(name).is_absolute() else name
        watched = any(folder.path == path for folder in await self.folders())
        everything = await self._documents.all()
        found = [each for each in everything if path in (each.id, each.path, each.folder)]
        if not found and not watched:
            found = [each for each in everything if each.name == name]
            if len(found) != 1:
                several = f"Several documents are called “{name}”. Give one's path or id."
                raise InputError(
                    several if found else f"There is no document or watched folder called “{name}”."
                )

        def remove(db: sqlite3.Connection) -> None:
            ids = as_list(each.id for each in found)
            # A watched folder would bring the file straight back, were it not noted as unwanted.
            db.execute(
                "REPLACE INTO unwanted SELECT path, folder FROM documents WHERE folder NOT NULL AND "
                f"id {IN_LIST}",
                (ids,),
            )
            db.execute(f"DELETE FROM documents WHERE id {IN_LIST}", (ids,))
            db.execute("DELETE FROM folders WHERE path = ?", (path,))

        try:
            await self._erasure.erase(remove, derived=True)
        finally:
            self._documents.changed.notify(None)
        return found

    @transaction
    def folders(self, db: sqlite3.Connection) -> list[Folder]:
        return [
            Folder(path, scope, bool(there))
            for path, scope, there in db.execute("SELECT * FROM folders ORDER BY path")
        ]

    @transaction
    def _note(
        self,
        db: sqlite3.Connection,
        scan: Scan,
        scope: str,
        folder: str | None,
        chat_id: str | None,
        *,
        retry: bool = False,
        watched_already: bool = False,
    ) -> list[Document]:
        before = db.total_changes
        if folder:
            if (
                watched_already
                and not db.execute("SELECT 1 FROM folders WHERE path = ?", (folder,)).fetchone()
            ):
                return []
            _note_folder(db, scan, scope, folder)
        unwanted = {path for (path,) in db.execute("SELECT path FROM unwanted")} if watched_already else set()
        known = {
            each.path: each
            for each in select(db, f"WHERE scope = ? AND path {IN_LIST}", scope, as_list(scan.stamps))
        }
        for path, stamp in scan.stamps.items():
            if old := known.get(path):
                _note_stamp(db, old, "" if retry and old.state == "failed" else stamp)
            elif path not in unwanted:
                new = Document(uuid.uuid4().hex, path, Path(path).name, scope, folder, chat_id, time.time())
                rows.insert(db, "documents", new)
                db.execute("DELETE FROM unwanted WHERE path = ?", (path,))
        if db.total_changes != before:
            self._documents.note_change()
        return select(db, f"WHERE scope = ? AND path {IN_LIST} ORDER BY path", scope, as_list(scan.stamps))

    @transaction
    def _note_loose(self, db: sqlite3.Connection, stamps: list[tuple[Document, str | None]]) -> None:
        before = db.total_changes
        for document, stamp in stamps:
            _note_stamp(db, document, stamp)
        if db.total_changes != before:
            self._documents.note_change()


def _note_folder(db: sqlite3.Connection, scan: Scan, scope: str, folder: str) -> None:
    upsert = (
        "INSERT INTO folders VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET available = ?3 "
        "WHERE available != ?3"
    )
    db.execute(upsert, (folder, scope, scan.covers(folder)))
    for document in select(db, "WHERE folder = ?", folder):
        if document.path in scan.stamps:
            continue
        if scan.covers(document.path):
            db.execute("DELETE FROM documents WHERE id = ?", (document.id,))
        else:
            _note_stamp(db, document, None)


def _note_stamp(db: sqlite3.Connection, document: Document, stamp: str | None) -> None:
    if document.available != (stamp is not None):
        db.execute("UPDATE documents SET available = ? WHERE id = ?", (stamp is not None, document.id))
    if stamp not in (None, document.stamp) and document.state != "pending":
        db.execute("UPDATE documents SET state = 'pending' WHERE id = ?", (document.id,))
