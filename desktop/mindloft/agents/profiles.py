"""Who the user can talk to."""

import sqlite3
import time
import tomllib
import uuid
from dataclasses import dataclass

from mindloft.core.errors import InputError
from mindloft.core.folders import RESOURCES
from mindloft.store.database import Repository, transaction


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    persona: str


class Agents(Repository):
    @transaction
    def all(self, db: sqlite3.Connection) -> list[Agent]:
        """Oldest first, and never empty: a new data folder gets the starter assistant."""
        if not db.execute("SELECT 1 FROM agents").fetchone():
            starter = tomllib.loads((RESOURCES / "agents" / "assistant.toml").read_text("utf-8"))
            row = (uuid.uuid4().hex, starter["name"], starter["persona"], time.time())
            db.execute("INSERT INTO agents (id, name, persona, created_at) VALUES (?, ?, ?, ?)", row)
        return [Agent(*row) for row in db.execute("SELECT id, name, persona FROM agents ORDER BY created_at")]

    async def find(self, name: str | None = None) -> Agent:
        """The agent with this id or name; with none given, the default."""
        agents = await self.all()
        for agent in agents:
            if not name or name == agent.id or name.casefold() == agent.name.casefold():
                return agent
        raise InputError(
            f"There is no agent called “{name}”. The agents are: {', '.join(a.name for a in agents)}."
        )
