"""Who the user can talk to, and every earlier version of each."""

import sqlite3
import time
import tomllib
import uuid
from dataclasses import dataclass

import msgspec

from mindloft.agents.agent import Agent
from mindloft.agents.feeds import FeedKeys
from mindloft.agents.validation import require_valid
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.folders import RESOURCES
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.secrets import Secrets

KEPT_VERSIONS = 50
STARTERS = ("assistant", "researcher", "chess_coach", "coder", "briefing")
_NO_KEYRING = "There is no system keyring, so the feed's key is kept only until Mindloft closes."


@dataclass(frozen=True)
class Version:
    number: int
    replaced_at: float
    agent: Agent


def starter(key: str) -> Agent:
    fields = tomllib.loads((RESOURCES / "agents" / f"{key}.toml").read_text("utf-8"))
    return msgspec.convert(fields | {"id": uuid.uuid4().hex}, Agent)


class Agents(Repository):
    def __init__(self, database: Database, secrets: Secrets) -> None:
        super().__init__(database)
        self.feed_keys = FeedKeys(secrets)
        self.changed: Notifier[None] = Notifier()

    @transaction
    def all(self, db: sqlite3.Connection) -> list[Agent]:
        """Oldest first, and never empty. The starters are added once, so one that is removed stays away."""
        if not db.execute("SELECT 1 FROM settings WHERE key = 'starters_added'").fetchone():
            present = {each.name.casefold() for each in _select(db)}
            for agent in map(starter, STARTERS):
                if agent.name.casefold() not in present:
                    _insert(db, agent)
            db.execute("INSERT INTO settings VALUES ('starters_added', 'true')")
        return _select(db)

    async def find(self, name: str | None = None) -> Agent:
        """The agent with this id or name; with none given, the default."""
        agents = await self.all()
        for agent in agents:
            if not name or name == agent.id or name.casefold() == agent.name.casefold():
                return agent
        raise InputError(
            f"There is no agent called “{name}”. The agents are: {', '.join(a.name for a in agents)}."
        )

    async def free_name(self, name: str) -> str:
        taken = {each.name.casefold() for each in await self.all()}
        names = (name if number == 1 else f"{name[:54]} {number}" for number in range(1, len(taken) + 2))
        return next(each for each in names if each.casefold() not in taken)

    async def save(self, agent: Agent) -> str:
        """Add an agent, or change one and keep what it was. Raises InputError for the first thing wrong.

        Returns a warning if a feed's key could not be kept.
        """
        require_valid(agent, await self.all())
        hidden = [await self.feed_keys.hide(feed) for feed in agent.feeds]
        await self._save(msgspec.structs.replace(agent, feeds=tuple(feed for feed, _ in hidden)))
        return "" if all(lasting for _, lasting in hidden) else _NO_KEYRING

    @transaction
    def history(self, db: sqlite3.Connection, agent_id: str) -> list[Version]:
        """Newest first."""
        query = "SELECT number, replaced_at, body FROM agent_versions WHERE agent_id = ? ORDER BY number DESC"
        return [
            Version(number, at, msgspec.json.decode(body, type=Agent))
            for number, at, body in db.execute(query, (agent_id,))
        ]

    @transaction
    def _save(self, db: sqlite3.Connection, agent: Agent) -> None:
        old = next(iter(rows.select(db, "agents", Agent, "WHERE id = ?", agent.id)), None)
        if old is None:
            _insert(db, agent)
        elif old != agent:
            rows.update(db, "agents", agent)
            kept = (agent.id, time.time(), msgspec.json.encode(old).decode())
            db.execute("INSERT INTO agent_versions VALUES (NULL, ?, ?, ?)", kept)
            db.execute(
                "DELETE FROM agent_versions WHERE number IN (SELECT number FROM agent_versions "
                "WHERE agent_id = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
                (agent.id, KEPT_VERSIONS),
            )
        self._database.notify_after_commit(self.changed, None)


def _select(db: sqlite3.Connection) -> list[Agent]:
    return rows.select(db, "agents", Agent, "ORDER BY created_at, rowid")


def _insert(db: sqlite3.Connection, agent: Agent) -> None:
    bare = (agent.id, agent.name, time.time())
    db.execute("INSERT INTO agents (id, name, persona, created_at) VALUES (?, ?, '', ?)", bare)
    rows.update(db, "agents", agent)
