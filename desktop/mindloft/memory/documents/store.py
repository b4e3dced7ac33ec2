"""The record of documents: their pages, and the passages that get searched."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from mindloft.core.changes import Notifier
from mindloft.memory.index.jobs import Entry, new_key
from mindloft.memory.readers.jobs import Parsed
from mindloft.memory.tables.store import insert_table
from mindloft.memory.words import sentence_spans
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list

_PASSAGE_CHARACTERS = 620
_SHORTEST_PARAGRAPH = 250


class Document(Struct, frozen=True):
    id: str
    path: str
    name: str
    scope: str
    folder: str | None
    """The watched folder that it was found in."""
    chat_id: str | None
    added_at: float
    stamp: str = ""
    """The file's size and time when it was last read."""
    state: Literal["pending", "ready", "failed"] = "pending"
    error: str = ""
    pages: int = 0
    available: bool = True
    left_out: tuple[str, ...] = ()
    """The parts of the file that were not read, such as "2 pictures"."""

    @property
    def omissions(self) -> str:
        """A sentence that names what was left out, or nothing."""
        return f"Left out: {'; '.join(self.left_out)}." if self.left_out else ""


@dataclass(frozen=True)
class Passage:
    key: int
    document: Document
    page: int
    text: str

    @property
    def searchable(self) -> str:
        """With the file's name, which often says what "he" or "the lease" in a passage refers to."""
        return f"{PurePath(self.document.name).stem.replace('_', ' ')}: {self.text}"


def split_passages(page: str) -> Iterator[str]:
    """Whole sentences, about a hundred words of them, breaking at a paragraph's end where one is near."""
    start = end = None
    for first, last in sentence_spans(page):
        if start is not None and end is not None:
            paragraph_ended = (
                "\n" in page[end:first] and end - start > _SHORTEST_PARAGRAPH and page[end - 1] in '.!?"”'
            )
            if paragraph_ended or last - start > _PASSAGE_CHARACTERS:
                yield page[start:end]
                start = None
        start, end = first if start is None else start, last
    if start is not None:
        yield page[start:end]


def select(db: sqlite3.Connection, rest: str, *parameters: object) -> list[Document]:
    return rows.select(db, "documents", Document, rest, *parameters)


class Documents(Repository):
    name = "documents"

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.version = 0
        self.changed: Notifier[None] = Notifier()
        self.changed.listen(self._count_change)

    def _count_change(self, _: None) -> None:
        self.version += 1

    def note_change(self) -> None:
        """For use inside a transaction."""
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def all(self, db: sqlite3.Connection, scopes: Sequence[str] | None = None) -> list[Document]:
        return select(
            db,
            f"WHERE ? OR scope {IN_LIST} ORDER BY name COLLATE NOCASE",
            scopes is None,
            as_list(scopes or []),
        )

    @transaction
    def get(self, db: sqlite3.Connection, document_id: str) -> Document | None:
        return next(iter(select(db, "WHERE id = ?", document_id)), None)

    @transaction
    def keep_reading(
        self, db: sqlite3.Connection, document_id: str, stamp: str, parsed: Parsed | None, error: str = ""
    ) -> None:
        """Replace all that was known of a document with what was just read, in one commit."""
        if not (found := select(db, "WHERE id = ?", document_id)):
            return
        for table in ("pages", "passages", "tables", "digests"):
            db.execute(f"DELETE FROM {table} WHERE document_id = ?", (document_id,))
        pages = list(enumerate(parsed.pages if parsed else [], 1))
        db.executemany("INSERT INTO pages VALUES (?, ?, ?)", [(document_id, *page) for page in pages])
        passages = ((number, text) for number, page in pages for text in split_passages(page))
        db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?)",
            ((key, document_id, *each) for key, each in enumerate(passages, new_key())),
        )
        for table_found, filed in zip_longest(parsed.tables, parsed.filed) if parsed else []:
            insert_table(db, table_found, document_id, found[0].scope, filed)
        state, left_out = ("ready", parsed.left_out) if parsed else ("failed", [])
        db.execute(
            "UPDATE documents SET stamp = ?, state = ?, error = ?, pages = ?, left_out = ? WHERE id = ?",
            (stamp, state, error, len(pages), as_list(left_out), document_id),
        )
        self.note_change()

    @transaction
    def keep_earlier_reading(self, db: sqlite3.Connection, document_id: str, stamp: str) -> None:
        db.execute("UPDATE documents SET stamp = ?, state = 'ready' WHERE id = ?", (stamp, document_id))
        self.note_change()

    @transaction
    def mark_unread(self, db: sqlite3.Connection, document_id: str) -> None:
        db.execute("UPDATE documents SET stamp = '', state = 'pending' WHERE id = ?", (document_id,))

    @transaction
    def move(self, db: sqlite3.Connection, document: Document, scope: str) -> None:
        """Give a document to another scope, such as an attachment to the library. It is indexed anew."""
        db.execute(
            "DELETE FROM documents WHERE path = ? AND scope = ? AND id != ?",
            (document.path, scope, document.id),
        )
        db.execute("UPDATE documents SET scope = ?, chat_id = NULL WHERE id = ?", (scope, document.id))
        db.execute("UPDATE tables SET scope = ? WHERE document_id = ?", (scope, document.id))
        (first,) = db.execute(
            "SELECT min(key) FROM passages WHERE document_id = ?", (document.id,)
        ).fetchone()
        db.execute(
            "UPDATE passages SET key = key - ? + ? WHERE document_id = ?", (first, new_key(), document.id)
        )
        self.note_change()

    @transaction
    def pages(self, db: sqlite3.Connection, document_id: str, only: int | None = None) -> list[str]:
        query = (
            "SELECT text FROM pages WHERE document_id = ? AND number = coalesce(?, number) ORDER BY number"
        )
        return [text for (text,) in db.execute(query, (document_id, only))]

    @transaction
    def short_texts(
        self, db: sqlite3.Connection, scopes: Sequence[str], most_characters: int
    ) -> list[tuple[Document, list[str]]]:
        """Each small document with its pages."""
        found = []
        size = "SELECT sum(length(text)) FROM pages WHERE document_id = documents.id"
        for document in select(
            db, f"WHERE scope {IN_LIST} AND ({size}) <= ? ORDER BY name", as_list(scopes), most_characters
        ):
            pages = db.execute("SELECT text FROM pages WHERE document_id = ? ORDER BY number", (document.id,))
            found.append((document, [text for (text,) in pages]))
        return found

    @transaction
    def passages(self, db: sqlite3.Connection, keys: Sequence[int]) -> list[Passage]:
        return _passages(db, keys)

    @transaction
    def keys(self, db: sqlite3.Connection, document_ids: Sequence[str] | None = None) -> set[int]:
        if document_ids is None:
            return {key for (key,) in db.execute("SELECT key FROM passages")}
        return {
            key
            for (key,) in db.execute(
                f"SELECT key FROM passages WHERE document_id {IN_LIST}", (as_list(document_ids),)
            )
        }

    @transaction
    def entries(self, db: sqlite3.Connection, keys: Sequence[int]) -> list[Entry]:
        return [Entry(each.key, each.document.scope, each.searchable) for each in _passages(db, keys)]

    @transaction
    def digest(self, db: sqlite3.Connection, document_id: str, key: str) -> str | None:
        """Something that a model once wrote about a document, kept until the document changes."""
        row = db.execute(
            "SELECT text FROM digests WHERE document_id = ? AND key = ?", (document_id, key)
        ).fetchone()
        return row[0] if row else None

    @transaction
    def keep_digest(self, db: sqlite3.Connection, document_id: str, key: str, text: str) -> None:
        db.execute(
            "REPLACE INTO digests SELECT id, ?, ? FROM documents WHERE id = ?", (key, text, document_id)
        )


def _passages(db: sqlite3.Connection, keys: Sequence[int]) -> list[Passage]:
    found = db.execute(
        f"SELECT key, page, text, {rows.columns('documents', Document)} FROM passages "
        f"JOIN documents ON id = document_id WHERE key {IN_LIST}",
        (as_list(keys),),
    )
    return [
        Passage(key, rows.from_row(Document, document), page, text) for key, page, text, *document in found
    ]
