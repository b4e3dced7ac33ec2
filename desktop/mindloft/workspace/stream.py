"""The Thought Stream: starts turns, one at a time in each chat, and saves each however it ends."""

import asyncio
import dataclasses
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.chats.chats import Chats, tidy_title
from mindloft.chats.messages import Kept, Messages
from mindloft.chats.projects import Projects
from mindloft.chats.records import Chat, Message, new_id
from mindloft.chats.traces import Traces
from mindloft.core.calls import Verdict
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError, explain
from mindloft.core.events import Asking, Event
from mindloft.core.text import clean, shorten
from mindloft.foundation.idle import Idle
from mindloft.foundation.network import logged_for
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Caller
from mindloft.foundation.specs import ModelSpec
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.turn import Turn

if TYPE_CHECKING:
    from mindloft.workspace.situation import Situation

LONGEST_MESSAGE = 1_000_000
_SAVE_EVERY_S = 1.0

Consent = Callable[[str], Awaitable[bool | None]]
"""Whether a message is a plain yes, a plain no, or (None) anything else."""


class ThoughtStream:
    def __init__(
        self,
        agents: Agents,
        chats: Chats,
        projects: Projects,
        messages: Messages,
        traces: Traces,
        reply: Callable[["Situation"], Coroutine[Any, Any, None]],
        pool: Pool,
        idle: Idle,
        consent: Consent,
        *,
        private: bool,
    ) -> None:
        self._agents = agents
        self._chats = chats
        self._projects = projects
        self._messages = messages
        self._traces = traces
        self._reply = reply
        self._pool = pool
        self._idle = idle
        self._consent = consent
        self._private = private
        self._running: dict[str, tuple[Situation, asyncio.Task[None]]] = {}
        self._admitting = asyncio.Lock()
        self.changed: Notifier[Turn] = Notifier()
        """Gives a turn when it starts, and again when it has ended."""
        self.asking: Notifier[Turn] = Notifier()
        """Gives a turn whose waiting approvals have changed."""

    def running(self, chat_id: str | None) -> Turn | None:
        return situation.turn if (situation := self.situation(chat_id)) else None

    def situation(self, chat_id: str | None) -> "Situation | None":
        return self._running[chat_id][0] if chat_id in self._running else None

    @property
    def turns(self) -> list[Turn]:
        return [situation.turn for situation, _ in self._running.values()]

    async def send(self, text: str, request: TurnRequest, chat: str | None = None) -> Turn:
        """Save a message and start its reply. ``chat`` is an id or a title; a new title starts a chat."""
        return await self._start(request, chat, text=_checked(text))

    async def edit(self, message_id: str, text: str, request: TurnRequest) -> Turn:
        """Branch off with another version of one of the user's messages."""
        old = await self._messages.get(message_id)
        if old.role != "user":
            raise InputError("Only your own messages can be edited.")
        return await self._start(request, old.chat_id, text=_checked(text), beside=old)

    async def regenerate(self, message_id: str, request: TurnRequest) -> Turn:
        """Branch off with another reply to the same message."""
        old = await self._messages.get(message_id)
        if old.role != "assistant" or not old.parent_id:
            raise InputError("Only a reply to one of your messages can be written again.")
        return await self._start(request, old.chat_id, text=None, beside=old)

    async def carry_on(self, message_id: str, request: TurnRequest) -> Turn:
        """Branch off with a reply that starts as one that was cut short, and goes on."""
        old = await self._messages.get(message_id)
        if not old.can_continue:
            raise InputError("That reply cannot be continued. Ask for it again instead.")
        request = dataclasses.replace(
            request, start=old.text, options=request.options.changed(thinking=False)
        )
        return await self._start(request, old.chat_id, text=None, beside=old)

    async def agent_for(self, request: TurnRequest, chat: Chat | None) -> Agent:
        """Who answers, with the instructions of the chat's project and of the request in its persona."""
        agent = request.draft or await self._agents.find(request.agent or (chat.agent_id if chat else None))
        project_id = chat.project_id if chat else request.project_id
        project = await self._projects.get(project_id) if project_id else None
        if project_id and not project:
            raise InputError("That project has been deleted.")
        parts = (agent.persona, project.briefing if project else "", request.instructions)
        return replace(agent, persona="\n\n".join(filter(None, parts)))

    async def stop(self, chat_id: str | None) -> None:
        """Stop the turn in one chat, or with None in all, and wait until it is saved."""
        stopped = [turn for turn in self.turns if chat_id in (None, turn.reply.chat_id)]
        for turn in stopped:
            turn.stop()
        for turn in stopped:
            await turn.wait()

    async def suspend(self) -> None:
        """Stop and save every turn as Mindloft closes. A call that waits for approval goes on waiting."""
        for turn in self.turns:
            turn.suspend()
        await self.stop(None)

    async def kept_approvals(self) -> list[Kept]:
        """Those that have outlived a restart, and can still be decided."""
        return await self._messages.kept_approvals()

    async def verdict_in(self, text: str) -> Verdict | None:
        """Words never mean "always"."""
        consent = await self._consent(text)
        if consent is None:
            return None
        return "once" if consent else "no"

    async def decide_in_words(self, chat_id: str | None, text: str) -> Turn | None:
        """Decide the call that a running turn waits on, if the user's own ``text`` is a plain yes or no.

        Returns that turn. With several calls waiting there is no telling which is meant, so none is decided.
        """
        turn = self.running(chat_id)
        if not turn or len(turn.waiting) != 1:
            return None
        (approval,) = turn.waiting
        verdict = await self.verdict_in(text)
        if not verdict or approval not in turn.waiting:
            return None
        turn.decide(approval.id, verdict)
        return turn

    async def _start(
        self, request: TurnRequest, name: str | None, text: str | None, beside: Message | None = None
    ) -> Turn:
        while True:
            async with self._admitting:
                started = time.perf_counter()
                chat = await self._chats.find(name) if name is not None else None
                if not (busy := self.running(chat.id if chat else None)):
                    return await asyncio.shield(self._admit(request, chat, name, text, beside, started))
            await busy.wait()

    async def _admit(
        self,
        request: TurnRequest,
        chat: Chat | None,
        name: str | None,
        text: str | None,
        beside: Message | None,
        started: float,
    ) -> Turn:
        agent = await self.agent_for(request, chat)
        model = self._model_for(agent, request)
        names = self._check_attachments(request) or (beside.attachments if beside else ())
        now = time.time()
        new_chat = None
        if not chat:
            title = tidy_title(name) if name else shorten(text or "", 60) or "New chat"
            chat = new_chat = Chat(
                new_id(),
                title,
                agent.id,
                now,
                now,
                named=bool(name or request.under),
                under=request.under,
                project_id=request.project_id,
            )
        parent_id = beside.parent_id if beside else chat.leaf_id
        if text is None:
            question = await self._messages.get(parent_id or "")
        else:
            question = Message(new_id(), chat.id, parent_id, agent.id, "user", text, now, attachments=names)
            question = replace(question, read_outside=request.quotes or bool(beside and beside.read_outside))
        reply = Message(new_id(), chat.id, question.id, agent.id, "assistant", "", now, "writing")
        await self._messages.add(*([reply] if text is None else [question, reply]), new_chat=new_chat)
        turn = Turn(question, reply, started, self._messages)
        caller = Caller(agent.id, request.options, turn.emit, model, self._private)
        from mindloft.workspace.situation import Situation

        situation = Situation(turn, agent, caller, request, project_id=chat.project_id)
        self._running[chat.id] = (situation, asyncio.create_task(self._run(situation)))
        self.changed.notify(turn)
        return turn

    def _model_for(self, agent: Agent, request: TurnRequest) -> ModelSpec | None:
        """None stands for the chat model. Raises ConsentError if the turn may not go where that runs."""
        model = request.model or self._pool.get(agent.model)
        above = (
            (*request.superior.context.above, request.superior.context.agent_id) if request.superior else ()
        )
        for agent_id in () if request.trigger else (*above, agent.id):  # Its response may need no model.
            self._pool.require_consent(agent_id, model or self._pool.chat_model)
        return model

    def _check_attachments(self, request: TurnRequest) -> tuple[str, ...]:
        paths = request.attachments
        if paths and self._private and not request.route_only:
            raise InputError(
                "An incognito chat cannot take attachments, since reading one leaves it on disk."
            )
        if missing := [path for path in paths if not path.exists()]:
            raise InputError(f"There is no file at {missing[0]}.")
        return tuple(path.name for path in paths)

    async def _run(self, situation: "Situation") -> None:
        turn = situation.turn

        def follow(event: Event) -> None:
            """An approval may be hours in coming, and background work need not wait for it."""
            if isinstance(event, Asking):
                busy.close()
                if not turn.waiting:
                    busy.enter_context(self._idle.paused())
                self.asking.notify(turn)

        with ExitStack() as busy, turn.events.listening(follow):
            busy.enter_context(self._idle.paused())
            with logged_for(private=self._private):
                work = asyncio.create_task(self._reply(situation))
            try:
                await self._supervise(turn, work)
                await self._save(turn, work)
            except Exception as error:  # noqa: BLE001 - the reply could not be saved, and must say so
                turn.reply = replace(turn.reply, status="failed", error=explain(error))
            finally:
                del self._running[turn.reply.chat_id]
                turn.ended.set()
                self.changed.notify(turn)

    async def _supervise(self, turn: Turn, work: asyncio.Task[None]) -> None:
        """Wait for the work or for Stop, saving the reply as it grows so that a crash loses little of it."""
        stopping = asyncio.create_task(turn.stopping.wait())
        saved = turn.reply
        try:
            while not work.done() and not stopping.done():
                await asyncio.wait(
                    [work, stopping], timeout=_SAVE_EVERY_S, return_when=asyncio.FIRST_COMPLETED
                )
                if turn.reply is not saved and not work.done() and not stopping.done():
                    await self._messages.update(saved := turn.reply)
        finally:
            stopping.cancel()
            work.cancel()
            await asyncio.wait([work])

    async def _save(self, turn: Turn, work: asyncio.Task[None]) -> None:
        reply = replace(turn.reply, text=turn.reply.text.rstrip(), reasoning=turn.reply.reasoning.strip())
        if work.cancelled():
            turn.reply = replace(reply, status="interrupted")
        elif error := work.exception():
            turn.reply = replace(reply, status="failed", error=explain(error))
        else:
            turn.reply = replace(reply, status="done")
        turn.trace.total_s = turn.elapsed
        await self._traces.save(reply.chat_id, reply.id, turn.trace)
        await self._messages.update(turn.reply)


def _checked(text: str) -> str:
    if len(text) > LONGEST_MESSAGE:
        raise InputError(
            f"A message can have at most {LONGEST_MESSAGE:,} characters; this has {len(text):,}."
        )
    if not text.strip():
        raise InputError("The message is empty.")
    return clean(text).strip("\r\n").rstrip()
