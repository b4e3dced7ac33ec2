"""What follows a turn, at idle: propose memories, name the chat, and make room for the next turn."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from mindloft.agents.agent import Agent
from mindloft.chats.chats import Chats
from mindloft.chats.history import History
from mindloft.chats.records import Message
from mindloft.core.errors import ModelError
from mindloft.core.events import ignore
from mindloft.core.text import shorten
from mindloft.core.thought import Section, Segment
from mindloft.foundation.engine import Request
from mindloft.foundation.idle import Idle
from mindloft.foundation.network import logged_for
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.workspace.proposals import Proposer
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.builder import WorkingMemory
from mindloft.workspace.working_memory.layout import compose

_TITLE_TOKENS = 20
_MOST_TITLE_WORDS = 8


@dataclass(frozen=True)
class Background:
    idle: Idle
    scheduler: Scheduler
    chats: Chats
    working_memory: WorkingMemory
    proposer: Proposer

    async def follow(self, situation: Situation) -> None:
        if situation.request.under:
            return
        turn, agent = situation.turn, situation.agent
        reply = turn.reply
        # The model that wrote the reply has the chat in its cache.
        caller = replace(situation.caller, emit=ignore, model=turn.model or situation.caller.model)

        async def make_room(assignment: Assignment) -> None:
            await self.working_memory.make_room(reply, agent, assignment, caller)

        async def summarise() -> None:
            with logged_for(private=caller.private):
                await self.scheduler.run(Task.REPLY, caller, make_room)

        if not caller.private and reply.route != "remember":
            await self._remember(situation, caller)
        if turn.model and not caller.private:
            self.idle.add(reply.chat_id, "title", lambda: self._name(reply, agent, caller))
        if turn.model:
            self.idle.add(reply.chat_id, "summary", summarise)

    async def _remember(self, situation: Situation, caller: Caller) -> None:
        turn, agent = situation.turn, situation.agent
        if agent.episodes:
            await self.proposer.keep_episode(turn.question, turn.reply, agent, situation.project_id)
        # What a trigger or another agent says is not the user's word.
        if agent.remembering == "never" or not turn.model or not situation.is_users_own:
            return
        propose = partial(self.proposer.propose, turn.question, agent, caller, situation.project_id)
        if self.idle.enabled:
            self.idle.add(situation.chat_id, f"proposals for {turn.question.id}", propose)
        elif agent.remembering == "always":  # A command has no idle time to leave it to.
            with suppress(ModelError):
                await propose()

    async def _name(self, reply: Message, agent: Agent, caller: Caller) -> None:
        chat = await self.chats.get(reply.chat_id)
        history = await self.working_memory.histories.load(reply.id)
        if not chat or chat.named or history.summary or len(history.messages) > 6:
            return
        title = await self.scheduler.run(
            Task.SUMMARISE, caller, lambda a: _ask_title(a, chat.id, agent, history)
        )
        await self.chats.rename(chat.id, title or chat.title, unless_named=True)


async def _ask_title(assignment: Assignment, chat_id: str, agent: Agent, history: History) -> str:
    """Empty when the model answers with something that is not a title."""
    profile = assignment.engine.profile
    thought = compose(
        profile, agent, history, [Segment(Section.TASK, profile.prompt("title"), "prompt:title")]
    )
    done = await assignment.generate(Request(thought, _TITLE_TOKENS, cache_key=chat_id))
    title = done.text.strip().strip("#*_ ").removeprefix("Title:").strip("\"'“”«»*_.: ")
    usable = done.ending == "stop" and "\n" not in title and len(title.split()) <= _MOST_TITLE_WORDS
    return shorten(title, 60) if usable else ""
