"""From a finished goal to a workflow. Whatever the request names and the steps use becomes an input."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from msgspec.structs import replace

from mindloft.core.text import SPELLED_NUMBERS, shorten
from mindloft.drives.goals import REFERENCE, Goal, Task
from mindloft.drives.workflows import ITEM, MOST_INPUTS, Input, Step, Workflow, Workflows
from mindloft.workspace.plans import language
from mindloft.workspace.plans.language import Functions
from mindloft.workspace.plans.reading import Reading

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


def _whole(value: str) -> re.Pattern[str]:
    spellings = [value, *(word for word, number in NUMBER_WORDS.items() if number == value)]
    return re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, spellings))})(?!\w|\.\w)", re.IGNORECASE)


def _outside_references(text: str, pattern: re.Pattern[str], name: str) -> str:
    parts = re.split(r"(\{\w+\})", text)
    return "".join(
        each if number % 2 else pattern.sub(f"{{{name}}}", each) for number, each in enumerate(parts)
    )


def _open_arguments(task: Task, functions: Functions) -> Iterator[tuple[str, str]]:
    """Each with its parameter. A choice from a fixed list is part of the method, and no input."""
    for parameter, schema in language.parameters(functions.get(task.tool, {})).items():
        given = task.arguments.get(parameter, [])
        for each in given if isinstance(given, list) else [given]:
            if "enum" not in schema and not isinstance(each, bool):
                yield parameter, str(each)


def _candidates(text: str, arguments: list[tuple[str, str]]) -> Iterator[_Found]:
    reading = Reading(text)
    yield from (_Found("file", each, within=True) for each in reading.files)
    yield from (_Found("text", each, within=len(each) > 3) for each in reading.quotes)
    for parameter, value in sorted(arguments, key=lambda each: -len(each[1])):
        if (
            0 < len(value.split()) <= _LONGEST_WORDS
            and not REFERENCE.search(value)
            and parameter != "request"
        ):
            yield _Found(_INPUT_NAMES.get(parameter, parameter), value.strip(), within=False)
    for each in re.findall(NUMBER, text, re.IGNORECASE):
        yield _Found("number", NUMBER_WORDS.get(each.lower(), each), within=True)


def _general(given: Any, found: _Found, name: str) -> Any:
    if isinstance(given, list):
        return [_general(each, found, name) for each in given]
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        return given
    if str(given).strip().casefold() == found.value.casefold():
        return f"{{{name}}}"
    return (
        _outside_references(given, _whole(found.value), name)
        if found.within and isinstance(given, str)
        else given
    )


def _with_input(workflow: Workflow, found: _Found, functions: Functions) -> Workflow:
    """Unchanged, unless the request and the steps both hold the value."""
    taken = {each.name for each in workflow.inputs} | {each.name for each in workflow.steps}
    stem = "_".join(re.findall(r"[A-Za-z]+", found.name)[:2])[:30].rstrip("_") or "value"
    name = next(each for n in count(1) if (each := stem + str(n) * (n > 1)) not in {*taken, ITEM})

    def general(step: Step) -> Step:
        own = {key for key, _ in _open_arguments(Task("", step.tool, step.arguments), functions)}
        changed = {key: _general(step.arguments[key], found, name) for key in own}
        return replace(step, arguments=step.arguments | changed)

    text, steps = (
        _outside_references(workflow.text, _whole(found.value), name),
        tuple(map(general, workflow.steps)),
    )
    if text == workflow.text or steps == workflow.steps or len(workflow.inputs) >= MOST_INPUTS:
        return workflow
    corrections = _outside_references(workflow.corrections, _whole(found.value), name)
    inputs = (*workflow.inputs, Input(name, found.value))
    return replace(workflow, text=text, steps=steps, inputs=inputs, corrections=corrections)


def generalise(goal: Goal, functions: Functions) -> Workflow:
    request = goal.request or goal.text
    steps = tuple(Step(each.tool, each.arguments, each.name) for each in goal.finished)
    workflow = Workflow(
        "", steps, text=request, learned=True, corrections=goal.text.removeprefix(request).strip()
    )
    arguments = [pair for each in goal.finished for pair in _open_arguments(each, functions)]
    for found in _candidates(request, arguments):
        workflow = _with_input(workflow, found, functions)
    order: Mapping[str, int] = {each.name: workflow.text.find(f"{{{each.name}}}") for each in workflow.inputs}
    return replace(workflow, inputs=tuple(sorted(workflow.inputs, key=lambda each: order[each.name])))


async def keep(workflows: Workflows, goal: Goal, functions: Functions) -> Workflow:
    """It replaces one that was learned from the same request."""
    workflow, others = generalise(goal, functions), await workflows.all()
    old = next((each.name for each in others if each.learned and each.text == workflow.text), "")
    taken = {each.name.casefold() for each in others}
    names = (shorten(workflow.text, 56) + f" {n}" * (n > 1) for n in count(1))
    workflow = replace(workflow, name=old or next(each for each in names if each.casefold() not in taken))
    await workflows.save(workflow, old)
    return workflow
