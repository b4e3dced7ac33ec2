"""The record of memories."""

import re
import sqlite3
import time
import uuid
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.memory.index.jobs import Entry, new_key
from mindloft.memory.scopes import SHARED
from mindloft.memory.topics import importance_of, topic_of
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list

Kind = Literal["user", "agent", "knowledge", "episode"]
LONGEST_MEMORY = 4000
_FIRST_PERSON = re.compile(
    r"\b(i|my|me|mine|we|our|ich|meine?[mnrs]?|wir|unsere?|je|j'\w+|mon|mes|nous|notre|yo|mi|mis|nuestr[oa]"
    r"|io|mi[oa]|nostr[oa]|meu|minha|noss[oa])\b",
    re.IGNORECASE,
)
_SAME_SITTING_S = 1800


class Memory(Struct, frozen=True):
    id: str
    key: int
    text: str
    kind: Kind
    scope: str
    at: float
    source: str
    """``user``, or the ``message:ID`` that it came from."""
    importance: float
    topic: str
    chat_id: str | None = None
    """Episodes and open proposals belong to a chat, and go when it does."""
    pinned: bool = False
    proposed: bool = False
    superseded_by: str | None = None
    replaces: str | None = None
    """For a proposal, the fact that it will supersede if it is accepted."""

    @property
    def searchable(self) -> str:
        return f"{self.text} ({self.topic})" if self.topic.startswith("where") else self.text


def is_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text))


def draft(
    text: str, kind: Kind | None = None, scope: str = SHARED, at: float | None = None, source: str = "user"
) -> Memory:
    """A memory that has not been stored yet.

    With no ``kind``, a fact in the first person is about the user.
    """
    text = clean(text).strip()
    if not text or len(text) > LONGEST_MEMORY:
        raise InputError(
            f"A memory needs between 1 and {LONGEST_MEMORY:,} characters. Add longer texts as documents."
        )
    kind = kind or ("user" if is_first_person(text) else "knowledge")
    topic = topic_of(text) if kind in ("user", "knowledge") else ""
    when = time.time() if at is None else at
    return Memory(
        uuid.uuid4().hex, new_key(), text, kind, scope, when, source, importance_of(text, kind), topic
    )


def select(db: sqlite3.Connection, rest: str, *parameters: object) -> list[Memory]:
    return rows.select(db, "memories", Memory, rest, *parameters)


def relink(db: sqlite3.Connection, topic: str) -> None:
    """Chain the facts on a topic by time. A private fact does not supersede one that others can see.

    One whose successor has been forgotten stays superseded: it has not become true again. So does one
    that was corrected by a fact on another topic.
    """
    chain = select(db, "WHERE topic = ? AND topic != '' AND NOT proposed ORDER BY at, number", topic)
    for position, memory in enumerate(chain):
        if memory.superseded_by and not select(db, "WHERE id = ? AND topic = ?", memory.superseded_by, topic):
            continue
        newer = next(
            (each.id for each in chain[position + 1 :] if each.scope in (SHARED, memory.scope)), None
        )
        if newer != memory.superseded_by:
            db.execute("UPDATE memories SET superseded_by = ? WHERE id = ?", (newer, memory.id))


class Memories(Repository):
    name = "memories"

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.version = 0
        self.changed: Notifier[None] = Notifier()

    def touch(self) -> None:
        self.version += 1
        self.changed.notify(None)

    async def add(self, memory: Memory) -> Memory:
        """Telling us again what we already hold adds nothing, and returns the memory that holds it."""
        stored = await self._add(memory)
        self.touch()
        return stored

    async def correct(self, old: Memory, new: Memory) -> Memory:
        """``new`` takes the place of ``old``, which stays as history."""
        stored = await self._correct(old, replace(new, scope=old.scope, pinned=old.pinned))
        self.touch()
        return stored

    async def save(self, memory: Memory, *, text: str | None = None, kind: Kind | None = None) -> Memory:
        """Store a changed memory under a new key, so that the index lets go of the old wording."""
        fresh = draft(memory.text if text is None else text, kind or memory.kind)
        saved = await self._save(
            replace(memory, text=fresh.text, kind=fresh.kind, topic=fresh.topic, importance=fresh.importance)
        )
        self.touch()
        return saved

    async def settle(self, proposal: Memory, keep: bool) -> None:
        if keep:
            kept = await self.save(replace(proposal, proposed=False, chat_id=None, replaces=None))
            await self._supersede(proposal.replaces, kept)
            self.touch()
        else:
            await self._database.run(
                lambda db: db.execute(
                    "DELETE FROM memories WHERE id = ? AND proposed", (proposal.id,)
                ).close()
            )
            self.touch()

    @transaction
    def _add(self, db: sqlite3.Connection, memory: Memory) -> Memory:
        return _insert(db, memory)

    @transaction
    def _correct(self, db: sqlite3.Connection, old: Memory, new: Memory) -> Memory:
        stored = _insert(db, new)
        db.execute(
            "UPDATE memories SET superseded_by = ?1 WHERE text = ?2 AND scope = ?3 AND id != ?1 "
            "AND superseded_by IS NULL AND NOT proposed",
            (stored.id, old.text, old.scope),
        )
        return stored

    @transaction
    def _supersede(self, db: sqlite3.Connection, old_id: str | None, new: Memory) -> None:
        db.execute(
            "UPDATE memories SET superseded_by = ? WHERE id = ? AND superseded_by IS NULL", (new.id, old_id)
        )

    @transaction
    def _save(self, db: sqlite3.Connection, memory: Memory) -> Memory:
        old = _require(db, memory.id)
        moved = (old.searchable, old.scope) != (memory.searchable, memory.scope)
        successor = old.superseded_by if (old.text, old.topic) == (memory.text, memory.topic) else None
        rows.update(
            db, "memories", replace(memory, key=new_key() if moved else old.key, superseded_by=successor)
        )
        if old.topic and old.topic != memory.topic:
            release = "UPDATE memories SET superseded_by = NULL WHERE topic = ? AND superseded_by = ?"
            db.execute(release, (old.topic, old.id))
        relink(db, old.topic)
        relink(db, memory.topic)
        return _require(db, memory.id)

    @transaction
    def get(self, db: sqlite3.Connection, memory_id: str) -> Memory:
        return _require(db, memory_id)

    @transaction
    def worded(self, db: sqlite3.Connection, text: str, scopes: Sequence[str]) -> Memory | None:
        """The memory in these very words: a current one before history, and then the newest."""
        rest = (
            "WHERE lower(rtrim(text, '.!')) = lower(rtrim(?, '.!')) AND NOT proposed "
            f"AND scope {IN_LIST} ORDER BY superseded_by IS NOT NULL, number DESC LIMIT 1"
        )
        return next(iter(select(db, rest, clean(text).strip(), as_list(scopes))), None)

    @transaction
    def missing(self, db: sqlite3.Connection, memory_ids: set[str]) -> set[str]:
        return {memory_id for memory_id in memory_ids if not select(db, "WHERE id = ?", memory_id)}

    @transaction
    def listed(self, db: sqlite3.Connection, kind: Kind | None = None, limit: int = -1) -> list[Memory]:
        """Pinned ones first, then the newest."""
        return select(
            db,
            "WHERE NOT proposed AND kind = coalesce(?, kind) ORDER BY pinned DESC, at DESC, "
            "number DESC LIMIT ?",
            kind,
            limit,
        )

    @transaction
    def proposals(self, db: sqlite3.Connection, chat_id: str | None = None) -> list[Memory]:
        return select(
            db, "WHERE chat_id IS NOT NULL AND chat_id = coalesce(?, chat_id) AND proposed", chat_id
        )

    @transaction
    def superseded_by(self, db: sqlite3.Connection, memory: Memory) -> list[Memory]:
        return select(db, "WHERE topic = ? AND topic != '' AND superseded_by = ?", memory.topic, memory.id)

    @transaction
    def newest_for(
        self, db: sqlite3.Connection, memory: Memory, scopes: Sequence[str] | None
    ) -> Memory | None:
        """The latest fact on its topic, or the last of the corrections that followed it."""
        on_topic = "WHERE topic = ? AND topic != '' AND NOT proposed ORDER BY at, number"
        chain = select(db, on_topic, memory.topic) or [memory]
        while (later := select(db, "WHERE id = ?", chain[-1].superseded_by)) and later[0] not in chain:
            chain += later
        return next((fact for fact in reversed(chain) if scopes is None or fact.scope in scopes), None)

    @transaction
    def containing(self, db: sqlite3.Connection, words: Sequence[str], limit: int) -> list[Memory]:
        """The newest that hold every one of the words. It needs no model, so it keeps up with typing."""
        rest = (
            "WHERE NOT proposed AND NOT EXISTS (SELECT 1 FROM json_each(?) AS word "
            "WHERE NOT instr(lower(text), lower(word.value))) ORDER BY at DESC LIMIT ?"
        )
        return select(db, rest, as_list(map(clean, words)), limit)

    @transaction
    def current_facts(self, db: sqlite3.Connection, scopes: Sequence[str], limit: int) -> list[Memory]:
        """Those about the user before other knowledge, and of each the newest first."""
        rest = (
            "WHERE kind IN ('user', 'knowledge') AND NOT proposed AND superseded_by IS NULL "
            f"AND scope {IN_LIST} ORDER BY kind != 'user', at DESC LIMIT ?"
        )
        return select(db, rest, as_list(scopes), limit)

    @transaction
    def replaced_by_proposals(self, db: sqlite3.Connection) -> dict[str, Memory]:
        """By id."""
        rest = "WHERE id IN (SELECT replaces FROM memories WHERE chat_id IS NOT NULL AND proposed)"
        return {memory.id: memory for memory in select(db, rest)}

    @transaction
    def always_in_mind(self, db: sqlite3.Connection, scopes: Sequence[str]) -> list[Memory]:
        rest = (
            f"WHERE (pinned OR kind = 'agent') AND superseded_by IS NULL AND scope {IN_LIST} "
            "ORDER BY number DESC LIMIT 20"
        )
        return select(db, rest, as_list(scopes))

    @transaction
    def between(
        self,
        db: sqlite3.Connection,
        kind: Kind,
        times: tuple[float, float],
        scopes: Sequence[str],
        limit: int,
    ) -> list[Memory]:
        rest = (
            f"WHERE kind = ? AND at BETWEEN ? AND ? AND NOT proposed AND scope {IN_LIST} "
            "ORDER BY at DESC LIMIT ?"
        )
        return select(db, rest, kind, *times, as_list(scopes), limit)

    @transaction
    def in_context(
        self, db: sqlite3.Connection, keys: Sequence[int]
    ) -> dict[int, tuple[Memory | None, Memory, Memory | None]]:
        """Each memory between those stored just before and after it, where they are from the same sitting."""
        numbers = dict(db.execute(f"SELECT key, number FROM memories WHERE key {IN_LIST}", (as_list(keys),)))
        near = {number + step for number in numbers.values() for step in (-1, 0, 1)}
        query = (
            f"SELECT number, {rows.columns('memories', Memory)} FROM memories WHERE number {IN_LIST} "
            "AND NOT proposed"
        )
        found = {number: rows.from_row(Memory, row) for number, *row in db.execute(query, (as_list(near),))}

        def neighbour(number: int, step: int) -> Memory | None:
            this, other = found[number], found.get(number + step)
            together = other and other.scope == this.scope and abs(other.at - this.at) <= _SAME_SITTING_S
            return other if together else None

        return {
            key: (neighbour(n, -1), found[n], neighbour(n, 1)) for key, n in numbers.items() if n in found
        }

    @transaction
    def any(self, db: sqlite3.Connection) -> bool:
        return bool(db.execute("SELECT 1 FROM memories WHERE NOT proposed").fetchone())

    @transaction
    def keys(self, db: sqlite3.Connection) -> set[int]:
        return {key for (key,) in db.execute("SELECT key FROM memories WHERE NOT proposed")}

    @transaction
    def entries(self, db: sqlite3.Connection, keys: Sequence[int]) -> list[Entry]:
        return [
            Entry(each.key, each.scope, each.searchable)
            for each in select(db, f"WHERE key {IN_LIST}", as_list(keys))
        ]


def _insert(db: sqlite3.Connection, memory: Memory) -> Memory:
    same = (
        "WHERE substr(text, 1, 60) = substr(?1, 1, 60) AND text = ?1 AND scope = ?2 AND superseded_by IS NULL"
    )
    for old in select(db, same, memory.text, memory.scope):
        if old.proposed and not memory.proposed:
            db.execute("DELETE FROM memories WHERE id = ?", (old.id,))
        elif (
            memory.proposed or old.source == memory.source != "user" or (memory.topic and old.at <= memory.at)
        ):
            return old
    rows.insert(db, "memories", memory)
    relink(db, memory.topic)
    return memory


def _require(db: sqlite3.Connection, memory_id: str) -> Memory:
    if found := select(db, "WHERE id = ?", memory_id):
        return found[0]
    raise InputError(f"There is no memory with the id “{memory_id}”.")
