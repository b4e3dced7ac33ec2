"""Following values through a plan: where each came from, and what kind of thing it is."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Literal

from mindloft.core.calls import as_text
from mindloft.drives.goals import REFERENCE, Task
from mindloft.memory.words import fold
from mindloft.specialists.builtin.reading_files import TABLES
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.workspace.plans.language import SET_BY_CODE, filled
from mindloft.workspace.plans.surroundings import Surroundings, is_same

Kind = Literal["table", "lines", "figure"]

WRITING = ("write_file", "append_file")
PLACING = ("copy_file", "move_file")
FIGURES = ("total", "average", "median", "maximum", "minimum")
MEASURING = (*FIGURES, "highest_rows", "lowest_rows", "total_per", "average_per")
COUNTING = ("count_lines", "count_rows", "count_words", "count_matches")
_MAKING_ANEW = (
    *FIGURES,
    *COUNTING,
    "total_per",
    "average_per",
    "count_per",
    "calculator",
    "extract",
    "ask_model",
)
_TO_TABLES = (
    *("filter_rows", "sort_rows", "highest_rows", "lowest_rows", "add_column"),
    *("total_per", "average_per", "count_per", "describe_files", "to_csv"),
)


def literals(task: Task) -> Iterator[tuple[str, str]]:
    """Each argument's own words, without the results that it takes in."""
    for name, value in task.arguments.items():
        for each in value if isinstance(value, list) else [value]:
            if name not in SET_BY_CODE and (
                text := REFERENCE.sub(lambda m: " " if m[1] in task.uses else m[0], as_text(each)).strip()
            ):
                yield name, text


def filters_a_list(task: Task) -> bool:
    return task.tool == "filter_rows" and not task.arguments["column"]


def is_written_back(task: Task, tasks: Sequence[Task], values: Mapping[str, str]) -> bool:
    """Whether a task's result ends up in place of a file that it was drawn from."""
    flow = Flow(tasks, Surroundings())

    def path(of: Task) -> str:
        return str(filled(of.arguments["path"], values)).strip()

    read = [path(source) for source in flow.sources(task) if source.tool == "read_file"]
    writers = [writer for writer in tasks if writer.tool == "write_file"]
    carriers = [w for w in writers if any(is_same(name, path(w)) or is_same(path(w), name) for name in read)]
    seen = set()
    while carriers:
        carrier = carriers.pop()
        if carrier.id not in seen and carrier.tool not in _MAKING_ANEW:
            seen.add(carrier.id)
            inputs = flow.inputs(carrier)
            carriers += inputs if carrier.tool in ("write_file", "join") else inputs[:1]
    return task.id in seen


class Flow:
    def __init__(self, tasks: Sequence[Task], surroundings: Surroundings) -> None:
        self.tasks = tasks
        self._surroundings = surroundings

    @property
    def written(self) -> str:
        """The words of every argument, folded."""
        return fold("\n".join(text for each in self.tasks for _, text in literals(each)))

    @property
    def all_sheets(self) -> list[Sheet]:
        return [sheet for each in self.tasks if each.tool == "read_file" for sheet in self.sheets(each)]

    def before(self, task: Task) -> list[Task]:
        return list(self.tasks[: next(n for n, each in enumerate(self.tasks) if each is task)])

    def inputs(self, task: Task) -> list[Task]:
        latest = {each.name: each for each in self.before(task)}
        found = [latest[name] for name in task.uses if name in latest]
        if task.tool == "read_file":  # What the plan itself wrote there.
            path = task.arguments["path"]
            found += [
                each for each in self.before(task) if each.tool in WRITING and each.arguments["path"] == path
            ]
        return found

    def sources(self, task: Task) -> list[Task]:
        """The task, and all that feed it."""
        found, edge = {task.id: task}, [task]
        while edge := [each for one in edge for each in self.inputs(one) if each.id not in found]:
            found |= {each.id: each for each in edge}
        return list(found.values())

    def kind(self, task: Task) -> Kind:
        if task.tool in (*FIGURES, *COUNTING, "calculator", "round_number"):
            return "figure"
        if task.tool == "get_columns":
            return "table" if task.arguments["columns"][1:] else "lines"
        if task.tool == "read_file":
            path = task.arguments["path"]
            names = self.files(task) or [path]
            return "table" if all(PurePath(each).suffix.lower() in TABLES for each in names) else "lines"
        if task.tool in _TO_TABLES:
            return "lines" if filters_a_list(task) else "table"
        keeps_shape = task.tool not in ("extract", "ask_model", "to_json", "find_files")
        return "table" if keeps_shape and self.takes_table(task) else "lines"

    def gives_rows_as_text(self, task: Task) -> bool:
        """Whether a task hands the user a table somewhere other than in a table's own kind of file."""
        suffix = PurePath(task.arguments.get("path", "")).suffix.lower()
        gives = task.tool in (*WRITING, "answer")
        return gives and suffix not in (*TABLES, ".json") and self.takes_table(task)

    def takes_table(self, task: Task) -> bool:
        return any(self.kind(each) == "table" for each in self.inputs(task)[:1])

    def files(self, task: Task) -> list[str]:
        """The files on disk that a task's result draws on."""
        patterns = [
            each.arguments.get("path") or each.arguments["pattern"]
            for each in self.sources(task)
            if each.tool in ("read_file", "find_files")
        ]
        return [name for pattern in patterns for name in self._surroundings.matching(pattern)]

    def sheets(self, task: Task) -> list[Sheet]:
        return [sheet for name in self.files(task) if (sheet := self._surroundings.sheets.get(name))]

    def made_before(self, task: Task, path: str) -> bool:
        targets = (
            each.arguments.get("to") or each.arguments["path"]
            for each in self.before(task)
            if each.tool in (*WRITING, *PLACING)
        )
        return any(is_same(path, each) or is_same(each, path) or path.startswith(each) for each in targets)

    def is_missing(self, task: Task, path: str) -> bool:
        there = self._surroundings.matching(path) or self.made_before(task, path)
        return (
            task.state == "waiting" and not task.uses and not there and not path.startswith(("/", "~", ".."))
        )
