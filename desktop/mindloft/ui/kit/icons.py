"""Icons from the Phosphor font that QtAwesome ships. Importing QtAwesome itself would load a dozen fonts."""

import functools
import importlib.util
from pathlib import Path

import msgspec
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPainter, QPixmap

_FILL = 0.875
"""How much of its square a glyph takes."""


@functools.cache
def _font() -> tuple[str, dict[str, str]]:
    package = importlib.util.find_spec("qtawesome")
    assert package
    folder = Path(package.origin or "").with_name("fonts")
    number = QFontDatabase.addApplicationFont(str(next(folder.glob("phosphor*.ttf"))))
    codes = msgspec.json.decode(next(folder.glob("phosphor*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(number)[0], codes


def paint_glyph(painter: QPainter, area: QRect, name: str, colour: str) -> None:
    family, codes = _font()
    font = QFont(family)
    font.setPixelSize(round(area.height() * _FILL))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))


@functools.cache
def glyph_pixmap(name: str, colour: str, side: int) -> QPixmap:
    """At the scale of the sharpest screen."""
    scale = max((each.devicePixelRatio() for each in QGuiApplication.screens()), default=1)
    pixmap = QPixmap(round(side * scale), round(side * scale))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_glyph(painter, pixmap.rect(), name, colour)
    pixmap.setDevicePixelRatio(scale)
    return pixmap


def glyph_icon(name: str, side: int, colour: str, checked: str, disabled: str) -> QIcon:
    icon = QIcon(glyph_pixmap(name, colour, side))
    icon.addPixmap(glyph_pixmap(name, colour, side), QIcon.Mode.Selected)
    icon.addPixmap(glyph_pixmap(name, checked, side), QIcon.Mode.Normal, QIcon.State.On)
    icon.addPixmap(glyph_pixmap(name, disabled, side), QIcon.Mode.Disabled)
    return icon
