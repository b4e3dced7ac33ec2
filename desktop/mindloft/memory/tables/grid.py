"""From a grid of text to a typed table: find the header, drop the totals, and type each column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

from mindloft.core.limits import LimitError, check_characters
from mindloft.memory.tables import values
from mindloft.memory.tables.columns import judge_columns, read_row
from mindloft.memory.tables.model import Column, Table
from mindloft.memory.tables.summaries import is_summary

_MOST_COLUMNS, _MOST_CELLS = 16_384, 20_000_000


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
    check_size(grid)
    found = outline(grid)
    above, names, body = found.above, found.names, list(found.body.values())
    _check_text(names, body)
    lines = [(" " if names else "; ").join(filter(None, row)) for row in above]
    lines += [
        "; ".join(f"{key}: {cell}" for key, cell in zip(names, row, strict=True) if cell) for row in body
    ]
    if not (data := [row for row in body if not is_summary(row)]):
        return None, lines or ["; ".join(names)] * bool(names)
    reader = RowReader(names, data, likely_mark)
    table = Table(name, reader.columns, list(map(reader.read, data)), page)
    _carry_labels_down(table)
    return table, lines


def _carry_labels_down(table: Table) -> None:
    """Saved as CSV, a merged cell leaves its label on the first row of its group, and blanks below."""
    first, *others = table.columns
    labels = [row[0] for row in table.rows if row[0]]
    are_headings = table.rows[0][0] and 1 < len(set(labels)) == len(labels) <= len(table.rows) * 2 / 3
    if first.type == "text" and are_headings and len(others) > 1 and all(row[1] for row in table.rows):
        for above, row in pairwise(table.rows):
            row[0] = row[0] or above[0]
        table.columns[0] = Column(
            first.name, caveat=f"A blank in {first.name} was taken to repeat the cell above."
        )


class RowReader:
    """Numbers lose their signs. Where a column mixes currencies, a new one says which each row is in."""

    def __init__(self, names: list[str], data: list[list[str]], likely_mark: str) -> None:
        self._readers = judge_columns(names, data, likely_mark)
        self._mixed = next((n for n, reader in enumerate(self._readers) if reader.mixes_currencies), None)
        self.columns = [reader.column for reader in self._readers]
        if self._mixed is not None:
            self.columns.append(Column(_unique([*names, "Currency"])[-1]))

    def read(self, row: Sequence[str]) -> list[str]:
        """A blank that is spelled out, as #N/A is, stays. It may be a figure that went missing."""
        typed = zip(read_row(self._readers, row), row, strict=True)
        cells = [own or (cell if cell[-1:].isalpha() else "") for own, cell in typed]
        return cells if self._mixed is None else [*cells, values.currency(row[self._mixed])]


def check_size(grid: Sequence[Sequence[str]]) -> None:
    """Every row is filled out to the width of the widest, and a workbook's cells can share one long text."""
    width = max(map(len, grid), default=0)
    if width > _MOST_COLUMNS or width * len(grid) > _MOST_CELLS:
        raise LimitError(f"a table is past the limit of {_MOST_COLUMNS:,} columns or {_MOST_CELLS:,} cells")
    check_characters(sum(sum(map(len, row)) for row in grid))


def _check_text(names: list[str], body: list[list[str]]) -> None:
    """A column's name is repeated beside each of its values."""
    lengths = [len(name) for name in names]
    check_characters(sum(sum(compress(lengths, row)) for row in body))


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
