"""The tree of messages in a chat, and which branch of it is visible."""

import sqlite3
from dataclasses import dataclass

from msgspec.structs import replace

from mindloft.chats.records import MESSAGE_COLUMNS, Chat, Message
from mindloft.core.calls import Approval
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.text import FORGOTTEN, literal
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import from_row, insert, update

ANCESTRY = """
    WITH RECURSIVE path (id, depth) AS (
        SELECT :leaf, 0
        UNION ALL
        SELECT parent_id, depth + 1 FROM messages JOIN path USING (id)
        WHERE parent_id IS NOT NULL {condition} LIMIT :limit
    )
"""


@dataclass(frozen=True)
class Shown:
    """A message as the chat view needs it."""

    message: Message
    versions: tuple[str, ...]
    """Its own id among those of its alternatives, oldest first."""
    summary: str
    """The notes that stand in for everything up to and including it, if there are any."""


@dataclass(frozen=True)
class Kept:
    """An approval that has outlived a restart."""

    approval: Approval
    reply: Message
    question: str


class Messages(Repository):
    def __init__(self, database: Database, changed: Notifier[str | None]) -> None:
        super().__init__(database)
        self._changed = changed

    @transaction
    def add(self, db: sqlite3.Connection, *messages: Message, new_chat: Chat | None = None) -> None:
        """Save messages, each a child of the one before, and make them the visible branch."""
        last = messages[-1]
        if new_chat:
            insert(db, "chats", new_chat)
        advance = "UPDATE chats SET leaf_id = ?, updated_at = ? WHERE id = ?"
        if not db.execute(advance, (last.id, last.created_at, last.chat_id)).rowcount:
            raise InputError("That chat has been deleted.")
        for message in messages:
            insert(db, "messages", message)
        self._database.notify_after_commit(self._changed, last.chat_id)

    @transaction
    def update(self, db: sqlite3.Connection, reply: Message) -> None:
        update(db, "messages", reply)
        if reply.status != "writing":
            self._database.notify_after_commit(self._changed, reply.chat_id)

    @transaction
    def mark_abandoned(self, db: sqlite3.Connection) -> None:
        """Mark the replies that were being written when the app last died."""
        db.execute("UPDATE messages SET status = 'interrupted' WHERE status = 'writing'")

    @transaction
    def kept_approvals(self, db: sqlite3.Connection) -> list[Kept]:
        """Newest first. One counts only while its reply is the last message of its chat."""
        rows = db.execute(
            f"SELECT {MESSAGE_COLUMNS}, question.text FROM chats "
            "JOIN messages ON messages.id = leaf_id "
            "JOIN messages AS question ON question.id = messages.parent_id "
            "WHERE messages.status = 'interrupted' ORDER BY messages.created_at DESC"
        )
        replies = [(from_row(Message, row[:-1]), row[-1]) for row in rows]
        return [
            Kept(reply.kept_approval.approval, reply, question)
            for reply, question in replies
            if reply.kept_approval
        ]

    @transaction
    def spend_approval(self, db: sqlite3.Connection, reply_id: str) -> bool:
        """End a reply whose kept approval has been answered. Returns False if it holds none."""
        row = db.execute(f"SELECT {MESSAGE_COLUMNS} FROM messages WHERE id = ?", (reply_id,)).fetchone()
        reply = from_row(Message, row) if row else None
        if not reply or not (kept := reply.kept_approval):
            return False
        asked = f"I asked for your approval to use {literal(kept.approval.call.tool)}."
        widgets = tuple(widget for widget in reply.widgets if widget is not kept)
        text = f"{reply.text}\n\n{asked}".lstrip()
        update(db, "messages", replace(reply, text=text, widgets=widgets, status="done"))
        self._database.notify_after_commit(self._changed, reply.chat_id)
        return True

    @transaction
    def get(self, db: sqlite3.Connection, message_id: str) -> Message:
        row = db.execute(f"SELECT {MESSAGE_COLUMNS} FROM messages WHERE id = ?", (message_id,)).fetchone()
        if not row:
            raise InputError("That message no longer exists.")
        return from_row(Message, row)

    @transaction
    def branch(self, db: sqlite3.Connection, leaf_id: str | None, limit: int = -1) -> list[Shown]:
        """The last ``limit`` messages on the way to ``leaf_id``, oldest first."""
        rows = db.execute(
            f"{ANCESTRY.format(condition='')} SELECT {MESSAGE_COLUMNS}, summaries.text FROM path "
            "JOIN messages USING (id) LEFT JOIN summaries ON message_id = id ORDER BY depth DESC",
            {"leaf": leaf_id, "limit": limit},
        )
        siblings = "SELECT id FROM messages WHERE chat_id = ? AND parent_id IS ? ORDER BY created_at, number"
        shown = []
        for row in rows.fetchall():
            message = from_row(Message, row[:-1])
            versions = tuple(each for (each,) in db.execute(siblings, (message.chat_id, message.parent_id)))
            shown.append(Shown(message, versions, row[-1] or ""))
        return shown

    @transaction
    def holds_outside_text(self, db: sqlite3.Connection, leaf_id: str | None) -> bool:
        """Whether any turn on the way to ``leaf_id`` read what strangers may have written.

        However old it is, a prompt still holds the reply to it, or a summary of that. An imported or older
        message has no mark, so its sources and calls are looked at too.
        """
        found = db.execute(
            f"{ANCESTRY.format(condition='')} SELECT 1 FROM path JOIN messages USING (id) "
            "WHERE read_outside OR route = 'documents' OR sources != '[]' OR attachments != '[]' "
            "OR EXISTS (SELECT 1 FROM json_each(calls) WHERE json_extract(value, '$.outside'))",
            {"leaf": leaf_id, "limit": -1},
        )
        return found.fetchone() is not None

    @transaction
    def count(self, db: sqlite3.Connection, leaf_id: str | None) -> int:
        """The messages on the way to ``leaf_id``, itself included."""
        query = f"{ANCESTRY.format(condition='')} SELECT count(id) FROM path"
        return int(db.execute(query, {"leaf": leaf_id, "limit": -1}).fetchone()[0])

    async def for_prompts(self, leaf_id: str | None, limit: int) -> list[Message]:
        """As ``branch``, but without any fact that has been forgotten while its message was kept."""
        return [await self._without_forgotten(shown.message) for shown in await self.branch(leaf_id, limit)]

    @transaction
    def _without_forgotten(self, db: sqlite3.Connection, message: Message) -> Message:
        form = db.execute(
            "SELECT text FROM message_segments JOIN segments ON segments.id = segment_id "
            "WHERE message_id = ?1 AND source = 'message:' || ?1 ORDER BY position",
            (message.id,),
        )
        words = "".join(text for (text,) in form)
        return replace(message, text=words, calls=()) if FORGOTTEN in words else message

    @transaction
    def reveal(self, db: sqlite3.Connection, message_id: str) -> int:
        """Make a message visible, switching to its newest branch if need be; return how many follow it."""
        descendants = db.execute(
            """
            WITH RECURSIVE below (id, depth) AS (
                SELECT ?, 0 UNION ALL
                SELECT messages.id, depth + 1 FROM messages JOIN below ON parent_id = below.id
            )
            SELECT below.id, depth, chat_id FROM below
            JOIN messages USING (id) JOIN chats ON chats.id = chat_id
            WHERE NOT EXISTS (SELECT 1 FROM messages AS child WHERE child.parent_id = below.id)
            ORDER BY below.id = leaf_id DESC, messages.created_at DESC, number DESC LIMIT 1
            """,
            (message_id,),
        ).fetchone()
        if not descendants:
            raise InputError("That message no longer exists.")
        leaf_id, depth, chat_id = descendants
        if db.execute(
            "UPDATE chats SET leaf_id = ?1 WHERE id = ?2 AND leaf_id != ?1", (leaf_id, chat_id)
        ).rowcount:
            self._database.notify_after_commit(self._changed, chat_id)
        return int(depth)
