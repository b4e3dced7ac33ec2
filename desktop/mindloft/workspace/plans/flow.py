"""Following values through a plan: where each came from, and what kind of thing it is."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from mindloft.core.calls import as_text
from mindloft.drives.goals import REFERENCE, Task
from mindloft.specialists.builtin.reading_files import TABLES
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.workspace.plans.language import ASK_MODEL, SET_BY_CODE, filled
from mindloft.workspace.plans.mentions import is_same
from mindloft.workspace.plans.surroundings import Surroundings

WRITING = ("write_file", "append_file")
PLACING = ("copy_file", "move_file")
CHANGING_FILES = (*WRITING, *PLACING, "remove_line", "delete_file")
PICKING_ROWS = ("filter_rows", "sort_rows", "highest_rows", "lowest_rows")
GROUPING = ("total_per", "average_per", "count_per")
_FIGURES = (
    *("total", "average", "median", "maximum", "minimum", "calculator"),
    *("count_lines", "count_rows", "count_words", "count_matches"),
)
MAKING_ANEW = (*_FIGURES, *GROUPING, "extract", ASK_MODEL)
"""Their results are not the lines or rows that they were given."""


def literals(task: Task) -> Iterator[tuple[str, str]]:
    """Each argument's own words, without the results that it takes in."""
    for name, value in task.arguments.items():
        for part in value if isinstance(value, list) else [value]:
            text = REFERENCE.sub(lambda match: " " if match[1] in task.uses else match[0], as_text(part))
            if name not in SET_BY_CODE and text.strip():
                yield name, text.strip()


def filters_a_list(task: Task) -> bool:
    return task.tool == "filter_rows" and not task.arguments["column"]


def is_written_back(task: Task, tasks: Sequence[Task], values: Mapping[str, str]) -> bool:
    """Whether a task's result ends up in place of a file that it was drawn from."""
    flow = Flow(tasks, Surroundings())

    def path(of: Task) -> str:
        return str(filled(of.arguments["path"], values)).strip()

    read = [path(source) for source in flow.sources(task) if source.tool == "read_file"]
    carriers = [
        writer
        for writer in tasks
        if writer.tool == "write_file"
        and any(is_same(name, path(writer)) or is_same(path(writer), name) for name in read)
    ]
    seen = set()
    while carriers:
        carrier = carriers.pop()
        if carrier.id not in seen and carrier.tool not in MAKING_ANEW:
            seen.add(carrier.id)
            inputs = flow.inputs(carrier)
            carriers += inputs if carrier.tool in ("write_file", "join") else inputs[:1]
    return task.id in seen


class Flow:
    def __init__(self, tasks: Sequence[Task], surroundings: Surroundings) -> None:
        self.tasks = tasks
        self._surroundings = surroundings

    def before(self, task: Task) -> list[Task]:
        position = next(number for number, other in enumerate(self.tasks) if other is task)
        return list(self.tasks[:position])

    def inputs(self, task: Task) -> list[Task]:
        earlier = self.before(task)
        latest = {other.name: other for other in earlier}
        found = [latest[name] for name in task.uses if name in latest]
        if task.tool == "read_file":  # What the plan itself wrote there.
            path = task.arguments["path"]
            found += [other for other in earlier if other.tool in WRITING and other.arguments["path"] == path]
        return found

    def sources(self, task: Task) -> list[Task]:
        """The task, and all that feed it."""
        found, edge = {task.id: task}, [task]
        while edge := [source for user in edge for source in self.inputs(user) if source.id not in found]:
            found |= {source.id: source for source in edge}
        return list(found.values())

    def gives_table(self, task: Task) -> bool:
        if task.tool == "get_columns":
            return len(task.arguments["columns"]) > 1
        if task.tool == "read_file":
            names = self.files(task) or [task.arguments["path"]]
            return all(PurePath(name).suffix.lower() in TABLES for name in names)
        if task.tool in (*PICKING_ROWS, *GROUPING, "add_column", "describe_files", "to_csv"):
            return not filters_a_list(task)
        keeps_shape = task.tool not in (*MAKING_ANEW, "round_number", "to_json", "find_files")
        return keeps_shape and self.takes_table(task)

    def takes_table(self, task: Task) -> bool:
        inputs = self.inputs(task)
        return bool(inputs) and self.gives_table(inputs[0])

    def files(self, task: Task) -> list[str]:
        """The files on disk that a task's result draws on."""
        patterns = [
            source.arguments.get("path") or source.arguments.get("pattern", "")
            for source in self.sources(task)
            if source.tool in ("read_file", "find_files", "describe_files")
        ]
        return [name for pattern in patterns for name in self._surroundings.matching(pattern)]

    def sheets(self, task: Task) -> list[Sheet]:
        return [sheet for name in self.files(task) if (sheet := self._surroundings.sheets.get(name))]

    def made_before(self, task: Task, path: str) -> bool:
        targets = (
            other.arguments.get("to") or other.arguments["path"]
            for other in self.before(task)
            if other.tool in (*WRITING, *PLACING)
        )
        return any(is_same(path, made) or is_same(made, path) or path.startswith(made) for made in targets)
