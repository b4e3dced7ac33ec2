"""A chat as the model sees it: the latest summary, and the messages since, exactly as they were read."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from mindloft.chats.messages import ANCESTRY
from mindloft.chats.segments import load_segment, store_segment
from mindloft.core.calls import ToolCall
from mindloft.core.changes import Notifier
from mindloft.core.thought import Entry, Section, Segment
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list


@dataclass(frozen=True)
class Past:
    message_id: str
    entry: Entry
    calls: tuple[ToolCall, ...] = ()
    """Where code worded the reply, the calls that it spoke of. A prompt holds these in its place."""

    @property
    def words(self) -> str:
        """The message itself, without what was put around it."""
        return "".join(
            segment.text
            for segment in self.entry.segments
            if segment.source == f"message:{self.message_id}" and segment.section is not Section.PASSAGES
        )


@dataclass(frozen=True)
class History:
    summary: Segment | None
    messages: tuple[Past, ...]


class Histories(Repository):
    def __init__(self, database: Database, changed: Notifier[str | None]) -> None:
        super().__init__(database)
        self._changed = changed

    @transaction
    def load(self, db: sqlite3.Connection, leaf_id: str | None) -> History:
        """Everything up to and including ``leaf_id``. Replies with no text are left out."""
        until_summary = ANCESTRY.format(
            condition="AND NOT EXISTS (SELECT 1 FROM summaries WHERE message_id = id)"
        )
        rows = db.execute(
            f"{until_summary} SELECT id, role, messages.text, calls, "
            "summaries.text FROM path JOIN messages USING (id) "
            "LEFT JOIN summaries ON message_id = id ORDER BY depth DESC",
            {"leaf": leaf_id, "limit": -1},
        ).fetchall()
        summary, messages = None, []
        for message_id, role, text, calls, notes in rows:
            if notes is not None:
                summary = Segment(Section.SUMMARY, notes, f"summary:{message_id}")
            elif text:
                stored = "SELECT segment_id FROM message_segments WHERE message_id = ? ORDER BY position"
                segments = [load_segment(db, n, Section.DIALOG) for (n,) in db.execute(stored, (message_id,))]
                made = () if segments else msgspec.json.decode(calls, type=tuple[ToolCall, ...])
                segments = segments or [Segment(Section.DIALOG, text, f"message:{message_id}")]
                messages.append(Past(message_id, Entry(role, tuple(segments)), made))
        return History(summary, tuple(messages))

    @transaction
    def long_messages(self, db: sqlite3.Connection, leaf_id: str | None, characters: int) -> dict[str, str]:
        """The user's messages of at least this length on the way to ``leaf_id``, by id and oldest first."""
        query = (
            f"{ANCESTRY.format(condition='')} SELECT id, text FROM path JOIN messages USING (id) "
            "WHERE role = 'user' AND length(text) >= :characters ORDER BY depth DESC"
        )
        return dict(db.execute(query, {"leaf": leaf_id, "limit": -1, "characters": characters}))

    @transaction
    def keep_form(
        self, db: sqlite3.Connection, chat_id: str, message_id: str, form: Sequence[Segment]
    ) -> None:
        """Remember exactly how a message was put to the model, so that later prompts only append."""
        db.execute("DELETE FROM message_segments WHERE message_id = ?", (message_id,))
        for position, segment in enumerate(form):
            row = (message_id, position, segment.section, store_segment(db, chat_id, segment))
            db.execute("INSERT INTO message_segments VALUES (?, ?, ?, ?)", row)

    @transaction
    def drop_passages(self, db: sqlite3.Connection, history: History) -> bool:
        """Take passages and tools' results out of these messages for good; return whether there were any."""
        cited = (
            "SELECT id FROM segments WHERE source LIKE 'document:%' OR source LIKE 'example:%' "
            "OR source IN ('prompt:examples', 'prompt:passages', "
            "'prompt:cite', 'prompt:cite_exactly', 'prompt:cite_figures', "
            "'prompt:perceived', 'prompt:report')"
        )
        drop = f"DELETE FROM message_segments WHERE message_id {IN_LIST} AND "
        drop += f"(section IN ('actions', 'passages', 'skill') OR segment_id IN ({cited}))"
        return bool(db.execute(drop, (as_list(past.message_id for past in history.messages),)).rowcount)

    @transaction
    def keep_summary(self, db: sqlite3.Connection, chat_id: str, message_id: str, notes: str) -> None:
        db.execute("REPLACE INTO summaries VALUES (?, ?)", (message_id, notes))
        self._database.notify_after_commit(self._changed, chat_id)
