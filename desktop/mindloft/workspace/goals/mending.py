"""Settling by rule what a model often gets slightly wrong, where the goal's words leave no doubt."""

import re
from collections.abc import Sequence

from mindloft.core.schemas import properties
from mindloft.drives.goals import Task
from mindloft.memory.words import stems
from mindloft.workspace.goals.flow import WRITING, Flow, literals
from mindloft.workspace.goals.language import Functions, task_of
from mindloft.workspace.goals.planning import ANSWER
from mindloft.workspace.goals.reading import Reading, vocabulary
from mindloft.workspace.goals.surroundings import FILE_NAME, Surroundings

_BOUNDS = {
    ">=": (
        r"(?:at least|no less than|>=) ?\W?{0}|{0}\W? (?:or|and) (?:more|over|above|higher|older"
        r"|greater|later|up)"
    ),
    "<=": (
        r"(?:at most|no more than|up to|<=) ?\W?{0}|{0}\W? (?:or|and) (?:less|fewer|under|below|lower"
        r"|younger|earlier)"
    ),
    ">": (
        r"(?:over|above|exceed\w*|after|>|(?:more|greater|higher|larger|bigger|older|later|longer) "
        r"than) ?\W?{0}"
    ),
    "<": (
        r"(?:under|below|before|<|(?:less|fewer|lower|smaller|cheaper|younger|earlier|shorter) than) "
        r"?\W?{0}"
    ),
}
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_REMOVING = r"(?:remove|delete|drop|exclude|filter out|leave out|without|except|get rid)"
_TAKING_TEXT = ("text", "table", "other", "texts")


def mend(
    tasks: list[Task],
    done: Sequence[Task],
    functions: Functions,
    reading: Reading,
    surroundings: Surroundings,
) -> list[Task]:
    tasks = [each for task in tasks for each in _with_reads(task, surroundings)]
    for find in (_reread, _wanted_column):
        for task in list(tasks):
            if added := find(task, Flow([*done, *tasks], surroundings), reading):
                tasks.insert(tasks.index(task), added)
    flow = Flow([*done, *tasks], surroundings)
    for task in tasks:
        _mend_shape(task, flow, functions, reading)
        _mend_values(task, reading, tasks)
    return tasks


def without_idle(tasks: list[Task], pure: Sequence[str], surroundings: Surroundings) -> list[Task]:
    """Work whose result goes nowhere is dropped. A plan that would end with nothing to show tells its last
    result.
    """
    if all(each.tool in pure for each in tasks):
        name = tasks[-1].name = tasks[-1].name or "result"
        tasks = [*tasks, task_of("", ANSWER, {"text": f"{{{name}}}"})]
    flow = Flow(tasks, surroundings)
    needed = {source.id for each in tasks if each.tool not in pure for source in flow.sources(each)}
    return [each for each in tasks if each.id in needed]


def _with_reads(task: Task, surroundings: Surroundings) -> list[Task]:
    """A file's name, given where its text is wanted, gets the read that was meant."""
    reads: list[Task] = []

    def read(value: object) -> object:
        if isinstance(value, list):
            return list(map(read, value))
        if not isinstance(value, str) or not (FILE_NAME.fullmatch(value) or value in surroundings.files):
            return value
        name = "file_" + re.sub(r"\W", "_", value.lower(), flags=re.ASCII)
        reads.append(task_of(name, "read_file", {"path": value}))
        return f"{{{name}}}"

    if task.tool != ANSWER:
        task.arguments |= {key: read(task.arguments[key]) for key in _TAKING_TEXT if key in task.arguments}
    task.uses = (*(each.name for each in reads), *task.uses)
    return [*reads, task]


def _reread(task: Task, flow: Flow, reading: Reading) -> Task | None:
    """What was read before a file was added to is out of date."""
    before = flow.before(task)
    for read in (each for each in flow.inputs(task) if each.tool == "read_file" and not each.uses):
        since = before[before.index(read) :]
        if any(
            each.tool == "append_file" and each.arguments["path"] == read.arguments["path"] for each in since
        ):
            return task_of(read.name, read.tool, dict(read.arguments))
    return None


def _wanted_column(task: Task, flow: Flow, reading: Reading) -> Task | None:
    """Whole rows are about to go to a plain list, though the goal asks for one column that plays no other
    part.
    """
    if not flow.gives_rows_as_text(task) or reading.says(vocabulary().whole_rows):
        return None
    used = {text for each in flow.sources(task) for _, text in literals(each)}
    asked = set(stems(reading.prose))
    wanted = [
        name
        for sheet in flow.sheets(task)[:1]
        for name in sheet.names
        if name not in used and set(stems(name)) <= asked
    ]
    source = flow.inputs(task)[0]
    if len(wanted) != 1 or source.tool not in ("filter_rows", "sort_rows", "highest_rows", "lowest_rows"):
        return None
    name = f"{source.name}_only"
    key = "text" if task.tool == ANSWER else "content"
    task.arguments[key], task.uses = (
        task.arguments[key].replace(f"{{{source.name}}}", f"{{{name}}}"),
        (name, *task.uses[1:]),
    )
    return task_of(name, "get_columns", {"table": f"{{{source.name}}}", "columns": wanted})


def _mend_shape(task: Task, flow: Flow, functions: Functions, reading: Reading) -> None:
    """A table's header is never counted, sorted or filtered as if it were a row."""
    given, table = task.arguments, flow.takes_table(task)
    records = any(name.lower().endswith(".json") for name in flow.files(task))
    if task.tool == "count_rows" and task.uses and not table and not records:
        task.tool, task.arguments = "count_lines", {"text": given["table"]}
    elif task.tool == "count_lines" and table:
        whole_file = flow.inputs(task)[0].tool == "read_file" and reading.says("lines")
        if not whole_file or reading.says("header|data"):
            task.tool, task.arguments = "count_rows", {"table": given["text"]}
    elif table and "header" in properties(functions[task.tool]):
        given["header"] = True


def _mend_values(task: Task, reading: Reading, plan: Sequence[Task]) -> None:
    given = task.arguments
    if task.tool in ("sort_lines", "sort_rows") and sum(each.tool == task.tool for each in plan) == 1:
        if reading.says(vocabulary().descending):
            given["order"] = (
                "ascending" if any(each.tool == "reverse_lines" for each in plan) else "descending"
            )
        elif not reading.says(r"\w+est|most|top|best|rank\w*|first"):
            given["order"] = "ascending"
    elif task.tool == "filter_rows" and given["test"] in _OPPOSITE:
        bound = re.escape(given["value"]) + r"(?!\d)"
        for test, pattern in _BOUNDS.items():
            if match := re.search(pattern.format(bound), reading.prose):
                clause = re.split(r"[.;]|\b(?:and|then)\b", reading.prose[: match.start()])[-1]
                given["test"] = _OPPOSITE[test] if re.search(_REMOVING, clause) else test
                break
    elif task.tool in ("keep_lines", "drop_lines"):
        words = given["containing"]
        words = given["containing"] = words if words in reading.text else words.strip("^$").replace("\\", "")
        if words.startswith("not ") and words not in reading.text:
            words = given["containing"] = words.removeprefix("not ")
            task.tool = "drop_lines" if task.tool == "keep_lines" else "keep_lines"
        if place := reading.says(
            rf"(?:start|begin|end)\w* (?:with|in) (?:the \w+ |an? )?(?:QUOTE|{re.escape(words.lower())})"
        ):
            given["where"] = "end" if place.startswith("end") else "start"
    elif task.tool == "append_file" and not reading.says(r"add\w*|append\w*|end|bottom|log"):
        first = next(
            each for each in plan if each.tool in WRITING and each.arguments["path"] == given["path"]
        )
        task.tool = "write_file" if first is task else task.tool
