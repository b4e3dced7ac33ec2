"""Blocks as the bytes of a new file, in the format that its name asks for."""

import io
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from mindloft.core.errors import ToolError
from mindloft.core.text_forms import as_csv
from mindloft.core.widgets import TableWidget
from mindloft.desk.making.blocks import Block, Paragraph, Table
from mindloft.desk.values import Percentage, fit_for_xml, typed
from mindloft.memory.tables.values import currency

ENDINGS = (".xlsx", ".docx", ".pdf", ".csv", ".txt", ".md")
MOST_LAID_OUT_CELLS = 20_000
_DOUBTFUL = "FFF2CC"


def rendered(path: Path, blocks: Sequence[Block]) -> bytes:
    ending, tables = path.suffix.lower(), [block for block in blocks if isinstance(block, Table)]
    if ending not in ENDINGS:
        raise ToolError(f"{path.name} cannot be made. The formats are: {', '.join(ENDINGS)}.")
    if ending == ".xlsx":
        return _workbook(blocks)
    if ending == ".csv":
        if len(tables) != 1:
            raise ToolError(f"A CSV file holds one table, and that is {len(tables)}.")
        return as_csv(TableWidget("", tuple(tables[0].columns), tuple(map(tuple, tables[0].rows)))).encode()
    if ending in (".txt", ".md"):
        return "".join(f"{line}\n" for block in blocks for line in as_lines(block)).encode()
    if sum(len(table.columns) * len(table.rows) for table in tables) > MOST_LAID_OUT_CELLS:
        raise ToolError(f"Pages take up to {MOST_LAID_OUT_CELLS:,} cells. Make it a workbook instead.")
    if ending == ".docx":
        return _document(blocks)
    from mindloft.desk.making.pdf import as_pdf

    return as_pdf(blocks)


def as_lines(block: Block) -> list[str]:
    if isinstance(block, Table):
        return [" | ".join(row) for row in (block.columns, *block.rows)]
    return [f"{'#' * block.level or block.mark} {block.text}".lstrip()]


def _document(blocks: Sequence[Block]) -> bytes:
    import docx
    from docx.shared import Cm

    from mindloft.desk.making.charts import bar_chart

    document, output = docx.Document(), io.BytesIO()
    document.core_properties.author = document.core_properties.comments = ""
    for block in blocks:
        if isinstance(block, Paragraph):
            style = f"Heading {block.level}" if block.level else "List Bullet" if block.mark == "•" else None
            document.add_paragraph(
                fit_for_xml(block.text if style else f"{block.mark} {block.text}".lstrip()), style
            )
            continue
        table = document.add_table(0, len(block.columns), "Light List Accent 1")
        for row in (block.columns, *block.rows):
            for cell, text in zip(table.add_row().cells, row, strict=False):
                cell.text = fit_for_xml(text)
        if block.has_chart:
            document.add_picture(io.BytesIO(bar_chart(block)), Cm(15))
    document.save(output)
    return output.getvalue()


def _workbook(blocks: Sequence[Block]) -> bytes:
    """The first table shares its sheet with any text. Each further one has its own."""
    import openpyxl
    from openpyxl.styles import Font

    book, output = openpyxl.Workbook(), io.BytesIO()
    book.properties.creator = None
    sheet, row, has_table = book.active, 1, False
    for block in blocks:
        if isinstance(block, Paragraph):
            _put_text(sheet.cell(row, 1), block.text).font = Font(bold=bool(block.level))
            row += 1
            continue
        if has_table:
            sheet, row = book.create_sheet(), 1
        _put_table(sheet, row, block)
        row, has_table = row + len(block.rows) + 2, True
    book.save(output)
    return output.getvalue()


def _put_text(cell: Any, text: str) -> Any:
    cell.value = fit_for_xml(text) or None
    cell.data_type = "s"  # Or one that starts with = would be run.
    return cell


def _put_table(sheet: Any, top: int, table: Table) -> None:
    from openpyxl.chart import BarChart, Reference
    from openpyxl.comments import Comment
    from openpyxl.styles import Font, PatternFill

    for column, name in enumerate(table.columns):
        header = _put_text(sheet.cell(top, column + 1), name)
        header.font = Font(bold=True)
        longest = max(len(row[column]) for row in (table.columns, *table.rows[:200]) if row[column:])
        sheet.column_dimensions[header.column_letter].width = min(max(longest + 3, 11), 50)
    for number, row in enumerate(table.rows):
        for column, text in enumerate(row):
            cell, place = sheet.cell(top + number + 1, column + 1), (number, column)
            _put_value(cell, text, as_text=place in table.as_text)
            if text and place in table.links:
                cell.hyperlink = table.links[place]
            if place in table.doubts:
                cell.fill, cell.comment = (
                    PatternFill("solid", fgColor=_DOUBTFUL),
                    Comment(fit_for_xml(table.doubts[place]), "Mindloft"),
                )
    if table.has_chart:
        chart, bottom = BarChart(), top + len(table.rows)
        chart.add_data(Reference(sheet, 2, top, 2, bottom), titles_from_data=True)
        chart.set_categories(Reference(sheet, 1, top + 1, 1, bottom))
        chart.x_axis.delete = chart.y_axis.delete = False
        sheet.add_chart(chart, sheet.cell(top, len(table.columns) + 2).coordinate)


def _put_value(cell: Any, text: str, *, as_text: bool) -> None:
    value = text if as_text else typed(text)
    if isinstance(value, str):
        _put_text(cell, value)
        return
    cell.value = value if isinstance(value, date) else Decimal(value)
    if isinstance(value, Percentage):
        cell.number_format = "0.00%"
    elif sign := currency(text):
        cell.number_format = f'"{sign}"#,##0.00'
