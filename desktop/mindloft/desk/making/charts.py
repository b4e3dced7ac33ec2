"""A bar chart as a picture, for documents and PDFs."""

import io
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

from mindloft.core.text import shorten
from mindloft.desk.making.blocks import Table
from mindloft.memory.tables.values import parse_number

FONT = str(files("ziafont") / "fonts" / "DejaVuSans.ttf")
"""It comes with the typesetter for mathematics, and has the Latin, Greek and Cyrillic letters."""
MOST_BARS = 20
_WIDTH, _LINE, _LEFT, _RIGHT = 1400, 54, 400, 230
_BAR_COLOUR = "#4a63c8"


def bar_chart(table: Table) -> bytes:
    """A PNG of its first rows."""
    bars = [(row[0], row[1], float(parse_number(row[1]) or 0)) for row in table.rows[:MOST_BARS]]
    low, high = min(0, *(value for *_, value in bars)), max(0, *(value for *_, value in bars))
    scale = (_WIDTH - _LEFT - _RIGHT) / ((high - low) or 1)
    picture, font = Image.new("RGB", (_WIDTH, _LINE * (len(bars) + 1)), "white"), ImageFont.truetype(FONT, 26)
    pen = ImageDraw.Draw(picture)
    for number, (label, figure, value) in enumerate(bars, 1):
        middle = _LINE * number
        start, end = sorted(_LEFT + (point - low) * scale for point in (0, value))
        pen.text((_LEFT - 16, middle), shorten(label, 24), "black", font, "rm")
        pen.rectangle((start, middle - 18, end, middle + 18), _BAR_COLOUR)
        pen.text((end + 12, middle), figure, "black", font, "lm")
    output = io.BytesIO()
    picture.save(output, "PNG")
    return output.getvalue()
