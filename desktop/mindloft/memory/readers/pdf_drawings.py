"""What a PDF page shows besides its own text, and reading the words in that by OCR."""

from dataclasses import dataclass
from typing import Any

from pypdfium2 import raw

from mindloft.memory.readers.ocr import PIXELS, recognise

_NO_TEXT, _LITTLE_TEXT = 25, 400
"""In characters. A stamp, a page number and a signing service's line come to less than the second."""
_SCAN, _WORTH_NAMING = 0.4, 0.03
"""As shares of the page's area."""
_SEGMENTS_OF_A_WORD, _SEGMENTS_OF_A_LETTER = 60, 10
_SEGMENTS_OF_A_RECTANGLE = 6


@dataclass
class Drawings:
    pictured: float = 0.0
    """The share of the page that pictures cover."""
    segments: int = 0
    """In shapes other than lines and rectangles. Letters drawn as outlines are such shapes."""
    recognised: bool = False
    """Whether it has unseen text, which a scanner's own OCR lays over the picture."""

    def may_hold_the_text(self, characters: int) -> bool:
        """``characters`` is how many the page has as text."""
        outlined = self.segments > _SEGMENTS_OF_A_WORD + _SEGMENTS_OF_A_LETTER * characters
        if characters < _NO_TEXT:
            return outlined or self.pictured > 0
        return characters < _LITTLE_TEXT and not self.recognised and (outlined or self.pictured > _SCAN)

    @property
    def has_unread_picture(self) -> bool:
        return self.pictured > _WORTH_NAMING and not self.recognised


def survey(page: Any) -> Drawings:
    found, area = Drawings(), max(page.get_width() * page.get_height(), 1)
    for drawn in page.get_objects():
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            found.pictured += _area(drawn) / area
        elif drawn.type == raw.FPDF_PAGEOBJ_TEXT:
            found.recognised |= raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif drawn.type == raw.FPDF_PAGEOBJ_PATH:
            segments = raw.FPDFPath_CountSegments(drawn)
            found.segments += segments if segments > _SEGMENTS_OF_A_RECTANGLE else 0
    return found


def _area(drawn: Any) -> float:
    """A picture is a unit square, stretched by its own matrix and by that of each form around it."""
    matrix = drawn.get_matrix()
    stretch = float(abs(matrix.a * matrix.d - matrix.b * matrix.c))
    return stretch if drawn.container is None else stretch * _area(drawn.container)


def drawn_text(page: Any, own_text: str) -> str:
    """The words that are only drawn. The page's own text is hidden first, in memory, and stays hidden."""
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    bitmap = page.render(scale=PIXELS / max(page.get_size()), draw_annots=False, may_draw_forms=False)
    known = set(map(_letters, own_text.splitlines()))  # Some scanners put their text behind the picture.
    return "\n".join(line for line in recognise(bitmap.to_pil()).splitlines() if _letters(line) not in known)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
