"""Running every package's eraser over one database."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mindloft.core.text import FORGOTTEN, shorten
from mindloft.store.holders import Eraser, Fact, Kind, Redact, Table, Trail, Wording, everything
from mindloft.store.rows import IN_LIST, as_list

_EXCERPT = 100


@dataclass(frozen=True)
class Holder:
    """Something that holds a fact's words, or may hold the fact."""

    key: str
    label: str
    title: str
    excerpt: str
    """The text that holds the words, or else why it is listed."""
    retells: bool = False
    """Whether it is a message that told the fact, or repeats it."""
    only_in_backups: bool = False

    @property
    def name(self) -> str:
        title = f" “{shorten(self.title, 40)}”" if self.title else ""
        return self.label + title + (", only in backups" if self.only_in_backups else "")


class Sweep:
    def __init__(self, db: sqlite3.Connection, erasers: Sequence[Eraser]) -> None:
        self._db = db
        self._erasers = erasers
        self._tables = [table for eraser in erasers for table in eraser.tables if table.texts]
        self._kinds = {kind.name: kind for eraser in erasers for kind in eraser.kinds}

    def with_duplicates(self, facts: Sequence[Fact]) -> list[Fact]:
        known = {fact.id: fact for fact in facts}
        finders = [eraser.duplicates for eraser in self._erasers if eraser.duplicates]
        waiting, asked = list(facts), set[str]()
        while waiting:
            fact = waiting.pop()
            if fact.id not in asked:
                asked.add(fact.id)
                found = [duplicate for find in finders for duplicate in find(self._db, fact)]
                known |= {duplicate.id: duplicate for duplicate in found}
                waiting += found
        return list(known.values())

    def trace(self, facts: Sequence[Fact], wording: Wording) -> Trail:
        trail = Trail(self.with_duplicates(facts), wording)
        links: dict[str, Redact] = {}
        for eraser in self._erasers:
            if eraser.links and facts:
                links |= eraser.links(self._db, trail)
        return replace(trail, links=links)

    def follow(self, trail: Trail) -> None:
        """Erase the facts, and the copies that Mindloft itself made of them."""
        for eraser in self._erasers:
            if eraser.follow and trail.facts:
                eraser.follow(self._db, trail)
        for table in self._tables:
            self._erase(table, table.copied_from, trail.links)

    def erase_linked(self, trail: Trail) -> None:
        """Take the facts out of the messages that told or repeat them."""
        for table in self._tables:
            self._erase(table, table.holder, trail.links)

    def erase_chosen(self, trail: Trail, keys: Collection[str]) -> None:
        """In a backup, a key may name something that does not hold the words. That stays."""
        whole = {key for key in keys if self._kind(key).whole}
        redactions = {key: everything if key in whole else trail.wording.mentioned for key in keys}
        for key in self._suspects(trail).keys() & keys:
            if delete := self._kind(key).delete:
                delete(self._db, key.partition(":")[2])
        for table in self._tables:
            self._erase(table, table.copied_from, dict.fromkeys(whole, everything))
            self._erase(table, table.holder, redactions)

    def holders(self, trail: Trail) -> list[Holder]:
        """Those that retell the facts come first."""
        retelling: dict[str, str] = {}
        mentioning: dict[str, str] = {}
        for table in self._tables:
            for _, key, _, values in self._rows_of(table, table.holder, trail.links):
                if self._kind(key).whole and (excerpt := _excerpt(table, values, trail.links[key])):
                    retelling.setdefault(key, excerpt)
            for key, values in self._candidates(table, trail.wording):
                if key not in mentioning and (excerpt := _excerpt(table, values, trail.wording.mentioned)):
                    mentioning[key] = excerpt
        others = mentioning | {
            key: why for key, why in self._suspects(trail).items() if key not in mentioning
        }
        return [
            *(self._holder(key, excerpt, retells=True) for key, excerpt in retelling.items()),
            *(self._holder(key, excerpt) for key, excerpt in others.items() if key not in retelling),
        ]

    def can_blank(self, key: str) -> bool:
        """Whether it names something that can be erased whatever words it holds."""
        kind = self._kinds.get(key.partition(":")[0])
        return bool(kind and kind.whole and self._title(key) is not None)

    def _kind(self, key: str) -> Kind:
        return self._kinds[key.partition(":")[0]]

    def _title(self, key: str) -> str | None:
        query = self._kind(key).title
        row = self._db.execute(query, (key.partition(":")[2],)).fetchone() if query else None
        return row[0] if row else None

    def _holder(self, key: str, excerpt: str, *, retells: bool = False) -> Holder:
        return Holder(key, self._kind(key).label, self._title(key) or "", excerpt, retells)

    def _suspects(self, trail: Trail) -> dict[str, str]:
        found: dict[str, str] = {}
        for eraser in self._erasers:
            if eraser.suspects:
                found |= eraser.suspects(self._db, trail)
        return found

    def _rows_of(
        self, table: Table, selector: str, keys: Collection[str]
    ) -> list[tuple[int, str, str, list[Any]]]:
        """The row number, holder, value of ``selector`` and texts of each row whose ``selector`` is a key."""
        if not keys or selector == "NULL":
            return []
        query = (
            f"SELECT rowid, {table.holder}, {selector}, {', '.join(table.texts)} FROM {table.name} "
            f"WHERE {selector} {IN_LIST} ORDER BY rowid"
        )
        rows = self._db.execute(query, (as_list(keys),))
        return [(number, holder, key, values) for number, holder, key, *values in rows]

    def _candidates(self, table: Table, wording: Wording) -> Iterator[tuple[str, list[Any]]]:
        query = f"SELECT {table.holder}, {', '.join(table.texts)} FROM {table.name} ORDER BY rowid"
        for key, *values in self._db.execute(query):
            if key and any(_worth_reading(value, wording.may_be_in) for value in values):
                yield key, values

    def _erase(self, table: Table, selector: str, redactions: Mapping[str, Redact]) -> None:
        assignments = [f"{column} = ?" for column in table.texts]
        if table.when_redacted:
            assignments.append(table.when_redacted)
        update = f"UPDATE OR IGNORE {table.name} SET {', '.join(assignments)} WHERE rowid = ?"
        for number, holder, key, values in self._rows_of(table, selector, redactions):
            redacted = _redacted(table, values, redactions[key])
            if redacted == values:
                continue
            self._db.execute(update, (*redacted, number))
            if delete := self._kind(holder).delete:
                delete(self._db, holder.partition(":")[2])


def _worth_reading(value: str | bytes | None, may_hold: Callable[[str], bool]) -> bool:
    """Bytes, and JSON with escapes, have to be decoded before anything can be told of them."""
    if isinstance(value, str):
        return "\\u" in value or may_hold(value)
    return bool(value)


def _redacted(table: Table, values: Sequence[Any], redact: Redact) -> list[Any]:
    return [form(value, redact) for form, value in zip(table.texts.values(), values, strict=True)]


def _excerpt(table: Table, values: Sequence[Any], redact: Redact) -> str:
    """The row's text from the first place that ``redact`` would change. Empty if there is none."""
    excerpts = []

    def note(text: str) -> str:
        if (redacted := redact(text)) != text:
            excerpts.append(shorten(text[max(redacted.find(FORGOTTEN), 0) :], _EXCERPT))
        return text

    _redacted(table, values, note)
    return excerpts[0] if excerpts else ""
