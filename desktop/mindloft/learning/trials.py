"""Trying an agent on examples that it was not shown, and scoring its replies against the wanted ones."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from mindloft.agents.agent import Agent
from mindloft.chats.history import History
from mindloft.core.thought import Demonstration, Section, Segment, Thought
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.options import Task
from mindloft.foundation.profiles import Profile
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.words import stems
from mindloft.workspace.working_memory.layout import compose

T = TypeVar("T")

MOST_HELD_OUT = 60
_MOST_LABELS, _LONGEST_LABEL = 60, 60
_MOST_TOKENS = 200
_LEAST_LEAD = 0.02


def hold_out(items: Sequence[T], share: float, key: Callable[[T], str]) -> tuple[list[T], list[T]]:
    """Those to learn from, and those to be tested on. Items with one key stay together, and the split does
    not depend on their order.
    """
    digests = [hashlib.sha256(" ".join(stems(key(each))).encode()).digest() for each in items]
    sizes = Counter(digests)
    held: set[bytes] = set()
    room = min(len(items) * share, MOST_HELD_OUT)
    for digest in sorted(sizes)[:-1]:
        if sizes[digest] < room + 1:
            held.add(digest)
            room -= sizes[digest]
    if not held and len(sizes) > 1:
        held.add(min(sorted(sizes), key=sizes.__getitem__))
    sides = list(zip(items, digests, strict=True))
    return [each for each, digest in sides if digest not in held], [
        each for each, digest in sides if digest in held
    ]


def labels_of(replies: Sequence[str]) -> tuple[str, ...]:
    """Where the same few short replies recur, the task is sorting, and those are its labels."""
    distinct = sorted(set(replies))
    few = 1 < len(distinct) <= min(len(replies) / 2, _MOST_LABELS)
    return tuple(distinct) if few and max(map(len, distinct)) <= _LONGEST_LABEL else ()


def wins(new: float, old: float) -> bool:
    return new >= old + _LEAST_LEAD


def opening_thought(
    profile: Profile, agent: Agent, asked: str, before: Sequence[Segment] = (), exchanges: Thought = ()
) -> Thought:
    """That of a new chat's first turn, with the headings that working memory would give it."""
    sections = {each.section for each in before}

    def fixed(section: Section, name: str, form: str, wanted_with: Section) -> list[Segment]:
        return [Segment(section, form.format(profile.prompt(name)), f"prompt:{name}")] * (
            wanted_with in sections
        )

    newest = [
        *(each for each in before if each.section is Section.DATE),
        *fixed(Section.EXAMPLES, "examples", "{}\n", Section.EXAMPLES),
        *fixed(Section.PASSAGES, "passages", "{}\n", Section.PASSAGES),
        *(each for each in before if each.section is not Section.DATE),
        Segment(Section.MESSAGE, asked),
        *fixed(Section.TASK, "cite", "\n\n{}", Section.PASSAGES),
    ]
    return compose(profile, agent, History(None, ()), newest, exchanges)


@dataclass(frozen=True)
class Trial:
    scheduler: Scheduler
    caller: Caller
    labels: tuple[str, ...]
    """With any, a local model can say nothing else, so that learning the format earns nothing."""

    async def reply(self, agent: Agent, asked: str, wanted: str, shown: Demonstration) -> str:
        """``wanted`` only sets how long the reply may run."""

        async def write(assignment: Assignment) -> str:
            thought = opening_thought(assignment.engine.profile, agent, asked, shown.quoted, shown.exchanges)
            tokens = _LONGEST_LABEL if self.labels else min(len(wanted) // 2 + 24, _MOST_TOKENS)
            request = Request(thought, tokens, shape=Shape(words=self.labels) if self.labels else None)
            return (await assignment.generate(request)).text.strip()

        return await self.scheduler.run(Task.REPLY, self.caller, write)

    def score(self, reply: str, wanted: str) -> float:
        """A label is right or wrong. Other replies get the F1 of their words against the wanted ones."""
        said, meant = Counter(stems(reply)), Counter(stems(wanted))
        if self.labels or not meant:
            return float(stems(reply) == stems(wanted) and (bool(meant) or reply == wanted))
        return 2 * (said & meant).total() / (said.total() + meant.total())
