"""From a finished goal to a workflow. Whatever the request names and the steps use becomes an input."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from msgspec.structs import replace

from mindloft.core.text import SPELLED_NUMBERS, shorten
from mindloft.drives.goals import REFERENCE, Goal
from mindloft.drives.workflows import ITEM, MOST_INPUTS, Input, Step, Workflow, Workflows, with_values
from mindloft.workspace.plans import language
from mindloft.workspace.plans.language import Functions
from mindloft.workspace.plans.mentions import Mentions
from mindloft.workspace.plans.primer import Example
from mindloft.workspace.plans.workflow_steps import plan_of

NUMBER_WORDS = {word: str(number) for word, number in SPELLED_NUMBERS.items() if number > 1}
"""“One” is as often a pronoun."""
NUMBER = rf"(?<![\w.-])(?:-?\d+(?:\.\d+)?|{'|'.join(NUMBER_WORDS)})(?!\w|\.\d)"
_INPUT_NAMES = {"containing": "word", "columns": "column", "texts": "text", "content": "text", "to": "folder"}
_LONGEST_WORDS = 6


@dataclass(frozen=True)
class _Found:
    name: str
    value: str
    within: bool
    """Whether it may be a part of an argument, as a file's name or a number may."""


def _with_reference(text: str, value: str, name: str) -> str:
    spellings = [value, *(word for word, number in NUMBER_WORDS.items() if number == value)]
    whole = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, spellings))})(?!\w|\.\w)", re.IGNORECASE)
    parts = re.split(r"(\{\w+\})", text)
    parts[::2] = [whole.sub(f"{{{name}}}", part) for part in parts[::2]]
    return "".join(parts)


def _open_arguments(step: Step, functions: Functions) -> Iterator[tuple[str, str]]:
    """Each with its parameter. A choice from a fixed list is part of the method, and no input."""
    for parameter, schema in language.parameters(functions.get(step.tool, {})).items():
        given = step.arguments.get(parameter, [])
        for value in given if isinstance(given, list) else [given]:
            if "enum" not in schema and not isinstance(value, bool):
                yield parameter, str(value)


def _candidates(text: str, arguments: list[tuple[str, str]]) -> Iterator[_Found]:
    mentions = Mentions(text)
    yield from (_Found("file", name, within=True) for name in mentions.files)
    yield from (_Found("text", quote, within=len(quote) > 3) for quote in mentions.quotes)
    for parameter, value in sorted(arguments, key=lambda pair: -len(pair[1])):
        is_short = 0 < len(value.split()) <= _LONGEST_WORDS
        if is_short and not REFERENCE.search(value) and parameter != "request":
            yield _Found(_INPUT_NAMES.get(parameter, parameter), value.strip(), within=False)
    for number in re.findall(NUMBER, text, re.IGNORECASE):
        yield _Found("number", NUMBER_WORDS.get(number.lower(), number), within=True)


def _general(given: Any, found: _Found, name: str) -> Any:
    if isinstance(given, list):
        return [_general(part, found, name) for part in given]
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        return given
    if str(given).strip().casefold() == found.value.casefold():
        return f"{{{name}}}"
    return _with_reference(given, found.value, name) if found.within and isinstance(given, str) else given


def _unused(stem: str, separator: str, taken: set[str]) -> str:
    numbered = (f"{stem}{separator}{number}" for number in count(2))
    return next(name for name in chain([stem], numbered) if name.casefold() not in taken)


def _with_input(workflow: Workflow, found: _Found, functions: Functions) -> Workflow:
    """Unchanged, unless the request and the steps both hold the value."""
    taken = {ITEM, *workflow.examples, *(step.name for step in workflow.steps)}
    stem = "_".join(re.findall(r"[A-Za-z]+", found.name)[:2])[:30].rstrip("_") or "value"
    name = _unused(stem, "", {other.casefold() for other in taken})

    def general(step: Step) -> Step:
        own = {key for key, _ in _open_arguments(step, functions)}
        changed = {key: _general(step.arguments[key], found, name) for key in own}
        return replace(step, arguments=step.arguments | changed)

    text, steps = _with_reference(workflow.text, found.value, name), tuple(map(general, workflow.steps))
    if text == workflow.text or steps == workflow.steps or len(workflow.inputs) >= MOST_INPUTS:
        return workflow
    corrections = _with_reference(workflow.corrections, found.value, name)
    inputs = (*workflow.inputs, Input(name, found.value))
    return replace(workflow, text=text, steps=steps, inputs=inputs, corrections=corrections)


def generalise(goal: Goal, functions: Functions) -> Workflow:
    request = goal.request or goal.text
    steps = tuple(Step(task.tool, task.arguments, task.name) for task in goal.finished)
    corrections = goal.text.removeprefix(request).strip()
    workflow = Workflow("", steps, text=request, learned=True, corrections=corrections)
    arguments = [pair for step in steps for pair in _open_arguments(step, functions)]
    for found in _candidates(request, arguments):
        workflow = _with_input(workflow, found, functions)
    text = workflow.text
    inputs = sorted(workflow.inputs, key=lambda given: text.find(f"{{{given.name}}}"))
    return replace(workflow, inputs=tuple(inputs))


async def keep(workflows: Workflows, goal: Goal, functions: Functions) -> Workflow:
    """It replaces one that was learned from the same request."""
    workflow, others = generalise(goal, functions), await workflows.all()
    old = next((other.name for other in others if other.learned and other.text == workflow.text), "")
    name = old or _unused(shorten(workflow.text, 56), " ", {other.name.casefold() for other in others})
    workflow = replace(workflow, name=name)
    await workflows.save(workflow, old)
    return workflow


def as_example(workflow: Workflow, functions: Functions) -> Example:
    """For the planner to follow, when the same work is asked for in other words."""
    values = workflow.examples
    read = [str(step.arguments.get("path", "")) for step in workflow.steps if step.tool == "read_file"]
    goal = with_values(f"{workflow.text}\n{workflow.corrections}", values).strip()
    return Example(with_values(", ".join(read), values) or "none", goal, plan_of(workflow, values, functions))
