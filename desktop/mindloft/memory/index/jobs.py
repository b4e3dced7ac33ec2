"""The requests that the index worker takes. Each names the folder of one LanceDB table."""

import secrets

from msgspec import Struct

WORKER = "mindloft.memory.index.worker"
UNFINISHED = "-new"
"""Ends the name of a table that is being written anew."""


class Entry(Struct, array_like=True):
    key: int
    scope: str
    text: str


def new_key() -> int:
    """Leaves room above, for a document's passages to be numbered in a row."""
    return secrets.randbits(62)


class Keys(Struct, tag=True):
    folder: str


class Append(Struct, tag=True):
    folder: str
    entries: list[Entry]
    vectors: bytes


class Tidy(Struct, tag=True):
    folder: str


class Purge(Struct, tag=True):
    folder: str
    keys: list[int]


class Search(Struct, tag=True):
    folder: str
    vector: bytes
    text: str
    scopes: list[str] | None
    limit: int


class Matches(Struct):
    """Scores by key: cosine similarity, and BM25."""

    by_meaning: dict[int, float] = {}
    by_words: dict[int, float] = {}


Job = Keys | Append | Tidy | Purge | Search
