"""Making a deletion real: no byte of the deleted text stays in the database or its backups."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from mindloft.store.database import Database
from mindloft.store.opening import backup_folder, connect

Remover = Callable[[sqlite3.Connection, str], None]
"""Deletes one thing by id, from a database of any schema version."""


class Erasure:
    """Deletions are noted in the transaction that makes them, so a crash cannot leave one half done."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._removers: dict[str, Remover] = {}

    def register(self, kind: str, remover: Remover) -> None:
        self._removers[kind] = remover

    def remove(self, db: sqlite3.Connection, kind: str, item_id: str) -> None:
        """Delete a thing inside a transaction. Call ``finish`` after the commit."""
        self._removers[kind](db, item_id)
        db.execute("INSERT OR IGNORE INTO erasures VALUES (?, ?)", (kind, item_id))

    async def finish(self) -> None:
        await self._database.run(self._finish, atomic=False)

    def _finish(self, db: sqlite3.Connection) -> None:
        pending = db.execute("SELECT kind, id FROM erasures").fetchall()
        if not pending:
            return
        for backup in sorted(backup_folder(self._database.path).glob("*")):
            self._erase_from_backup(backup, pending)
        _squeeze(db)
        db.execute("DELETE FROM erasures")

    def _erase_from_backup(self, backup: Path, pending: list[tuple[str, str]]) -> None:
        if backup.suffix == ".partial":
            backup.unlink()
        if backup.suffix != ".db":
            return
        try:
            with closing(connect(backup)) as db:
                for kind, item_id in pending:
                    self._removers[kind](db, item_id)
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
