"""Excel and PowerPoint files."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from typing import Any
from zipfile import ZipFile

from mindloft.memory.readers import jobs
from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import Parsed, check_count
from mindloft.memory.readers.left_out import unread_members
from mindloft.memory.tables.grid import build_table
from mindloft.memory.tables.values import currency

_SHEETS = "xl/worksheets/"
_UNSAVED_RESULT = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
_MOST_COLUMNS = 1000
_LAST_ROW = 1_048_576


def add_grid(parsed: Parsed, name: str, grid: Sequence[Sequence[str]], *, maybe_pairs: bool = False) -> None:
    """Append a table, and its rows as text, to the last page.

    In prose, two columns are often labels and values.
    """
    table, lines = build_table(name, grid, len(parsed.pages))
    if maybe_pairs and all(len(row) == 2 for row in grid):
        lines = [": ".join(" ".join(cell.split()) for cell in row if cell.strip()) for row in grid]
    parsed.pages[-1] += "".join(f"{line}\n" for line in lines)
    parsed.tables += [table] if table else []


def read_xlsx(data: bytes, name: str) -> Parsed:
    import openpyxl

    archive = open_archive(data, streamed=_SHEETS)
    book = formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    if _has_unsaved_results(archive):
        formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    parsed = Parsed([], left_out=unread_members(archive.namelist()))
    for sheet, written in zip(book.worksheets, formulas.worksheets, strict=True):
        cells = _sheet_rows(sheet)
        if written is not sheet:
            cells = map(_with_formulas, cells, _sheet_rows(written))
        rows = (row for row in cells if any(cell.value is not None for cell in row))
        grid = [[_cell_text(cell) for cell in row] for row in islice(rows, jobs.MOST_ROWS + 1)]
        check_count(len(grid), jobs.MOST_ROWS, "rows in a sheet")
        parsed.pages.append(f"{sheet.title}\n" if grid else "")
        add_grid(parsed, sheet.title, grid)
    return parsed


def _has_unsaved_results(archive: ZipFile) -> bool:
    """Programs that write workbooks often leave the formulas for Excel to work out."""
    for name in archive.namelist():
        if name.startswith(_SHEETS):
            with archive.open(name) as file:
                seen = b""
                while block := file.read(1 << 20):
                    seen = seen[-40:] + block
                    if _UNSAVED_RESULT.search(seen):
                        return True
    return False


def _with_formulas(values: Any, written: Any) -> list[Any]:
    """A formula with no saved result stands as itself, so that it is not taken for an empty cell."""
    return [
        formula if value.value is None and value.data_type == "n" else value
        for value, formula in zip(values, written, strict=True)
    ]


def _sheet_rows(sheet: Any) -> Iterator[Any]:
    """A row's own number says how many empty ones come before it."""
    sheet.reset_dimensions()  # Some programs record them wrongly.
    for number, row in enumerate(sheet.iter_rows(), 1):
        check_count(number, _LAST_ROW, "rows in a sheet")
        if any(cell.value is not None for cell in row[_MOST_COLUMNS:]):
            check_count(len(row), _MOST_COLUMNS, "columns in a sheet")
        yield row[:_MOST_COLUMNS]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time.min else value.isoformat(" ", "minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(getattr(value, "text", value))  # An array formula has text.
    style = cell.number_format or ""
    if "%" in style:
        return f"{value * 100:.12g}%"
    digits = f"{value:.15g}"
    # A fourth decimal place keeps 1.234 from looking like a thousand and more.
    return currency(style.replace("[$", "[")) + digits + "0" * (len(digits.partition(".")[2]) == 3)


def read_pptx(data: bytes, name: str) -> Parsed:
    import pptx

    def shapes(group: Any) -> Iterator[Any]:
        for shape in sorted(group.shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
            yield from shapes(shape) if hasattr(shape, "shapes") else [shape]

    parsed = Parsed([], left_out=unread_members(open_archive(data).namelist()))
    for slide in pptx.Presentation(io.BytesIO(data)).slides:
        parsed.pages.append("")
        for shape in shapes(slide):
            if shape.has_text_frame:
                parsed.pages[-1] += shape.text_frame.text.replace("\v", "\n") + "\n"
            elif getattr(shape, "has_table", False):
                add_grid(
                    parsed,
                    name,
                    [[cell.text for cell in row.cells] for row in shape.table.rows],
                    maybe_pairs=True,
                )
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
            parsed.pages[-1] += slide.notes_slide.notes_text_frame.text
    return parsed
