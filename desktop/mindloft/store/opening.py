"""Opening the database file: check it, back it up, migrate it."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from mindloft.core.errors import DamagedError, StorageError
from mindloft.core.folders import commit_file, make_private_folder
from mindloft.store.migrations import MIGRATIONS

STAMP = "%Y%m%d-%H%M%S"
_APPLICATION_ID = int.from_bytes(b"MLFT", "big")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def backup_folder(database: Path) -> Path:
    return database.parent / "backups"


def connect(path: Path) -> sqlite3.Connection:
    """Connect with synced commits and zeroed deletions.

    The journal is the rollback kind: a write-ahead log keeps deleted text and fails on network folders.
    """
    connection = sqlite3.connect(path, isolation_level=None, timeout=30)
    try:
        for pragma in (
            "synchronous = EXTRA",
            "secure_delete = ON",
            "foreign_keys = ON",
            "temp_store = MEMORY",
        ):
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def check(path: Path, known_versions: int = len(MIGRATIONS), *, thoroughly: bool = False) -> int:
    """Return the file's schema version; raise StorageError if it is damaged, newer or not ours."""
    try:
        with closing(connect(path)) as connection:
            version: int = connection.execute("PRAGMA user_version").fetchone()[0]
            owner = connection.execute("PRAGMA application_id").fetchone()[0]
            empty = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] == 0
            if version > known_versions:
                raise StorageError(
                    f"{path} was written by a newer Mindloft (format {version}; this one reads up to "
                    f"{known_versions}). Update Mindloft to open it. The file has not been changed."
                )
            if owner != _APPLICATION_ID and not empty:
                raise StorageError(f"{path} is not a Mindloft database. The file has not been changed.")
            if (
                connection.execute(f"PRAGMA {'integrity' if thoroughly else 'quick'}_check(1)").fetchone()[0]
                != "ok"
            ):
                raise _damaged(path)
    except sqlite3.Error as error:
        raise translate(error, path) from error
    except UnicodeDecodeError as error:
        raise _damaged(path) from error
    return version


def open_database(path: Path, migrations: Sequence[str] = MIGRATIONS) -> sqlite3.Connection:
    """Open ``path`` at the newest schema. Each migration is atomic and has a backup made before it."""
    make_private_folder(path.parent)
    if created := not path.exists():
        path.touch(mode=0o600)
    found = check(path, len(migrations))
    if not found and any(backup_folder(path).glob("*.db")) and not created:  # Cut down to nothing.
        raise _damaged(path)
    connection = connect(path)
    try:
        for version in range(found, len(migrations)):
            if found:
                keep_copy(copy_database(connection, path), f"format-{version}")
            connection.executescript(
                f"BEGIN; {migrations[version]}; PRAGMA application_id = {_APPLICATION_ID};"
                f"PRAGMA user_version = {version + 1}; COMMIT"
            )
    except sqlite3.Error as error:
        connection.close()
        raise translate(error, path) from error
    return connection


def open_in_memory() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.executescript(";".join(["PRAGMA temp_store = MEMORY", *MIGRATIONS]))
    return connection


def translate(error: sqlite3.Error, path: Path) -> StorageError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in _DAMAGE:
        return _damaged(path)
    if code == sqlite3.SQLITE_FULL:
        return StorageError("The disk is full, so that could not be saved. Free some space and try again.")
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
        return StorageError(f"Cannot write to {path}. Check that its folder is not read-only.")
    return StorageError(f"Cannot use {path}: {error}.")


def _damaged(path: Path) -> DamagedError:
    remedy = (
        "To go back to the latest backup, run: mindloft backup restore"
        if any(backup_folder(path).glob("*.db"))
        else "Move it aside to start afresh, or run: mindloft backup restore FILE"
    )
    return DamagedError(f"{path} is damaged, and has been left as it is. {remedy}")


def copy_database(connection: sqlite3.Connection, path: Path) -> Path:
    partial = make_private_folder(backup_folder(path)) / "backup.partial"
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(partial)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            connection.backup(copy)
    except sqlite3.Error:
        partial.unlink()
        raise
    return partial


def keep_copy(partial: Path, reason: str) -> None:
    """An empty file is what checking a copy leaves, if a deletion took the copy away first."""
    if partial.exists() and partial.stat().st_size:
        commit_file(partial, partial.with_name(f"{time.strftime(STAMP)}-{reason}.db"))
