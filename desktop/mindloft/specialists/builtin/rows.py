"""Exact work on tables that are held as CSV."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from typing import Annotated, Literal, TypeVar

from msgspec import Meta

from mindloft.core.calls import as_json
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.memory.tables.engine import Engine
from mindloft.memory.tables.values import parse_date, parse_number
from mindloft.specialists.builtin.arithmetic import evaluate, spell
from mindloft.specialists.builtin.lines import (
    GROUP,
    Count,
    OnTable,
    Order,
    all_lines,
    as_text,
    computing,
    filled_lines,
)
from mindloft.specialists.builtin.records import CsvRecords, JsonRecords
from mindloft.specialists.builtin.row_queries import FIGURES, RowQueries, comparable
from mindloft.specialists.builtin.sheet import Row, Sheet, as_csv

P = TypeVar("P", bound=Parameters)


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


async def _filter_list(queries: RowQueries, given: Filter) -> str:
    if not list_of_numbers(given.table) or parse_number(given.value) is None or given.test == "contains":
        raise ToolError("A column must be named, unless a list of numbers is compared with a number.")
    lines = all_lines(given.table) if given.whole else filled_lines(given.table)
    kept = set(await queries.passing([(line, given.value) for line in lines], "number", given.test))
    return as_text([line for position, line in enumerate(lines) if position in kept or not line.strip()])


def list_of_numbers(text: str) -> list[Decimal]:
    """Empty unless every line is one."""
    lines = filled_lines(text)
    numbers = [number for line in lines if (number := parse_number(line)) is not None]
    return numbers if len(numbers) == len(lines) else []


def _picked(given: OnTable, sheet: Sheet, rows: list[Row]) -> str:
    return sheet.keeping(rows) if given.whole else sheet.excerpt(rows)


async def _read(text: str, *, for_figures: bool = False) -> Sheet:
    return await asyncio.to_thread(Sheet.read, text, for_figures=for_figures)


async def _filter(queries: RowQueries, given: Filter) -> str:
    if not given.column:
        return await _filter_list(queries, given)
    sheet = await _read(given.table)
    return _picked(given, sheet, [sheet.rows[n] for n in await passing(queries, given, sheet)])


async def passing(queries: RowQueries, given: Filter, sheet: Sheet) -> list[int]:
    position, value = sheet.find(given.column), given.value.strip()
    kind = sheet.columns[position].type
    if given.test == "contains" or (kind == "date" and given.test == "==" and not parse_date(value)):
        return await queries.containing([_spellings(row, position, kind) for row in sheet.rows], value)
    if kind != "text" and value in sheet.names:  # One column against another.
        other = sheet.find(value)
        return await queries.passing(
            [(row.typed[position], row.typed[other]) for row in sheet.rows], kind, given.test
        )
    is_ordering_text = kind == "text" and given.test not in ("==", "!=")
    if sheet.rows and (is_ordering_text or (value and kind != "text" and not comparable(value, kind))):
        raise ToolError(f"The column “{given.column}” holds {kind}, which cannot be {given.test} “{value}”.")
    pairs = [(row.typed[position], value) for row in sheet.rows]
    return await queries.passing(pairs, kind if value else "text", given.test)


def _spellings(row: Row, position: int, kind: str) -> str:
    """A date is also found by its month's name."""
    day = parse_date(row.typed[position]) if kind == "date" else None
    return f"{row.cells[position]}\n{row.typed[position]}\n{f'{day:%B %Y}' if day else ''}"


async def ranked(queries: RowQueries, sheet: Sheet, column: str, *, descending: bool) -> list[Row]:
    position = sheet.find(column)
    cells = [row.typed[position] for row in sheet.rows]
    return [
        sheet.rows[n]
        for n in await queries.ranked(cells, sheet.columns[position].type, descending=descending)
    ]


async def _sort(queries: RowQueries, given: Sort) -> str:
    sheet = await _read(given.table)
    rows = await ranked(queries, sheet, given.column, descending=given.order == "descending")
    return sheet.keeping(rows) if _keeps_its_form(given, sheet) else sheet.excerpt(rows)


def _keeps_its_form(given: OnTable, sheet: Sheet) -> bool:
    """For work that leaves nothing out. JSON comes back as CSV, unless it is wanted whole."""
    return given.whole or isinstance(sheet.records, CsvRecords)


async def _extremes(queries: RowQueries, given: Highest, *, highest: bool) -> str:
    sheet = await _read(given.table)
    if sheet.rows and sheet.columns[sheet.find(given.column)].type == "text":
        raise ToolError(f"The column “{given.column}” holds neither numbers nor dates.")
    rows = await ranked(queries, sheet, given.column, descending=highest)
    return _picked(given, sheet, rows[: given.count])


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


async def _figure(queries: RowQueries, given: Figure, *, figure: str) -> str:
    numbers: list[Decimal | None] = [*list_of_numbers(given.table)]
    if not numbers and given.table.strip():
        if not given.column:
            raise ToolError("That is not a list of numbers, so a column must be named.")
        sheet = await _read(given.table, for_figures=True)
        numbers = sheet.numbers(sheet.find(given.column))
    return (await queries.figures(figure, [("", number) for number in numbers]))[""]


async def _per_group(queries: RowQueries, given: TotalPer | CountPer, *, figure: str = "") -> str:
    sheet = await _read(given.table, for_figures=True)
    dates = [n for n, column in enumerate(sheet.columns) if column.type == "date"]
    length = {"month": 7, "year": 4}.get(given.group) if dates and given.group not in sheet.names else None
    position = dates[0] if length else sheet.find(given.group)
    groups = [row.typed[position][:length] for row in sheet.rows]
    if isinstance(given, CountPer):
        return as_csv([[given.group, "count"], *await queries.counts(groups)])
    measure = sheet.find(given.column)
    numbers = list(zip(groups, sheet.numbers(measure), strict=True))
    figures = await queries.figures(figure, numbers) if numbers else {}
    return as_csv([[given.group, sheet.names[measure]], *figures.items()])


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


def tools(engine: Engine) -> list[Tool]:
    """Those that only rewrite the text need no engine."""

    def querying(name: str, parameters: type[P], query: Callable[[RowQueries, P], Awaitable[str]]) -> Tool:
        async def run(given: P, context: RunContext) -> Result:
            return Result(await query(RowQueries(engine), given))

        return declare(name, parameters, run, GROUP, effect="none")

    return [
        computing("count_rows", CountRows, lambda given: len(Sheet.read(given.table).rows)),
        querying("filter_rows", Filter, _filter),
        querying("sort_rows", Sort, _sort),
        querying("highest_rows", Highest, partial(_extremes, highest=True)),
        querying("lowest_rows", Lowest, partial(_extremes, highest=False)),
        computing("get_columns", Columns, _columns),
        computing("add_column", Formula, _add_column),
        *(querying(figure, Figure, partial(_figure, figure=figure)) for figure in FIGURES),
        querying("total_per", TotalPer, partial(_per_group, figure="total")),
        querying("average_per", AveragePer, partial(_per_group, figure="average")),
        querying("count_per", CountPer, _per_group),
        computing("to_json", ToJson, _to_json),
        computing("to_csv", ToCsv, _to_csv),
        computing("round_number", Round, _round),
    ]
