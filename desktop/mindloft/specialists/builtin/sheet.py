"""A table held as text: typed for computing, and written back as it was spelled."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from mindloft.core.errors import ToolError
from mindloft.memory.readers.plain import likely_mark
from mindloft.memory.tables.columns import judge_columns, read_row
from mindloft.memory.tables.grid import Outline, outline
from mindloft.memory.tables.model import Column
from mindloft.memory.tables.summaries import is_summary, surely_summaries
from mindloft.memory.tables.values import parse_number
from mindloft.memory.words import stems
from mindloft.specialists.builtin.records import CsvRecords, JsonRecords


@dataclass(frozen=True)
class Row:
    number: int
    """Which record of the text it is."""
    cells: Sequence[str]
    """Each on one line."""
    typed: Sequence[str]
    """Numbers as plain decimals, and dates as ISO."""


@dataclass(frozen=True)
class Sheet:
    columns: list[Column]
    rows: list[Row]
    records: CsvRecords | JsonRecords
    outline: Outline

    @classmethod
    def read(cls, text: str, *, for_figures: bool = False) -> "Sheet":
        """CSV, or a JSON list of records. Titles and totals are not among the rows.

        ``for_figures`` also leaves out what only looks like a total or a note, so that none is counted twice.
        """
        return cls.of(JsonRecords.read(text) or CsvRecords.read(text), for_figures=for_figures)

    @classmethod
    def of(cls, records: CsvRecords | JsonRecords, *, for_figures: bool = False) -> "Sheet":
        found = outline(records.grid, has_header=isinstance(records, JsonRecords))
        if not found.names and len(found.above) == 1:
            found = outline(records.grid, has_header=True)
        if not found.names:
            raise ToolError("That is not a table with a row of column names.")
        mark = likely_mark(records.separator) if isinstance(records, CsvRecords) else "."
        if for_figures:
            aside = {number for number, cells in found.body.items() if is_summary(cells)}
        elif isinstance(records, CsvRecords):
            aside = surely_summaries(found.body, records.grid, mark)
        else:
            aside = set()
        data = {number: cells for number, cells in found.body.items() if number not in aside}
        readers = judge_columns(found.names, list(data.values()), mark)
        rows = [Row(number, cells, read_row(readers, cells)) for number, cells in data.items()]
        return cls([reader.column for reader in readers], rows, records, found)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def separator(self) -> str:
        return self.records.separator if isinstance(self.records, CsvRecords) else ","

    def find(self, name: str) -> int:
        same = [n for n, own in enumerate(self.names) if own == name]
        alike = [n for n, own in enumerate(self.names) if stems(own) == stems(name)]
        if not same and len(alike) != 1:
            raise ToolError(f"There is no column “{name}”. The columns are: {', '.join(self.names)}.")
        return (same or alike)[0]

    def numbers(self, position: int) -> list[Decimal | None]:
        """None for a blank cell. Any other that is no number is refused, since the figure would be wrong."""
        cells = [row.typed[position] for row in self.rows]
        numbers = list(map(parse_number, cells))
        if stray := next(
            (cell for cell, number in zip(cells, numbers, strict=True) if cell and number is None), ""
        ):
            raise ToolError(f"The column “{self.names[position]}” holds “{stray}”, which is not a number.")
        if "mixes" in self.columns[position].caveat:
            raise ToolError(self.columns[position].caveat)
        return numbers

    def exact(self, row: Row) -> list[str]:
        """A row's cells with the line breaks and spaces that are in them."""
        cells = self.records.grid[row.number]
        return [cells[n] if n < len(cells) else "" for n in self.outline.positions]

    def excerpt(self, rows: Sequence[Row]) -> str:
        """A table of its own: the header and these rows, as CSV."""
        if isinstance(self.records, JsonRecords):
            return as_csv([self.names, *map(self.exact, rows)])
        if self.outline.header is None:
            return as_csv([self.names, *map(self.exact, rows)], self.separator)
        spelled = self.records.spelled()
        return "".join(f"{spelled[n]}\n" for n in (self.outline.header, *(row.number for row in rows)))

    def keeping(self, rows: Sequence[Row]) -> str:
        """The whole text, with these rows in this order in place of all of its rows."""
        return self.records.arranged([row.number for row in self.rows], [row.number for row in rows])

    def keeping_columns(self, positions: Sequence[int]) -> str:
        """The whole text, with only these columns."""
        records, own = self.records, [self.outline.positions[n] for n in positions]
        if isinstance(records, JsonRecords):
            return records.with_only([records.grid[0][n] for n in own])
        spelled = records.spelled()
        rows = {row.number for row in self.rows}
        for number in range(self.outline.start, len(spelled)):
            fields = records.fields(spelled[number])
            if len(fields) > 1 or number in rows:
                spelled[number] = records.separator.join(fields[n] if n < len(fields) else "" for n in own)
        return records.joined(spelled)

    def with_column(self, name: str, cells: Mapping[int, str]) -> str:
        """The whole text, with one more cell for each row number."""
        records = self.records
        if isinstance(records, JsonRecords):
            return records.with_member(name, cells)
        spelled, width = records.spelled(), max(map(len, records.grid[self.outline.start :]))
        added = {self.outline.header: name, **cells} if self.outline.header is not None else cells
        for number, cell in added.items():
            padding = records.separator * (width - len(records.grid[number]))
            spelled[number] += padding + as_csv([["", cell]], records.separator).removesuffix("\n")
        return records.joined(spelled)


def as_csv(rows: Sequence[Sequence[str]], separator: str = ",") -> str:
    output = io.StringIO()
    csv.writer(output, delimiter=separator, lineterminator="\n").writerows(rows)
    return output.getvalue()
