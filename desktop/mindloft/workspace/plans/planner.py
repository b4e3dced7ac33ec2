"""The side prompts in which a model writes a plan and reads a ban. The long opening is read only once."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.core.errors import ModelError
from mindloft.core.text import shorten
from mindloft.core.thought import Entry, Section, Segment, Thought
from mindloft.core.tools import Tool
from mindloft.drives.monitor import MOST_SETBACKS
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.options import Task as ModelTask
from mindloft.foundation.scheduler import Assignment, Question, Scheduler
from mindloft.specialists.families import unavailable
from mindloft.specialists.finder import Finder
from mindloft.workspace.plans import language
from mindloft.workspace.plans.language import ASK_USER, CANNOT, PlanError
from mindloft.workspace.plans.primer import Example, find_extras, find_neighbours, primer
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.layout import drive_segments

_PLAN_TOKENS = 500
_IS_IT_FORBIDDEN = Question(
    "Does the request expressly forbid changing or deleting the file?",
    ("yes", "no"),
    (
        ("Copy bees.txt to old.txt, then sort bees.txt\nFile: bees.txt", "no"),
        ("Sort huts.csv into list.csv. Don't touch huts.csv\nFile: huts.csv", "yes"),
        ("Join a.md and b.md as c.md and delete the originals\nFile: b.md", "no"),
        ("Delete all the logs except kiln.log\nFile: kiln.log", "yes"),
        ("Add up fuel.csv and put it at the end of diary.txt\nFile: diary.txt", "no"),
    ),
)


@dataclass(frozen=True)
class Attempt:
    number: int = 0
    """How many plans came before it."""
    criticism: str = ""
    """Given as a hint. The plan that it was made of is not shown, since a small model would copy that."""


class Planner:
    def __init__(
        self,
        scheduler: Scheduler,
        finder: Finder,
        situation: Situation,
        tools: Sequence[Tool],
        taught: Sequence[Example],
    ) -> None:
        """``taught`` are the user's learned workflows, which join the bank of examples."""
        self._scheduler = scheduler
        self._finder = finder
        self._situation = situation
        self._tools = tools
        self._examples = [*primer().bank, *primer().examples, *taught]
        self._forbidden: dict[tuple[str, str], bool] = {}
        self.functions = language.functions_of(tools)

    async def write(self, goal: str, files: str, done: Sequence[str], attempt: Attempt) -> str:
        """``done`` holds the lines that have been carried out, from which the plan goes on."""
        situation, emit = self._situation, self._situation.turn.emit
        usable = [tool for tool in self._tools if not unavailable(tool, situation.context)]
        extras = await find_extras(self._finder, goal, usable, emit)
        neighbours = await find_neighbours(self._finder, goal, self._examples, self._tools, emit)
        shown = neighbours.shown(attempt.number)
        own = [entry for example in shown for entry in _exchange(example)]
        own.append(self._request(goal, files, done, extras, attempt))

        async def ask(assignment: Assignment) -> str:
            gets_all = assignment.capable or attempt.number >= MOST_SETBACKS
            standard = list(primer().functions) if gets_all else neighbours.offered(attempt.number)
            return await self._ask(assignment, own, [*standard, *(tool.name for tool in extras)])

        return await self._scheduler.run(ModelTask.ACT, situation.caller, ask)

    async def forbids_changing(self, goal: str, file: str) -> bool:
        if (goal, file) not in self._forbidden:
            said = await self._scheduler.choose(
                self._situation.caller, _IS_IT_FORBIDDEN, f"{goal}\nFile: {file}"
            )
            self._forbidden[goal, file] = said == "yes"
        return self._forbidden[goal, file]

    def _request(
        self, goal: str, files: str, done: Sequence[str], extras: Sequence[Tool], attempt: Attempt
    ) -> Entry:
        source = f"message:{self._situation.turn.reply.id}"
        segments = list(drive_segments(self._situation.agent))
        if extras:
            listed = [self._listed(tool.name, shorten(tool.description, 100)) for tool in extras]
            segments.append(Segment(Section.TOOLS, "\n".join(["More functions:", *listed, ""]), "tools:"))
        segments.append(Segment(Section.SCENE, f"Files: {files}\n", source))
        if done:
            segments.append(Segment(Section.ACTIONS, "\n".join(["Already done:", *done, ""]), source))
        segments.append(Segment(Section.MESSAGE, f"Goal: {goal}", source))
        if attempt.criticism:
            segments.append(Segment(Section.TASK, f"\nHint: {attempt.criticism}", source))
        return Entry("user", tuple(segments))

    async def _ask(self, assignment: Assignment, own: list[Entry], offered: list[str]) -> str:
        """A server has no grammar, and so may call any function."""
        self._situation.turn.credit(assignment.model)
        engine, opening = assignment.engine, self._opening()
        while await engine.measure((*opening, *own), False) > engine.context - _PLAN_TOKENS // 2:
            if len(opening) == 1:
                raise ModelError(f"A context of {engine.context:,} tokens is too small to plan this goal in.")
            opening = opening[: max(len(opening) - 8, 1)]
        pattern = language.grammar(
            {name: self.functions[name] for name in offered}, endings=(ASK_USER, CANNOT)
        )
        request = Request((*opening, *own), _PLAN_TOKENS, shape=Shape(pattern=pattern), primer=len(opening))
        completion = await assignment.generate(request)
        if completion.ending == "length":
            raise PlanError("The plan is too long.")
        return completion.text.strip()

    def _listed(self, name: str, remark: str) -> str:
        signature = language.signature(name, self.functions[name])
        return f"{signature}  # {remark}" if remark else signature

    def _opening(self) -> Thought:
        listed = "\n".join(self._listed(name, remark) for name, remark in primer().functions.items())
        system = Entry.of(
            "system", Section.INSTRUCTIONS, f"{primer().instructions}\n\n{listed}", "prompt:plan"
        )
        return (system, *(entry for example in primer().examples for entry in _exchange(example)))


def _exchange(example: Example) -> tuple[Entry, Entry]:
    asked = f"Files: {example.files}\nGoal: {example.goal}"
    return (
        Entry.of("user", Section.INSTRUCTIONS, asked, "prompt:plan"),
        Entry.of("assistant", Section.INSTRUCTIONS, example.plan.strip(), "prompt:plan"),
    )
