"""Goals that multiply one column by another. That is done row by row, which small models seldom plan."""

import re
from itertools import permutations

from mindloft.drives.goals import Task
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.workspace.goals.flow import MEASURING, Flow, literals
from mindloft.workspace.goals.language import task_of
from mindloft.workspace.goals.reading import Reading

_PHRASES = (
    r"{0} ?(?:times|multiplied (?:by|with)|[x×*]) ?(?:the |its |their )?{1}",
    r"multiply(?:ing)? (?:[\w'’]+ ){{0,3}}?{0} (?:by|with|and) (?:the |its |their )?{1}",
)
_ADDING_UP = ("total", "average", "total_per", "average_per")


def factors(reading: Reading, sheets: list[Sheet]) -> tuple[str, ...]:
    """The two columns that the goal multiplies, or none."""
    for sheet in sheets:
        named = [
            each.name for each in sheet.columns if each.type == "number" and reading.says(_said(each.name))
        ]
        for pair in permutations(named, 2):
            if any(reading.says(each.format(*map(_said, pair))) for each in _PHRASES):
                return pair
    return ()


def _said(column: str) -> str:
    return "[ _]".join(map(re.escape, re.split(r"[ _]", column.lower().removesuffix("s")))) + "s?"


def row_products(task: Task, flow: Flow, reading: Reading) -> Task | None:
    """The column that a plan left out, where its one figure can only be meant to come from it. The task is
    changed to use it.
    """
    pair = factors(reading, flow.all_sheets)
    working = [each for each in flow.tasks if each.tool in (*MEASURING, "calculator", "add_column")]
    tables = [each for each in flow.before(task) if each.name and flow.kind(each) == "table"]
    if not pair or not tables or [each.id for each in working] != [task.id]:
        return None
    spelled = " ".join(text for _, text in literals(task))
    if (
        task.tool == "calculator"
        and all(each in spelled for each in pair)
        and not re.search(r"[-+/\d]", spelled)
    ):
        task.tool, task.arguments = "total", {"table": f"{{{tables[-1].name}}}"}
    elif task.tool not in _ADDING_UP or not flow.takes_table(task):
        return None
    return _multiplying(task, pair)


def named_product(task: Task, flow: Flow, reading: Reading) -> Task | None:
    """The column that a task asks for as "price * qty"."""
    parts = tuple(each.strip() for each in str(task.arguments.get("column", "")).split("*"))
    numeric = {each.name for sheet in flow.sheets(task) for each in sheet.columns if each.type == "number"}
    wanted = task.tool in MEASURING and len(parts) == 2 and set(parts) <= numeric
    return _multiplying(task, parts) if wanted else None


def _multiplying(task: Task, pair: tuple[str, ...]) -> Task:
    column = " times ".join(pair)
    added = task_of(
        "multiplied",
        "add_column",
        {"table": task.arguments["table"], "name": column, "formula": " * ".join(pair)},
    )
    task.arguments |= {"table": f"{{{added.name}}}", "column": column}
    task.uses = (added.name,)
    return added
