"""A plan's checks: declared from a closed list before it runs, and then tried against the disk."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from mindloft.core.errors import MindloftError
from mindloft.core.tools import RunContext
from mindloft.drives.goals import Check, Task
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.lines import Lines, filled_lines
from mindloft.specialists.builtin.places import Places
from mindloft.specialists.builtin.reading_files import TABLES, read_text
from mindloft.specialists.sandbox.python import Sandbox
from mindloft.workspace.plans.flow import PLACING, WRITING, Flow, literals
from mindloft.workspace.plans.language import ANSWER, ASK_MODEL, filled
from mindloft.workspace.routing.programs import checks_in, with_checks

GONE = "no"
MODELS_OWN_WORDS = "The model worded this itself, and no check can say whether it is right."
_LABEL_WORDS = 2
"""That a model may put round a result by itself, as in "Total: 12"."""


def asks_for_a_fact(request: str) -> bool:
    """A plan puts a question for a fact, and gives an order for prose."""
    return request.rstrip().endswith(("?", "？"))


def file_checks(task: Task) -> list[Check]:
    """That a change to files is there on disk."""
    path = task.arguments.get("path", "")
    if task.tool in WRITING:
        return [
            Check("file exists", path, words=f"{path} exists"),
            Check("contains", path, task.arguments["content"], f"{path} holds what was meant for it"),
        ]
    if task.tool in PLACING:
        return [Check("file exists", "", words=f"what goes to {task.arguments['to']} is there")]
    return [Check("file exists", "", GONE, f"{path} is gone")] if task.tool == "delete_file" else []


def declare_checks(task: Task, flow: Flow, goal: str, *, effect: bool) -> None:
    """``effect`` says that the task changes something."""
    task.checks = file_checks(task)
    if effect and not task.checks:
        task.checks = [Check("value came from a tool", "", words=f"{task.tool} reports success")]
    path = task.arguments.get("path", "")
    if task.tool in WRITING and path.endswith(".py") and (tests := checks_in(goal)):
        task.checks.append(Check("test passes", path, "\n".join(tests), f"{path} passes the goal's asserts"))
    elif task.tool in (*WRITING, ANSWER):
        task.checks += _row_count(task, flow)
        if _is_composed(task, flow, goal):
            task.unchecked = MODELS_OWN_WORDS
        elif task.uses:
            task.checks.append(Check("value came from a tool", "", words="every value came from a tool"))


def _row_count(task: Task, flow: Flow) -> list[Check]:
    if task.tool != "write_file" or not (inputs := flow.inputs(task)):
        return []
    path, count = task.arguments["path"], inputs[0].arguments.get("count")
    if task.arguments["content"] != f"{{{inputs[0].name}}}" or not isinstance(count, int):
        return []
    return [Check("row count", path, str(count), f"{path} has {count} rows")]


def _is_composed(task: Task, flow: Flow, goal: str) -> bool:
    """Whether what a task gives the user has words that are neither the goal's nor a tool's."""
    sources = flow.sources(task)
    requests = [source.arguments["request"] for source in sources if source.tool == ASK_MODEL]
    own = [
        text for source in sources for name, text in literals(source) if name in ("content", "text", "texts")
    ]
    new_words = content_words(" ".join(own)) - content_words(goal)
    return len(new_words) > (_LABEL_WORDS if task.uses else 0) or not all(map(asks_for_a_fact, requests))


@dataclass(frozen=True)
class Examiner:
    places: Places
    sandbox: Sandbox
    context: RunContext

    async def examine(self, task: Task, values: Mapping[str, str], reported: Sequence[str]) -> Check | None:
        """Try a task's checks, and return the first that fails. ``reported`` names the files it changed."""
        for check in task.checks:
            check.passed = False
            with suppress(MindloftError, OSError):
                check.passed = await self._holds(check, task, values, reported)
        return next((check for check in task.checks if not check.passed), None)

    async def examine_again(self, finished: Sequence[Task], results: Mapping[str, str]) -> None:
        """A file may have changed since its task. One that a later task changed on purpose is left out."""
        for number, task in enumerate(finished):
            later = [other for other in finished[number + 1 :] if other.checks and other.tool != ANSWER]
            moved = any(other.tool in (*PLACING, "delete_file") for other in later)
            rewritten = any(other.arguments.get("path") == task.arguments.get("path") for other in later)
            if not moved and not rewritten:
                values = {other.name: results.get(other.id, "") for other in finished[:number]}
                await self.examine(task, values, filled_lines(results.get(task.id, "")))

    async def _holds(
        self, check: Check, task: Task, values: Mapping[str, str], reported: Sequence[str]
    ) -> bool:
        if check.kind == "value came from a tool":
            return all(values.get(name, "").strip() for name in task.uses)
        names = [filled(check.subject, values).strip()] if check.subject else reported
        paths = [self.places.locate(name, self.context) for name in names]
        if check.kind == "file exists":
            return bool(paths) and all(path.is_file() != (check.expected == GONE) for path in paths)
        text = await asyncio.to_thread(read_text, paths[0]) or ""
        if check.kind == "contains":
            return filled(check.expected, values).replace("\r\n", "\n").strip() in text
        if check.kind == "row count":
            is_table = PurePath(names[0]).suffix.lower() in TABLES or "," in text.partition("\n")[0]
            if is_table and len(Lines.read(text, header=True).body) == int(check.expected):
                return True
            return len(filled_lines(text)) == int(check.expected)
        return not (await self.sandbox.run(with_checks(text, check.expected.split("\n")))).error
