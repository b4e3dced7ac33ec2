"""Opening the database file: check it, back it up, migrate it."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from mindloft.core.errors import DamagedError, MissingDataError, StorageError
from mindloft.core.folders import commit_file, make_private_folder
from mindloft.store.migrations import MIGRATIONS
from mindloft.store.old_schedules import text_with_rules

STAMP = "%Y%m%d-%H%M%S"
_APPLICATION_ID = int.from_bytes(b"MLFT", "big")
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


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


def require_present(path: Path) -> None:
    """Raise MissingDataError if the database is gone, or cut down to nothing, while its backups are there."""
    if (path.exists() and path.stat().st_size) or not any(backup_folder(path).glob("*.db")):
        return
    raise MissingDataError(
        f"{path} is {'empty' if path.exists() else 'missing'}, but there are backups of it. "
        "To go back to the latest, run: mindloft backup restore\n"
        f"To start afresh instead, move {backup_folder(path)} somewhere else."
    )


def open_database(path: Path, migrations: Sequence[str] = MIGRATIONS) -> sqlite3.Connection:
    """Open ``path`` at the newest schema. An older one is backed up, and then migrated in one commit."""
    make_private_folder(path.parent)
    require_present(path)
    if not path.exists():
        path.touch(mode=0o600)
    found = check(path, len(migrations))
    if not found and any(backup_folder(path).glob("*.db")):
        raise _damaged(path)
    connection = connect(path)
    try:
        if found < len(migrations):
            if found:
                keep_copy(copy_database(connection, path), f"format-{found}")
            begin_migrating(connection, migrations)
            connection.commit()
    except sqlite3.Error as error:
        connection.close()
        raise translate(error, path) from error
    return connection


def begin_migrating(connection: sqlite3.Connection, migrations: Sequence[str] = MIGRATIONS) -> None:
    """Begin a transaction in which the database has the newest schema, for the caller to end."""
    statements = ["BEGIN"]
    if pending := migrations[connection.execute("PRAGMA user_version").fetchone()[0] :]:
        statements += pending
        statements += [
            f"PRAGMA application_id = {_APPLICATION_ID}",
            f"PRAGMA user_version = {len(migrations)}",
        ]
    _run(connection, statements)


def open_in_memory() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    _run(connection, ["PRAGMA temp_store = MEMORY", *MIGRATIONS])
    return connection


def _run(connection: sqlite3.Connection, statements: Sequence[str]) -> None:
    connection.create_function("with_rules", 1, text_with_rules)
    connection.executescript(";".join(statements))


def translate(error: sqlite3.Error, path: Path) -> StorageError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in DAMAGE:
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
    if not partial.exists() or not partial.stat().st_size:
        return
    stem = f"{time.strftime(STAMP)}-{reason}"
    commit_file(partial, free_name(partial.parent, stem))


def free_name(folder: Path, stem: str) -> Path:
    """A copy must not replace one that was made in the same second."""
    path, number = folder / f"{stem}.db", 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}.db"
    return path
