"""Word, Excel and PowerPoint files."""

import io
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from typing import Any

from mindloft.memory.readers import jobs
from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import Parsed, check_count
from mindloft.memory.tables.grid import build_table
from mindloft.memory.tables.values import currency

_MOST_COLUMNS = 200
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


def read_docx(data: bytes, name: str) -> Parsed:
    """Word files have no fixed pages. We count the breaks that the author made or that Word last recorded."""
    import docx
    from docx.table import Table

    open_archive(data)
    document = docx.Document(io.BytesIO(data))
    for span in document.element.xpath("//w:gridSpan/@w:val"):
        check_count(int(span), _MOST_COLUMNS, "columns in a table")
    recorded = bool(document.element.xpath("//w:lastRenderedPageBreak"))
    parsed = Parsed([""])
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            add_grid(
                parsed,
                name,
                [[_docx_cell(cell) for cell in row.cells] for row in block.rows],
                maybe_pairs=True,
            )
            parsed.pages += [""] * len(block._element.xpath(".//w:tr[.//w:lastRenderedPageBreak]"))
            continue
        for piece in block._element.xpath(".//w:r/*"):
            tag = piece.tag.rpartition("}")[2]
            forced = tag == "br" and "page" in piece.attrib.values()
            if tag == "lastRenderedPageBreak" or (forced and not recorded):
                parsed.pages.append("")
            else:
                parsed.pages[-1] += (
                    (piece.text or "") if tag == "t" else {"tab": " ", "br": "\n"}.get(tag, "")
                )
        parsed.pages[-1] += "\n"
    return parsed


def _docx_cell(cell: Any) -> str:
    """With the text of any table nested in it."""
    return " ".join(paragraph.text for paragraph in cell._tc.xpath(".//w:p"))


def read_xlsx(data: bytes, name: str) -> Parsed:
    import openpyxl

    open_archive(data, streamed="xl/worksheets/")
    parsed = Parsed([])
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # Some programs record them wrongly.
        rows = (row for row in _sheet_rows(sheet) if any(cell.value is not None for cell in row))
        grid = [[_cell_text(cell) for cell in row] for row in islice(rows, jobs.MOST_ROWS + 1)]
        check_count(len(grid), jobs.MOST_ROWS, "rows in a sheet")
        parsed.pages.append(f"{sheet.title}\n" * bool(grid))
        add_grid(parsed, sheet.title, grid)
    return parsed


def _sheet_rows(sheet: Any) -> Iterator[Any]:
    """A row's own number says how many empty ones come before it."""
    for number, row in enumerate(sheet.iter_rows(), 1):
        check_count(number, _LAST_ROW, "rows in a sheet")
        yield row[:_MOST_COLUMNS]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time.min else value.isoformat(" ", "minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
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

    open_archive(data)
    parsed = Parsed([])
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
