"""Forgetting: the text leaves the record, the index, traces, summaries, titles, snapshots and backups."""

import json
import re
import sqlite3
from dataclasses import dataclass

import msgspec

from mindloft.memory.memories import Memories, Memory, relink
from mindloft.memory.words import STOP_WORDS
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import Erasure, has_table
from mindloft.store.rows import IN_LIST, as_list

FORGOTTEN = "[forgotten]"


@dataclass(frozen=True)
class Holder:
    """A message that still holds a memory's text, or repeats the gist of it."""

    id: str
    chat: str
    title: str
    role: str
    text: str


class _Needle:
    def __init__(self, memory: Memory) -> None:
        self.whole = re.compile(
            r"(?<!\w)"
            + r"\s+".join(map(re.escape, memory.text.rstrip(".!").split() or [memory.text]))
            + r"(?!\w)",
            re.IGNORECASE,
        )
        words = [word for word in re.findall(r"\w[\w@-]*\w", memory.text) if word.lower() not in STOP_WORDS]
        # A reply rewords a fact but keeps its names and numbers, or failing those its last word.
        telling = [
            w
            for w in words
            if len(w) > 2 and (re.search(r"\d", w) or (w[0].isupper() and not memory.text.startswith(w)))
        ]
        terms = [] if memory.kind == "episode" else {*telling, *words[-1:]}
        self.gist = re.compile(
            "|".join([self.whole.pattern, *(rf"\b{re.escape(term)}\b" for term in terms)]), re.IGNORECASE
        )

    def scrub(self, text: str, closely: bool) -> str:
        return (self.gist if closely else self.whole).sub(FORGOTTEN, text)


class Forgetting(Repository):
    def __init__(self, database: Database, memories: Memories, erasure: Erasure) -> None:
        super().__init__(database)
        self._memories = memories
        self._erasure = erasure

    @transaction
    def holders(self, db: sqlite3.Connection, memory: Memory) -> list[Holder]:
        needle = _Needle(memory)
        db.create_function("holds", 2, lambda text, closely: needle.scrub(text, closely) != text)
        rows = db.execute(
            """
            WITH told (chat_id) AS (
                SELECT chat_id FROM segments WHERE source = 'memory:' || :id
                UNION SELECT chat_id FROM messages WHERE 'message:' || id = :source
            )
            SELECT messages.id, chat_id, title, role, text FROM messages JOIN chats ON chats.id = chat_id
            WHERE holds(text || ' ' || reasoning, chat_id IN told AND role = 'assistant')
                OR ('message:' || messages.id = :source AND text != :forgotten) ORDER BY number
            """,
            {"id": memory.id, "source": memory.source, "forgotten": FORGOTTEN},
        )
        return [Holder(*row) for row in rows]

    async def forget(self, memory: Memory, *, with_messages: bool) -> list[Holder]:
        """Return the messages that held it, which are blanked if ``with_messages``."""
        holders, copies = await self.holders(memory), await self._merged_into(memory)

        def remove(db: sqlite3.Connection) -> None:
            for each in (memory, *copies):
                _remove(db, each, holders, with_messages)

        try:
            await self._erasure.erase(remove, derived=True)
        finally:
            self._memories.touch()
        return holders

    @transaction
    def _merged_into(self, db: sqlite3.Connection, memory: Memory) -> list[Memory]:
        """Duplicates that reflection took away. Backups and old chats may still hold them."""
        found = db.execute(
            "SELECT merged FROM reflections WHERE merged != '' AND instr(cites, ?)", (memory.id,)
        )
        return [msgspec.json.decode(body, type=Memory) for (body,) in found]


def _remove(db: sqlite3.Connection, memory: Memory, holders: list[Holder], with_messages: bool) -> None:
    needle = _Needle(memory)
    db.create_function("scrub", 2, needle.scrub)
    chats, messages = as_list({each.chat for each in holders}), as_list(each.id for each in holders)
    if has_table(db, "memories"):
        db.execute(
            "DELETE FROM memories WHERE id = ? OR (chat_id IS NOT NULL AND "
            f"(scrub(text, 0) != text OR substr(source, 9) {IN_LIST}))",
            (memory.id, messages),
        )
        relink(db, memory.topic)
    _keep_from_prompts(db, holders)
    closely = "chat_id IN (SELECT value FROM json_each(?1))"
    db.execute(
        f"UPDATE segments SET text = scrub(text, {closely}), digest = randomblob(16) "
        f"WHERE (source LIKE 'message:%' OR source LIKE 'summary:%') AND scrub(text, {closely}) != text",
        (chats,),
    )
    in_those_chats = f"message_id IN (SELECT id FROM messages WHERE {closely})"
    db.execute(
        f"UPDATE summaries SET text = scrub(text, {in_those_chats}) WHERE scrub(text, "
        f"{in_those_chats}) != text",
        (chats,),
    )
    for each in holders:
        cut_from_it = len(each.title) > 12 and " ".join(each.text.split()).startswith(
            each.title.removesuffix("…")
        )
        if cut_from_it or needle.gist.search(each.title):
            db.execute("UPDATE chats SET title = 'Chat', named = 1 WHERE id = ?", (each.chat,))
    _scrub_calls(db, needle)
    if has_table(db, "examples"):
        _drop_learned(db, messages)
    if with_messages:
        db.execute(f"UPDATE messages SET text = ?, reasoning = '' WHERE id {IN_LIST}", (FORGOTTEN, messages))
        blank = (
            "UPDATE segments SET text = ?, digest = randomblob(16) WHERE source LIKE 'message:%' "
            f"AND substr(source, 9) {IN_LIST}"
        )
        db.execute(blank, (FORGOTTEN, messages))


def _scrub_calls(db: sqlite3.Connection, needle: _Needle) -> None:
    """A tool's result is a trace of its own, and a search of memory holds the text. A goal that quotes it
    goes whole.
    """

    def scrub(node: object) -> object:
        if isinstance(node, dict):
            return {key: each if key in ("tool", "status") else scrub(each) for key, each in node.items()}
        if isinstance(node, list):
            return [scrub(each) for each in node]
        return needle.scrub(node, False) if isinstance(node, str) else node

    if has_table(db, "goals"):
        db.execute("UPDATE goal_values SET text = scrub(text, 0) WHERE scrub(text, 0) != text")
        db.execute("DELETE FROM goals WHERE scrub(body, 0) != body")
        db.execute("DELETE FROM workflows WHERE scrub(body, 0) != body")
    if has_table(db, "tool_sources"):
        for key, stored in db.execute("SELECT id, calls FROM messages WHERE calls != '[]'").fetchall():
            if (calls := scrub(json.loads(stored))) != json.loads(stored):
                db.execute("UPDATE messages SET calls = ? WHERE id = ?", (json.dumps(calls), key))


def _drop_learned(db: sqlite3.Connection, messages: str) -> None:
    """Examples, samples, lessons and teams' records that quote it go whole."""
    for table, texts in (
        ("examples", "asked || ' ' || wanted || ' ' || unwanted"),
        ("training_samples", "asked || ' ' || wanted || ' ' || before || ' ' || after"),
        ("lessons", "instructions"),
        ("team_runs", "body"),
        ("team_messages", "text"),
    ):
        db.execute(f"DELETE FROM {table} WHERE scrub({texts}, 0) != {texts}")
    for table in ("examples", "training_samples"):
        db.execute(f"DELETE FROM {table} WHERE message_id {IN_LIST}", (messages,))


def _keep_from_prompts(db: sqlite3.Connection, holders: list[Holder]) -> None:
    """A message with no stored form is put to the model as it stands. Give it one, which can be scrubbed."""
    formless = (
        "FROM messages WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM message_segments WHERE message_id = ?1)"
    )
    for each in holders:
        added = db.execute(
            f"INSERT INTO segments SELECT NULL, chat_id, randomblob(16), 'message:' || id, text {formless}",
            (each.id,),
        )
        if added.rowcount:
            db.execute("INSERT INTO message_segments VALUES (?, 0, 'dialog', ?)", (each.id, added.lastrowid))
