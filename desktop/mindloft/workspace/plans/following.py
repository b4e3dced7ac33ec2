"""Following a workflow as a goal, so that approvals, limits and restarts work as they do for any other."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from mindloft.core.errors import InputError
from mindloft.core.schemas import required
from mindloft.core.tools import Tool
from mindloft.drives.goals import REFERENCE, Condition, Goal, Task
from mindloft.drives.workflows import ITEM, Workflow, with_values
from mindloft.specialists.builtin.lines import filled_lines
from mindloft.workspace.plans import language, wording
from mindloft.workspace.plans.checks import declare_checks
from mindloft.workspace.plans.flow import Flow
from mindloft.workspace.plans.language import Functions
from mindloft.workspace.plans.planning import ASK_MODEL, ASK_USER, CANNOT, OWN_FUNCTIONS
from mindloft.workspace.plans.pursuit import Pursuit
from mindloft.workspace.plans.reading import Reading
from mindloft.workspace.plans.surroundings import Surroundings

MOST_ITEMS = 50


def adopt(goal: Goal, workflow: Workflow, values: Mapping[str, str], functions: Functions) -> str:
    """Give a goal a workflow's steps. A learned one's are returned as a plan, for the critic to see."""
    if stray := set(values) - set(workflow.examples):
        raise InputError(
            f"“{workflow.name}” has no input “{min(stray)}”. It has: "
            f"{', '.join(workflow.examples) or 'none'}."
        )
    goal.workflow = workflow.name
    tasks = [language.task_of(each.name, each.tool, each.arguments) for each in workflow.steps]
    if workflow.learned:
        goal.text = f"{goal.text}\n{with_values(workflow.corrections, values)}".strip()
        filled = (language.filled_arguments(each, functions.get(each.tool, {}), values) for each in tasks)
        named = zip(tasks, filled, strict=True)
        return "\n".join(
            language.line_of(language.task_of(each.name, each.tool, given)) for each, given in named
        )
    questions = [
        language.task_of(each.name, ASK_USER, {"question": f"What is the {each.name.replace('_', ' ')}?"})
        for each in workflow.inputs
        if each.name not in values
    ]
    for task, step in zip(tasks, workflow.steps, strict=True):
        task.when, task.each = step.when, step.each
    goal.fixed, goal.inputs, goal.tasks = True, dict(values), [*questions, *tasks]
    goal.limits.steps = max(goal.limits.steps, len(goal.tasks))
    for task in goal.tasks:
        task.text, task.reason = _described(task, goal.inputs), "It is a step of the workflow."
    return ""


def check_steps(workflow: Workflow, tools: Sequence[Tool]) -> None:
    """Raises InputError for a step that could not be called."""
    functions = {each.name: each.parameters for each in tools} | OWN_FUNCTIONS
    for number, step in enumerate(workflow.steps, 1):
        if step.tool not in functions or step.tool == CANNOT:
            raise InputError(f"Step {number} uses {step.tool}, and there is no such tool.")
        needed = set(required(functions[step.tool])) - ({"text"} if step.tool == ASK_MODEL else set())
        if missing := needed - set(step.arguments):
            raise InputError(f"Step {number} needs its {min(missing)}.")
        if step.tool in OWN_FUNCTIONS and not all(isinstance(each, str) for each in step.arguments.values()):
            raise InputError(f"Step {number} takes only text.")


def holds(condition: Condition, values: Mapping[str, str]) -> bool:
    value, other = (
        with_values(each, values).strip().casefold() for each in (condition.value, condition.other)
    )
    if condition.test in ("is over", "is under"):
        numbers = [re.sub(r",(?=\d{3}\b)", "", each) for each in (value, other)]
        if wrong := [each for each in numbers if not re.fullmatch(r"-?\d+(\.\d+)?", each)]:
            raise InputError(f"A condition compares numbers, and “{wrong[0][:40]}” is not one.")
        first, second = map(float, numbers)
        return first > second if condition.test == "is over" else first < second
    met = other in value if "contain" in condition.test else value == other * ("empty" not in condition.test)
    return met != ("not" in condition.test)


def _described(task: Task, values: Mapping[str, str]) -> str:
    given = {name: language.filled(each, values) for name, each in task.arguments.items()}
    text = wording.describe(replace(task, arguments=given), [])
    return REFERENCE.sub(lambda match: f"‹{match[1].partition('__')[0].replace('_', ' ')}›", text)


def _renamed(given: Any, names: Mapping[str, str]) -> Any:
    return language.filled(given, {old: f"{{{new}}}" for old, new in names.items()})


class Following(Pursuit):
    """The user's own steps are never replanned: one that fails ends the run."""

    async def _advance(self) -> None:
        task = self.goal.next_task()
        if not task:
            self._heed(self.monitor.on_finish(), self.goal.state)
            return
        values = await self.stepper.values()
        try:
            if task.each:
                self._unroll(task, filled_lines(values.get(task.each, "")))
            elif task.when and not holds(task.when, values):
                task.state = "skipped"
            elif task.tool == ASK_USER:
                self._heed(
                    self.monitor.rule("ask the user", with_values(task.arguments["question"], values)),
                    "asking",
                )
            else:
                declare_checks(task, Flow([task], Surroundings()), Reading(""), effect=False)
                task.checks = [each for each in task.checks if each.kind in ("file exists", "contains")]
                await super()._advance()
        except InputError as error:
            task.state, task.result = "failed", str(error)
            self._heed(self.monitor.rule("stop", str(error)), "failed")

    def _unroll(self, first: Task, items: list[str]) -> None:
        """Each round gets its own copy of the loop's steps, whose results are named ``name__round``."""
        goal = self.goal
        if len(items) > MOST_ITEMS:
            raise InputError(f"A loop takes up to {MOST_ITEMS} items, and ‹{first.each}› has {len(items):,}.")
        start = goal.tasks.index(first)
        body = list(takewhile(lambda each: each.each == first.each, goal.tasks[start:]))
        copies = []
        for item in items:
            mark = f"__{len(goal.inputs)}"
            goal.inputs[ITEM + mark], names = item.strip(), {ITEM: ITEM + mark}
            for task in body:
                given = {key: _renamed(each, names) for key, each in task.arguments.items()}
                copies.append(copy := language.task_of(task.name and task.name + mark, task.tool, given))
                copy.when = task.when and replace(
                    task.when, value=_renamed(task.when.value, names), other=_renamed(task.when.other, names)
                )
                copy.text, copy.reason = _described(copy, goal.inputs), task.reason
                names[task.name] = copy.name
        goal.limits.steps += len(copies)
        goal.tasks[start : start + len(body)] = copies or [replace(each, state="skipped") for each in body]
