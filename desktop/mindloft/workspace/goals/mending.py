"""Settling by rule what a model often gets slightly wrong, where the goal's words leave no doubt."""

import re
from collections.abc import Sequence

from mindloft.core.calls import Arguments
from mindloft.core.schemas import properties
from mindloft.drives.goals import Task
from mindloft.memory.words import stems
from mindloft.workspace.goals.flow import WRITING, Flow, literals
from mindloft.workspace.goals.language import Functions, task_of
from mindloft.workspace.goals.planning import ANSWER
from mindloft.workspace.goals.products import named_product, row_products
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
_RANKING = ("sort_lines", "sort_rows", "highest_rows", "lowest_rows")
_EDITING = ("drop_lines", "drop_blank_lines", "unique_lines", "replace_text", "filter_rows", "missing_lines")
_AN_EDIT = (
    r"(?:^|(?<=[.,;] )|(?<=then )|(?<=and ))(?:delete|remove|erase|strip|replace) [^.;]*?(?:from|in|of) FILE"
)
_A_TEST = re.compile(r"(\w+) ?(==|!=|>=|<=|>|<) ?['\"]?(.+?)['\"]?")
_TAKING_TEXT = ("text", "table", "other", "texts")


def mend(
    tasks: list[Task],
    done: Sequence[Task],
    functions: Functions,
    reading: Reading,
    surroundings: Surroundings,
) -> list[Task]:
    tasks = [each for task in tasks for each in _with_reads(task, surroundings)]
    tasks = _copies_first(tasks, reading)
    for find in (_reread, named_product, row_products, _wanted_column):
        for task in list(tasks):
            if added := find(task, Flow([*done, *tasks], surroundings), reading):
                tasks.insert(tasks.index(task), added)
    flow = Flow([*done, *tasks], surroundings)
    for task in tasks:
        _mend_comparison(task, flow, reading)
        _mend_shape(task, flow, functions, reading)
        _mend_values(task, flow, reading)
    return [each for task in tasks for each in (task, *_kept_edit(task, flow, reading))]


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


def _kept_edit(task: Task, flow: Flow, reading: Reading) -> list[Task]:
    """An order to change a file is not carried out by only counting what the change would leave."""
    files = set(flow.files(task))
    if task.tool not in _EDITING or len(files) != 1 or not task.name or not reading.says(_AN_EDIT):
        return []
    after = [each for each in flow.tasks if each is not task and task in flow.sources(each)]
    if not after or any(flow.kind(each) != "figure" for each in after if task in flow.inputs(each)):
        return []
    return [task_of("", "write_file", {"path": files.pop(), "content": f"{{{task.name}}}"})]


def _mend_comparison(task: Task, flow: Flow, reading: Reading) -> None:
    """The numbers of a plain list are compared with a bound, not searched for it."""
    given = task.arguments
    if task.tool not in ("keep_lines", "drop_lines", "filter_rows") or not flow.takes_numbers(task):
        return
    number = re.search(r"-?\d+(?:\.\d+)?", given.get("containing") or given["value"])
    if number and (test := _test_asked(number[0], reading)):
        table = given.get("text") or given["table"]
        task.tool, task.arguments = (
            "filter_rows",
            {"table": table, "column": "", "test": test, "value": number[0]},
        )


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
    elif task.tool == "keep_lines" and table and (test := _A_TEST.fullmatch(given["containing"])):
        task.tool = "filter_rows"
        task.arguments = {"table": given["text"], "column": test[1], "test": test[2], "value": test[3]}
    elif task.tool == "append_file" and (text := _text_as_path(task, flow)):
        task.tool, task.name, task.arguments = "join", text.name, {"texts": [given["path"], given["content"]]}
    elif table and "header" in properties(functions[task.tool]):
        given["header"] = True


def _text_as_path(task: Task, flow: Flow) -> Task | None:
    """Adding to a result, where a file's name is wanted, means joining the two."""
    named = (each for each in flow.inputs(task) if task.arguments["path"] == f"{{{each.name}}}")
    return next((each for each in named if each.tool != "find_files"), None)


def _mend_values(task: Task, flow: Flow, reading: Reading) -> None:
    given, plan = task.arguments, flow.tasks
    if task.tool in _RANKING:
        _mend_direction(task, flow, reading)
    elif task.tool == "count_per" and not reading.says(vocabulary().warrants["count_per"]):
        asked = set(stems(reading.prose))
        numeric = [
            each.name for sheet in flow.sheets(task)[:1] for each in sheet.columns if each.type == "number"
        ]
        named = [each for each in numeric if each != given["group"] and set(stems(each)) <= asked]
        if len(named) == 1:
            task.tool = "average_per" if reading.says(vocabulary().warrants["average"]) else "total_per"
            given["column"] = named[0]
    elif task.tool == "filter_rows":
        _mend_filter(given, reading)
    elif task.tool in ("keep_lines", "drop_lines"):
        _mend_selection(task, reading)
    elif task.tool == "append_file" and not reading.says(r"add\w*|append\w*|end|bottom|log"):
        first = next(
            each for each in plan if each.tool in WRITING and each.arguments["path"] == given["path"]
        )
        task.tool = "write_file" if first is task else task.tool


def _mend_direction(task: Task, flow: Flow, reading: Reading) -> None:
    """The first extreme that the goal names comes first. The oldest has the most years of age, but the
    earliest date.
    """
    words = vocabulary()
    if sum(each.tool in (*_RANKING, "reverse_lines") for each in flow.tasks) > 1:
        return
    aged = "age" in stems(task.arguments.get("column", ""))
    high, low = (
        f"{words.high}|{'oldest' if aged else 'youngest'}",
        f"{words.low}|{'youngest' if aged else 'oldest'}",
    )
    said = reading.says(words.descending) or reading.says(words.ascending) or reading.says(f"{high}|{low}")
    descending = bool(re.fullmatch(f"{words.descending}|{high}", said))
    last = (
        re.search(rf"{re.escape(said)} (?:\w+ )?(?:last|at the (?:end|bottom))", reading.prose)
        if said
        else None
    )
    if task.tool in ("highest_rows", "lowest_rows"):
        task.tool = task.tool if not said else "highest_rows" if descending else "lowest_rows"
    elif not any(each.tool == "last_lines" for each in flow.tasks):
        task.arguments["order"] = "descending" if descending != bool(last) else "ascending"


def _mend_filter(given: Arguments, reading: Reading) -> None:
    in_value = _A_TEST.fullmatch(given["value"]) if given["value"] not in reading.text else None
    if whole := _A_TEST.fullmatch(given["column"]) or in_value:
        given["column"], given["test"], given["value"] = whole.groups()
    if (
        given["test"] == "=="
        and re.search(r"[*%]$|^\d{4}-\d\d-$", given["value"])
        and given["value"] not in reading.text
    ):
        given["test"], given["value"] = "contains", given["value"].strip("*%-")
    if given["test"] in _OPPOSITE:
        given["test"] = _test_asked(given["value"], reading) or given["test"]


def _test_asked(value: str, reading: Reading) -> str:
    """How the goal compares what is to be kept with this value, or nothing if it does not say."""
    for test, pattern in _BOUNDS.items():
        if match := re.search(pattern.format(re.escape(value) + r"(?!\d)"), reading.prose):
            clause = re.split(r"[.;]|\b(?:and|then)\b", reading.prose[: match.start()])[-1]
            denied = re.search(r"(?:\bnot|n['’]t) $", clause)
            return _OPPOSITE[test] if bool(re.search(_REMOVING, clause)) != bool(denied) else test
    return ""


def _mend_selection(task: Task, reading: Reading) -> None:
    """Models write patterns where plain words are wanted."""
    words = task.arguments["containing"]
    words = words if words in reading.text else words.strip("^$").replace("\\", "")
    if words.startswith("not ") and words not in reading.text:
        words, task.tool = (
            words.removeprefix("not "),
            "drop_lines" if task.tool == "keep_lines" else "keep_lines",
        )
    task.arguments["containing"] = words
    if place := reading.says(
        rf"(?:start|begin|end)\w* (?:with|in) (?:the \w+ |an? )?(?:QUOTE|{re.escape(words.lower())})"
    ):
        task.arguments["where"] = "end" if place.startswith("end") else "start"


def _copies_first(tasks: list[Task], reading: Reading) -> list[Task]:
    """A copy that is to keep the old version is made before the change."""
    if not reading.says(r"old|original|previous|back ?up|back \w+ up|before"):
        return tasks
    changed = [
        each.arguments["path"]
        for each in tasks
        if each.tool in WRITING and each.arguments["path"] in reading.files
    ]
    read = [each.arguments["path"] for each in tasks if each.tool == "read_file"]
    copies = [
        each
        for each in tasks
        if each.tool == "copy_file" and each.arguments["path"] in set(changed) & set(read)
    ]
    return [*copies, *(each for each in tasks if each not in copies)]
