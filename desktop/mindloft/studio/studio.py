"""Making and unmaking agents, where that reaches past their profiles: into memory, permissions and chats."""

import asyncio
import dataclasses
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.agents.sharing import Imported, duplicate, read_agent
from mindloft.core.errors import InputError
from mindloft.memory.long_term import LongTerm
from mindloft.memory.memories import draft
from mindloft.memory.scopes import TRIAL, of_agent
from mindloft.specialists.permissions import Permissions
from mindloft.store.erasure import Erasure
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.stream import ThoughtStream


@dataclass(frozen=True)
class Reach:
    """What an agent has been given on this computer. None of it is exported, copied or kept
    in its history.
    """

    allowed: frozenset[str] = frozenset()
    """The tools that it need not ask about."""
    folders: tuple[Path, ...] = ()
    knowledge: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Studio:
    agents: Agents
    permissions: Permissions
    long_term: LongTerm
    erasure: Erasure
    stream: ThoughtStream

    async def reach(self, agent: Agent) -> Reach:
        allowed = frozenset(await self.permissions.grants(agent.id))
        knowledge = await self.long_term.shelves.paths(of_agent(agent.id))
        return Reach(allowed, await self.permissions.folders(agent.id), knowledge)

    async def try_out(self, request: TurnRequest, agent: Agent, was: Reach, now: Reach) -> TurnRequest:
        """Address a turn to an agent as its form stands. Unsaved documents are kept until ``end_trial``."""
        if set(was.knowledge) <= set(now.knowledge):
            lent = [path for path in now.knowledge if path not in was.knowledge]
            shelves: tuple[str, ...] = (of_agent(agent.id), TRIAL)
        else:
            lent, shelves = list(now.knowledge), (TRIAL,)
        await self.long_term.shelves.lend(lent)
        allowance = dataclasses.replace(
            request.allowance, tools=tuple(now.allowed - was.allowed), folders=now.folders
        )
        return dataclasses.replace(request, draft=agent, shelves=shelves, allowance=allowance)

    async def end_trial(self) -> None:
        await self.long_term.shelves.lend(())

    async def save(self, agent: Agent, was: Reach, now: Reach, lore: Sequence[str] = ()) -> str:
        """Only what the user changed is applied, so that a grant made meanwhile in a chat stands.

        Returns the warning of ``Agents.save``.
        """
        shelves, scope = self.long_term.shelves, of_agent(agent.id)
        await shelves.check(scope, [path for path in now.knowledge if path not in was.knowledge])
        warning = await self.agents.save(agent)
        for tool in now.allowed ^ was.allowed:
            await (self.permissions.grant if tool in now.allowed else self.permissions.revoke)(agent.id, tool)
        granted = await self.permissions.folders(agent.id)
        for folder in (each for each in now.folders if each not in was.folders):
            await self.permissions.grant_folder(agent.id, folder)
        for folder in (each for each in was.folders if each not in now.folders and each in granted):
            await self.permissions.revoke_folder(agent.id, folder)
        await shelves.change(scope, was.knowledge, now.knowledge)
        for fact in lore:
            await self.long_term.memories.add(draft(fact, "knowledge", scope))
        return warning

    async def read(self, path: Path) -> Imported:
        """Under a name that no other agent has."""
        found = await asyncio.to_thread(read_agent, path)
        agent = replace(found.agent, name=await self.agents.free_name(found.agent.name))
        return Imported(agent, found.lore, found.warnings)

    async def copy(self, agent: Agent) -> Agent:
        return duplicate(agent, await self.agents.free_name(agent.name))

    async def remove(self, agent: Agent) -> Agent:
        """Its private memories and documents are erased. Returns the agent that takes over its chats and
        reminders.
        """
        if not (heir := next((each for each in await self.agents.all() if each.id != agent.id), None)):
            raise InputError("The last agent cannot be removed.")
        for turn in self.stream.turns:
            if turn.reply.agent_id == agent.id:
                await self.stream.stop(turn.reply.chat_id)

        def remove(db: sqlite3.Connection) -> None:
            if not db.execute("SELECT 1 FROM agents WHERE id = ?", (heir.id,)).fetchone():
                return  # A backup from before the heir was made.
            for table in ("memories", "documents", "folders", "tables"):
                db.execute(f"DELETE FROM {table} WHERE scope = ?", (of_agent(agent.id),))
            for table in ("chats", "messages", "reminders"):
                db.execute(f"UPDATE {table} SET agent_id = ? WHERE agent_id = ?", (heir.id, agent.id))
            db.execute("DELETE FROM agents WHERE id = ?", (agent.id,))

        try:
            await self.erasure.erase(remove, derived=True)
        finally:
            self.agents.changed.notify(None)
        return heir
