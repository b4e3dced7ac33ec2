"""From words to tasks that are ready to run: written by the model, given checks, and held to the facts."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from mindloft.core.calls import as_json
from mindloft.core.errors import ToolError
from mindloft.core.schemas import properties
from mindloft.core.tools import Tool
from mindloft.desk.desk import TOGETHER
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import Check, Task
from mindloft.memory.readers.formats import is_sheet
from mindloft.specialists.builtin.reading_files import read_any
from mindloft.specialists.workshop import Workshop
from mindloft.workspace.clerk.clerk import Clerk
from mindloft.workspace.clerk.questions import Work
from mindloft.workspace.plans import language, wording
from mindloft.workspace.plans.checks import declare_checks
from mindloft.workspace.plans.flow import Flow
from mindloft.workspace.plans.language import ANSWER, ASK_MODEL, ASK_USER, CANNOT, PlanError, task_of
from mindloft.workspace.plans.mentions import Mentions, file_names
from mindloft.workspace.plans.planner import Attempt, Planner
from mindloft.workspace.plans.surroundings import Surroundings
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.plans import Review

_TAKING_TEXT = ("text", "table", "other")
_BY_POSITION = ("count_lines", "first_lines", "last_lines")


@dataclass
class Draft:
    plan: str = ""
    tasks: list[Task] = field(default_factory=list)
    objections: list[str] = field(default_factory=list)
    risks: list[str] = field(default_factory=list)
    """What it would lose, to which the user must agree."""
    question: str = ""
    """What the user must settle before there can be a plan."""
    impossible: str = ""


@dataclass(frozen=True)
class Drafter:
    planner: Planner
    situation: Situation
    tools: Mapping[str, Tool]
    workshop: Workshop
    goals: Goals
    clerk: Clerk

    async def draft(
        self, goal: str, done: Sequence[Task], attempt: Attempt, *, plan: str = "", result: str = ""
    ) -> Draft:
        """With a ``plan``, no model is asked. ``result`` is the name by which later tasks await the last."""
        situation, taught = self.situation, bool(plan)
        try:
            work = Work() if plan or done else await self.clerk.take(goal, attempt.criticism)
        except ToolError as error:
            return Draft("…", question=str(error))
        if work.calls:
            return self._at_the_desk(work, result)
        if work.asks_about and not is_sheet(work.asks_about) and not attempt.number:
            plan = _looking_up(work.asks_about, goal)
        surroundings = await self._survey(goal, work.asks_about)
        situation.read_outside |= bool(surroundings.files)
        lines = [task.line for task in done]
        try:
            plan = plan or await self.planner.write(goal, surroundings.listing(), lines, attempt)
            written = language.parse(plan, self.planner.functions, [task.name for task in done], goal)
        except PlanError as error:
            return Draft(plan or "…", objections=[str(error)])
        if written[-1].tool == ASK_USER:
            return Draft(plan, question=written[-1].arguments["question"])
        if written[-1].tool == CANNOT:
            return Draft(plan, impossible=written[-1].arguments["reason"])
        calls = [task for task in written if task.tool not in (ASK_USER, CANNOT)]
        if not (fresh := [task for task in calls if language.line_of(task) not in lines]):
            return Draft(plan, objections=["That has all been done already."])
        tasks = await asyncio.to_thread(self._complete, goal, fresh, done, surroundings, result)
        review = Review(Mentions(goal), surroundings, Flow([*done, *tasks], surroundings))
        draft = Draft(plan, tasks, question=await asyncio.to_thread(review.obstacle))
        draft.objections = await asyncio.to_thread(review.objections)
        if not draft.question:
            await self._guard_files(draft, goal, review, taught=taught)
        return draft

    def _at_the_desk(self, work: Work, result: str) -> Draft:
        """One task, so that it is shown, approved and undone as a whole."""
        desk = self.clerk.desk
        call = desk.as_one(work.calls)
        if self.tools[call.tool].prepare and call.tool != TOGETHER:
            call = desk.together([call])  # A plan's line has no room for arguments by name.
        task = Task(wording.describe_calls(work.calls), call.tool, call.arguments, result)
        task.line, task.reason = language.line_of(task), wording.reason(task, [])
        task.checks = [Check("value came from a tool", "", words="the tool reports what it did")]
        task.unchecked = " ".join(work.doubts)
        return Draft(task.line, [task])

    async def _survey(self, goal: str, asked_about: str) -> Surroundings:
        """A workbook or document that is asked about is looked into, like a text file that is named."""
        places, context = self.workshop.places, self.situation.context
        surroundings = await asyncio.to_thread(Surroundings.survey, f"{goal} {asked_about}", places, context)
        if asked_about in surroundings.files:
            with suppress(ToolError):
                surroundings.hold(asked_about, await read_any(places.locate(asked_about, context), context))
            surroundings.files = [asked_about]
        return surroundings

    async def _guard_files(self, draft: Draft, goal: str, review: Review, *, taught: bool) -> None:
        """A ban is meaning, so a model reads it. A ``taught`` plan has already kept to these very words."""
        protected = []
        if not taught and not draft.objections:
            for name in await asyncio.to_thread(review.perhaps_protected):
                if await self.planner.forbids_changing(goal, name):
                    protected.append(name)
            draft.objections = await asyncio.to_thread(review.objections_given, protected)
        draft.risks = await asyncio.to_thread(review.risks, protected)
        for name in await asyncio.to_thread(review.overwritten_unread):
            if not await self._is_own_output(name, goal):
                draft.risks.append(f"That would replace all that {name} holds now.")

    async def _is_own_output(self, name: str, goal: str) -> bool:
        """Whether a file holds just what an earlier run of the same goal wrote to it."""
        path = self.workshop.places.locate(name, self.situation.context)
        chat_id = await self.workshop.changes.author(path)
        earlier = [other for other in await self.goals.all() if other.chat_id == chat_id and other.ended]
        return next((other.text for other in earlier if other.effects), "") == goal

    def _complete(
        self, goal: str, written: list[Task], done: Sequence[Task], surroundings: Surroundings, result: str
    ) -> list[Task]:
        """Fill in what the language of plans leaves unsaid. No call is changed for another."""
        tasks = [task for call in written for task in _with_reads(call, surroundings)]
        if result:
            tasks[-1].name = result
        else:
            pure = [ASK_MODEL, *(name for name, tool in self.tools.items() if not tool.rules.changes)]
            tasks = _without_idle(tasks, pure)
        flow = Flow([*done, *tasks], surroundings)
        for task in tasks:
            if "header" in properties(self.planner.functions[task.tool]) and _has_header(task, flow):
                task.arguments["header"] = True
            task.line = language.line_of(task)
            task.text = wording.describe(task, flow.before(task))
            effect = task.tool in self.tools and self.tools[task.tool].rules.changes
            declare_checks(task, flow, goal, effect=effect)
        for number, task in enumerate(tasks):
            task.reason = wording.reason(task, tasks[number + 1 :])
        return tasks


def _looking_up(name: str, question: str) -> str:
    """The plan for a question about one document, which no model need write."""
    asked = as_json(f"{question.rstrip('?')}?")
    return f"text = read_file({as_json(name)})\nfact = {ASK_MODEL}(text, {asked})\n{ANSWER}(fact)"


def _without_idle(tasks: list[Task], pure: Sequence[str]) -> list[Task]:
    """Work whose result goes nowhere is dropped. A plan with nothing to show tells its last result."""
    if all(task.tool in pure for task in tasks):
        name = tasks[-1].name = tasks[-1].name or "result"
        tasks = [*tasks, task_of("", ANSWER, {"text": f"{{{name}}}"})]
    flow = Flow(tasks, Surroundings())
    needed = {source.id for task in tasks if task.tool not in pure for source in flow.sources(task)}
    return [task for task in tasks if task.id in needed]


def _with_reads(task: Task, surroundings: Surroundings) -> list[Task]:
    """A file's name, given as the text to work on, stands for that file's text."""
    if task.tool == ANSWER:
        return [task]
    reads: list[Task] = []
    for parameter in _TAKING_TEXT:
        value = task.arguments.get(parameter)
        if isinstance(value, str) and (file_names(value) == [value] or value in surroundings.files):
            name = "file_" + re.sub(r"\W", "_", value.lower(), flags=re.ASCII)
            reads.append(task_of(f"{name}_{parameter}" if reads else name, "read_file", {"path": value}))
            task.arguments[parameter] = f"{{{reads[-1].name}}}"
    known = {*task.uses, *(read.name for read in reads)}
    task.uses = tuple(name for name in task_of("", task.tool, task.arguments).uses if name in known)
    return [*reads, task]


def _has_header(task: Task, flow: Flow) -> bool:
    """A table's header is not sorted or filtered as if it were a row. It is still a line of its file."""
    if not flow.takes_table(task):
        return False
    return task.tool not in _BY_POSITION or flow.inputs(task)[0].tool != "read_file"
