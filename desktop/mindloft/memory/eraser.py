"""The user's text in memories, documents and tables."""

import re
import sqlite3

from mindloft.memory.memories import Memory, select
from mindloft.memory.topics import topic_of
from mindloft.memory.wording import same_words
from mindloft.store.holders import Eraser, Fact, Kind, Redact, Table, Trail, as_json, deleting, plain
from mindloft.store.rows import IN_LIST, as_list


def fact_of(memory: Memory) -> Fact:
    return Fact(memory.id, memory.text, memory.source, memory.at)


def _without_speakers(text: str, redact: Redact) -> str:
    """An episode has a name before each side of its exchange, which is no part of what was said."""
    said = re.sub(r"(?m)^[^:\n]+: ", "", text) if text.startswith("User: ") else text
    redacted = redact(said)
    return redact(text) if redacted == said else redacted


def _duplicates(db: sqlite3.Connection, fact: Fact) -> list[Fact]:
    rows = db.execute("SELECT id, text, source, at FROM memories")
    return [Fact(*row) for row in rows if same_words(row[1], fact.text)]


def _follow(db: sqlite3.Connection, trail: Trail) -> None:
    """The facts that these superseded go on pointing at them, and so never become current again."""
    db.execute(f"DELETE FROM memories WHERE id {IN_LIST}", (as_list(fact.id for fact in trail.facts),))


def _replaced(db: sqlite3.Connection, trail: Trail) -> dict[str, str]:
    earlier = "WHERE (topic = ? AND topic != '' AND at <= ?) OR superseded_by = ?"
    return {
        f"memory:{memory.id}": f"An earlier answer: {memory.text}"
        for fact in trail.facts
        for memory in select(db, earlier, topic_of(fact.text), fact.at, fact.id)
    }


_DOCUMENT = "'document:' || document_id"
_delete_document = deleting(
    "REPLACE INTO unwanted SELECT path, folder FROM documents WHERE folder NOT NULL AND id = ?",
    "DELETE FROM documents WHERE id = ?",
)

ERASER = Eraser(
    tables=[
        Table(
            "memories",
            "'memory:' || id",
            {"text": _without_speakers},
            "id kind scope source topic chat_id superseded_by replaces",
            copied_from="iif(kind = 'episode', source, NULL)",
        ),
        Table("folders", wordless="path scope"),
        Table("unwanted", wordless="path folder"),
        Table(
            "documents",
            "'document:' || id",
            {"name": plain, "error": plain, "left_out": as_json()},
            "id path scope folder chat_id stamp state",
        ),
        Table("pages", _DOCUMENT, {"text": plain}, "document_id"),
        Table("passages", _DOCUMENT, {"text": plain}, "document_id"),
        Table("digests", _DOCUMENT, {"text": plain}, "document_id key"),
        Table("pictures", _DOCUMENT, {"text": plain, "description": plain}, "document_id jpeg likeness"),
        Table(
            "tables",
            f"coalesce({_DOCUMENT}, 'table:' || id)",
            {"name": plain, "body": as_json("type")},
            "id document_id scope filed",
        ),
        Table("table_corrections", wordless="shape document_id roles"),
    ],
    kinds=[
        Kind("memory", "Memory", delete=deleting("DELETE FROM memories WHERE id = ?")),
        Kind("document", "Document", "SELECT name FROM documents WHERE id = ?", _delete_document),
        Kind("table", "Cells of the table", "SELECT name FROM tables WHERE id = ?"),
    ],
    duplicates=_duplicates,
    follow=_follow,
    suspects=_replaced,
)
