"""The switch that forbids network use, and the log of every connection."""

import sqlite3
import time
from collections import deque
from dataclasses import dataclass

from mindloft.core.changes import Notifier
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import Erasure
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
        self._unsaved: deque[Connection] = deque(maxlen=MOST_KEPT)

    def note_unsaved(self, host: str, purpose: str, made: bool) -> None:
        """For an incognito chat: it is in the log until the app quits, and never on disk."""
        self._unsaved.append(Connection(time.time(), host, purpose, made))
        self.changed.notify(None)

    @transaction
    def note(self, db: sqlite3.Connection, host: str, purpose: str, made: bool) -> None:
        row = db.execute("INSERT INTO connections VALUES (?, ?, ?, ?)", (time.time(), host, purpose, made))
        db.execute("DELETE FROM connections WHERE rowid <= ? - ?", (row.lastrowid, MOST_KEPT))
        self._database.notify_after_commit(self.changed, None)

    async def all(self) -> list[Connection]:
        """Newest first."""
        found = [*await self._saved(), *reversed(self._unsaved)]
        return sorted(found, key=lambda connection: connection.at, reverse=True)

    async def clear(self, erasure: Erasure) -> None:
        self._unsaved.clear()
        await erasure.erase(lambda db: db.execute("DELETE FROM connections"), derived=False)

    @transaction
    def _saved(self, db: sqlite3.Connection) -> list[Connection]:
        rows = db.execute("SELECT * FROM connections ORDER BY rowid DESC")
        return [Connection(at, host, purpose, bool(made)) for at, host, purpose, made in rows]
