"""Filling in what the language of plans leaves unsaid. The goal's words play no part in it, and no call is
changed for another.
"""

import re
from collections.abc import Sequence

from mindloft.core.schemas import properties
from mindloft.drives.goals import Task
from mindloft.workspace.plans.flow import Flow
from mindloft.workspace.plans.language import Functions, task_of
from mindloft.workspace.plans.planning import ANSWER
from mindloft.workspace.plans.surroundings import Surroundings, file_names

_TAKING_TEXT = ("text", "table", "other")
_BY_POSITION = ("count_lines", "first_lines", "last_lines")


def complete(
    planned: list[Task], done: Sequence[Task], functions: Functions, surroundings: Surroundings
) -> list[Task]:
    tasks = [task for written in planned for task in _with_reads(written, surroundings)]
    flow = Flow([*done, *tasks], surroundings)
    for task in tasks:
        if "header" in properties(functions[task.tool]) and _has_header(task, flow):
            task.arguments["header"] = True
    return tasks


def without_idle(tasks: list[Task], pure: Sequence[str], surroundings: Surroundings) -> list[Task]:
    """Work whose result goes nowhere is dropped. A plan that would end with nothing to show tells its last
    result.
    """
    if all(task.tool in pure for task in tasks):
        name = tasks[-1].name = tasks[-1].name or "result"
        tasks = [*tasks, task_of("", ANSWER, {"text": f"{{{name}}}"})]
    flow = Flow(tasks, surroundings)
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
