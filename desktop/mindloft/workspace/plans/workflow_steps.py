"""A workflow's steps as a goal's tasks, with their inputs, conditions and loops."""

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
from mindloft.specialists.titles import input_title
from mindloft.workspace.plans import language, wording
from mindloft.workspace.plans.language import ASK_MODEL, ASK_USER, CANNOT, OWN_FUNCTIONS, Functions, task_of

MOST_ITEMS = 50


def plan_of(workflow: Workflow, values: Mapping[str, str], functions: Functions) -> str:
    """A learned workflow's steps, as a model would have written them for these inputs."""
    lines = []
    for step in workflow.steps:
        general = task_of(step.name, step.tool, step.arguments)
        arguments = language.filled_arguments(general, functions.get(step.tool, {}), values)
        lines.append(language.line_of(task_of(step.name, step.tool, arguments)))
    return "\n".join(lines)


def adopt(goal: Goal, workflow: Workflow, values: Mapping[str, str], functions: Functions) -> str:
    """Give a goal a workflow's steps. A learned one's are returned as a plan, to be reviewed like any."""
    if stray := set(values) - set(workflow.examples):
        inputs = ", ".join(workflow.examples) or "none"
        raise InputError(f"“{workflow.name}” has no input “{min(stray)}”. It has: {inputs}.")
    goal.workflow = workflow.name
    if workflow.learned:
        goal.text = f"{goal.text}\n{with_values(workflow.corrections, values)}".strip()
        return plan_of(workflow, values, functions)
    goal.fixed, goal.inputs = True, dict(values)
    goal.tasks = [
        task_of(name, ASK_USER, {"question": f"What is the {name.replace('_', ' ')}?"})
        for name in workflow.examples
        if name not in values
    ]
    for step in workflow.steps:
        goal.tasks.append(
            replace(task_of(step.name, step.tool, step.arguments), when=step.when, each=step.each)
        )
    goal.limits.steps = max(goal.limits.steps, len(goal.tasks))
    for task in goal.tasks:
        task.text, task.reason = _described(task, goal.inputs), "It is a step of the workflow."
    return ""


def check_steps(workflow: Workflow, tools: Sequence[Tool]) -> None:
    """Raises InputError for a step that could not be called."""
    functions = language.functions_of(tools)
    for number, step in enumerate(workflow.steps, 1):
        if not step.tool:
            raise InputError(f"Choose a tool for step {number}.")
        if step.tool not in functions or step.tool == CANNOT:
            raise InputError(f"Step {number} uses {step.tool}, and there is no such tool.")
        needed = set(required(functions[step.tool])) - ({"text"} if step.tool == ASK_MODEL else set())
        if missing := needed - set(step.arguments):
            raise InputError(f"Step {number} needs “{input_title(min(missing))}” filled in.")
        if step.tool in OWN_FUNCTIONS and not all(
            isinstance(given, str) for given in step.arguments.values()
        ):
            raise InputError(f"Step {number} takes only text.")


def holds(condition: Condition, values: Mapping[str, str]) -> bool:
    value = with_values(condition.value, values).strip().casefold()
    other = with_values(condition.other, values).strip().casefold()
    if condition.test == "is over":
        return _number(value) > _number(other)
    if condition.test == "is under":
        return _number(value) < _number(other)
    return {
        "contains": other in value,
        "does not contain": other not in value,
        "is": value == other,
        "is not": value != other,
        "is empty": not value,
        "is not empty": bool(value),
    }[condition.test]


def _number(text: str) -> float:
    digits = re.sub(r",(?=\d{3}\b)", "", text)
    if not re.fullmatch(r"-?\d+(\.\d+)?", digits):
        raise InputError(f"A condition compares numbers, and “{digits[:40]}” is not one.")
    return float(digits)


def unroll(goal: Goal, first: Task, values: Mapping[str, str]) -> None:
    """Each round gets its own copy of the loop's steps, whose results are named ``name__round``."""
    items = filled_lines(values.get(first.each, ""))
    if len(items) > MOST_ITEMS:
        raise InputError(f"A loop takes up to {MOST_ITEMS} items, and ‹{first.each}› has {len(items):,}.")
    start = goal.tasks.index(first)
    body = list(takewhile(lambda task: task.each == first.each, goal.tasks[start:]))
    copies = []
    for item in items:
        mark = f"__{len(goal.inputs)}"
        goal.inputs[ITEM + mark], names = item.strip(), {ITEM: ITEM + mark}
        for task in body:
            arguments = {key: _renamed(given, names) for key, given in task.arguments.items()}
            copy = task_of(task.name and task.name + mark, task.tool, arguments)
            if when := task.when:
                copy.when = Condition(_renamed(when.value, names), when.test, _renamed(when.other, names))
            copy.text, copy.reason = _described(copy, goal.inputs), task.reason
            names[task.name] = copy.name
            copies.append(copy)
    goal.limits.steps += len(copies)
    goal.tasks[start : start + len(body)] = copies or [replace(task, state="skipped") for task in body]


def _described(task: Task, values: Mapping[str, str]) -> str:
    arguments = {name: language.filled(given, values) for name, given in task.arguments.items()}
    text = wording.describe(replace(task, arguments=arguments), [])
    return REFERENCE.sub(lambda match: f"‹{match[1].partition('__')[0].replace('_', ' ')}›", text)


def _renamed(given: Any, names: Mapping[str, str]) -> Any:
    return language.filled(given, {old: f"{{{new}}}" for old, new in names.items()})
