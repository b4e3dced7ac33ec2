"""Making a deletion real: no byte of the text stays in the database, its backups or derived files."""

import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path

from mindloft.store.database import Database
from mindloft.store.opening import backup_folder, connect

Removal = Callable[[sqlite3.Connection], object]
"""Deletes something from a database of any schema version, since it is run on the backups too."""


def has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


class Erasure:
    """Backups go first, and the rest is noted with the deletion, so that a crash cannot half finish one."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.purge_derived: Callable[[], Awaitable[None]] | None = None
        """Cleans the files outside the database that hold copies of memories and documents."""

    async def erase(self, remove: Removal, *, derived: bool) -> None:
        """``derived`` says that a memory or a document is among what goes."""

        def commit(db: sqlite3.Connection) -> None:
            for backup in sorted(backup_folder(self._database.path).glob("*")):
                _erase_from_backup(backup, remove)
            remove(db)
            db.execute("INSERT OR IGNORE INTO erasures VALUES (?, '')", ("derived" if derived else "pages",))

        await self._database.run(commit)
        await self.finish()

    async def finish(self) -> None:
        pending = await self._database.run(lambda db: db.execute("SELECT kind FROM erasures").fetchall())
        if not pending:
            return
        if ("derived",) in pending and self.purge_derived:
            await self.purge_derived()
        await self._database.run(_squeeze, atomic=False)
        await self._database.run(
            lambda db: db.executemany("DELETE FROM erasures WHERE kind = ?", pending).close()
        )


def _erase_from_backup(backup: Path, remove: Removal) -> None:
    if backup.suffix == ".partial":
        backup.unlink()
    if backup.suffix != ".db":
        return
    try:
        with closing(connect(backup)) as db:
            with db:
                db.execute("BEGIN")
                remove(db)
            if db.total_changes:
                _squeeze(db)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        backup.unlink()  # It can be neither cleaned nor restored.


def _squeeze(db: sqlite3.Connection) -> None:
    """Full-text indexes keep deleted words until rebuilt, and pages keep moved rows until vacuumed."""
    for (name,) in db.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5%'").fetchall():
        db.execute(f"INSERT INTO {name} ({name}) VALUES ('rebuild')")
    db.execute("VACUUM")
