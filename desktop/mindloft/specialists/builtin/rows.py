"""Exact work on tables that are held as CSV."""

import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from statistics import mean, median
from typing import Annotated, Any, Literal

from msgspec import Meta

from mindloft.core.calls import as_json
from mindloft.core.declaring import Parameters, about
from mindloft.core.errors import ToolError
from mindloft.memory.tables.values import parse_date, parse_number
from mindloft.memory.words import fold
from mindloft.specialists.builtin.arithmetic import evaluate, spell
from mindloft.specialists.builtin.lines import (
    Count,
    OnTable,
    Order,
    all_lines,
    as_text,
    computing,
    filled_lines,
)
from mindloft.specialists.builtin.records import CsvRecords, JsonRecords
from mindloft.specialists.builtin.sheet import Row, Sheet, as_csv

_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_FIGURES: dict[str, Callable[[list[Decimal]], Decimal]] = {
    "total": lambda numbers: sum(numbers, Decimal(0)),
    "average": mean,
    "median": median,
    "maximum": max,
    "minimum": min,
}
_MOST_PLACES = 4


class CountRows(Parameters):
    """Count the rows of a table."""

    table: str


class ToJson(CountRows):
    """Turn a table into a JSON list of records."""


class ToCsv(OnTable):
    """Turn a table, or a JSON list of records, into CSV with commas."""

    table: str


class Filter(OnTable):
    """Keep the rows of a table whose cell in one column passes a test."""

    table: str
    column: str
    test: Literal["==", "!=", ">", ">=", "<", "<=", "contains"]
    value: str


class Sort(OnTable):
    """Sort a table by a column."""

    table: str
    column: str
    order: Order = "ascending"


class Highest(OnTable):
    """Keep the rows that are highest in a column."""

    table: str
    column: str
    count: Count = 1


class Lowest(Highest):
    """Keep the rows that are lowest in a column."""


class Columns(OnTable):
    """Take one column of a table as a list, or several as a table."""

    table: str
    columns: Annotated[list[str], Meta(min_length=1)]


class Formula(OnTable):
    """Add a column that is worked out from others."""

    table: str
    name: str
    formula: Annotated[str, about("Such as price * quantity")]


class Figure(Parameters):
    """Work out one figure from a column of a table, or from a list of numbers."""

    table: str
    column: Annotated[str, about("Leave out for a list")] = ""


class TotalPer(Parameters):
    """Add a column up for each value of another."""

    table: str
    group: str
    column: str


class AveragePer(TotalPer):
    """Average a column for each value of another."""


class CountPer(Parameters):
    """Count the rows for each value of a column."""

    table: str
    group: str


class Round(Parameters):
    """Round a number."""

    number: str
    places: Annotated[int, Meta(ge=0, le=12)]


def _filter_list(given: Filter) -> str:
    bound = parse_number(given.value)
    if not list_of_numbers(given.table) or bound is None or given.test == "contains":
        raise ToolError("A column must be named, unless a list of numbers is compared with a number.")
    lines = all_lines(given.table) if given.whole else filled_lines(given.table)
    passes = _COMPARE[given.test]
    return as_text([line for line in lines if not line.strip() or passes(parse_number(line), bound)])


def list_of_numbers(text: str) -> list[Decimal]:
    """Empty unless every line is one."""
    lines = filled_lines(text)
    numbers = [number for line in lines if (number := parse_number(line)) is not None]
    return numbers if len(numbers) == len(lines) else []


def _picked(given: OnTable, sheet: Sheet, rows: list[Row]) -> str:
    return sheet.keeping(rows) if given.whole else sheet.excerpt(rows)


def _filter(given: Filter) -> str:
    if not given.column:
        return _filter_list(given)
    sheet = Sheet.read(given.table)
    return _picked(given, sheet, _passing(given, sheet))


def _passing(given: Filter, sheet: Sheet) -> list[Row]:
    position, value = sheet.find(given.column), given.value.strip()
    kind = sheet.columns[position].type
    if given.test == "contains" or (kind == "date" and given.test == "==" and not parse_date(value)):
        return [row for row in sheet.rows if fold(value) in _spellings(row, position, kind)]
    readers: dict[str, Callable[[str], Any]] = {"number": parse_number, "date": parse_date, "text": fold}
    read = readers[kind if value else "text"]

    def passes(cell: str, other: str) -> bool:
        """A blank is neither over nor under a figure, but it does differ from one."""
        pair = read(cell), read(other)
        return given.test == "!=" if None in pair else _COMPARE[given.test](*pair)

    if kind != "text" and value in sheet.names:  # One column against another.
        return [row for row in sheet.rows if passes(row.typed[position], row.typed[sheet.find(value)])]
    if sheet.rows and (read(value) is None or (kind == "text" and given.test not in ("==", "!="))):
        raise ToolError(f"The column “{given.column}” holds {kind}, which cannot be {given.test} “{value}”.")
    return [row for row in sheet.rows if passes(row.typed[position], value)]


def _spellings(row: Row, position: int, kind: str) -> str:
    """A date is also found by its month's name."""
    day = parse_date(row.typed[position]) if kind == "date" else None
    return fold(f"{row.cells[position]}\n{row.typed[position]}\n{f'{day:%B %Y}' if day else ''}")


def _ranked(sheet: Sheet, column: str, *, descending: bool) -> list[Row]:
    """Rows with no value to rank them by come last."""
    position = sheet.find(column)
    read: Callable[[str], Any] = parse_number if sheet.columns[position].type == "number" else fold
    ranked = [row for row in sheet.rows if read(row.typed[position]) not in (None, "")]
    rest = [row for row in sheet.rows if read(row.typed[position]) in (None, "")]
    return sorted(ranked, key=lambda row: read(row.typed[position]), reverse=descending) + rest


def _sort(given: Sort) -> str:
    sheet = Sheet.read(given.table)
    rows = _ranked(sheet, given.column, descending=given.order == "descending")
    return sheet.keeping(rows) if _keeps_its_form(given, sheet) else sheet.excerpt(rows)


def _keeps_its_form(given: OnTable, sheet: Sheet) -> bool:
    """For work that leaves nothing out. JSON comes back as CSV, unless it is wanted whole."""
    return given.whole or isinstance(sheet.records, CsvRecords)


def _extremes(given: Highest, *, highest: bool) -> str:
    sheet = Sheet.read(given.table)
    if sheet.rows and sheet.columns[sheet.find(given.column)].type == "text":
        raise ToolError(f"The column “{given.column}” holds neither numbers nor dates.")
    return _picked(given, sheet, _ranked(sheet, given.column, descending=highest)[: given.count])


def _columns(given: Columns) -> str:
    sheet = Sheet.read(given.table)
    positions = [sheet.find(name) for name in given.columns]
    if given.whole:
        return sheet.keeping_columns(positions)
    if len(positions) == 1:
        return as_text([row.cells[positions[0]] for row in sheet.rows])
    rows = (sheet.names, *map(sheet.exact, sheet.rows))
    return as_csv([[cells[n] for n in positions] for cells in rows], sheet.separator)


def _add_column(given: Formula) -> str:
    sheet = Sheet.read(given.table)
    if not _keeps_its_form(given, sheet) or (sheet.outline.header is None and not given.whole):
        sheet = Sheet.read(sheet.excerpt(sheet.rows))
    positions = {name.casefold(): n for n, name in enumerate(sheet.names)}
    names = "|".join(map(re.escape, sorted(sheet.names, key=len, reverse=True)))
    mention = re.compile(rf"\{{?(?<!\w)({names})(?!\w)\}}?", re.IGNORECASE)
    used = [positions[name.casefold()] for name in mention.findall(given.formula)]

    def cell(row: Row) -> str:
        """Blank for a row that has none of the figures."""
        if used and not any(row.typed[n] for n in used):
            return ""
        value = spell(
            evaluate(mention.sub(lambda m: f"({row.typed[positions[m[1].casefold()]]})", given.formula))
        )
        return value.replace(".", ",") if sheet.separator == ";" else value

    return sheet.with_column(given.name, {row.number: cell(row) for row in sheet.rows})


def _spelled(figure: str, numbers: list[Decimal]) -> str:
    if not numbers:
        raise ToolError(f"There are no numbers to take the {figure} of.")
    value = _FIGURES[figure](numbers)
    return f"{round(value, _MOST_PLACES) if figure == 'average' and len(str(value)) > 12 else value:f}"


def _figure(figure: str, given: Figure) -> str:
    if (listed := list_of_numbers(given.table)) or not given.table.strip():
        return _spelled(figure, listed)
    if not given.column:
        raise ToolError("That is not a list of numbers, so a column must be named.")
    sheet = Sheet.read(given.table, for_figures=True)
    return _spelled(figure, sheet.numbers(sheet.find(given.column), sheet.rows))


def _per_group(figure: str, given: TotalPer | CountPer) -> str:
    sheet = Sheet.read(given.table, for_figures=True)
    dates = [n for n, each in enumerate(sheet.columns) if each.type == "date"]
    length = {"month": 7, "year": 4}.get(given.group) if dates and given.group not in sheet.names else None
    position = dates[0] if length else sheet.find(given.group)
    groups: dict[str, list[Row]] = {}
    for row in sheet.rows:
        groups.setdefault(row.typed[position][:length], []).append(row)
    if isinstance(given, CountPer):
        return as_csv([[given.group, "count"], *([key, str(len(rows))] for key, rows in groups.items())])
    measure = sheet.find(given.column)
    figures = ([key, _spelled(figure, sheet.numbers(measure, rows))] for key, rows in groups.items())
    return as_csv([[given.group, sheet.names[measure]], *figures])


def _to_json(given: ToJson) -> str:
    if JsonRecords.read(given.table) or given.table.strip() == "[]":
        return given.table
    sheet = Sheet.read(given.table)
    return as_json([dict(zip(sheet.names, sheet.exact(row), strict=True)) for row in sheet.rows], 2) + "\n"


def _to_csv(given: ToCsv) -> str:
    sheet = Sheet.read(given.table)
    return as_csv(sheet.records.grid if given.whole else [sheet.names, *map(sheet.exact, sheet.rows)])


def _round(given: Round) -> str:
    if (number := parse_number(given.number)) is None or abs(number) > 1e15:
        raise ToolError("Only one number, of up to 15 digits, can be rounded.")
    return f"{number.quantize(Decimal(10) ** -given.places, ROUND_HALF_UP):f}"


TOOLS = (
    computing("count_rows", CountRows, lambda given: len(Sheet.read(given.table).rows)),
    computing("filter_rows", Filter, _filter),
    computing("sort_rows", Sort, _sort),
    computing("highest_rows", Highest, partial(_extremes, highest=True)),
    computing("lowest_rows", Lowest, partial(_extremes, highest=False)),
    computing("get_columns", Columns, _columns),
    computing("add_column", Formula, _add_column),
    *(computing(figure, Figure, partial(_figure, figure)) for figure in _FIGURES),
    computing("total_per", TotalPer, partial(_per_group, "total")),
    computing("average_per", AveragePer, partial(_per_group, "average")),
    computing("count_per", CountPer, partial(_per_group, "count")),
    computing("to_json", ToJson, _to_json),
    computing("to_csv", ToCsv, _to_csv),
    computing("round_number", Round, _round),
)
