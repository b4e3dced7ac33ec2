"""PDFs, through PDFium, with OCR for pages that are pictures."""

import io
import re
import unicodedata
from collections.abc import Callable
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
from mindloft.memory.readers.layout import Box, reading_order
from mindloft.memory.readers.ocr import PIXELS, recognise
from mindloft.memory.readers.plain import unwrap
from mindloft.memory.readers.statements import find_statement

_SCAN_BELOW_CHARACTERS = 25
_VIEW_PIXELS = 1700
_MARK = (255, 214, 0, 90)


def open_pdf(source: bytes | str, password: str = "") -> Any:
    try:
        return pdfium.PdfDocument(source, password=password or None)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableError(NEEDS_PASSWORD + ", and that is not it" * bool(password)) from None
        raise UnreadableError("it is damaged, cut short, or not a PDF") from None


def read_pdf(data: bytes, name: str, password: str, report: Callable[[int, int], None]) -> Parsed:
    document = open_pdf(data, password)
    check_count(len(document), MOST_PAGES, "pages")
    pages = []
    for number in range(len(document)):
        report(number, len(document))
        page = document[number]
        text = _embedded_text(page)
        if len(text.strip()) < _SCAN_BELOW_CHARACTERS and any(
            page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
        ):
            text = recognise(_picture(page, PIXELS)) or text
        page.close()
        text = re.sub(
            "[\ufb00-\ufdff\ufe70-\ufefc]+", lambda match: unicodedata.normalize("NFKC", match[0]), text
        )
        pages.append(re.sub("[\x02\ufffe]\n?|(?<=[a-z])-\n(?=[a-z])", "", text.replace("\r\n", "\n")))
    statement = find_statement(name, pages)
    return Parsed([unwrap(page) for page in pages], [statement] if statement else [])


def _embedded_text(page: Any) -> str:
    """Text is usually stored in reading order. Where lines run across columns instead, we order them."""
    text = page.get_textpage()
    rectangles = [text.get_rect(n) for n in range(min(text.count_rects(), 3000))]
    wide = page.get_width() / 5
    across = sum(
        abs(a[1] - b[1]) < (a[3] - a[1]) / 2
        and b[0] - a[2] > a[3] - a[1]
        and min(a[2] - a[0], b[2] - b[0]) > wide
        for a, b in pairwise(rectangles)
    )
    if across < 3 or len(rectangles) == 3000:
        return str(text.get_text_range())
    boxes = [Box(text.get_text_bounded(*r).strip(), r[0], -r[3], r[2], -r[1]) for r in rectangles]
    return reading_order([box for box in boxes if box.text])


def _picture(page: Any, longest_side: int) -> Any:
    return page.render(scale=longest_side / max(page.get_size())).to_pil()


def render_page(job: Render) -> Rendered | None:
    """None if the quote is not in the page's own text, as on a scan."""
    from PIL import ImageDraw

    page = open_pdf(job.file)[job.page - 1]
    bitmap = page.render(scale=_VIEW_PIXELS / max(page.get_size()))
    picture, place = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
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
    output = io.BytesIO()
    picture.save(output, "PNG", compress_level=1)
    return Rendered(output.getvalue(), highest / picture.height)
