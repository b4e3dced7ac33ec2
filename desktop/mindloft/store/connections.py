"""The switch that forbids network use, and the log of every connection."""

import sqlite3
import time
from dataclasses import dataclass

from mindloft.core.changes import Notifier
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import has_table
from mindloft.store.settings import Setting

OFFLINE = Setting("offline", bool, False)
MOST_KEPT = 10_000


@dataclass(frozen=True)
class Connection:
    """Only the host is kept, since the rest of an address may hold a key or a question."""

    at: float
    host: str
    purpose: str
    made: bool
    """False if the switch forbade it."""


class Connections(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.changed: Notifier[None] = Notifier()

    @transaction
    def note(self, db: sqlite3.Connection, host: str, purpose: str, made: bool) -> None:
        row = db.execute("INSERT INTO connections VALUES (?, ?, ?, ?)", (time.time(), host, purpose, made))
        db.execute("DELETE FROM connections WHERE rowid <= ? - ?", (row.lastrowid, MOST_KEPT))
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def all(self, db: sqlite3.Connection) -> list[Connection]:
        """Newest first."""
        rows = db.execute("SELECT * FROM connections ORDER BY rowid DESC")
        return [Connection(at, host, purpose, bool(made)) for at, host, purpose, made in rows]


def clear_connections(db: sqlite3.Connection) -> None:
    if has_table(db, "connections"):
        db.execute("DELETE FROM connections")
