"""Answering a chat request: with a bare model, with the client's tools, or as an agent. Nothing is stored."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.chats.records import Chat, Message, new_id
from mindloft.core.calls import Schema, ToolSpec, as_json
from mindloft.core.errors import InputError, ModelError
from mindloft.core.events import ignore
from mindloft.core.schemas import for_grammar, for_prompt, violation
from mindloft.core.text_forms import below_reply
from mindloft.core.thought import Entry, Section, Thought
from mindloft.foundation.calling import OPEN, offering
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.options import REPLY_LENGTH, REPLY_OPTIONS, ReplyOptions, Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.foundation.specs import ModelSpec
from mindloft.server.replies import Reply
from mindloft.server.requests import ChatRequest
from mindloft.server.tool_use import offer_tools
from mindloft.specialists.finder import Finder
from mindloft.store.settings import Settings
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.working_memory.layout import cut_to_fit
from mindloft.workspace.workspace import Workspace

DEFAULT = "default"
_MOST_OFFERED = 8
_MOST_CHARACTERS_A_TOKEN = 16


class UnknownModelError(InputError):
    """No model or agent has the name that was asked for."""


class TooLongError(InputError):
    """The messages do not fit in the model's context."""


@dataclass(frozen=True)
class Completer:
    agents: Agents
    pool: Pool
    scheduler: Scheduler
    settings: Settings
    finder: Finder
    private_desk: Callable[[], AbstractAsyncContextManager[Workspace]]
    model: ModelSpec | None

    async def models(self) -> dict[str, Agent | ModelSpec | None]:
        installed = {each.id: each for each in self.pool.models() if each.installed}
        return {
            DEFAULT: None,
            **{each.name: each for each in await self.agents.all() if each.name != DEFAULT},
            **installed,
        }

    async def complete(self, request: ChatRequest, reply: Reply) -> None:
        known = {name.casefold(): each for name, each in (await self.models()).items()}
        if request.model.casefold() not in known:
            raise UnknownModelError(f"There is no model or agent called “{request.model}”. See /v1/models.")
        chosen, specs = known[request.model.casefold()], request.specs()
        options = self.settings.get(REPLY_OPTIONS).changed(
            creativity=request.temperature,
            reply_length=request.length and min(request.length, REPLY_LENGTH[1]),
            thinking=False,
        )
        agent = chosen if isinstance(chosen, Agent) else await self.agents.find()
        thought = request.thought(agent.profile if chosen is agent else "")
        if chosen is agent and not specs and request.schema is None and request.messages[-1].role == "user":
            await self._as_agent(request, agent, options, reply)
            return
        if len(specs) > _MOST_OFFERED:
            asked = " ".join([each.text for each in request.messages if each.role == "user"][-2:])
            best = {
                each.name
                for each in (await self.finder.rank(asked[-1000:], specs, ignore, keep=False))[:_MOST_OFFERED]
            }
            specs = [each for each in specs if each.name in best]
        caller = Caller(
            agent.id,
            options,
            reply.follow,
            self.model if isinstance(chosen, Agent | None) else chosen,
            private=True,
            adapter=None if chosen is agent else "",
        )
        await self.scheduler.run(
            Task.REPLY, caller, lambda each: _write(each, request, thought, specs, options, reply)
        )

    async def _as_agent(
        self, request: ChatRequest, agent: Agent, options: ReplyOptions, reply: Reply
    ) -> None:
        """With its memories, documents and tools, in a chat that is never on disk. Nobody is there to
        approve.
        """
        *earlier, last = [
            each for each in request.messages if each.role in ("user", "assistant") and each.text
        ] or request.messages
        now = time.time()
        chat = Chat(new_id(), "Served", agent.id, now, now)
        messages: list[Message] = []
        for each in earlier:
            parent = messages[-1].id if messages else None
            messages.append(
                Message(
                    new_id(),
                    chat.id,
                    parent,
                    agent.id,
                    "user" if each.role == "user" else "assistant",
                    each.text,
                    now,
                )
            )
        caller = Caller(agent.id, options, ignore, self.model or self.pool.get(agent.model), private=True)
        if request.instructions:
            await self.scheduler.run(Task.REPLY, caller, partial(_check_instructions, request, agent))
        async with self.private_desk() as workspace:
            if messages:
                await workspace.messages.add(*messages, new_chat=chat)
            turn_request = TurnRequest(options, self.model, agent.id, instructions=request.instructions)
            turn = await workspace.stream.send(last.text, turn_request, chat.id if messages else None)
            with turn.events.listening(reply.follow):
                answer = await turn.wait()
        if answer.error:
            raise ModelError(answer.error)
        reply.cut_short = any(each.generated_tokens >= options.reply_length for each in turn.trace.calls[-1:])
        notices = list(answer.notices)
        if any(step.name == "summarised" for step in turn.trace.steps):
            notices.append("The earlier messages do not fit in the model's context, and were read as notes.")
        reply.say(below_reply(answer.sources, answer.widgets, notices))


async def _check_instructions(request: ChatRequest, agent: Agent, assignment: Assignment) -> None:
    """An agent can search a long message, but must read its instructions whole."""
    engine = assignment.engine
    text, most = f"{agent.profile}\n\n{request.instructions}", engine.context // 2
    if await cut_to_fit(engine, text, most) != text:
        raise TooLongError(f"With the agent's persona, the system messages can take at most {most:,} tokens.")


async def _write(
    assignment: Assignment,
    request: ChatRequest,
    thought: Thought,
    specs: list[ToolSpec],
    options: ReplyOptions,
    reply: Reply,
) -> None:
    engine, whole = assignment.engine, offering(assignment, thought, specs) if specs else thought
    counted = (*whole, Entry.of("user", Section.DIALOG, request.start)) if request.start else whole
    too_long = sum(len(each.text) for each in counted) > engine.context * _MOST_CHARACTERS_A_TOKEN
    if too_long or (assignment.embedded and await engine.measure(counted, False) >= engine.context - 8):
        raise TooLongError(f"The messages do not fit in the context of {engine.context:,} tokens.")
    if specs and await offer_tools(assignment, request, thought, specs, options.reply_length, reply):
        return
    if (schema := request.schema) is None:
        wanted = Request(whole, options.reply_length, options.creativity, avoid=(OPEN,) if specs else ())
        done = await assignment.generate(assignment.carrying_on(wanted, request.start or ""), reply.follow)
    else:
        asked = Entry.of(
            "user", Section.TASK, f"Reply with JSON alone, to this schema: {as_json(for_prompt(schema))}"
        )
        done = await assignment.generate(
            Request((*whole, asked), options.reply_length, shape=Shape(schema=for_grammar(schema)))
        )
        if done.ending == "stop" and (problem := await asyncio.to_thread(_misfit, schema, done.text)):
            raise ModelError(f"The model's reply does not fit the schema: {problem}.")
        reply.say(done.text.strip())
    reply.cut_short = done.ending == "length"


def _misfit(schema: Schema, text: str) -> str:
    try:
        return violation(schema, json.loads(text))
    except (ValueError, RecursionError):
        return "it is not JSON"
