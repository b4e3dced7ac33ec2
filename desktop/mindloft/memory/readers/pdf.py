"""PDFs, through PDFium, with OCR for pages whose words are only drawn."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium

from mindloft.memory.readers.jobs import (
    MOST_PAGES,
    NEEDS_PASSWORD,
    Parsed,
    Render,
    Rendered,
    UnreadableError,
    check_count,
)
from mindloft.memory.readers.layout import reading_order
from mindloft.memory.readers.left_out import counted, on_pages
from mindloft.memory.readers.pdf_annotations import fill_in, read_annotations
from mindloft.memory.readers.pdf_drawings import drawn_text, survey
from mindloft.memory.readers.pdf_lines import Line, phrases, stored_lines
from mindloft.memory.readers.pdf_tables import Grid, find_grids, join_continued
from mindloft.memory.readers.plain import unwrap
from mindloft.memory.readers.statements import find_statement
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.roles import find_roles

_MOST_REORDERED = 3000
_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_BROKEN_WORD = re.compile("[\x02\ufffe][\n ]?|(?<=[a-z])-\n(?=[a-z])")
_VIEW_PIXELS = 1700
_MARK = (255, 214, 0, 90)


def open_pdf(source: bytes | str, password: str = "") -> Any:
    try:
        return pdfium.PdfDocument(source, password=password or None)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableError(NEEDS_PASSWORD + ", and that is not it" * bool(password)) from None
        raise UnreadableError("it is damaged, cut short, or not a PDF") from None


@dataclass
class _Page:
    text: str
    printed: str
    """Line by line, as it was before paragraphs were joined and the values in tables named."""
    has_unread_picture: bool
    is_illegible: bool
    grids: list[Grid]


def read_pdf(data: bytes, name: str, password: str, report: Callable[[int, int], None]) -> Parsed:
    document = open_pdf(data, password)
    document.init_forms()
    check_count(len(document), MOST_PAGES, "pages")
    pages = []
    for number in range(len(document)):
        report(number, len(document))
        with closing(document[number]) as page:
            pages.append(_read_page(page))
    left_out = [
        *on_pages("pictures", [number for number, page in enumerate(pages, 1) if page.has_unread_picture]),
        *on_pages("what is drawn", [number for number, page in enumerate(pages, 1) if page.is_illegible]),
        *counted({"embedded file": document.count_attachments()}),
    ]
    if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        left_out.append("a form that only Adobe's reader can show")
    return Parsed([page.text for page in pages], _tables(name, pages), left_out=left_out)


def _tables(name: str, pages: list[_Page]) -> list[Table]:
    """A statement is read by its columns, unless reading it line by line finds more of it."""
    tables = join_continued(name, [page.grids for page in pages])
    by_lines = find_statement(name, [page.printed for page in pages])
    by_columns = sum(len(table.rows) for table in tables if find_roles(table).is_statement)
    if not by_lines or len(by_lines.rows) <= by_columns:
        return tables
    undated = [table for table in tables if all(column.type != "date" for column in table.columns)]
    return [by_lines, *undated]


def _read_page(page: Any) -> _Page:
    words, added, drawings = stored_lines(page), read_annotations(page), survey(page)
    lines = [phrases(line) for line in fill_in(words, added.answers)]
    printed = _in_reading_order(lines, page.get_width())
    needs_ocr = drawings.may_hold_the_text(sum(len(word.text) for line in words for word in line))
    drawn = _mended(drawn_text(page, printed)) if needs_ocr else ""
    grids = find_grids([box for line in lines for box in line])
    blocks = [unwrap(drawn), *_blocks(lines, grids, page.get_width()), *added.notes]
    return _Page(
        text="\n".join(filter(None, blocks)),
        printed=f"{drawn}\n{printed}",
        has_unread_picture=drawings.has_unread_picture and not needs_ocr,
        is_illegible=needs_ocr and not drawn and not drawings.recognised,
        grids=grids,
    )


def _blocks(lines: list[Line], grids: list[Grid], width: float) -> Iterator[str]:
    """The page's prose, with its paragraphs joined, and each table where its first cell is stored."""
    owners = {box: number for number, grid in enumerate(grids) for box in grid.boxes}
    unwritten = dict(enumerate(grids))
    prose: list[Line] = []
    for line in lines:
        if rest := [box for box in line if box not in owners]:
            prose.append(rest)
        for box in line:
            if grid := unwritten.pop(owners.get(box, -1), None):
                yield unwrap(_in_reading_order(prose, width))
                yield _mended("\n".join(grid.read("")[1]))
                prose = []
    yield unwrap(_in_reading_order(prose, width))


def _in_reading_order(lines: list[Line], width: float) -> str:
    """Text is usually stored in reading order. Where lines run across columns instead, we order them."""
    across = sum(
        second.left - first.right > first.height
        and min(first.right - first.left, second.right - second.left) > width / 5
        for line in lines
        for first, second in pairwise(line)
    )
    boxes = [box for line in lines for box in line]
    if across >= 3 and len(boxes) < _MOST_REORDERED:
        return _mended(reading_order(boxes))
    return _mended("\n".join(" ".join(box.text for box in line) for line in lines))


def _mended(text: str) -> str:
    """With ligatures spelled out, and words made whole that were broken at the end of a line."""
    text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return _BROKEN_WORD.sub("", text)


def render_page(job: Render) -> Rendered | None:
    """None if the quote is not in the page's own text, as on a scan."""
    from PIL import ImageDraw

    page = open_pdf(job.file)[job.page - 1]
    bitmap = page.render(scale=_VIEW_PIXELS / max(page.get_size()))
    picture, place = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
    if not job.quote:
        return Rendered(_png(picture), 0.0)
    text = page.get_textpage()
    # Compared by letters alone, since the stored text has had its lines joined and its hyphens removed.
    letters = [
        (letter, n)
        for n in range(text.count_chars())
        for letter in unicodedata.normalize("NFKC", chr(pdfium.raw.FPDFText_GetUnicode(text, n)))
        if letter.isalnum()
    ]
    wanted = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", job.quote)))
    start = "".join(letter for letter, _ in letters).find(wanted) if wanted else -1
    if start < 0:
        return None
    first, last = letters[start][1], letters[start + len(wanted) - 1][1]
    pen, highest = ImageDraw.Draw(picture, "RGBA"), picture.height
    for n in range(text.count_rects(first, last - first + 1)):
        left, bottom, right, top = text.get_rect(n)
        xs, ys = (sorted(each) for each in zip(place(left, top), place(right, bottom), strict=True))
        pen.rectangle((xs[0] - 3, ys[0] - 3, xs[1] + 3, ys[1] + 3), _MARK)
        highest = min(highest, ys[0])
    return Rendered(_png(picture), highest / picture.height)


def _png(picture: Any) -> bytes:
    output = io.BytesIO()
    picture.save(output, "PNG", compress_level=1)
    return output.getvalue()
