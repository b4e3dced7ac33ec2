"""The tools that edit a workbook."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from msgspec import Meta

from mindloft.core.declaring import Parameters, about
from mindloft.core.errors import ToolError
from mindloft.core.text import fold, plural
from mindloft.desk.job import Job, Staged
from mindloft.desk.sheets import formulas
from mindloft.desk.sheets.conditions import Conditions
from mindloft.desk.sheets.editing import Editing
from mindloft.desk.sheets.references import place_of
from mindloft.desk.sheets.shifting import name_column, tables_of
from mindloft.desk.sheets.table import numbers
from mindloft.desk.values import typed
from mindloft.specialists.builtin.lines import Order
from mindloft.specialists.builtin.rows import ranked

Entry = Annotated[str, about("A text, a number, a date, or a formula such as =[Price] * [Count]")]
Figure = Literal["sum", "average", "median", "maximum", "minimum", "count"]
Rounding = Literal["not rounded", "rounded down", "rounded up", "0 decimals", "1 decimal", "2 decimals"]
_FIGURES = {"maximum": "MAX", "minimum": "MIN", "count": "COUNTA"}
_ROUNDED = {"not rounded": "{}", "rounded down": "ROUNDDOWN({},0)", "rounded up": "ROUNDUP({},0)"}


class OnSheet(Parameters, kw_only=True):
    sheet: Annotated[str, about("Leave out for the first")] = ""


class SetCells(OnSheet):
    """Change a column's cells in some rows of a workbook."""

    path: str
    rows: Conditions
    column: str
    value: Entry


class SetCell(OnSheet):
    """Change the cell at an address in a workbook."""

    path: str
    cell: Annotated[str, Meta(pattern="^[A-Za-z]{1,2}[1-9][0-9]{0,4}$", description="Such as B3")]
    value: Entry


class AddRow(OnSheet):
    """Add a row to a workbook, above its totals."""

    path: str
    cells: list[str]
    above: Annotated[str, about("A condition, such as first. Leave out for the end")] = ""


class DeleteRows(OnSheet):
    """Delete some rows of a workbook."""

    path: str
    rows: Annotated[Conditions, Meta(min_length=1)]


class KeepRows(DeleteRows):
    """Delete all but some rows of a workbook."""


class CopyRows(DeleteRows):
    """Repeat some rows of a workbook."""

    where: Literal["at the end", "just below"] = "at the end"


class DeleteRepeatedRows(OnSheet):
    """Delete the rows of a workbook that repeat an earlier one."""

    path: str


class SwapRows(OnSheet):
    """Have two rows of a workbook change places."""

    path: str
    row: Annotated[str, about("A condition, such as Name = Bob")]
    other: str


class SortSheet(OnSheet):
    """Sort a workbook's rows by a column."""

    path: str
    column: str
    order: Order = "ascending"


class InsertColumn(OnSheet):
    """Add a column to a workbook."""

    path: str
    name: str
    value: Entry = ""
    before: Annotated[str, about("A column. Leave out for the end")] = ""


class DeleteColumn(OnSheet):
    """Delete a column of a workbook."""

    path: str
    column: str


class KeepColumns(OnSheet):
    """Delete all but some columns of a workbook."""

    path: str
    columns: Annotated[list[str], Meta(min_length=1)]


class FillColumn(DeleteColumn):
    """Fill a workbook's column with a value for each row, from the top. A new column is added."""

    values: Annotated[list[str], Meta(min_length=1)]


class RenameColumn(DeleteColumn):
    """Rename a column of a workbook."""

    name: str


class SwapColumns(DeleteColumn):
    """Have two columns of a workbook change places."""

    other: str


class AddTotal(OnSheet):
    """Add a row of totals or averages below a workbook's table."""

    path: str
    label: str
    figure: Figure
    columns: Annotated[list[str], Meta(min_length=1)]
    rounding: Rounding = "not rounded"


class AddSheet(OnSheet):
    """Add a sheet to a workbook: an empty one, or one with the values of some rows."""

    path: str
    name: str
    rows: Conditions | None = None


async def _set_cells(given: SetCells, editing: Editing) -> str:
    rows, table = await editing.rows(given.rows), editing.table
    column = table.column(given.column)
    if formulas.is_formula(given.value) and column in map(table.column, formulas.columns_in(given.value)):
        editing.to_freeze = table.rework(rows, column, given.value)
    else:
        table.fill(rows, column, given.value)
    return f"{'changed' if given.value else 'emptied'} {given.column} for {plural(len(rows), 'row')}"


async def _set_cell(given: SetCell, editing: Editing) -> str:
    row, column = place_of(given.cell)
    is_header = any(map(any, editing.grid)) and row == editing.table.header
    if is_header and given.value and not formulas.is_formula(given.value):
        editing.table.name_column(column, given.value)
    else:
        value = (
            editing.table.value(given.value, row, column)
            if formulas.is_formula(given.value)
            else typed(given.value)
        )
        editing.worksheet.put(row, column, value)
    return f"set {given.cell.upper()}"


async def _add_row(given: AddRow, editing: Editing) -> str:
    if not any(map(any, editing.grid)):
        for column, text in enumerate(given.cells, 1):
            editing.worksheet.put(1, column, text)
        return "added a row of column names"
    at = (await editing.rows([given.above]))[0] if given.above else editing.table.last + 1
    await asyncio.to_thread(editing.table.add_row, given.cells, at)
    return f"added row {at}"


async def _delete_rows(given: DeleteRows, editing: Editing) -> str:
    rows = await editing.rows(given.rows)
    if isinstance(given, KeepRows):
        rows = sorted(set(editing.table.rows) - set(rows))
    await asyncio.to_thread(editing.table.delete_rows, rows)
    return f"deleted {plural(len(rows), 'row')}"


async def _copy_rows(given: CopyRows, editing: Editing) -> str:
    rows = await editing.rows(given.rows)
    await asyncio.to_thread(editing.table.copy_rows, rows, is_below=given.where == "just below")
    return f"repeated {plural(len(rows), 'row')}"


async def _delete_repeated_rows(given: DeleteRepeatedRows, editing: Editing) -> str:
    table = await asyncio.to_thread(lambda: editing.table)
    firsts = {tuple(map(fold, table.sheet.exact(row))): row for row in reversed(table.sheet.rows)}
    if not (repeated := set(table.rows) - set(numbers(list(firsts.values())))):
        raise ToolError("No row repeats another.")
    await asyncio.to_thread(table.delete_rows, sorted(repeated))
    return f"deleted {plural(len(repeated), 'repeated row')}"


async def _swap_rows(given: SwapRows, editing: Editing) -> str:
    rows = sorted({*await editing.rows([given.row]), *await editing.rows([given.other])})
    if len(rows) != 2:
        raise ToolError(f"That picks {plural(len(rows), 'row')}, and only two can change places.")
    editing.table.reorder(rows[::-1])
    return f"swapped rows {rows[0]} and {rows[1]}"


async def _sort(given: SortSheet, editing: Editing) -> str:
    table = await asyncio.to_thread(lambda: editing.table)
    table.refuse_subtotals()
    rows = await ranked(
        editing.job.queries, table.sheet, given.column, descending=given.order == "descending"
    )
    await asyncio.to_thread(table.reorder, numbers(rows))
    return f"sorted {plural(len(rows), 'row')} by {given.column}, {given.order},"


async def _insert_column(given: InsertColumn, editing: Editing) -> str:
    """It is filled at the end and then moved, so that its formulas follow like any others."""
    table = await asyncio.to_thread(lambda: editing.table)
    end = table.columns.stop
    at = table.column(given.before) if given.before else end
    table.name_column(end, given.name)
    await asyncio.to_thread(table.fill, table.rows, end, given.value)
    await asyncio.to_thread(table.move_column, end, at)
    return f"added the column {given.name}"


async def _delete_column(given: DeleteColumn, editing: Editing) -> str:
    await asyncio.to_thread(lambda: editing.table.delete_columns([given.column]))
    return f"deleted the column {given.column}"


async def _keep_columns(given: KeepColumns, editing: Editing) -> str:
    table = await asyncio.to_thread(lambda: editing.table)
    kept = set(map(table.column, given.columns))
    if not (others := [name for name in table.sheet.names if table.column(name) not in kept]):
        raise ToolError("Those are all of its columns.")
    await asyncio.to_thread(table.delete_columns, others)
    return f"deleted {plural(len(others), 'column')} ({', '.join(others)})"


async def _fill_column(given: FillColumn, editing: Editing) -> str:
    table = await asyncio.to_thread(lambda: editing.table)
    if len(given.values) != len(table.rows):
        raise ToolError(f"That is {plural(len(given.values), 'value')} for {plural(len(table.rows), 'row')}.")
    is_new = fold(given.column) not in map(fold, table.sheet.names)
    column = table.columns.stop if is_new else table.column(given.column)
    if is_new:
        table.name_column(column, given.column)
    for row, value in zip(table.rows, given.values, strict=True):
        table.fill([row], column, value)
    return f"{'added' if is_new else 'filled'} the column {given.column}"


async def _rename_column(given: RenameColumn, editing: Editing) -> str:
    await asyncio.to_thread(lambda: editing.table.name_column(editing.table.column(given.column), given.name))
    return f"renamed the column {given.column} to {given.name}"


async def _swap_columns(given: SwapColumns, editing: Editing) -> str:
    await asyncio.to_thread(lambda: editing.table.swap_columns(given.column, given.other))
    return f"swapped the columns {given.column} and {given.other}"


async def _add_total(given: AddTotal, editing: Editing) -> str:
    table = await asyncio.to_thread(lambda: editing.table)
    for name in given.columns if given.figure != "count" else ():
        held = [(row, table.sheet.find(name)) for row in table.sheet.rows]
        if texts := [
            row.cells[n] for row, n in held if row.cells[n] and isinstance(table.plain_value(row, n), str)
        ]:
            raise ToolError(f"The column “{name}” holds “{texts[0]}” as text, which Excel would leave out.")
    figure = f"{_FIGURES.get(given.figure, given.figure.upper())}({{}})"
    formula = _ROUNDED.get(given.rounding, f"ROUND({{}},{given.rounding[0]})").format(figure)
    await asyncio.to_thread(table.add_total, given.label, formula, given.columns)
    return f"added the row “{given.label}”, with the {given.figure} of {', '.join(given.columns)},"


async def _add_sheet(given: AddSheet, editing: Editing) -> str:
    source, added = editing.worksheet, editing.worksheet.book.add_sheet(given.name.strip())
    rows = set() if given.rows is None else set(await editing.rows(given.rows))
    if rows:
        table = editing.table
        chosen = [row for row in table.sheet.rows if row.number + 1 in rows]
        for position, name in enumerate(table.sheet.names):
            added.put(1, position + 1, name, source.at(table.header or 0, table.column(name)))
            for number, row in enumerate(chosen, 2):
                like = source.at(row.number + 1, table.column(name))
                added.put(number, position + 1, table.plain_value(row, position), like)
    editing.worksheet = added
    return f"added the sheet {given.name}, with {plural(len(rows), 'row')},"


def replace_in_sheet(editing: Editing, old: re.Pattern[str], new: str) -> int:
    """In texts, and where a number or a date is just that. Formulas stay. Returns how many cells changed."""
    worksheet, changed = editing.worksheet, 0
    headers = {place_of(table.get("ref").partition(":")[0])[0] for table in tables_of(worksheet)}
    for row, cells in enumerate(editing.grid, 1):
        for column, text in enumerate(cells, 1):
            is_text = worksheet.number(row, column) is None
            if worksheet.formula(row, column) or not (old.search if is_text else old.fullmatch)(text):
                continue
            value: Any = old.sub(lambda _: new, text) if is_text else typed(new)
            if is_text and row in headers:
                name_column(worksheet, row, column, value)
            else:
                worksheet.put(row, column, value)
            changed += 1
    return changed


def _tool(name: str, parameters: type[OnSheet], edit: Callable[[Any, Editing], Awaitable[str]]) -> Staged:
    async def work(given: Any, job: Job) -> None:
        editing = await Editing.open(job, given.path, given.sheet)
        await editing.save(await edit(given, editing))

    return Staged(name, parameters, work)


TOOLS = [
    _tool("set_cells", SetCells, _set_cells),
    _tool("set_cell", SetCell, _set_cell),
    _tool("add_row", AddRow, _add_row),
    _tool("delete_rows", DeleteRows, _delete_rows),
    _tool("keep_rows", KeepRows, _delete_rows),
    _tool("copy_rows", CopyRows, _copy_rows),
    _tool("delete_repeated_rows", DeleteRepeatedRows, _delete_repeated_rows),
    _tool("swap_rows", SwapRows, _swap_rows),
    _tool("sort_sheet", SortSheet, _sort),
    _tool("insert_column", InsertColumn, _insert_column),
    _tool("delete_column", DeleteColumn, _delete_column),
    _tool("keep_columns", KeepColumns, _keep_columns),
    _tool("fill_column", FillColumn, _fill_column),
    _tool("rename_column", RenameColumn, _rename_column),
    _tool("swap_columns", SwapColumns, _swap_columns),
    _tool("add_total", AddTotal, _add_total),
    _tool("add_sheet", AddSheet, _add_sheet),
]
