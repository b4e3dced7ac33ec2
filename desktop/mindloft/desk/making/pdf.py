"""Blocks laid out on the pages of a PDF."""

import io
import unicodedata
from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from reportlab import platypus
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

from mindloft.core.errors import ToolError
from mindloft.desk.making.blocks import Block, Paragraph, Table
from mindloft.desk.making.charts import FONT, bar_chart

_FACE = "DejaVuSans"
_SIZES = {0: 10.5, 1: 18.0, 2: 14.0}
_MOST_UPRIGHT_COLUMNS, _MOST_COLUMNS = 6, 20
_MARGIN = 56
_TABLE_STYLE = [
    ("GRID", (0, 0), (-1, -1), 0.4, "#b8bcc8"),
    ("BACKGROUND", (0, 0), (-1, 0), "#e6e9f5"),
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
]


def as_pdf(blocks: Sequence[Block]) -> bytes:
    font, output = TTFont(_FACE, FONT), io.BytesIO()
    registerFont(font)
    widest = max((len(block.columns) for block in blocks if isinstance(block, Table)), default=0)
    if widest > _MOST_COLUMNS:
        raise ToolError(f"A page takes up to {_MOST_COLUMNS} columns, and that table has {widest}.")
    size = landscape(A4) if widest > _MOST_UPRIGHT_COLUMNS else A4
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    document = platypus.SimpleDocTemplate(output, pagesize=size, **margins)
    document.build([part for block in blocks for part in _laid_out(block, font, document.width)])
    return output.getvalue()


def _laid_out(block: Block, font: Any, width: float) -> list[Any]:
    if isinstance(block, Paragraph):
        return [_text(f"{block.mark} {block.text}", font, _SIZES.get(block.level, 12))]
    cells = [[_text(cell, font, 9) for cell in row] for row in (block.columns, *block.rows)]
    widths = [min(width / len(block.columns), 160)] * len(block.columns)
    table = platypus.LongTable(cells, widths, style=_TABLE_STYLE, repeatRows=1, hAlign="LEFT", splitInRow=1)
    parts = [table, platypus.Spacer(0, 12)]
    if block.has_chart:
        parts.append(platypus.Image(io.BytesIO(bar_chart(block)), width, 400, kind="proportional"))
    return parts


def _text(text: str, font: Any, size: float) -> Any:
    """Letters that the font lacks, or that run from the right, would come out wrong."""
    for letter in set(text):
        is_drawn = ord(letter) in font.face.charToGlyph and unicodedata.bidirectional(letter) not in (
            "R",
            "AL",
        )
        if not is_drawn and not letter.isspace():
            raise ToolError(f"“{letter}” cannot be set in a PDF here. Make it a Word document instead.")
    style = ParagraphStyle("", fontName=_FACE, fontSize=size, leading=size * 1.35, spaceAfter=size * 0.6)
    return platypus.Paragraph(escape(text), style)
