"""From a grid of text to a typed table: find the header, drop the totals, and judge each column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import compress

from mindloft.core.limits import LimitError, check_characters
from mindloft.memory.tables import values
from mindloft.memory.tables.model import Column, Table
from mindloft.memory.tables.summaries import is_summary

_BLANKS = ("", "-", "–", "—", "n/a", "na", "null", "none", "#n/a", "nan")
_NOT_A_QUANTITY = re.compile(r"\b(phone|tel|mobile|zip|postcode|iban)\b", re.IGNORECASE)
_DATE_NAME = re.compile(r"\b(date|datum|day)\b", re.IGNORECASE)
_SERIAL, _SERIAL_START = re.compile(r"[2-7]\d{4}(\.\d+)?"), date(1899, 12, 30)
"""A spreadsheet's own form for a date, which shows when the cell has lost its format."""
_SAMPLE = 2000
_MOST_COLUMNS, _MOST_CELLS = 16_384, 20_000_000
_MOSTLY = 0.7


@dataclass(frozen=True)
class Outline:
    """Where a table lies in a grid. Rows and columns are numbered as in the grid."""

    above: list[list[str]]
    names: list[str]
    """Empty if there is no table."""
    positions: list[int]
    """The column of each name."""
    start: int
    header: int | None
    """None where the names were guessed."""
    body: dict[int, list[str]]
    """With each cell on one line. Blank rows and repeats of the header are left out."""


def build_table(
    name: str, grid: Sequence[Sequence[str]], page: int = 1, likely_mark: str = "."
) -> tuple[Table | None, list[str]]:
    """Return the table, if the grid holds one, and the grid as lines of text with each value named."""
    _check_size(grid)
    found = outline(grid)
    above, names, body = found.above, found.names, list(found.body.values())
    _check_text(names, body)
    lines = [(" " if names else "; ").join(filter(None, row)) for row in above]
    lines += [
        "; ".join(f"{key}: {cell}" for key, cell in zip(names, row, strict=True) if cell) for row in body
    ]
    if not (data := [row for row in body if not is_summary(row)]):
        return None, lines or ["; ".join(names)] * bool(names)
    columns, rows = type_columns(names, data, likely_mark)
    return _keeping_currencies(Table(name, columns, rows, page), data), lines


def _keeping_currencies(table: Table, spelled: list[list[str]]) -> Table:
    """Numbers lose their signs. Where a column mixes currencies, a new one says which each row is in."""
    for position, column in enumerate(table.columns):
        if column.type != "number" or not column.caveat:
            continue
        units = [values.currency(row[position]) for row in spelled]
        if len(set(units) - {""}) > 1:
            name = _unique([*(other.name for other in table.columns), "Currency"])[-1]
            rows = [[*row, unit] for row, unit in zip(table.rows, units, strict=True)]
            return Table(table.name, [*table.columns, Column(name)], rows, table.page)
    return table


def _check_size(grid: Sequence[Sequence[str]]) -> None:
    """Every row is filled out to the width of the widest, and a workbook's cells can share one long text."""
    width = max(map(len, grid), default=0)
    if width > _MOST_COLUMNS or width * len(grid) > _MOST_CELLS:
        raise LimitError(f"a table is past the limit of {_MOST_COLUMNS:,} columns or {_MOST_CELLS:,} cells")
    check_characters(sum(sum(map(len, row)) for row in grid))


def _check_text(names: list[str], body: list[list[str]]) -> None:
    """A column's name is repeated beside each of its values."""
    lengths = [len(name) for name in names]
    check_characters(sum(sum(compress(lengths, row)) for row in body))


def type_columns(
    names: list[str], data: list[list[str]], likely_mark: str
) -> tuple[list[Column], list[list[str]]]:
    dollars = any("$" in cell for row in data[:50] for cell in row)
    typed = [
        _type_column(key, [row[n] for row in data], likely_mark, not dollars) for n, key in enumerate(names)
    ]
    cells = [list(row) for row in zip(*(cells for _, cells in typed), strict=True)]
    return [column for column, _ in typed], cells


def outline(grid: Sequence[Sequence[str]], *, has_header: bool = False) -> Outline:
    """``has_header`` says that the first row is known to be the names."""
    filled = {number: [" ".join(cell.split()) for cell in row] for number, row in enumerate(grid)}
    filled = {number: row for number, row in filled.items() if any(row)}
    numbers, rows = list(filled), list(filled.values())
    start, headed = (0, True) if rows and has_header else _find_start(rows)
    if start is None:
        return Outline(rows, [], [], 0, None, {})
    width = max(len(row) for row in rows[start:])
    body = {number: filled[number] + [""] * (width - len(filled[number])) for number in numbers[start:]}
    header = body.pop(numbers[start]) if headed else _guess_names(body[numbers[start]])
    used = [n for n in range(width) if header[n] or any(row[n] for row in body.values())]
    return Outline(
        above=rows[:start],
        names=_unique([header[n] or f"Column {n + 1}" for n in used]),
        positions=used,
        start=numbers[start],
        header=numbers[start] if headed else None,
        body={number: [row[n] for n in used] for number, row in body.items() if row != header},
    )


def is_value(cell: str) -> bool:
    return (
        any(values.parse_number(cell, mark) is not None for mark in ".,")
        or values.parse_date(cell) is not None
    )


def _find_start(rows: list[list[str]]) -> tuple[int | None, bool]:
    """The first row that is about as full as rows usually are, and whether it is made of names."""
    filled = [0 if row[0].startswith("# ") else sum(map(bool, row)) for row in rows[:200]]
    usual = (
        max(Counter(filled).items(), key=lambda item: (item[1] * item[0] ** 2, item[0]))[0] if filled else 0
    )
    for position, row in enumerate(rows[: min(30, len(rows) - 1)]):
        if filled[position] >= max(usual - (not row[0]), min(usual, 2), 1):
            data = [
                cell for cell in row if cell and is_value(cell) and not re.fullmatch(r"(19|20)\d\d", cell)
            ]
            return position, not data or (len(data) > 2 and all(map(values.parse_date, data)))
    return None, False


def _guess_names(row: list[str]) -> list[str]:
    """Some banks export no header."""
    return [
        "Date"
        if values.parse_date(cell) or values.parse_date(cell, False)
        else "Amount"
        if is_value(cell)
        else "Text" * bool(cell)
        for cell in row
    ]


def _unique(names: list[str]) -> list[str]:
    return [name if name not in names[:n] else f"{name} {n + 1}" for n, name in enumerate(names)]


def _type_column(
    name: str, cells: list[str], likely_mark: str, likely_day_first: bool
) -> tuple[Column, list[str]]:
    present = [cell for cell in cells if cell.lower() not in _BLANKS]
    sample = present[:: max(len(present) // _SAMPLE, 1)]
    if not sample or _NOT_A_QUANTITY.search(name):
        return Column(name), cells
    if _DATE_NAME.search(name) and all(_SERIAL.fullmatch(cell) for cell in present):
        days_after = {cell: timedelta(int(float(cell))) for cell in present}
        return Column(name, "date"), [
            str(_SERIAL_START + days_after[cell]) if cell in days_after else "" for cell in cells
        ]
    if sum(
        bool(values.parse_date(cell) or values.parse_date(cell, False)) for cell in sample[:50]
    ) >= _MOSTLY * len(sample[:50]):
        day_first, guessed = values.day_order(present, likely_day_first)
        caveat = (
            f"Dates such as {sample[0]} were read with the {'day' if day_first else 'month'} first." * guessed
        )
        days = {cell: values.parse_date(cell, day_first) for cell in set(present)}
        return Column(name, "date", caveat=caveat), [
            str(days.get(cell) or cell * (cell in days)) for cell in cells
        ]
    mark, guessed = values.decimal_mark(sample, likely_mark)
    if sum(values.parse_number(cell, mark) is not None for cell in sample) < _MOSTLY * len(sample):
        return Column(name), cells
    units = Counter(filter(None, (values.currency(cell) or "%" * cell.endswith("%") for cell in present)))
    caveat = f"In {name}, “{mark}” was read as the decimal mark." * guessed
    if len(units) > 1:
        caveat = f"{name} mixes {' and '.join(units)}, which were not converted."
    unit = next(iter(units)) if len(units) == 1 else values.currency(name)
    numbers = (values.parse_number(cell, mark) for cell in cells)
    typed = [
        cell * (cell.lower() not in _BLANKS) if n is None else f"{n:f}"
        for cell, n in zip(cells, numbers, strict=True)
    ]
    return Column(name, "number", unit, caveat), typed
