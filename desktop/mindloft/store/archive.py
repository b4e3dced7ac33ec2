"""Everything as one file, and putting such a file, or a backup, in place of the database."""

import asyncio
import errno
import shutil
import sqlite3
import time
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

import msgspec

from mindloft import __version__
from mindloft.core.errors import DamagedError, InputError, StorageError
from mindloft.core.folders import Folders, commit_file, make_private_folder, replacing, require_room
from mindloft.core.limits import LimitError, check_method
from mindloft.store.backups import back_up_file
from mindloft.store.database import Database
from mindloft.store.moving import UNFINISHED_ARCHIVE
from mindloft.store.opening import STAMP, check, free_name

SUFFIX = ".mindloft"
_FORMAT, _VERSION = "mindloft-backup", 1
_MANIFEST, _DATABASE = "manifest.json", "mindloft.db"
_MOST_MANIFEST_BYTES = 10_000
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LimitError,
    KeyError,
    RuntimeError,
    ValueError,
    msgspec.DecodeError,
)


class _Manifest(msgspec.Struct):
    format: str
    version: int
    app: str = ""


async def write_archive(database: Database, target: Path) -> None:
    """The database is the whole record: indexes and snapshots are made again from it."""
    if target.resolve().is_relative_to(database.path.parent):
        raise InputError("Save the backup outside Mindloft's data folder.")
    copy, note = database.path.with_name("archive.partial"), database.path.with_name(UNFINISHED_ARCHIVE)

    def take(db: sqlite3.Connection) -> None:
        copy.unlink(missing_ok=True)
        with closing(sqlite3.connect(copy)) as other:
            db.backup(other)

    def pack() -> None:
        check(copy, thoroughly=True)
        with replacing(target) as partial:
            note.write_text(str(partial.absolute()), "utf-8", "surrogateescape")
            with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(_MANIFEST, msgspec.json.encode(_Manifest(_FORMAT, _VERSION, __version__)))
                archive.write(copy, _DATABASE)

    try:
        await database.run(take, atomic=False)
        await asyncio.to_thread(pack)
    finally:
        copy.unlink(missing_ok=True)
        note.unlink(missing_ok=True)


def restore(folders: Folders, source: Path) -> str:
    """Returns what became of the data that was there. The database must be closed.

    Nothing of it changes until the one rename at the end.
    """
    partial = make_private_folder(folders.home) / "restore.partial"
    try:
        _unpack(source, partial)
        try:
            if not check(partial, thoroughly=True):
                raise InputError(f"{source.name} is empty.")
        except StorageError as error:
            reason = f"{source.name} is damaged." if isinstance(error, DamagedError) else str(error)
            raise InputError(f"{reason.replace(str(partial), source.name)} Nothing was restored.") from None
        note = _set_aside(folders.database)
        for derived in (folders.index, folders.snapshots):
            shutil.rmtree(derived, ignore_errors=True)
        # A journal left by a crash would be played back into the wrong file.
        Path(f"{folders.database}-journal").unlink(missing_ok=True)
        commit_file(partial, folders.database)
    finally:
        partial.unlink(missing_ok=True)
    return note


def _unpack(source: Path, partial: Path) -> None:
    with source.open("rb") as file:
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600)
        if file.read(15) == b"SQLite format 3":
            require_room(partial.parent, source.stat().st_size)
            shutil.copyfile(source, partial)
            return
        try:
            with zipfile.ZipFile(file) as archive:
                for member in archive.infolist():
                    check_method(member)
                with archive.open(_MANIFEST) as entry:
                    manifest = msgspec.json.decode(entry.read(_MOST_MANIFEST_BYTES), type=_Manifest)
                if manifest.format != _FORMAT:
                    raise KeyError(manifest.format)
                if manifest.version > _VERSION:
                    raise InputError(f"{source.name} was made by a newer Mindloft. Update to restore it.")
                require_room(partial.parent, archive.getinfo(_DATABASE).file_size)
                with archive.open(_DATABASE) as entry, partial.open("wb") as output:
                    shutil.copyfileobj(entry, output)
        except (*_UNREADABLE, OSError) as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # Not a bad offset.
                raise
            raise InputError(
                f"{source.name} is not a Mindloft backup, or is damaged. Nothing was restored."
            ) from None


def _set_aside(database: Path) -> str:
    if not database.exists() or not database.stat().st_size:
        return ""
    require_room(database.parent, database.stat().st_size)
    try:
        sound = check(database) > 0
    except StorageError:
        sound = False
    if not sound:
        kept = free_name(database.parent, f"damaged-{time.strftime(STAMP)}")
        with replacing(kept) as partial:
            shutil.copy(database, partial)
        return f"The database that would not open is kept as {kept}. Delete it when you no longer need it."
    back_up_file(database, "before-restoring")
    return "What was there before is among the backups."
