"""Drawing LaTeX as pictures that sit on a line of text."""

import math
import re
import threading
from dataclasses import dataclass

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF, QImage, QPainter

from mindloft.ui.markdown.rendering import Formula

_POINTS = 20
_ENLARGED = 1.15
"""The maths font looks smaller than a sans-serif one of the same size."""
_INK = "#010203"
_LONGEST, _MOST_KEPT, _LARGEST_SIDE = 2000, 2000, 4000
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|gathered|gather\*?|split|eqnarray\*?)\}")
_SIGN = re.compile(r"(?<=[=(\[,<>])\s*-")
"""A minus here is a sign, which the library would space as a subtraction."""
_EQUATION = re.compile(r"\\(?:begin|end)\{equation\*?\}")


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: float
    above: float
    below: float
    """Its height on either side of the baseline."""


drawings: dict[Formula, Drawing | None] = {}
"""None stands for one that could not be typeset."""
_drawing = threading.Lock()


def typeset(formulas: list[Formula]) -> None:
    """Fills ``drawings``. Too slow for the window's thread."""
    with _drawing:
        if len(drawings) > _MOST_KEPT:
            drawings.clear()
        for formula in formulas:
            if formula not in drawings:
                drawings[formula] = _draw(formula) if len(formula.tex) <= _LONGEST else None


def _draw(formula: Formula) -> Drawing | None:
    from ziamath.config import config
    from ziamath.zmath import Latex

    config.svg2 = False  # Qt reads only SVG 1.
    tex = _ALIGNED.sub(r"\\\1{align*}", _EQUATION.sub("", _SIGN.sub("{-}", formula.tex)))
    try:
        drawn = Latex(tex, size=_POINTS, inline=not formula.display, color=_INK)
        box = drawn.svgxml().attrib["viewBox"]
        svg = drawn.svg()
    except Exception:  # noqa: BLE001 - bad LaTeX raises errors of a dozen unrelated types
        return None
    _, top, width, height = map(float, box.split())
    fits = 0 < width < _LARGEST_SIDE and 0 < height < _LARGEST_SIDE
    return Drawing(svg, width, -top, height + top) if fits else None


def picture_of(drawing: Drawing, font: QFont, colour: str, sharpness: float) -> QImage:
    """Padded so that its baseline meets the text's when Qt centres it on the line."""
    from PySide6.QtSvg import QSvgRenderer

    scale = QFontInfo(font).pixelSize() * _ENLARGED / _POINTS
    axis = QFontMetricsF(font).xHeight() / 4
    half = math.ceil(max(drawing.above * scale - axis, drawing.below * scale + axis))
    width = math.ceil(drawing.width * scale)
    image = QImage(round(width * sharpness), round(2 * half * sharpness), QImage.Format.Format_ARGB32)
    image.setDevicePixelRatio(sharpness)
    image.fill(Qt.GlobalColor.transparent)
    top, height = half + axis - drawing.above * scale, (drawing.above + drawing.below) * scale
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        renderer = QSvgRenderer(QByteArray(drawing.svg.replace(_INK, colour).encode()))
        renderer.render(painter, QRectF(0, top, drawing.width * scale, height))
    return image
