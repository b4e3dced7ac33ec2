"""Working memory: gathers what a turn needs into a Thought that fits the model's context."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.chats.history import Histories, History
from mindloft.chats.records import Message
from mindloft.core.errors import InputError
from mindloft.core.events import Notice
from mindloft.core.prompts import in_users_language
from mindloft.core.thought import Entry, Section, Segment, Thought
from mindloft.foundation.engine import Decline, Engine, Request
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller
from mindloft.memory.words import sentences
from mindloft.workspace.working_memory.excerpts import excerpt
from mindloft.workspace.working_memory.layout import (
    ENTRY_TOKENS,
    compose,
    cut_to_fit,
    date_segments,
    two_ends,
)
from mindloft.workspace.working_memory.summaries import Summariser, notes_budget

_SHORTEST_MESSAGE = 64
_NEXT_MESSAGE = 100
"""The tokens to leave for a message that has not been written yet."""
_MEMORY_TOKENS, _PASSAGE_TOKENS, _ACTION_TOKENS = 400, 700, 1200
_INSTRUCTION_TOKENS = 64
_FRESH_S = 90
_EMPTY = History(None, ())


def prompt_limit(context: int) -> int:
    """The last quarter of the context is left for the reply."""
    return context * 3 // 4


@dataclass(frozen=True)
class Brief:
    """What a route wants in the newest turn, besides the user's words."""

    task: Task = Task.REPLY
    recalled: tuple[Segment, ...] = ()
    instruction: str = ""
    """The name of a prompt to follow the message."""
    most_creativity: float = 2.0
    least_creativity: float = 0.0
    afterthought: tuple[Entry, ...] = ()
    """An attempt at this reply and what was wrong with it, to be corrected. It does not join the chat."""
    pictures: tuple[bytes, ...] = ()
    """For a model that sees. They do not join the chat either."""
    exchanges: Thought = ()
    """Examples, shown as turns just before the newest if there is room. Nor do they."""
    decline: Decline | None = None


@dataclass
class _Foreseen:
    """How the last draft was laid out. The next keeps its time and order, so that less is read again."""

    at: float = 0.0
    recalled: Sequence[Segment] = ()


@dataclass(frozen=True)
class WorkingMemory:
    histories: Histories
    summariser: Summariser
    _foreseen: _Foreseen = field(default_factory=_Foreseen)

    async def sketch(
        self, draft: Message, agent: Agent, brief: Brief, engine: Engine, thinking: bool
    ) -> Thought | None:
        """What ``build`` would give, with nothing stored. None if room would have to be made for it."""
        history = await self.histories.load(draft.parent_id)
        if not 0 <= draft.created_at - self._foreseen.at < _FRESH_S / 2:
            self._foreseen.at = draft.created_at
        before, after = await self._around(draft, brief, engine, history)
        self._foreseen.recalled = before
        newest = [*before, Segment(Section.MESSAGE, draft.text), *after]
        thought = compose(engine.profile, agent, history, newest, brief.exchanges)
        return thought if await _fits(engine, thought, thinking, prompt_limit(engine.context)) else None

    async def _around(
        self, question: Message, brief: Brief, engine: Engine, history: History
    ) -> tuple[list[Segment], list[Segment]]:
        """What goes before the user's words, and what after."""
        foreseen = self._foreseen
        at = foreseen.at if 0 <= question.created_at - foreseen.at < _FRESH_S else question.created_at
        before = [*date_segments(at, history), *await _recalled(engine, brief, history, foreseen.recalled)]
        if not brief.instruction:
            return before, []
        text = in_users_language(engine.profile.prompt(brief.instruction), brief.instruction)
        return before, [Segment(Section.TASK, f"\n\n{text}", f"prompt:{brief.instruction}")]

    async def can_read(
        self, question: Message, agent: Agent, brief: Brief, engine: Engine, thinking: bool
    ) -> bool:
        """Whether a prompt can hold the whole message, with a route's instruction to spare."""
        history = await self.histories.load(question.parent_id)
        before, after = await self._around(question, brief, engine, history)
        room = await _room(engine, agent, history, [*before, *after], thinking) - _INSTRUCTION_TOKENS
        return await cut_to_fit(engine, question.text, room) == question.text

    async def unread(
        self, question: Message, earlier: Mapping[str, str], agent: Agent, engine: Engine, thinking: bool
    ) -> list[str]:
        """The ids of those earlier messages that the prompt for ``question`` would not hold whole."""
        history = await self.histories.load(question.parent_id)
        thought = compose(engine.profile, agent, history, [Segment(Section.MESSAGE, question.text)])
        if not await _fits(engine, thought, thinking, prompt_limit(engine.context) - _INSTRUCTION_TOKENS):
            return list(earlier)
        held = {past.message_id: past.words for past in history.messages}
        return [key for key, text in earlier.items() if text not in held.get(key, "")]

    async def build(
        self, question: Message, agent: Agent, brief: Brief, assignment: Assignment, caller: Caller
    ) -> Thought:
        engine, thinking = assignment.engine, caller.options.thinking
        limit = prompt_limit(engine.context)
        history = await self.histories.load(question.parent_id)
        before, after = await self._around(question, brief, engine, history)
        self._foreseen.at, self._foreseen.recalled = 0.0, ()
        room = await _room(engine, agent, history, [*before, *after], thinking)
        if room < _SHORTEST_MESSAGE:
            raise InputError(
                f"A context of {engine.context:,} tokens is too small for {agent.name}'s instructions."
            )
        words = await _fitted(engine, question.text, room)
        if words != question.text:
            caller.emit(Notice(_cut_notice(len(words), len(question.text))))
        newest = [*before, Segment(Section.MESSAGE, words, f"message:{question.id}"), *after]
        await self.histories.keep_form(question.chat_id, question.id, newest)
        history = await self._fit(
            question.chat_id, question.parent_id, history, newest, limit, agent, assignment, caller
        )
        thought = compose(engine.profile, agent, history, newest)
        if brief.exchanges:
            longer = compose(engine.profile, agent, history, newest, brief.exchanges)
            thought = longer if await _fits(engine, longer, thinking, engine.context * 7 // 8) else thought
        if brief.afterthought:
            repair = Entry.of("user", Section.TASK, engine.profile.prompt("repair"), "prompt:repair")
            longer = (*thought, *brief.afterthought, repair)
            thought = longer if await _fits(engine, longer, thinking, engine.context * 7 // 8) else thought
        return thought

    async def make_room(self, reply: Message, agent: Agent, assignment: Assignment, caller: Caller) -> None:
        """If the next turn would have to summarise, do it now and read the result, while nobody waits."""
        engine, thinking = assignment.engine, caller.options.thinking
        limit = prompt_limit(engine.context) - _NEXT_MESSAGE
        history = await self.histories.load(reply.id)
        fitted = await self._fit(reply.chat_id, reply.id, history, [], limit, agent, assignment, caller)
        if fitted is not history and assignment.embedded:
            thought = compose(engine.profile, agent, fitted, [])
            await assignment.generate(Request(thought, 0, thinking=thinking, cache_key=reply.chat_id))

    async def _fit(
        self,
        chat_id: str,
        leaf_id: str | None,
        history: History,
        newest: list[Segment],
        limit: int,
        agent: Agent,
        assignment: Assignment,
        caller: Caller,
    ) -> History:
        """Old passages and results go first. Unless that frees plenty, old turns are summarised in the same
        step.
        """
        engine, thinking = assignment.engine, caller.options.thinking
        if await _fits(engine, compose(engine.profile, agent, history, newest), thinking, limit):
            return history
        if await self.histories.drop_passages(history):
            history = await self.histories.load(leaf_id)
            if await _fits(engine, compose(engine.profile, agent, history, newest), thinking, limit * 2 // 3):
                return history
        used = await engine.measure(compose(engine.profile, agent, _EMPTY, newest), thinking)
        return await self.summariser.shrink(
            chat_id, agent, history, limit - used - 2 * ENTRY_TOKENS, engine, caller
        )


async def _room(engine: Engine, agent: Agent, history: History, around: list[Segment], thinking: bool) -> int:
    """The tokens that are left for the user's words, once the chat so far has given way to notes."""
    frame = await engine.measure(compose(engine.profile, agent, _EMPTY, around), thinking)
    notes = notes_budget(engine.context) + 2 * ENTRY_TOKENS if history != _EMPTY else 0
    return prompt_limit(engine.context) - frame - notes


async def _fitted(engine: Engine, text: str, room: int) -> str:
    """For a message that pictures or results crowd out: its ends, and the parts that bear most on them."""
    cut = await cut_to_fit(engine, text, room)
    if cut == text:
        return text
    head, tail = two_ends(text)
    spare = len(cut) * 9 // 10 - len(tail)
    if spare < len(head):
        return cut
    request = " ".join([*sentences(head)[:1], *sentences(tail)[-1:]])
    return await cut_to_fit(engine, f"{excerpt(text.removesuffix(tail), request, spare)}\n{tail}", room)


async def _recalled(
    engine: Engine, brief: Brief, history: History, order: Sequence[Segment]
) -> list[Segment]:
    """Memories, the scene, passages and results within their token budgets.

    A memory that is in the chat already is not repeated, and nor is the heading over memories.
    """
    in_chat = {(each.source, each.text) for past in history.messages for each in past.entry.segments}
    kept: list[Segment] = []
    for section, prompt, budget in (
        (Section.MEMORY, "memories", min(engine.context // 8, _MEMORY_TOKENS)),
        (Section.SCENE, "scene", min(engine.context // 8, _MEMORY_TOKENS)),
        (Section.EXAMPLES, "examples", min(engine.context // 8, _MEMORY_TOKENS)),
        (Section.SKILL, "skill", min(engine.context // 4, _PASSAGE_TOKENS)),
        (Section.PASSAGES, "passages", min(engine.context // 4, _PASSAGE_TOKENS)),
        (Section.ACTIONS, "actions", min(engine.context // 4, _ACTION_TOKENS)),
    ):
        wanted = [each for each in brief.recalled if each.section is section]
        wanted = [
            each
            for each in wanted
            if section in (Section.PASSAGES, Section.EXAMPLES) or (each.source, each.text) not in in_chat
        ]
        fitting: list[Segment] = []
        for each, tokens in zip(wanted, await engine.count([each.text for each in wanted]), strict=True):
            if tokens <= budget or not fitting:
                fitting.append(
                    replace(each, text=await cut_to_fit(engine, each.text, budget))
                    if tokens > budget
                    else each
                )
                budget -= tokens
        if section is Section.MEMORY:
            fitting.sort(key=lambda each: order.index(each) if each in order else len(order))
        introduced = section is Section.MEMORY and any(source == "prompt:memories" for source, _ in in_chat)
        if fitting:
            heading = Segment(section, f"{engine.profile.prompt(prompt)}\n", f"prompt:{prompt}")
            kept += fitting if introduced else [heading, *fitting]
            if section in (Section.MEMORY, Section.SCENE, Section.SKILL):
                kept.append(Segment(section, "\n", f"prompt:{prompt}"))
    return kept


async def _fits(engine: Engine, thought: Thought, thinking: bool, limit: int) -> bool:
    surely_too_long = sum(len(entry.text) for entry in thought) > limit * 16
    return not surely_too_long and await engine.measure(thought, thinking) <= limit


def _cut_notice(read: int, sent: int) -> str:
    return (
        f"Your message is longer than the model can read at once, so it read the parts that bear most on "
        f"your request: {read:,} of {sent:,} characters. A larger context size lets it read more."
    )
