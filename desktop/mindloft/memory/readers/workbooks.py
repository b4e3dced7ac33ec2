"""Workbooks: XLSX through openpyxl, which knows the cells' formats, and XLS and ODS through calamine."""

import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from functools import partial
from typing import IO, Any

from mindloft.memory.readers import jobs
from mindloft.memory.readers.archives import OLD_CONTAINER, open_archive
from mindloft.memory.readers.jobs import Parsed, check_count
from mindloft.memory.readers.left_out import unread_members
from mindloft.memory.readers.office import add_sheet
from mindloft.memory.readers.plain import read_csv
from mindloft.memory.tables.values import currency, parse_number

_SHEETS = "xl/worksheets/"
_UNSAVED_RESULT = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_MOST_COLUMNS = 1000
_LAST_ROW = 1_048_576

Merge = tuple[int, int, int]
"""A merged cell's column, and its first and last rows, all from 0."""


def read_xlsx(data: bytes, name: str) -> Parsed:
    import openpyxl

    archive = open_archive(data, streamed=_SHEETS)
    book = formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    markup = (archive.open(member) for member in archive.namelist() if member.startswith(_SHEETS))
    # Programs that write workbooks often leave the formulas for Excel to work out.
    if any(_UNSAVED_RESULT.search(block) for file in markup for block in _overlapping_blocks(file)):
        formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    parsed = Parsed([], left_out=unread_members(archive.namelist()))
    for sheet, written in zip(book.worksheets, formulas.worksheets, strict=True):
        cells = _sheet_rows(sheet)
        if written is not sheet:
            cells = map(_with_formulas, cells, _sheet_rows(written))
        rows = ([_spelled(cell.value, cell.number_format or "") for cell in row] for row in cells)
        add_sheet(parsed, sheet.title, _grid(rows, _xlsx_merges(sheet)))
    return parsed


def read_grids(data: bytes) -> dict[str, list[list[str]]]:
    """Each sheet of an XLSX file by its title, with every cell at its own address."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    return {
        sheet.title: [
            [_spelled(cell.value, cell.number_format or "") for cell in row] for row in _sheet_rows(sheet)
        ]
        for sheet in book.worksheets
    }


def read_xls(data: bytes, name: str) -> Parsed:
    """Banks give that name to other exports too."""
    if data.startswith(OLD_CONTAINER):
        return _read_with_calamine(data, None)
    if data.startswith(b"PK"):
        return read_xlsx(data, name)
    if b"<table" not in data.lower():
        return read_csv(data, name)
    from mindloft.memory.readers.web import read_web_tables

    return read_web_tables(data, name)


def read_ods(data: bytes, name: str) -> Parsed:
    archive = open_archive(data)
    parsed = _read_with_calamine(data, _ods_merges(archive.read("content.xml")))
    parsed.left_out = unread_members(archive.namelist())
    return parsed


def _read_with_calamine(data: bytes, merges: dict[str, list[Merge]] | None) -> Parsed:
    from python_calamine import load_workbook

    book, parsed = load_workbook(io.BytesIO(data)), Parsed([])
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title, load_merged_cells=merges is None)
        check_count(sheet.total_width, _MOST_COLUMNS, "columns in a sheet")
        ranges = (sheet.merged_cell_ranges or []) if merges is None else []
        own = merges[title] if merges else [(first[1], first[0], last[0]) for first, last in ranges]
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = ([_spelled(getattr(value, "value", value)) for value in row] for row in values)
        add_sheet(parsed, title, _grid(rows, own))
    return parsed


def _grid(rows: Iterable[list[str]], merges: Iterable[Merge]) -> list[list[str]]:
    """A label that is merged over several rows belongs to each. A figure does not, or it would add up."""
    last_rows = {(column, first): last for column, first, last in merges if last > first}
    spanning: dict[int, tuple[str, int]] = {}
    grid: list[list[str]] = []
    count = 0
    for number, row in enumerate(rows):
        if not any(row):
            grid += [[]] if grid and grid[-1] else []
            continue
        for column, cell in enumerate(row if last_rows else []):
            if (column, number) in last_rows and parse_number(cell) is None:
                spanning[column] = cell, last_rows[column, number]
        spanning = {column: span for column, span in spanning.items() if span[1] >= number}
        for column, (label, _) in spanning.items():
            row += [""] * (column + 1 - len(row))
            row[column] = label
        grid.append(row)
        count += 1
        check_count(count, jobs.MOST_ROWS, "rows in a sheet")
    return grid


def _overlapping_blocks(file: IO[bytes]) -> Iterator[bytes]:
    seen = b""
    with file:
        for block in iter(partial(file.read, 1 << 20), b""):
            seen = seen[-60:] + block
            yield seen


def _xlsx_merges(sheet: Any) -> list[Merge]:
    """openpyxl leaves them out when it streams a sheet."""
    from openpyxl.utils import column_index_from_string

    return [
        (column_index_from_string(letters.decode()) - 1, int(first) - 1, int(last) - 1)
        for block in _overlapping_blocks(sheet._get_source())
        for letters, first, last in _MERGED.findall(block)
    ]


def _ods_merges(content: bytes) -> dict[str, list[Merge]]:
    """By sheet. calamine does not report them, and would expand repeated cells whatever their number."""
    from defusedxml.ElementTree import fromstring

    merges: dict[str, list[Merge]] = {}
    for sheet in fromstring(content).iter(f"{_ODS}table"):
        own = merges[sheet.get(f"{_ODS}name", "")] = []
        number = 0
        for row in sheet.iter(f"{_ODS}table-row"):
            column, repeats = 0, int(row.get(f"{_ODS}number-rows-repeated", 1))
            for cell in row:
                if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    own.append((column, number, number + height - 1))
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                if len(cell):
                    check_count(column, _MOST_COLUMNS, "columns in a sheet")
                    check_count(number + repeats, jobs.MOST_ROWS, "rows in a sheet")
            number += repeats
    return merges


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


def _spelled(value: object, style: str = "") -> str:
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time.min else value.isoformat(" ", "minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(getattr(value, "text", value))  # An array formula has text.
    if "%" in style:
        return f"{value * 100:.12g}%"
    digits = f"{value:.15g}"
    if len(digits.partition(".")[2]) == 3:
        digits += "0"  # Or 1.234 could be read as a thousand and more.
    return currency(style.replace("[$", "[")) + digits
