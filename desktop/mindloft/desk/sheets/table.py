"""The table on a sheet, and the edits that can be made to it."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from mindloft.core.errors import ToolError
from mindloft.core.text import fold
from mindloft.desk.sheets import formulas
from mindloft.desk.sheets.book import Formula, Worksheet, address
from mindloft.desk.sheets.references import Deletion, Exchange, Insertion, extent, letters_of, own_areas
from mindloft.desk.sheets.shifting import name_column, reorder, shift
from mindloft.desk.values import Value, typed
from mindloft.specialists.builtin.records import CsvRecords
from mindloft.specialists.builtin.sheet import Row, Sheet


class SheetTable:
    """It describes the sheet as it was found, so open it anew after rows or columns have moved."""

    def __init__(self, worksheet: Worksheet, grid: list[list[str]]) -> None:
        self.worksheet = worksheet
        sheet = Sheet.of(CsvRecords("", grid, ","))
        self.sheet = replace(sheet, rows=[row for row in sheet.rows if not self._sums_up(row.number + 1)])
        self.rows = numbers(self.sheet.rows)
        self.header = None if sheet.outline.header is None else sheet.outline.header + 1
        self.columns = range(sheet.outline.positions[0] + 1, sheet.outline.positions[-1] + 2)
        self.last = self.rows[-1] if self.rows else sheet.outline.start + 1
        self.bottom = max(sheet.outline.body, default=sheet.outline.start) + 1
        """With its totals."""

    def _sums_up(self, row: int) -> bool:
        """Whether it has a formula over the cells above that formula, whatever its label says."""
        for column in self.worksheet.cells.get(row, ()):
            for area in own_areas(self.worksheet.formula(row, column)):
                first, last = extent(area, "row") or (0, 0)
                if first < last < row and extent(area, "column") == (column, column):
                    return True
        return False

    def column(self, name: str) -> int:
        return self.sheet.outline.positions[self.sheet.find(name)] + 1

    def range_of(self, name: str) -> str:
        if not self.rows:
            raise ToolError("The table has no rows.")
        letter = letters_of(self.column(name))
        return f"{letter}${self.rows[0]}:{letter}${self.last}"

    def value(self, text: str, row: int, column: int) -> Value | Formula:
        """In a column that holds only text, as one of phone numbers does, figures stay text."""
        if formulas.is_formula(text):
            return Formula(
                formulas.for_excel(text, lambda name: address(row, self.column(name)), self.range_of)
            )
        cells = [cell for number in self.rows[:50] if (cell := self.worksheet.at(number, column)) is not None]
        kinds = {cell.get("t", "n") for cell in cells if len(cell)}
        return text if kinds and kinds <= {"s", "inlineStr"} else typed(text)

    def fill(self, rows: Sequence[int], column: int, text: str) -> None:
        for row in rows:
            like = self.worksheet.at(row, column - 1) if column not in self.columns else None
            self.worksheet.put(row, column, self.value(text, row, column), like)

    def rework(self, rows: Sequence[int], column: int, formula: str) -> list[tuple[int, int]]:
        """For a formula that uses its own column. Returns the cells whose results are to replace it."""
        worksheet, plain = self.worksheet, []

        def cell_of(name: str, row: int) -> str:
            if self.column(name) != column:
                return address(row, self.column(name))
            if own := worksheet.formula(row, column):
                return f"({own})"
            text = self.sheet.records.grid[row - 1][column - 1].replace('"', '""')
            return f'"{text}"' if (number := worksheet.number(row, column)) is None else f"({number:f})"

        for row in rows:
            if (cell := worksheet.at(row, column)) is None or not len(cell):
                continue
            if not worksheet.formula(row, column):
                plain.append((row, column))
            text = formulas.for_excel(formula, lambda name, row=row: cell_of(name, row), self.range_of)  # type: ignore[misc]
            worksheet.put(row, column, Formula(text))
        return plain

    def insert_row(self, at: int, like: int | None) -> None:
        """Totals take it in. It gets the styles and formulas of the row ``like``."""
        worksheet = self.worksheet
        shift(worksheet, Insertion("row", at, (self.rows[0], self.last) if self.rows else None))
        if like is None:
            return
        like += like >= at
        for column in self.columns:
            if worksheet.formula(like, column):
                worksheet.place(at, column, worksheet.copy_of(like, column, (at, column)))
            else:
                worksheet.cell(at, column, worksheet.at(like, column))

    def add_row(self, texts: Sequence[str], at: int) -> None:
        """A blank leaves a column's formula in force."""
        if len(texts) > len(self.sheet.names):
            raise ToolError(f"A row has only these cells: {', '.join(self.sheet.names)}.")
        columns = [position + 1 for position in self.sheet.outline.positions]
        values = {
            column: self.value(text, at, column) for column, text in zip(columns, texts, strict=False) if text
        }
        self.insert_row(at, min(at, self.last) if self.rows else None)
        for column, value in values.items():
            self.worksheet.put(at, column, value)

    def copy_rows(self, rows: Sequence[int], *, is_below: bool) -> None:
        """Each goes just below itself, or else at the end."""
        for row in sorted(rows, reverse=is_below):
            at = (row if is_below else self.last) + 1
            self.insert_row(at, None)
            self.last += 1
            for column in self.columns:
                if self.worksheet.at(row, column) is not None:
                    self.worksheet.place(at, column, self.worksheet.copy_of(row, column, (at, column)))

    def delete_rows(self, rows: Sequence[int]) -> None:
        shift(self.worksheet, Deletion("row", sorted(rows)))

    def reorder(self, rows: Sequence[int]) -> None:
        """These take one another's places, in this order."""
        places = {old: new for old, new in zip(rows, sorted(rows), strict=True) if old != new}
        reorder(self.worksheet, places, self.columns)

    def refuse_subtotals(self) -> None:
        between = {number + 1 for number in self.sheet.outline.body} - set(self.rows)
        if self.rows and (inside := [row for row in between if self.rows[0] < row < self.last]):
            raise ToolError(
                f"Row {min(inside)} is a total or a note among the rows, which sorting would spoil."
            )

    def name_column(self, column: int, name: str) -> None:
        if self.header is None:
            raise ToolError("The sheet has no row of column names.")
        if not name.strip() or fold(name) in (
            fold(own) for own in self.sheet.names if self.column(own) != column
        ):
            raise ToolError(f"A column needs a name that no other has, and “{name}” is not one.")
        name_column(self.worksheet, self.header, column, name.strip())

    def move_column(self, column: int, to: int) -> None:
        """To the left."""
        if to < column:
            shift(self.worksheet, Insertion("column", to))
            shift(self.worksheet, Exchange("column", {to: column + 1, column + 1: to}))
            shift(self.worksheet, Deletion("column", [column + 1]))

    def delete_columns(self, names: Sequence[str]) -> None:
        shift(self.worksheet, Deletion("column", sorted(map(self.column, names))))

    def swap_columns(self, name: str, other: str) -> None:
        one, two = self.column(name), self.column(other)
        shift(self.worksheet, Exchange("column", {one: two, two: one}))

    def add_total(self, label: str, formula: str, names: Sequence[str]) -> None:
        """``formula`` has {} for a column's cells."""
        self.refuse_subtotals()
        worksheet, row = self.worksheet, self.bottom + 1
        ranges = {self.column(name): self.range_of(name) for name in names}
        shift(worksheet, Insertion("row", row))
        for column, cells in ranges.items():
            worksheet.put(row, column, Formula(formula.format(cells)), worksheet.at(self.last, column))
        free = next((column for column in self.columns if column not in ranges), self.columns.stop)
        worksheet.put(row, free, label, worksheet.at(self.bottom, free))

    def plain_value(self, row: Row, position: int) -> Value:
        """With no formula, and with all its digits."""
        number = self.worksheet.number(row.number + 1, self.sheet.outline.positions[position] + 1)
        value = typed(row.cells[position])
        if number is None:
            return self.sheet.exact(row)[position]
        return number if type(value) is Decimal or isinstance(value, str) else value


def numbers(rows: Sequence[Row]) -> list[int]:
    return [row.number + 1 for row in rows]
