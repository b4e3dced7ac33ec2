"""What the user has shown an agent: a message, with the reply that they wanted or did not."""

import sqlite3
from collections.abc import Sequence

from msgspec import Struct

from mindloft.chats.records import Message, new_id
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.text import clean, shorten
from mindloft.core.thought import Demonstration, Entry, Section, Segment
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import Erasure
from mindloft.store.rows import IN_LIST, as_list
from mindloft.workspace.routing.labels import CORRECTIONS

LONGEST_TEXT, MOST_EXAMPLES = 4000, 5000
_LONGEST_SHOWN = 400


class Example(Struct, frozen=True):
    id: str
    agent_id: str
    asked: str
    wanted: str
    """Empty after a thumb down with no correction."""
    unwanted: str = ""
    message_id: str | None = None
    """The reply that was rated. The example goes when its chat does."""
    route: str = ""
    """The router's label for what the user says that the message asked for."""


def demonstrate(examples: Sequence[Example], *, sorting: bool) -> Demonstration:
    """A small model copies earlier turns far better than it does quoted examples. But it also takes them for
    the conversation, which is harmless only where each message is sorted by itself.
    """
    quoted, exchanges = list[Segment](), list[Entry]()
    for each in examples:
        source = f"example:{each.id}"
        quoted.append(Segment(Section.EXAMPLES, f"Message: {each.asked}\nReply: {each.wanted}\n\n", source))
        exchanges += [
            Entry.of("user", Section.EXAMPLES, shorten(each.asked, _LONGEST_SHOWN), source),
            Entry.of("assistant", Section.EXAMPLES, each.wanted, source),
        ]
    return Demonstration(exchanges=tuple(exchanges)) if sorting else Demonstration(tuple(quoted))


class Examples(Repository):
    def __init__(self, database: Database, erasure: Erasure, encoders: Encoders) -> None:
        super().__init__(database)
        self._erasure = erasure
        self._encoders = encoders
        self.changed: Notifier[None] = Notifier()

    @transaction
    def of(self, db: sqlite3.Connection, agent_id: str) -> list[Example]:
        return rows.select(db, "examples", Example, "WHERE agent_id = ? ORDER BY rowid", agent_id)

    @transaction
    def rating(self, db: sqlite3.Connection, message_id: str) -> Example | None:
        return next(iter(rows.select(db, "examples", Example, "WHERE message_id = ?", message_id)), None)

    @transaction
    def corrections(self, db: sqlite3.Connection) -> list[tuple[str, str]]:
        """For the router, which all agents share."""
        return db.execute("SELECT route, asked FROM examples WHERE route != '' ORDER BY rowid").fetchall()

    async def rate(
        self, question: Message, reply: Message, *, good: bool, correction: str = "", route: str = ""
    ) -> Example:
        """Replaces any earlier rating of that reply."""
        if reply.role != "assistant" or not reply.text:
            raise InputError("Only an agent's reply can be rated.")
        if route and route not in CORRECTIONS:
            raise InputError(f"“{route}” is no kind of message. The kinds are: {', '.join(CORRECTIONS)}.")
        wanted, unwanted = (
            (reply.text, "") if good else (clean(correction).strip(), reply.text[:LONGEST_TEXT])
        )
        example = Example(new_id(), reply.agent_id, question.text, wanted, unwanted, reply.id, route)
        await self._add([example])
        return example

    async def add(self, agent_id: str, pairs: Sequence[tuple[str, str]]) -> int:
        """Returns how many were new."""
        known = {(each.asked, each.wanted) for each in await self.of(agent_id)}
        new = [Example(new_id(), agent_id, *pair) for pair in dict.fromkeys(pairs) if pair not in known]
        await self._add(new)
        return len(new)

    async def remove(self, ids: Sequence[str]) -> None:
        def erase(db: sqlite3.Connection) -> None:
            db.execute(f"DELETE FROM examples WHERE id {IN_LIST}", (as_list(ids),))

        await self._erasure.erase(erase, derived=True)
        self.changed.notify(None)

    async def nearest(self, among: Sequence[Example], text: str, count: int) -> list[Example]:
        """The most alike comes last, next to the message."""
        import numpy as np

        if not among or not count:
            return []
        stored = await self._vectors([each.id for each in among])
        if missing := [each for each in among if each.id not in stored]:
            made = await self._encoders.embed(DEFAULT_EMBEDDER, [each.asked for each in missing])
            size = len(made) // len(missing)
            fresh = {each.id: made[n * size : (n + 1) * size] for n, each in enumerate(missing)}
            await self._keep_vectors(fresh)
            stored |= fresh
        vectors = np.frombuffer(b"".join(stored[each.id] for each in among), np.float32).reshape(
            len(among), -1
        )
        likeness = vectors @ np.frombuffer(await self._encoders.embed(DEFAULT_EMBEDDER, [text]), np.float32)
        return [among[number] for number in likeness.argsort()[-count:]]

    @transaction
    def _add(self, db: sqlite3.Connection, examples: list[Example]) -> None:
        for each in examples:
            if max(len(each.asked), len(each.wanted)) > LONGEST_TEXT:
                raise InputError(f"An example's message and reply can each have {LONGEST_TEXT:,} characters.")
            db.execute("DELETE FROM examples WHERE message_id = ?", (each.message_id,))
        rows.insert(db, "examples", *examples)
        if db.execute(
            "SELECT 1 FROM examples GROUP BY agent_id HAVING count(*) > ?", (MOST_EXAMPLES,)
        ).fetchone():
            raise InputError(f"An agent can have {MOST_EXAMPLES:,} examples. Remove some first.")
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def _vectors(self, db: sqlite3.Connection, ids: list[str]) -> dict[str, bytes]:
        return dict(db.execute(f"SELECT * FROM example_vectors WHERE example_id {IN_LIST}", (as_list(ids),)))

    @transaction
    def _keep_vectors(self, db: sqlite3.Connection, vectors: dict[str, bytes]) -> None:
        db.executemany(
            "REPLACE INTO example_vectors SELECT id, ?2 FROM examples WHERE id = ?1", vectors.items()
        )
