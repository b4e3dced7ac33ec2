"""Changing a file so that it can be undone: what it held is committed to the database first."""

import asyncio
import hashlib
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from mindloft.core.errors import ToolError
from mindloft.core.folders import commit_file
from mindloft.core.text import clean, format_size
from mindloft.store.database import Repository, transaction

MOST_UNDOABLE_BYTES = 20_000_000
KEPT_CHANGES = 100


@dataclass(frozen=True)
class Change:
    id: int
    path: Path
    before: bytes | None
    mode: int | None
    after_digest: str | None


def contents(path: Path) -> bytes | None:
    """None if there is no such file."""
    if not path.exists():
        return None
    if not path.is_file():
        raise ToolError(f"{path.name} is not an ordinary file.")
    if path.stat().st_size > MOST_UNDOABLE_BYTES:
        raise ToolError(
            f"{path.name} is over {format_size(MOST_UNDOABLE_BYTES)}, too large to undo a change to."
        )
    return path.read_bytes()


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _put(path: Path, data: bytes | None, mode: int | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=".mindloft-", delete=False) as file:
        partial = Path(file.name)
    try:
        partial.write_bytes(data)
        commit_file(partial, path)
        if mode is not None:
            path.chmod(mode)
    finally:
        partial.unlink(missing_ok=True)


class FileChanges(Repository):
    async def change(self, path: Path, before: bytes | None, after: bytes | None, chat_id: str | None) -> int:
        """``after`` is None to delete. Returns the change's number."""
        mode = None if before is None else path.stat().st_mode & 0o777
        number = await self._record(chat_id, str(path), before, mode, _digest(after))
        try:
            await asyncio.to_thread(_put, path, after, mode)
        except OSError:
            await self._drop(number)
            raise
        return number

    async def undo(self, change: Change) -> None:
        if _digest(await asyncio.to_thread(contents, change.path)) != change.after_digest:
            raise ToolError(f"{change.path.name} has changed again since, so undoing would lose that.")
        await asyncio.to_thread(_put, change.path, change.before, change.mode)
        await self._drop(change.id)

    @transaction
    def find(self, db: sqlite3.Connection, number: int | None, chat_id: str | None) -> Change:
        """With no number, the latest change: this chat's, if it has made any."""
        row = db.execute(
            "SELECT id, path, before, mode, after_digest FROM file_changes WHERE id = coalesce(?, id) "
            "ORDER BY chat_id IS ? DESC, id DESC",
            (number, chat_id),
        ).fetchone()
        if not row:
            raise ToolError("There is no such change left to undo.")
        return Change(row[0], Path(row[1]), *row[2:])

    @transaction
    def author(self, db: sqlite3.Connection, path: Path) -> str | None:
        """The chat whose tool wrote what a file now holds, if one lately did."""
        query = "SELECT chat_id, after_digest FROM file_changes WHERE path = ? ORDER BY id DESC"
        row = db.execute(query, (clean(str(path)),)).fetchone()
        with suppress(ToolError, OSError):
            return row[0] if row and row[1] == _digest(contents(path)) else None
        return None

    @transaction
    def _record(self, db: sqlite3.Connection, *values: object) -> int:
        number = db.execute("INSERT INTO file_changes VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid or 0
        db.execute("DELETE FROM file_changes WHERE id <= ?", (number - KEPT_CHANGES,))
        return number

    @transaction
    def _drop(self, db: sqlite3.Connection, number: int) -> None:
        db.execute("DELETE FROM file_changes WHERE id = ?", (number,))
