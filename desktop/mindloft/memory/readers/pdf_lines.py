"""A PDF page's own text, as lines of words that know where they stand."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium

from mindloft.core.limits import check_characters
from mindloft.memory.readers.layout import Box

Line = list[Box]

_WORD_OR_BREAK = re.compile("[^ \t\r\n\x00\x02\ufffe]+[\x02\ufffe]?|\n")
"""PDFium gives one of the last two marks for a hyphen that ends a line."""
_HYPHENS = ("\x02", "\ufffe")
_WIDEST_SPACE = 0.7
"""As a share of the line's height. A wider gap lies between two cells or columns."""


def placed(text: str, rectangle: Sequence[float], rotation: int) -> Box:
    """From a PDF's left, bottom, right and top to a box on the page as it is shown."""
    left, bottom, right, top = rectangle
    left, right, bottom, top = min(left, right), max(left, right), min(bottom, top), max(bottom, top)
    edges = {
        90: (bottom, left, top, right),
        180: (-right, bottom, -left, top),
        270: (-top, -right, -bottom, -left),
    }
    return Box(text, *edges.get(rotation, (left, -top, right, -bottom)))


def stored_lines(page: Any) -> list[Line]:
    """In the order in which the file holds them."""
    text, rotation = page.get_textpage(), page.get_rotation()
    check_characters(count := text.count_chars())
    codes = (pdfium.raw.FPDFText_GetUnicode(text.raw, number) for number in range(count))
    characters = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    lines: list[Line] = [[]]
    for match in _WORD_OR_BREAK.finditer(characters):
        if match[0] != "\n":
            first, last = (text.get_charbox(at, loose=True) for at in (match.start(), match.end() - 1))
            corners = (*map(min, first[:2], last[:2]), *map(max, first[2:], last[2:]))
            word = match[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            box = placed(word, corners, rotation)
            if not lines[-1] and len(lines) > 1 and lines[-2] and _runs_on(lines[-2][-1], box):
                lines.pop()
            lines[-1].append(box)
        if match[0].endswith(("\n", *_HYPHENS)):
            lines.append([])
    return [line for line in lines if line]


def _runs_on(before: Box, word: Box) -> bool:
    """PDFium ends a line at a raised figure, as in km² or a footnote's mark."""
    height = max(before.height, word.height)
    return (
        word.top < before.bottom and before.top < word.bottom and abs(word.left - before.right) < height / 2
    )


def phrases(words: Line) -> Line:
    """A line's words joined, except across the wide gaps."""
    groups = [[words[0]]]
    for before, word in pairwise(words):
        gap = max(word.left - before.right, before.left - word.right)
        if gap > _WIDEST_SPACE * max(word.height, before.height):
            groups.append([])
        groups[-1].append(word)
    return [_joined(group) for group in groups]


def _joined(words: Line) -> Box:
    return Box(
        " ".join(word.text for word in words),
        min(word.left for word in words),
        min(word.top for word in words),
        max(word.right for word in words),
        max(word.bottom for word in words),
    )
