"""Making a deletion real: no byte of the text stays in the database, its backups or derived files."""

import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path

from mindloft.store.database import Database
from mindloft.store.opening import DAMAGE, backup_folder, begin_migrating, connect

Removal = Callable[[sqlite3.Connection], object]
"""Deletes something. It is run on each backup too, which it sees in the newest format."""


class Erasure:
    """Backups go first, and the rest is noted with the deletion, so that a crash cannot half finish one."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.purge_derived: Callable[[], Awaitable[None]] | None = None
        """Cleans the files outside the database that hold copies of memories and documents."""

    async def erase(self, remove: Removal, *, derived: bool) -> None:
        """``derived`` says that a memory or a document is among what goes."""

        def commit(db: sqlite3.Connection) -> None:
            (backup_folder(self._database.path) / "backup.partial").unlink(missing_ok=True)
            for backup in self._backups():
                if not _unless_damaged(_erase_from_backup, backup, remove):
                    backup.unlink()  # It can be neither cleaned nor restored.
            remove(db)
            db.execute("INSERT OR IGNORE INTO erasures VALUES (?, '')", ("derived" if derived else "pages",))

        await self._database.run(commit)
        await self.finish()

    async def rehearse(self, remove: Removal) -> None:
        """Run ``remove`` wherever ``erase`` would, the database last, and roll all of it back."""

        def roll_back(db: sqlite3.Connection) -> None:
            for backup in self._backups():
                _unless_damaged(_rehearse_in_backup, backup, remove)
            remove(db)
            db.rollback()

        await self._database.run(roll_back)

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

    def _backups(self) -> list[Path]:
        """Oldest first."""
        return sorted(backup_folder(self._database.path).glob("*.db"))


def _unless_damaged(
    work: Callable[[sqlite3.Connection, Removal], None], backup: Path, remove: Removal
) -> bool:
    try:
        with closing(connect(backup)) as db:
            begin_migrating(db)
            work(db, remove)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in DAMAGE:
            raise
        return False
    return True


def _rehearse_in_backup(db: sqlite3.Connection, remove: Removal) -> None:
    remove(db)
    db.rollback()


def _erase_from_backup(db: sqlite3.Connection, remove: Removal) -> None:
    """A backup that holds nothing to erase stays as it is, in its own format."""
    changes = db.total_changes
    remove(db)
    if db.total_changes == changes and not db.execute("SELECT 1 FROM erasures").fetchone():
        db.rollback()
        return
    db.execute("INSERT OR IGNORE INTO erasures VALUES ('pages', '')")  # In case we die before squeezing it.
    db.commit()
    _squeeze(db)
    db.execute("DELETE FROM erasures")


def _squeeze(db: sqlite3.Connection) -> None:
    """Full-text indexes keep deleted words until rebuilt, and pages keep moved rows until vacuumed."""
    for (name,) in db.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5%'").fetchall():
        db.execute(f"INSERT INTO {name} ({name}) VALUES ('rebuild')")
    db.execute("VACUUM")
