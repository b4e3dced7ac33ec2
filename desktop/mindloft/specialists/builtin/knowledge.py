"""Memory as tools: looking up, keeping, correcting and forgetting facts."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.language import tr
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import ForgetWidget
from mindloft.memory.forgetting import Order, Outcome
from mindloft.memory.long_term import LongTerm
from mindloft.memory.memories import Memory, draft
from mindloft.memory.recall import Recalled
from mindloft.memory.scopes import home_of, memories_seen
from mindloft.memory.wording import same_words
from mindloft.memory.words import content_words

GROUP = "memory"
SEARCH_S = 300.0
"""The search models may have to be downloaded."""
_ERASE_S = 1800.0
"""Every backup is rewritten."""


class Recall(Parameters):
    """Look up what the user has told you before."""

    query: str


class Remember(Parameters):
    """Keep a fact in long-term memory."""

    fact: str


class Correct(Parameters):
    """Replace a remembered fact that is wrong or out of date."""

    old: Annotated[str, about("What was remembered")]
    new: Annotated[str, about("The whole fact as it now stands")]


class Forget(Parameters):
    """Find a memory, and ask the user whether to forget it."""

    about: str


class Erase(Parameters):
    """Erase a memory for good, once the user has said yes."""

    id: str


@dataclass(frozen=True)
class Knowledge:
    """A result quotes a memory whole and “so”, which is how forgetting finds it in a stored call."""

    long_term: LongTerm

    def tools(self) -> list[Tool]:
        slow: dict[str, Any] = {"timeout_s": SEARCH_S}
        return [
            declare(
                "search_memory",
                Recall,
                self.recall,
                GROUP,
                effect="none",
                composed=("query",),
                examples="What do you know about me? What did I tell you? Do you remember?",
                **slow,
            ),
            declare(
                "remember",
                Remember,
                self.remember,
                GROUP,
                effect="remember",
                examples="Note that. Keep in mind. For future reference.",
            ),
            declare(
                "correct_memory",
                Correct,
                self.correct,
                GROUP,
                effect="remember",
                composed=("old",),
                examples="Actually that is wrong. It has changed. Update what you know.",
                **slow,
            ),
            declare(
                "forget",
                Forget,
                self.offer_to_forget,
                GROUP,
                effect="none",
                composed=("about",),
                examples="Forget what I told you. Delete or wipe that from your memory.",
                **slow,
            ),
        ]

    async def recall(self, given: Recall, context: RunContext) -> Result:
        found = await self._relevant(given.query, context)
        return Result("\n".join(hit.memory.text for hit in found) or "Nothing in memory bears on that.")

    async def remember(self, given: Remember, context: RunContext) -> Result:
        memories = self.long_term.memories
        new = draft(given.fact, scope=home_of(context.project_id), source=_source(context))
        kept = await memories.add(new)
        if kept.id != new.id:
            return _already_known(kept)
        replaced = await memories.superseded_by(kept)
        return _kept(kept, replaced[-1] if replaced else None, Invocation("forget", {"about": kept.text}))

    async def correct(self, given: Correct, context: RunContext) -> Result:
        old = await self.long_term.memories.worded(given.old, memories_seen(context))
        if not old or old.superseded_by:
            found = [hit.memory for hit in await self._relevant(given.old, context)]
            old = next((memory for memory in found if _is_described(memory, given.old)), None)
        if not old:
            return await self.remember(Remember(given.new), context)
        if same_words(old.text, given.new):
            return _already_known(old)
        kind = old.kind if old.kind == "agent" else None
        kept = await self.long_term.memories.correct(old, draft(given.new, kind, source=_source(context)))
        return _kept(kept, old, Invocation("correct_memory", {"old": kept.text, "new": old.text}))

    async def offer_to_forget(self, given: Forget, context: RunContext) -> Result:
        memory = await self.long_term.memories.worded(given.about, memories_seen(context))
        if not memory:
            found = [hit.memory for hit in await self._relevant(given.about, context)]
            if not found:
                raise ToolError(Phrase("Nothing in memory fits that, so there is nothing to forget."))
            memory = next((memory for memory in found if memory.kind != "episode"), found[0])
        return Result(
            f"Found “{memory.text}”. It is not forgotten until the user says yes.",
            memory.id,
            (ForgetWidget(memory.id),),
            tr("I remember “{fact}”. Forgetting cannot be undone. Forget it?", fact=literal(memory.text)),
        )

    async def _relevant(self, query: str, context: RunContext) -> list[Recalled]:
        long_term, scopes = self.long_term, memories_seen(context)
        await long_term.index.catch_up_for(long_term.memories, query, scopes, context.emit)
        found = await long_term.recall.relevant(query, scopes, "", context.emit, expected=True)
        return [hit for hit in found if hit.is_plausible]


@dataclass(frozen=True)
class MemoryErasing:
    long_term: LongTerm
    erase: Callable[[Order, str | None], Awaitable[Outcome]]
    """Given the chat whose turn must not be stopped for it."""

    def tool(self) -> Tool:
        return declare("forget_memory", Erase, self.forget, GROUP, effect="erase", timeout_s=_ERASE_S)

    async def forget(self, given: Erase, context: RunContext) -> Result:
        if context.above:
            raise ToolError("An agent that works for another cannot erase a memory.")
        memory = await self.long_term.memories.get(given.id)
        if memory.scope not in memories_seen(context):
            raise ToolError("That memory is private to another agent or project.")
        outcome = await self.erase(Order(memory, with_messages=True), context.chat_id)
        words = tr("I have forgotten it, and taken it out of the messages that told it.")
        if count := len(outcome.remaining):
            things = "One other thing" if count == 1 else f"{count:,} other things"
            words += f" {things} may still hold it. `mindloft memory erase` finds them by its words."
        return Result("Forgotten.", answer=words)


def _source(context: RunContext) -> str:
    if context.message_id:
        return f"message:{context.message_id}"
    return f"chat:{context.chat_id}" if context.chat_id else "user"


def _is_described(memory: Memory, description: str) -> bool:
    """Recall also gives what merely bears on the words, and that must not be replaced."""
    asked, own = content_words(description), content_words(memory.text)
    most_of_it = 3 * len(asked & own) >= 2 * len(asked)
    return memory.kind != "episode" and bool(asked & own) and (most_of_it or own <= asked)


def _already_known(memory: Memory) -> Result:
    answer = tr("I already remember “{fact}”.", fact=literal(memory.text))
    return Result(f"Already remembered: “{memory.text}”", answer=answer)


def _kept(memory: Memory, replaced: Memory | None, undo: Invocation) -> Result:
    text, answer = (
        f"Remembered: “{memory.text}”",
        tr("I'll remember that: “{fact}”", fact=literal(memory.text)),
    )
    if replaced:
        text += f"\nIt replaces “{replaced.text}”"
        answer += "\n\n" + tr("It replaces “{fact}”", fact=literal(replaced.text))
    return Result(text, answer=answer, undo=(undo,))
