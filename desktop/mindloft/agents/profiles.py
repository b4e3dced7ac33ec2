"""Who the user can talk to."""

import sqlite3
import time
import tomllib
import uuid
from typing import Literal

from msgspec import Struct

from mindloft.core.errors import InputError
from mindloft.core.folders import RESOURCES
from mindloft.store import rows
from mindloft.store.database import Repository, transaction

Remembering = Literal["ask", "always", "never"]


class Agent(Struct, frozen=True):
    id: str
    name: str
    persona: str
    remembering: Remembering = "ask"
    """What it does with a lasting fact that it was not told to remember."""
    episodes: bool = False
    """Whether it keeps its chats as dated episodes."""


class Agents(Repository):
    @transaction
    def all(self, db: sqlite3.Connection) -> list[Agent]:
        """Oldest first, and never empty: a new data folder gets the starter assistant."""
        if not db.execute("SELECT 1 FROM agents").fetchone():
            starter = tomllib.loads((RESOURCES / "agents" / "assistant.toml").read_text("utf-8"))
            row = (uuid.uuid4().hex, starter["name"], starter["persona"], time.time())
            db.execute("INSERT INTO agents (id, name, persona, created_at) VALUES (?, ?, ?, ?)", row)
        return rows.select(db, "agents", Agent, "ORDER BY created_at")

    @transaction
    def save(self, db: sqlite3.Connection, agent: Agent) -> None:
        rows.update(db, "agents", agent)

    async def find(self, name: str | None = None) -> Agent:
        """The agent with this id or name; with none given, the default."""
        agents = await self.all()
        for agent in agents:
            if not name or name == agent.id or name.casefold() == agent.name.casefold():
                return agent
        raise InputError(
            f"There is no agent called “{name}”. The agents are: {', '.join(a.name for a in agents)}."
        )
