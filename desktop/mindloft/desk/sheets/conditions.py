"""Which of a table's rows are meant. The table engine compares the cells."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from mindloft.core.declaring import about
from mindloft.core.errors import ToolError
from mindloft.core.text import shorten
from mindloft.memory.words import words
from mindloft.specialists.builtin.row_queries import RowQueries
from mindloft.specialists.builtin.rows import Filter, passing, ranked
from mindloft.specialists.builtin.sheet import Row, Sheet

Conditions = Annotated[
    list[str], about("Such as Name = Bob, Price > 20, Price is highest, row 3 or last. With none, every row")
]
TESTS = ("!=", ">=", "<=", "=", ">", "<", "contains", "is")
STATES = ("highest", "lowest", "empty")
_PLACE = re.compile(r"first|last|row (\d{1,7})")


async def rows_where(queries: RowQueries, sheet: Sheet, conditions: Sequence[str]) -> list[Row]:
    """All must hold; but several places, or several values of one column, are alternatives."""
    groups: dict[object, set[int]] = {}
    extremes = []
    for number, condition in enumerate(map(str.strip, conditions)):
        if place := _PLACE.fullmatch(condition):
            groups.setdefault("places", set()).add(_at(sheet, place))
            continue
        column, test, value = split(condition, sheet.names)
        if test == "is" and value in ("highest", "lowest"):
            extremes.append((column, value))
        else:
            found = await _matching(queries, sheet, column, test, value)
            groups.setdefault((column, test) if test in ("=", "contains") else number, set()).update(found)
    rows = [row for row in sheet.rows if all(row.number in group for group in groups.values())]
    for column, end in extremes:
        position = sheet.find(column)
        order = await ranked(queries, replace(sheet, rows=rows), column, descending=end == "highest")
        rows = [row for row in rows if row.typed[position] == order[0].typed[position]]
    if not rows:
        raise ToolError(f"No row has {' and '.join(conditions)}." if conditions else "The table has no rows.")
    return rows


def split(condition: str, names: Sequence[str]) -> tuple[str, str, str]:
    """The column, the test and the value. A column's own name may hold what looks like a test."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    tests = "|".join(f" {test} " if test.isalpha() else test for test in ("==", *TESTS))
    if not (parts := re.fullmatch(rf"({known}|.+?) ?({tests})(.*)", condition, re.IGNORECASE | re.DOTALL)):
        raise ToolError(f"“{shorten(condition, 60)}” is not a condition such as Name = Bob or Price > 20.")
    return parts[1].strip(), parts[2].strip().lower().replace("==", "="), parts[3].strip().strip("\"'")


def _at(sheet: Sheet, place: re.Match[str]) -> int:
    numbers = [row.number for row in sheet.rows]
    if place[1] and int(place[1]) - 1 in numbers:
        return int(place[1]) - 1
    if place[1] or not numbers:
        raise ToolError(f"The table has no {place[0]}.")
    return numbers[0 if place[0] == "first" else -1]


async def _matching(queries: RowQueries, sheet: Sheet, column: str, test: str, value: str) -> list[int]:
    """Bob stands for Bob Smith, if no cell is just Bob and no other holds that word."""
    if test == "is":
        test, value = "=", "" if value == "empty" else value
    given = Filter(table="", column=column, test="==" if test == "=" else test, value=value)  # type: ignore[arg-type]
    found = [sheet.rows[position].number for position in await passing(queries, given, sheet)]
    if found or test != "=" or not words(value):
        return found
    position = sheet.find(column)
    holding = [row for row in sheet.rows if set(words(value)) <= set(words(row.cells[position]))]
    cells = list(dict.fromkeys(row.cells[position] for row in holding or sheet.rows))
    if not holding or cells[1:]:
        raise ToolError(f"No row has {column} = {value}. It holds: {shorten(', '.join(cells), 150)}.")
    return [row.number for row in holding]
