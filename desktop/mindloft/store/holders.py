"""How each package finds and erases the user's text in its own tables, so that forgetting need know none.

A *holder* is a thing as the user knows it, such as a message or a workflow. Its key is ``kind:id``, and its
text may be spread over several tables.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from mindloft.core.text import FORGOTTEN

TELLING_TOOLS = ("remember", "correct_memory", "forget")
"""The message that led to a call of one of these told the memory, or named it."""
MEMORY_TOOLS = (*TELLING_TOOLS, "search_memory")
"""A call of one of these is on record as a copy of the memories in it."""

Redact = Callable[[str], str]
"""Gives a text without what is being erased. One that holds none of it comes back as it was."""
Form = Callable[[Any, Redact], Any]
"""Redacts every text in a column's value. One that holds none of it comes back as it was."""


def everything(text: str) -> str:
    return FORGOTTEN if text.strip() else text


def plain(value: str, redact: Redact) -> str:
    return redact(value)


def as_json(*kept: str) -> Form:
    """The values of the ``kept`` keys are ids, states and the like, without which it could not be read."""

    def form(value: str, redact: Redact) -> str:
        stored = json.loads(value or "null")
        redacted = redact_json(stored, redact, kept)
        return value if redacted == stored else json.dumps(redacted, ensure_ascii=False)

    return form


def redact_json(node: Any, redact: Redact, kept: Sequence[str]) -> Any:
    if isinstance(node, dict):
        return {
            key: child if key in kept else redact_json(child, redact, () if key == "arguments" else kept)
            for key, child in node.items()
        }
    if isinstance(node, list):
        return [redact_json(child, redact, kept) for child in node]
    return redact(node) if isinstance(node, str) else node


@dataclass(frozen=True)
class Fact:
    """A memory that is being forgotten."""

    id: str
    text: str
    source: str
    at: float


class Wording(Protocol):
    """Ways to take a fact out of a text, from the one that takes least. Each takes whole sentences."""

    def quoted(self, text: str) -> str:
        """Where the fact is a whole sentence, and stands word for word."""

    def restated(self, text: str) -> str:
        """And where a sentence says the fact and little else."""

    def mentioned(self, text: str) -> str:
        """And where a sentence has most of its words."""

    def touched(self, text: str) -> str:
        """And where a sentence has any of its names or figures."""

    def may_be_in(self, text: str) -> bool:
        """A quick test, which passes whatever any of the above would change."""


@dataclass(frozen=True)
class Trail:
    facts: Sequence[Fact]
    wording: Wording
    links: Mapping[str, Redact] = field(default_factory=dict)
    """The holders that the record ties to the facts, each with how to take them out of it."""


@dataclass(frozen=True)
class Table:
    name: str
    holder: str = ""
    """SQL for the key of the holder that a row belongs to."""
    texts: Mapping[str, Form] = field(default_factory=dict)
    wordless: str = ""
    """The other text and blob columns, between spaces: ids, states, places and vectors."""
    copied_from: str = "NULL"
    """SQL for the key of what Mindloft made the row from. The row loses a fact if that is linked."""
    when_redacted: str = ""
    """One more SQL assignment."""


@dataclass(frozen=True)
class Kind:
    name: str
    label: str
    title: str = ""
    """SQL from an id to what the user knows it by."""
    delete: Callable[[sqlite3.Connection, str], object] | None = None
    """With none, the holder stays and loses its text."""
    whole: bool = False
    """Whether it then loses all its text, rather than the sentences that hold the fact."""


def deleting(*statements: str) -> Callable[[sqlite3.Connection, str], None]:
    def delete(db: sqlite3.Connection, holder_id: str) -> None:
        for statement in statements:
            db.execute(statement, (holder_id,))

    return delete


@dataclass(frozen=True)
class Eraser:
    """A package's tables, and what it has on record about where a fact went."""

    tables: Sequence[Table]
    kinds: Sequence[Kind] = ()
    duplicates: Callable[[sqlite3.Connection, Fact], Iterable[Fact]] | None = None
    links: Callable[[sqlite3.Connection, Trail], Mapping[str, Redact]] | None = None
    follow: Callable[[sqlite3.Connection, Trail], None] | None = None
    """Erases the recorded copies that ``copied_from`` cannot describe."""
    suspects: Callable[[sqlite3.Connection, Trail], Mapping[str, str]] | None = None
    """Holders that may have the fact though its words are not found in them, each with the reason."""
