"""One edit of a workbook on the stage: opening it with its results, and saving it with new ones."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mindloft.core.errors import ToolError
from mindloft.desk.job import Job
from mindloft.desk.losses import save_edit
from mindloft.desk.sheets.book import Book, Worksheet
from mindloft.desk.sheets.conditions import rows_where
from mindloft.desk.sheets.table import SheetTable, numbers
from mindloft.memory.readers.workbooks import read_grids

EDITABLE = (".xlsx", ".xlsm")
_LEFT_TO_EXCEL = "Its formulas will be worked out when it is next opened."


def _without_results(name: str, data: bytes) -> bytes:
    """A stale result would be shown as if it were right."""
    book = Book(name, data)
    for cell in book.formula_cells():
        cell.attrib.pop("t", None)
        cell[:] = cell.findall("{*}f")
    return book.package.save()


@dataclass
class Editing:
    job: Job
    path: Path
    before: bytes
    worksheet: Worksheet
    grid: list[list[str]]
    to_freeze: Sequence[tuple[int, int]] = field(default_factory=list)
    """Cells whose formulas are to give way to their results."""

    @classmethod
    async def open(cls, job: Job, name: str, sheet: str = "") -> "Editing":
        path = await asyncio.to_thread(job.stage.file, name)
        if path.suffix.lower() not in EDITABLE:
            raise ToolError(f"Only XLSX workbooks are edited in this way. Convert {path.name} to one first.")
        data = await asyncio.to_thread(job.stage.read, path)
        book = await asyncio.to_thread(Book, path.name, data)
        if any(not cell.findtext("{*}v") for cell in await asyncio.to_thread(book.formula_cells)):
            data = await job.native.recalculate(data) or data
            book = await asyncio.to_thread(Book, path.name, data)
        worksheet = await asyncio.to_thread(book.sheet, sheet)
        return cls(job, path, data, worksheet, (await asyncio.to_thread(read_grids, data))[worksheet.title])

    @cached_property
    def table(self) -> SheetTable:
        return SheetTable(self.worksheet, self.grid)

    async def grids_in_view(self) -> list[list[list[str]]]:
        grids = await asyncio.to_thread(read_grids, self.before)
        return [grids[title] for title in self.worksheet.book.in_view]

    async def rows(self, conditions: Sequence[str]) -> list[int]:
        table = await asyncio.to_thread(lambda: self.table)
        return numbers(await rows_where(self.job.queries, table.sheet, conditions))

    async def save(self, done: str) -> None:
        """``done`` completes "I … in FILE"."""
        name, stage = self.path.name, self.job.stage
        await asyncio.to_thread(self.worksheet.settle)
        after = await asyncio.to_thread(self.worksheet.book.save)
        is_computed = True
        if await asyncio.to_thread(lambda: Book(name, after).formula_cells()):
            computed = await self.job.native.recalculate(after)
            is_computed = bool(computed)
            after = computed or await asyncio.to_thread(_without_results, name, after)
        if self.to_freeze:
            if not is_computed:
                raise ToolError(f"{name} has formulas that cannot be worked out here, which that needs.")
            after = await asyncio.to_thread(self._frozen, after)
        await asyncio.to_thread(save_edit, stage, self.path, self.before, after, done)
        if not is_computed and _LEFT_TO_EXCEL not in stage.told:
            stage.told.append(_LEFT_TO_EXCEL)

    def _frozen(self, data: bytes) -> bytes:
        worksheet = Book(self.path.name, data).sheet(self.worksheet.title)
        for row, column in self.to_freeze:
            cell, number = worksheet.cell(row, column), worksheet.number(row, column)
            if cell.get("t") == "e":
                raise ToolError(f"That gives {cell.findtext('{*}v')} in row {row}.")
            rounded = None if number is None else type(number)(f"{number:.15g}").normalize()
            worksheet.put(row, column, cell.findtext("{*}v") or "" if rounded is None else rounded)
        return worksheet.book.package.save()
