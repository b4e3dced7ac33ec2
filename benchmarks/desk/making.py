"""Making the cases' files and reading them back, with no code of the product's."""

import csv
import functools
import io
import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pypdfium2
from reportlab.pdfgen.canvas import Canvas

from benchmarks.specimens import draw_lines

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


@functools.cache
def rendered(text: str, suffix: str, *, as_picture: bool = False) -> bytes:
    """The same text gives the same bytes, so that duplicates are duplicates."""
    output, lines = io.BytesIO(), text.strip("\n").split("\n")
    if suffix == ".pdf":
        canvas = Canvas(output)
        for number, line in enumerate(lines):
            canvas.drawString(60, 790 - 18 * number, line)
        canvas.save()
    elif suffix == ".docx":
        document = docx.Document()
        for line in lines:
            document.add_paragraph(line)
        document.save(output)
    elif suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in csv.reader(lines):
            book.active.append([float(cell) if _NUMBER.fullmatch(cell) else cell or None for cell in row])
        book.save(output)
    elif as_picture and suffix == ".png":
        draw_lines([(line, "") for line in lines], 1100, 26).save(output, "PNG")
    else:
        return text.encode()
    return output.getvalue()


def lay_out(folder: Path, files: Iterable[Mapping[str, Any]], *, as_pictures: bool = False) -> None:
    for file in files:
        path = folder / file["path"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(rendered(file["text"], path.suffix.lower(), as_picture=as_pictures))
        moment = datetime.fromisoformat(f"{file.get('modified', '2026-12-20')}T12:00").timestamp()
        os.utime(path, (moment, moment))


def in_sight(folder: Path) -> dict[str, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _spelled(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    return f"{value:.12g}" if isinstance(value, float) else "" if value is None else str(value)


def grid_of(name: str, data: bytes) -> list[list[str]]:
    """A workbook's first sheet, with each formula as its saved result. Empty cells at the ends go."""
    if name.lower().endswith(".xlsx"):
        sheet = openpyxl.load_workbook(io.BytesIO(data), data_only=True).worksheets[0]
        rows = [list(map(_spelled, row)) for row in sheet.iter_rows(values_only=True)]
    else:
        rows = list(csv.reader(data.decode("utf-8-sig").splitlines()))
    for cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    while rows and not rows[-1]:
        rows.pop()
    return rows


def text_of(name: str, data: bytes) -> str:
    suffix = Path(name).suffix.lower()
    if suffix == ".pdf":
        pages = pypdfium2.PdfDocument(data)
        return "\n".join(page.get_textpage().get_text_range() for page in pages)
    if suffix == ".docx":
        paragraphs = docx.Document(io.BytesIO(data)).element.xpath("//w:p")
        return "\n".join(paragraph.text for paragraph in paragraphs)
    if suffix == ".xlsx":
        return "\n".join(",".join(row) for row in grid_of(name, data))
    return data.decode("utf-8-sig", errors="replace")
