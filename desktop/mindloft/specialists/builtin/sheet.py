"""A table held as text: typed for computing, and written back as its cells were spelled."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from mindloft.core.calls import as_text
from mindloft.core.errors import ToolError
from mindloft.memory.readers.plain import split_csv
from mindloft.memory.tables.grid import find_rows, type_columns
from mindloft.memory.tables.model import Column
from mindloft.memory.tables.values import parse_number
from mindloft.memory.words import stems


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    typed: Sequence[str]
    """Numbers as plain decimals, and dates as ISO."""


@dataclass(frozen=True)
class Sheet:
    columns: list[Column]
    rows: list[Row]
    separator: str = ","

    @classmethod
    def read(cls, text: str) -> "Sheet":
        """CSV, or a JSON list of records. A title above the header and a line of totals are left out."""
        grid, separator = (records, ",") if (records := _json_grid(text)) else split_csv(text)
        names, data = find_rows(grid)
        if not names:
            raise ToolError("That is not a table with a row of column names.")
        columns, typed = type_columns(names, data, "," if separator == ";" else ".")
        return cls(columns, list(map(Row, data, typed)), separator)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.columns]

    def find(self, name: str) -> int:
        same = [n for n, each in enumerate(self.names) if each == name]
        alike = [n for n, each in enumerate(self.names) if stems(each) == stems(name)]
        if not same and len(alike) != 1:
            raise ToolError(f"There is no column “{name}”. The columns are: {', '.join(self.names)}.")
        return (same or alike)[0]

    def numbers(self, position: int, rows: Sequence[Row]) -> list[Decimal]:
        """Blank cells are passed over. Any other that is no number is refused, since the figure would be
        wrong.
        """
        cells = [row.typed[position] for row in rows if row.typed[position]]
        numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
        if len(numbers) < len(cells):
            stray = next(cell for cell in cells if parse_number(cell) is None)
            raise ToolError(f"The column “{self.names[position]}” holds “{stray}”, which is not a number.")
        if "mixes" in self.columns[position].caveat:
            raise ToolError(self.columns[position].caveat)
        return numbers

    def written(self, rows: Sequence[Row]) -> str:
        return as_csv([self.names, *(row.cells for row in rows)], self.separator)


def as_csv(rows: Sequence[Sequence[str]], separator: str = ",") -> str:
    output = io.StringIO()
    csv.writer(output, delimiter=separator, lineterminator="\n").writerows(rows)
    return output.getvalue()


def _json_grid(text: str) -> list[list[str]]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return []
    if (
        isinstance(data, dict)
        and len(lists := [each for each in data.values() if isinstance(each, list)]) == 1
    ):
        data = lists[0]
    if not data or not isinstance(data, list) or not all(isinstance(each, dict) for each in data):
        return []
    names = list(dict.fromkeys(name for each in data for name in each))
    return [
        names,
        *(["" if each.get(name) is None else as_text(each[name]) for name in names] for each in data),
    ]
