"""Other agents as tools. Each helper works in a chat of its own, and may do no more than the agent that
started it.
"""

import asyncio
import re
import sqlite3
from typing import Any

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.chats.chats import Chats
from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, declare
from mindloft.core.errors import ToolError
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import ChoicesWidget, FormWidget
from mindloft.store.database import Database, Repository, transaction
from mindloft.workspace.delegating import DEEPEST, WAIT_S, delegate, on_behalf_of
from mindloft.workspace.situation import Situation
from mindloft.workspace.stream import ThoughtStream

GROUP = "agents"


class Start(Parameters):
    """Give a task to another of the user's agents, and get its answer."""

    agent: str
    task: str


class Tell(Parameters):
    """Send a further message to an agent that you have started."""

    agent: str
    message: str


class Roll(Parameters):
    """List the other agents, and say which of them you have started."""


class Dismiss(Parameters):
    """Dismiss an agent that you have started."""

    agent: str


class Helpers(Repository):
    def __init__(self, database: Database, agents: Agents, chats: Chats, stream: ThoughtStream) -> None:
        super().__init__(database)
        self._agents = agents
        self._chats = chats
        self._stream = stream

    def tools(self) -> list[Tool]:
        traits: dict[str, Any] = {"effect": "delegate", "timeout_s": WAIT_S, "composed": ("task", "message")}
        return [
            declare(
                "start_agent",
                Start,
                self.start,
                GROUP,
                examples="Have another agent do it. Delegate, or hand this to a helper.",
                **traits,
            ),
            declare(
                "message_agent",
                Tell,
                self.tell,
                GROUP,
                examples="Tell or ask the helper something more.",
                **traits,
            ),
            declare(
                "list_agents",
                Roll,
                self.roll,
                GROUP,
                effect="none",
                examples="Which agents are there? Who is working?",
            ),
            declare(
                "dismiss_agent",
                Dismiss,
                self.dismiss,
                GROUP,
                effect="delegate",
                examples="Stop the helper. Send it away.",
            ),
        ]

    async def call_in(self, situation: Situation) -> Invocation | None:
        """The call that a message plainly asks for, as "Ask Coder to write a parser" does."""
        text = situation.text.strip()
        if re.fullmatch(r"(list|show( me)?) (the|your|my|all)( other)? agents\W*", text, re.IGNORECASE):
            return Invocation("list_agents", {})
        if not (order := re.match(r"(?:please )?(ask|tell|have|get|dismiss) (?:the )?", text, re.IGNORECASE)):
            return None
        for agent in sorted(await self._agents.all(), key=lambda each: -len(each.name)):
            pattern = rf"{re.escape(agent.name)}(?: agent)?(?:[:,]? (?:to )?(.+)|\W*)"
            if agent.id == situation.agent.id or not (
                match := re.fullmatch(pattern, text[order.end() :], re.I | re.S)
            ):
                continue
            if order[1].lower() == "dismiss":
                return Invocation("dismiss_agent", {"agent": agent.name})
            if match[1] and agent.id in await self._started(situation.chat_id):
                return Invocation("message_agent", {"agent": agent.name, "message": match[1]})
            return Invocation("start_agent", {"agent": agent.name, "task": match[1]}) if match[1] else None
        return None

    async def start(self, given: Start, context: RunContext) -> Result:
        return await self._send(await self._agents.find(given.agent), given.task, None, context)

    async def tell(self, given: Tell, context: RunContext) -> Result:
        agent = await self._agents.find(given.agent)
        if not (chat_id := (await self._started(context.chat_id)).get(agent.id)):
            raise ToolError(f"{agent.name} has not been started. Use start_agent.")
        return await self._send(agent, given.message, chat_id, context)

    async def roll(self, given: Roll, context: RunContext) -> Result:
        started = await self._started(context.chat_id)
        others = [each for each in await self._agents.all() if each.id != context.agent_id]
        text = ", ".join(each.name + " (started)" * (each.id in started) for each in others) or "none"
        return Result(text, answer=f"The other agents are: {literal(text)}.")

    async def dismiss(self, given: Dismiss, context: RunContext) -> Result:
        agent = await self._agents.find(given.agent)
        if agent.id not in await self._started(context.chat_id):
            raise ToolError(f"{agent.name} has not been started.")
        await self._note(context.chat_id, agent.id, None)
        return Result(f"Dismissed {agent.name}.", answer=f"I dismissed {literal(agent.name)}.")

    async def _send(self, agent: Agent, text: str, chat_id: str | None, context: RunContext) -> Result:
        if not (above := self._stream.situation(context.chat_id)):
            raise ToolError("Another agent can be started only from a chat or a goal.")
        if agent.id in (*context.above, context.agent_id) or len(context.above) >= DEEPEST:
            raise ToolError(f"{agent.name} is already at work on this, or helpers are {DEEPEST} deep.")
        turn = await self._stream.send(text, on_behalf_of(above, agent.id), chat_id)

        async def note() -> None:
            await self._note(context.chat_id, agent.id, turn.reply.chat_id)
            await self._chats.rename(
                turn.reply.chat_id, f"{agent.name}, for {above.agent.name}", unless_named=True
            )

        reply, _ = await asyncio.gather(delegate(turn, context.emit), note())
        if reply.interrupted:
            raise ToolError(f"{agent.name} did not finish. {reply.error}".strip())
        if unmade := next((each for each in reply.calls[-1:] if each.status != "done"), None):
            raise ToolError(f"{agent.name} could not use {unmade.tool}. {unmade.result}")
        widgets = tuple(each for each in reply.widgets if not isinstance(each, ChoicesWidget | FormWidget))
        return Result(reply.text, None, widgets, f"**{literal(agent.name)}:**\n\n{reply.text}")

    @transaction
    def _started(self, db: sqlite3.Connection, chat_id: str | None) -> dict[str, str]:
        return dict(db.execute("SELECT agent_id, own_chat_id FROM helpers WHERE chat_id = ?", (chat_id,)))

    @transaction
    def _note(
        self, db: sqlite3.Connection, chat_id: str | None, agent_id: str, own_chat_id: str | None
    ) -> None:
        db.execute("DELETE FROM helpers WHERE chat_id = ? AND agent_id = ?", (chat_id, agent_id))
        if own_chat_id:
            db.execute("INSERT INTO helpers VALUES (?, ?, ?)", (chat_id, agent_id, own_chat_id))
