"""The manager and the conductors as agents on the loop: propose, hear what stands against it, and revise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, declare
from mindloft.core.prompts import opening, prompt
from mindloft.core.thought import Entry, Section
from mindloft.core.tools import Result, RunContext
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.specialists.permissions import Permissions
from mindloft.teams.crew import Crew
from mindloft.teams.hierarchy import wording
from mindloft.teams.hierarchy.planning import Aims, Plan
from mindloft.teams.records import Member
from mindloft.workspace import loop
from mindloft.workspace.calls import Action, Intent, Runner
from mindloft.workspace.situation import Situation

T = TypeVar("T")

MOST_DRAFTS = 2
_PROPOSE, _TOKENS = "propose", 240


class Propose(Parameters):
    """Put a plan forward, and hear what stands against it."""

    plan: str


@dataclass(frozen=True)
class _Form(Generic[T]):
    entry: str
    """The prompt's."""
    first_pattern: str
    later_pattern: str
    read: Callable[[str], T | None]
    review: Callable[[T], list[str]]


@dataclass(frozen=True)
class _Draft(Generic[T]):
    text: str
    meaning: T
    objections: list[str]


@dataclass
class _Proposing(Generic[T]):
    """The policy for one such turn."""

    situation: Situation
    scheduler: Scheduler
    form: _Form[T]
    drafts: list[_Draft[T]] = field(default_factory=list)

    @property
    def best(self) -> _Draft[T] | None:
        return min(reversed(self.drafts), key=lambda draft: len(draft.objections), default=None)

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        if taken and (len(taken) >= MOST_DRAFTS or not self.drafts or not self.drafts[-1].objections):
            return ()
        written = await self.scheduler.run(Task.ACT, self.situation.caller, self._write)
        tool = declare(_PROPOSE, Propose, self._consider, "planning", effect="none")
        return [Intent(tool, Invocation(_PROPOSE, {"plan": written}))]

    async def conclude(self, taken: Sequence[Action]) -> None:
        """The crew gives the turn its reply."""

    async def _write(self, assignment: Assignment) -> str:
        fixed = opening(self.form.entry)
        thought = [*fixed, Entry.of("user", Section.TASK, self.situation.text, "message:")]
        for draft in self.drafts:
            asked = prompt("teams.revise", objections=" ".join(draft.objections))
            thought.append(Entry.of("assistant", Section.ACTIONS, draft.text, "message:"))
            thought.append(Entry.of("user", Section.TASK, asked, "prompt:teams"))
        shape = Shape(pattern=self.form.later_pattern if self.drafts else self.form.first_pattern)
        request = Request(tuple(thought), _TOKENS, shape=shape, primer=len(fixed))
        return (await assignment.generate(request)).text.strip()

    async def _consider(self, given: Propose, context: RunContext) -> Result:
        if not (meaning := self.form.read(given.plan)):
            return Result("That cannot be read as a plan.")
        self.drafts.append(draft := _Draft(given.plan, meaning, self.form.review(meaning)))
        return Result(" ".join(draft.objections) or "Nothing stands against it.")


@dataclass(frozen=True)
class ModelAuthor:
    crew: Crew
    permissions: Permissions
    _odds: dict[str, float] = field(default_factory=dict)
    """That a part with such an outlook is worth working in."""

    async def rank(self, member: Member, outlooks: Mapping[str, str]) -> list[str]:
        """Shown a whole map, a small model takes what comes first. So it weighs each part by itself."""
        unweighed = [words for words in dict.fromkeys(outlooks.values()) if words not in self._odds]

        async def weigh(own: Situation) -> str:
            for words in unweighed:
                asked = f"Task: {self.crew.run.goal.text}\nPart: {words}"
                self._odds[words] = await self.crew.scheduler.weigh(
                    own.caller, opening("teams.promise"), asked
                )
            return ", ".join(ranked())

        def ranked() -> list[str]:
            return sorted(outlooks, key=lambda part: -self._odds[outlooks[part]])

        if unweighed:
            await self.crew.think(member, "Weigh the parts of the map.", weigh)
        return ranked()

    async def plan(
        self,
        manager: Member,
        brief: str,
        size: int,
        parts: Sequence[str],
        review: Callable[[Plan], list[str]],
        *,
        is_revision: bool,
    ) -> Plan | None:
        form = _Form(
            "teams.manager",
            wording.plan_pattern(size, parts, with_fault=is_revision),
            wording.plan_pattern(size, parts, with_fault=True),
            lambda text: wording.read_plan(text, size, parts),
            review,
        )
        return await self._decide(manager, brief, form)

    async def aims(
        self,
        conductor: Member,
        brief: str,
        names: Sequence[str],
        parts: Sequence[str],
        review: Callable[[Aims], list[str]],
    ) -> Aims | None:
        pattern = wording.aims_pattern(names, parts)
        form = _Form(
            "teams.conductor", pattern, pattern, lambda text: wording.read_aims(text, names, parts), review
        )
        return await self._decide(conductor, brief, form)

    async def _decide(self, member: Member, brief: str, form: _Form[T]) -> T | None:
        decided: T | None = None

        async def work(own: Situation) -> str:
            nonlocal decided
            policy = _Proposing(own, self.crew.scheduler, form)
            await loop.run(policy, Runner(self.permissions, own))
            if not (best := policy.best):
                return ""
            decided = best.meaning
            return best.text

        await self.crew.think(member, brief, work)
        return decided
