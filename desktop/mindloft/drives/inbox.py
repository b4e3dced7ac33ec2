"""The Inbox: one item for each time that a trigger fired with nobody watching."""

import sqlite3
from dataclasses import dataclass

from msgspec import Struct

from mindloft.core.changes import Notifier
from mindloft.drives.timetable import Armed, keep_progress
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction

KEPT_ITEMS = 200


class Item(Struct, frozen=True):
    id: str
    agent_id: str
    trigger_id: str
    title: str
    at: float
    text: str = ""
    """A fixed reply, or what went wrong. Any other result is read from its chat."""
    chain: tuple[str, ...] = ()
    chat_id: str | None = None
    message_id: str | None = None
    read: bool = False
    rings: str = ""
    """The kind of a reminder that is due, until it is done or snoozed."""
    length_s: int = 0
    """Of a timer."""


@dataclass(frozen=True)
class Letter:
    item: Item
    text: str
    status: str
    """That of its reply."""


class Inbox(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.changed: Notifier[None] = Notifier()

    @transaction
    def add(self, db: sqlite3.Connection, item: Item, advanced: Armed | None) -> None:
        """The trigger's progress goes in the same commit, so that a crash neither loses a firing nor
        repeats one.
        """
        db.execute("UPDATE inbox SET rings = '' WHERE trigger_id = ?", (item.trigger_id,))
        rows.insert(db, "inbox", item)
        if advanced:
            keep_progress(db, advanced)
        db.execute(
            "DELETE FROM inbox WHERE read AND rings = '' "
            "AND id IN (SELECT id FROM inbox ORDER BY at DESC LIMIT -1 OFFSET ?)",
            (KEPT_ITEMS,),
        )
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def update(self, db: sqlite3.Connection, item: Item) -> None:
        rows.update(db, "inbox", item)
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def letters(self, db: sqlite3.Connection) -> list[Letter]:
        """Newest first."""
        found = db.execute(
            f"SELECT {rows.columns('inbox', Item)}, messages.text, messages.error, messages.status "
            "FROM inbox "
            "LEFT JOIN messages ON messages.id = message_id ORDER BY at DESC, inbox.rowid DESC LIMIT ?",
            (KEPT_ITEMS,),
        )
        return [
            Letter(item := rows.from_row(Item, own), error or text or item.text, status or "done")
            for *own, text, error, status in found
        ]

    @transaction
    def latest(self, db: sqlite3.Connection, column: str, key: str) -> Item | None:
        """The newest item with a chat, by its ``trigger_id`` or its ``chat_id``."""
        query = (
            f"SELECT {rows.columns('inbox', Item)} FROM inbox WHERE {column} = ? AND chat_id NOT NULL "
            "ORDER BY rowid DESC"
        )
        return rows.from_row(Item, row) if (row := db.execute(query, (key,)).fetchone()) else None

    @transaction
    def ringing(self, db: sqlite3.Connection) -> list[Item]:
        """Newest first."""
        return rows.select(db, "inbox", Item, "WHERE rings != '' ORDER BY rowid DESC")

    @transaction
    def silence(self, db: sqlite3.Connection, item_id: str) -> None:
        db.execute("UPDATE inbox SET rings = '', read = 1 WHERE id = ?", (item_id,))
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def mark_read(self, db: sqlite3.Connection) -> None:
        if db.execute("UPDATE inbox SET read = 1 WHERE NOT read").rowcount:
            self._database.notify_after_commit(self.changed, None)

    @transaction
    def dismiss(self, db: sqlite3.Connection, item_id: str) -> None:
        db.execute("DELETE FROM inbox WHERE id = ?", (item_id,))
        self._database.notify_after_commit(self.changed, None)
