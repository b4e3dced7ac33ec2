"""Changing a file so that it can be undone: what it held is committed to the database first."""

import asyncio
import hashlib
import os
import shutil
import sqlite3
import stat
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mindloft.core.calls import Invocation
from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase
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


def undoing(numbers: Sequence[int]) -> tuple[Invocation, ...]:
    """The calls that take back these changes, the latest first."""
    return tuple(Invocation("undo_file_change", {"change": number}) for number in reversed(numbers))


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


def _partial(path: Path, number: int) -> Path:
    """Named after its change, so that the next start can find one that a crash left."""
    return path.with_name(f".mindloft-{number}.partial")


def _put(path: Path, data: bytes | None, number: int, mode: int | None, original: Path | None = None) -> None:
    """The file is at every moment the old one or the new. A copy gets the times of its ``original``."""
    if data is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = _partial(path, number)
        try:
            _write_partial(partial, data)
            _take_on(partial, original or path, mode, times=original is not None)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    _flush_folder(path.parent)


def _write_partial(partial: Path, data: bytes) -> None:
    partial.unlink(missing_ok=True)
    with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _take_on(partial: Path, model: Path, mode: int | None, *, times: bool) -> None:
    """The group, permissions and extended attributes of ``model``, as far as the disk has such things."""
    with suppress(OSError):
        if sys.platform != "win32":
            os.chown(partial, -1, model.stat().st_gid)
    with suppress(OSError):
        shutil.copystat(model, partial)
        if not times:
            os.utime(partial)
    if mode is not None and stat.S_IMODE(partial.stat().st_mode) != mode:
        with suppress(OSError):
            partial.chmod(mode)


def _flush_folder(folder: Path) -> None:
    """So that a power cut cannot take back a change whose undo copy has gone. Windows cannot open folders."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _never_happened(change: Change) -> bool:
    with suppress(ToolError, OSError):
        return change.after_digest != _digest(change.before) and contents(change.path) == change.before
    return False


def _remove_partials(paths: Mapping[int, str]) -> None:
    for number, path in paths.items():
        with suppress(OSError):
            _partial(Path(path), number).unlink()


class FileChanges(Repository):
    async def change(
        self,
        path: Path,
        before: bytes | None,
        after: bytes | None,
        chat_id: str | None,
        *,
        original: Path | None = None,
    ) -> int:
        """``after`` is None to delete; ``original`` is what it is a copy of. Returns the change's number."""
        mode = None if before is None else stat.S_IMODE(path.stat().st_mode)
        number = await self._record(chat_id, str(path), before, mode, _digest(after))
        try:
            if after != before:
                await asyncio.to_thread(_put, path, after, number, mode, original)
        except OSError:
            await self._drop(number)
            raise
        return number

    async def undo(self, change: Change) -> None:
        """A file that is already as it was is left alone: an earlier undo may have been cut off."""
        now = await asyncio.to_thread(contents, change.path)
        if now != change.before:
            if _digest(now) != change.after_digest:
                raise ToolError(
                    Phrase(
                        "{name} has changed again since, so undoing would lose that.", name=change.path.name
                    )
                )
            await asyncio.to_thread(_put, change.path, change.before, change.id, change.mode)
        await self._drop(change.id)

    async def recover(self) -> None:
        """Clear up after a crash: a half-written file, and the record of a change that was never made."""
        if paths := await self._paths():
            await asyncio.to_thread(_remove_partials, paths)
            last = await self.find(max(paths), None)
            if await asyncio.to_thread(_never_happened, last):
                await self._drop(last.id)

    @transaction
    def _paths(self, db: sqlite3.Connection) -> dict[int, str]:
        return dict(db.execute("SELECT id, path FROM file_changes"))

    @transaction
    def find(self, db: sqlite3.Connection, number: int | None, chat_id: str | None) -> Change:
        """With no number, the latest change: this chat's, if it has made any."""
        row = db.execute(
            "SELECT id, path, before, mode, after_digest FROM file_changes WHERE id = coalesce(?, id) "
            "ORDER BY chat_id IS ? DESC, id DESC",
            (number, chat_id),
        ).fetchone()
        if not row:
            raise ToolError(Phrase("There is no such change left to undo."))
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
