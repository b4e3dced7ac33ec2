"""The record of suggestions, and of what each agent has already looked at."""

import hashlib
import sqlite3
import time
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from mindloft.core.calls import Invocation
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list

Kind = Literal["date", "clash", "budget", "event", "headline"]
State = Literal["open", "accepted", "dismissed"]
MOST_SHOWN = 5


class Suggestion(Struct, frozen=True):
    id: str
    agent_id: str
    kind: Kind
    text: str
    quote: str
    """What it rests on, copied by code."""
    source: str
    action: str
    """The words on its button."""
    calls: tuple[Invocation, ...]
    shown_from: float
    stale_at: float
    state: State = "open"
    document_id: str | None = None
    memory_id: str | None = None


def digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:24]


class Suggestions(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.changed: Notifier[None] = Notifier()

    @transaction
    def shown(self, db: sqlite3.Connection) -> list[Suggestion]:
        """The few that are most pressing."""
        where = "WHERE state = 'open' AND shown_from <= ?1 AND stale_at > ?1 ORDER BY stale_at LIMIT ?2"
        return rows.select(db, "suggestions", Suggestion, where, time.time(), MOST_SHOWN)

    @transaction
    def in_state(self, db: sqlite3.Connection, state: State) -> list[Suggestion]:
        return rows.select(db, "suggestions", Suggestion, "WHERE state = ? ORDER BY rowid", state)

    async def find(self, suggestion_id: str) -> Suggestion:
        for suggestion in await self.in_state("open"):
            if suggestion.id == suggestion_id:
                return suggestion
        raise InputError("That suggestion is no longer open.")

    @transaction
    def unseen(self, db: sqlite3.Connection, agent_id: str, digests: Sequence[str]) -> set[str]:
        query = f"SELECT digest FROM noticed WHERE agent_id = ? AND digest {IN_LIST}"
        return set(digests) - {seen for (seen,) in db.execute(query, (agent_id, as_list(digests)))}

    @transaction
    def keep(self, db: sqlite3.Connection, agent_id: str, seen: str, found: Sequence[Suggestion]) -> None:
        """In one commit, so that a look which is cut short neither loses a suggestion nor repeats one."""
        db.execute("INSERT OR IGNORE INTO noticed VALUES (?, ?)", (agent_id, seen))
        for suggestion in found:
            if not db.execute("SELECT 1 FROM suggestions WHERE id = ?", (suggestion.id,)).fetchone():
                rows.insert(db, "suggestions", suggestion)
        if found:
            self._database.notify_after_commit(self.changed, None)

    @transaction
    def settle(self, db: sqlite3.Connection, suggestion_id: str, state: State) -> None:
        db.execute("UPDATE suggestions SET state = ? WHERE id = ?", (state, suggestion_id))
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def withdraw(self, db: sqlite3.Connection, suggestion_ids: Sequence[str]) -> None:
        """Those that no longer hold, and any that are stale. Dismissed ones stay, since they teach."""
        where = f"id {IN_LIST} OR (state != 'dismissed' AND stale_at < ?)"
        if db.execute(
            f"DELETE FROM suggestions WHERE {where}", (as_list(suggestion_ids), time.time())
        ).rowcount:
            self._database.notify_after_commit(self.changed, None)
