"""The side prompt in which a model writes a plan. Its long opening is fixed, and so is read only once."""

import functools
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.core.calls import Schema, ToolSpec
from mindloft.core.errors import ModelError
from mindloft.core.folders import RESOURCES
from mindloft.core.text import shorten
from mindloft.core.thought import Entry, Section, Segment, Thought
from mindloft.core.tools import Tool
from mindloft.drives.monitor import MOST_SETBACKS
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.options import Task as ModelTask
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.specialists.finder import Finder, Match
from mindloft.workspace.plans import language
from mindloft.workspace.plans.language import Functions, PlanError
from mindloft.workspace.plans.reading import Reading, vocabulary
from mindloft.workspace.plans.surroundings import Surroundings
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.layout import drive_segments

ASK_MODEL, ANSWER, ASK_USER, CANNOT = "ask_model", "answer", "ask_user", "cannot"
_PLAN_TOKENS = 500
_MOST_EXTRAS = 4
_DEMAND_WEIGHT = 0.1


def _taking(*names: str) -> Schema:
    return {
        "type": "object",
        "properties": {each: {"type": "string"} for each in names},
        "required": [*names],
    }


OWN_FUNCTIONS = {
    ASK_MODEL: _taking("text", "request"),
    ANSWER: _taking("text"),
    ASK_USER: _taking("question"),
    CANNOT: _taking("reason"),
}
"""What a plan can call besides tools."""


@dataclass(frozen=True)
class _Primer:
    instructions: str
    functions: dict[str, str]
    """Each with the remark that follows its signature."""
    examples: list[dict[str, str]]
    bank: list[dict[str, str]]


@functools.cache
def _primer() -> _Primer:
    return _Primer(**tomllib.loads((RESOURCES / "prompts" / "plan.toml").read_text("utf-8")))


def is_standard(tool: Tool) -> bool:
    return tool.name in _primer().functions


@dataclass(frozen=True)
class Attempt:
    number: int
    criticism: str
    """Given as a hint. The plan that it was made of is not shown, since a small model would
    only copy that.
    """


def is_last(attempt: Attempt | None) -> bool:
    return attempt is not None and attempt.number >= MOST_SETBACKS


class Planner:
    def __init__(
        self,
        scheduler: Scheduler,
        finder: Finder,
        situation: Situation,
        tools: Sequence[Tool],
        extras: Sequence[Tool],
    ) -> None:
        """``extras`` are the tools beyond the standard ones that seem to bear on this goal."""
        self._scheduler = scheduler
        self._finder = finder
        self._situation = situation
        self._extras = extras[:_MOST_EXTRAS]
        self.functions: Functions = {each.name: each.parameters for each in tools} | OWN_FUNCTIONS

    async def write(
        self, reading: Reading, surroundings: Surroundings, done: Sequence[str], attempt: Attempt | None
    ) -> str:
        """``done`` holds the lines that have been carried out, from which the plan goes on."""
        source = f"message:{self._situation.turn.reply.id}"
        extras = "".join(
            f"\n{language.signature(each.name, each.parameters)}  # {shorten(each.description, 100)}"
            for each in self._extras
        )
        request = (
            *drive_segments(self._situation.agent),
            *[Segment(Section.TOOLS, f"More functions:{extras}\n", "tools:")] * bool(extras),
            Segment(Section.SCENE, f"Files: {surroundings.listing()}\n", source),
            *[Segment(Section.ACTIONS, "\n".join(["Already done:", *done, ""]), source)] * bool(done),
            Segment(Section.MESSAGE, f"Goal: {reading.text}", source),
            *[
                Segment(Section.TASK, f"\nHint: {attempt.criticism}", source)
                for attempt in filter(None, [attempt])
            ],
        )
        similar = await self._similar(reading, attempt.number if attempt else 0)
        own = [*(entry for each in similar for entry in _exchange(each)), Entry("user", request)]
        # Offered every function at once, a small model reaches for needless ones, and writes wrong files.
        offered = [name for name in _primer().functions if is_last(attempt) or reading.suggests(name)]
        return await self._scheduler.run(
            ModelTask.ACT, self._situation.caller, lambda assignment: self._ask(assignment, own, offered)
        )

    async def _similar(self, reading: Reading, tries: int) -> list[dict[str, str]]:
        """The most alike comes last. Each new try keeps it, and is shown others beside it."""
        bank = _primer().bank
        specs = [ToolSpec(str(number), Reading(each["goal"]).gist, {}) for number, each in enumerate(bank)]
        ranked = await self._finder.rank(reading.gist, specs, self._situation.turn.emit)
        needed = [set(each.tools) for each in vocabulary().demands if reading.says(each.words)]

        def fit(match: Match) -> float:
            called = set(re.findall(r"(\w+)\(", bank[int(match.name)]["plan"]))
            return match.score + _DEMAND_WEIGHT * sum(bool(called & each) for each in needed)

        best, *rest = (bank[int(each.name)] for each in sorted(ranked, key=fit, reverse=True))
        return [*rest[max(tries * 2 - 1, 0) : tries * 2 + 1], best]

    async def _ask(self, assignment: Assignment, own: list[Entry], standard: list[str]) -> str:
        self._situation.turn.credit(assignment.model)
        engine, opening = assignment.engine, self._opening()
        while await engine.measure((*opening, *own), False) > engine.context - _PLAN_TOKENS // 2:
            if len(opening) == 1:
                raise ModelError(f"A context of {engine.context:,} tokens is too small to plan this goal in.")
            opening = opening[: max(len(opening) - 8, 1)]
        offered = [*standard, *(each.name for each in self._extras)]
        pattern = language.grammar(
            {name: self.functions[name] for name in offered}, endings=(ASK_USER, CANNOT)
        )
        request = Request((*opening, *own), _PLAN_TOKENS, shape=Shape(pattern=pattern), primer=len(opening))
        completion = await assignment.generate(request)
        if completion.ending == "length":
            raise PlanError("The plan is too long.")
        return completion.text.strip()

    def _opening(self) -> Thought:
        primer = _primer()
        listed = "\n".join(
            language.signature(name, self.functions[name]) + f"  # {remark}" * bool(remark)
            for name, remark in primer.functions.items()
        )
        system = Entry.of("system", Section.INSTRUCTIONS, f"{primer.instructions}\n\n{listed}", "prompt:plan")
        return (system, *(entry for each in primer.examples for entry in _exchange(each)))


def _exchange(example: dict[str, str]) -> tuple[Entry, Entry]:
    asked = f"Files: {example['files']}\nGoal: {example['goal']}"
    return (
        Entry.of("user", Section.INSTRUCTIONS, asked, "prompt:plan"),
        Entry.of("assistant", Section.INSTRUCTIONS, example["plan"].strip(), "prompt:plan"),
    )
