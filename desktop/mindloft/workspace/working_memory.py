"""Working memory: gathers what a turn needs into a Thought that fits the model's context."""

from dataclasses import dataclass

from mindloft.agents.profiles import Agent
from mindloft.chats.history import Histories, History
from mindloft.chats.records import Message
from mindloft.core.errors import InputError
from mindloft.core.events import Notice
from mindloft.core.thought import Section, Segment, Thought
from mindloft.foundation.engine import Engine, Request
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller
from mindloft.workspace.summaries import Summariser, notes_budget
from mindloft.workspace.thoughts import ENTRY_TOKENS, compose, cut_to_fit, date_segments

_SHORTEST_MESSAGE = 64
_NEXT_MESSAGE = 100
"""The tokens to leave for a message that has not been written yet."""
_EMPTY = History(None, ())


def prompt_limit(context: int) -> int:
    """The last quarter of the context is left for the reply."""
    return context * 3 // 4


@dataclass(frozen=True)
class WorkingMemory:
    histories: Histories
    summariser: Summariser

    async def build(self, question: Message, agent: Agent, assignment: Assignment, caller: Caller) -> Thought:
        engine, thinking = assignment.engine, caller.options.thinking
        limit = prompt_limit(engine.context)
        history = await self.histories.load(question.parent_id)
        before = date_segments(question.created_at, history)
        after = []
        if assignment.task is Task.CODE:
            after.append(Segment(Section.TASK, f"\n\n{engine.profile.prompt('code')}", "prompt:code"))
        frame = await engine.measure(compose(engine.profile, agent, _EMPTY, [*before, *after]), thinking)
        notes = notes_budget(engine.context) + 2 * ENTRY_TOKENS if history != _EMPTY else 0
        if (room := limit - frame - notes) < _SHORTEST_MESSAGE:
            raise InputError(
                f"A context of {engine.context:,} tokens is too small for {agent.name}'s instructions."
            )
        words = await cut_to_fit(engine, question.text, room)
        if words != question.text:
            caller.emit(Notice(_cut_notice(len(words), len(question.text))))
        newest = [*before, Segment(Section.MESSAGE, words, f"message:{question.id}"), *after]
        await self.histories.keep_form(question.chat_id, question.id, newest)
        if not await _fits(engine, compose(engine.profile, agent, history, newest), thinking, limit):
            used = await engine.measure(compose(engine.profile, agent, _EMPTY, newest), thinking)
            room = limit - used - 2 * ENTRY_TOKENS
            history = await self.summariser.shrink(question.chat_id, agent, history, room, engine, caller)
        return compose(engine.profile, agent, history, newest)

    async def make_room(self, reply: Message, agent: Agent, assignment: Assignment, caller: Caller) -> None:
        """If the next turn would have to summarise, do it now and read the result, while nobody waits."""
        engine, thinking = assignment.engine, caller.options.thinking
        limit = prompt_limit(engine.context) - _NEXT_MESSAGE
        history = await self.histories.load(reply.id)
        if await _fits(engine, compose(engine.profile, agent, history, []), thinking, limit):
            return
        room = limit - await engine.measure(compose(engine.profile, agent, _EMPTY, []), thinking)
        history = await self.summariser.shrink(reply.chat_id, agent, history, room, engine, caller)
        if assignment.reads_ahead:
            thought = compose(engine.profile, agent, history, [])
            await assignment.generate(Request(thought, 0, thinking=thinking, cache_key=reply.chat_id))


async def _fits(engine: Engine, thought: Thought, thinking: bool, limit: int) -> bool:
    surely_too_long = sum(len(entry.text) for entry in thought) > limit * 16
    return not surely_too_long and await engine.measure(thought, thinking) <= limit


def _cut_notice(read: int, sent: int) -> str:
    return (
        f"Your message is longer than the model can read at once, so it read only the start and the end: "
        f"{read:,} of {sent:,} characters. A larger context size lets it read more."
    )
