"""From a grid of text to a typed table: find the header, drop the totals, and judge each column."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import compress

from mindloft.core.limits import LimitError, check_characters
from mindloft.memory.tables import values
from mindloft.memory.tables.model import Column, Table

_TOTAL = re.compile(
    r"((grand|sub) ?-?)?totals?( \w+)?:?|summe|gesamt|(opening|closing) balance|balance (b|c)\w* ?/?f\w*",
    re.IGNORECASE,
)
_BLANKS = ("", "-", "–", "—", "n/a", "na", "null", "none", "#n/a", "nan")
_NOT_A_QUANTITY = re.compile(r"\b(phone|tel|mobile|zip|postcode|iban)\b", re.IGNORECASE)
_DATE_NAME = re.compile(r"\b(date|datum|day)\b", re.IGNORECASE)
_SERIAL, _SERIAL_START = re.compile(r"[2-7]\d{4}(\.\d+)?"), date(1899, 12, 30)
"""A spreadsheet's own form for a date, which shows when the cell has lost its format."""
_SAMPLE = 2000
_MOST_COLUMNS, _MOST_CELLS = 16_384, 20_000_000
_MOSTLY = 0.7


def build_table(
    name: str, grid: Sequence[Sequence[str]], page: int = 1, likely_mark: str = "."
) -> tuple[Table | None, list[str]]:
    """Return the table, if the grid holds one, and the grid as lines of text with each value named."""
    _check_size(grid)
    above, names, body = _split(grid)
    _check_text(names, body)
    lines = [(" " if names else "; ").join(filter(None, row)) for row in above]
    lines += [
        "; ".join(f"{key}: {cell}" for key, cell in zip(names, row, strict=True) if cell) for row in body
    ]
    if not (data := [row for row in body if not _is_summary(row)]):
        return None, lines or ["; ".join(names)] * bool(names)
    return Table(name, *type_columns(names, data, likely_mark), page), lines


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


def find_rows(grid: Sequence[Sequence[str]]) -> tuple[list[str], list[list[str]]]:
    """The columns' names, and the rows of data as they are spelled. A lone row is taken as the names."""
    above, names, body = _split(grid)
    return above[0] if len(above) == 1 and not names else names, [row for row in body if not _is_summary(row)]


def type_columns(
    names: list[str], data: list[list[str]], likely_mark: str
) -> tuple[list[Column], list[list[str]]]:
    dollars = any("$" in cell for row in data[:50] for cell in row)
    typed = [
        _type_column(key, [row[n] for row in data], likely_mark, not dollars) for n, key in enumerate(names)
    ]
    cells = [list(row) for row in zip(*(cells for _, cells in typed), strict=True)]
    return [column for column, _ in typed], cells


def _split(grid: Sequence[Sequence[str]]) -> tuple[list[list[str]], list[str], list[list[str]]]:
    """What stands above the header, the header, and what stands below it."""
    rows = [[" ".join(cell.split()) for cell in row] for row in grid if any(cell.strip() for cell in row)]
    start, headed = _find_start(rows)
    if start is None:
        return rows, [], []
    if not headed:
        rows.insert(start, _guess_names(rows[start]))
    width = max(len(row) for row in rows[start:])
    header, *body = (row + [""] * (width - len(row)) for row in rows[start:])
    used = [n for n in range(width) if header[n] or any(row[n] for row in body)]
    names = _unique([header[n] or f"Column {n + 1}" for n in used])
    return rows[:start], names, [[row[n] for n in used] for row in body if row != header]


def _is_value(cell: str) -> bool:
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
                cell for cell in row if cell and _is_value(cell) and not re.fullmatch(r"(19|20)\d\d", cell)
            ]
            return position, not data or (len(data) > 2 and all(map(values.parse_date, data)))
    return None, False


def _guess_names(row: list[str]) -> list[str]:
    """Some banks export no header."""
    return [
        "Date"
        if values.parse_date(cell) or values.parse_date(cell, False)
        else "Amount"
        if _is_value(cell)
        else "Text" * bool(cell)
        for cell in row
    ]


def _unique(names: list[str]) -> list[str]:
    return [name if name not in names[:n] else f"{name} {n + 1}" for n, name in enumerate(names)]


def _is_summary(row: list[str]) -> bool:
    """A total, a carried balance, a rule or a footnote. A purchase from a shop called Total has a date."""
    filled = [cell for cell in row if cell]
    if not any(character.isalnum() for cell in filled for character in cell):
        return True
    if len(filled) == 1 and len(row) > 2 and (len(filled[0].split()) > 3 or filled[0].startswith("#")):
        return True
    label = next((cell for cell in filled if _TOTAL.fullmatch(cell)), None)
    if label is None:
        return False
    return "balance" in label.lower() or all(
        cell == label or values.parse_number(cell) is not None or values.parse_number(cell, ",") is not None
        for cell in filled
    )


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
