"""The list of chats: find, rename, pin and delete."""

import sqlite3

from mindloft.chats.records import CHAT_COLUMNS, Chat
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import Erasure
from mindloft.store.rows import from_row

LONGEST_TITLE = 200


def tidy_title(title: str) -> str:
    title = " ".join(clean(title).split())
    if not title or len(title) > LONGEST_TITLE:
        raise InputError(f"A chat's name needs between 1 and {LONGEST_TITLE} characters.")
    return title


class Chats(Repository):
    def __init__(self, database: Database, erasure: Erasure) -> None:
        super().__init__(database)
        self._erasure = erasure
        self.changed: Notifier[str | None] = Notifier()
        """Gives the chat whose details or visible branch changed, or None if that may be any."""

    @transaction
    def all(self, db: sqlite3.Connection) -> list[Chat]:
        """Pinned chats first, then the most recently used."""
        rows = db.execute(
            f"SELECT {CHAT_COLUMNS} FROM chats WHERE under IS NULL ORDER BY pinned DESC, updated_at DESC"
        )
        return [from_row(Chat, row) for row in rows]

    @transaction
    def get(self, db: sqlite3.Connection, chat_id: str) -> Chat | None:
        row = db.execute(f"SELECT {CHAT_COLUMNS} FROM chats WHERE id = ?", (chat_id,)).fetchone()
        return from_row(Chat, row) if row else None

    @transaction
    def find(self, db: sqlite3.Connection, name: str) -> Chat | None:
        """The chat with this id or title. Raises InputError if several share the title."""
        query = (
            f"SELECT {CHAT_COLUMNS} FROM chats WHERE id = ?1 OR (title "
            f"= ?1 AND under IS NULL) ORDER BY id = ?1 DESC"
        )
        found = [from_row(Chat, row) for row in db.execute(query, (tidy_title(name),))]
        if len(found) > 1 and found[0].id != name:
            ids = ", ".join(chat.id for chat in found[:10])
            raise InputError(f"{len(found)} chats are called “{name}”. Give one's id: {ids}.")
        return found[0] if found else None

    @transaction
    def under(self, db: sqlite3.Connection, chat_id: str) -> list[str]:
        """The ids of the chats that work for this one."""
        return [key for (key,) in db.execute("SELECT id FROM chats WHERE under = ?", (chat_id,))]

    async def require(self, name: str) -> Chat:
        if chat := await self.find(name):
            return chat
        raise InputError(f"There is no chat called “{name}”.")

    @transaction
    def rename(self, db: sqlite3.Connection, chat_id: str, title: str, *, unless_named: bool = False) -> None:
        update = "UPDATE chats SET title = ?, named = 1 WHERE id = ? AND NOT (named AND ?)"
        db.execute(update, (tidy_title(title), chat_id, unless_named))
        self._database.notify_after_commit(self.changed, chat_id)

    @transaction
    def pin(self, db: sqlite3.Connection, chat_id: str, pinned: bool) -> None:
        db.execute("UPDATE chats SET pinned = ? WHERE id = ?", (pinned, chat_id))
        self._database.notify_after_commit(self.changed, chat_id)

    async def erase(self, chat_id: str) -> None:
        """Delete a chat, with its episodes and attachments, from the database, indexes and backups."""
        owns = "SELECT 1 FROM memories WHERE chat_id = ?1 UNION SELECT 1 FROM documents WHERE chat_id = ?1"
        derived = await self._database.run(lambda db: bool(db.execute(owns, (chat_id,)).fetchone()))

        def remove(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM chats WHERE id = ?", (chat_id,))

        try:
            await self._erasure.erase(remove, derived=derived)
        finally:
            self.changed.notify(chat_id)
