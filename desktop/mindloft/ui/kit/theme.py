"""Applies resources/themes/ to the application, in light or dark."""

import functools
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QPlainTextEdit, QTextEdit, QWidget

from mindloft.core.folders import RESOURCES
from mindloft.store.settings import Setting
from mindloft.ui.kit.icons import glyph_icon, glyph_pixmap

THEME = Setting("theme", str, "system")
TEXT_SIZE = Setting("text_size", float, 1.0)
TEXT_SIZES = (0.9, 1.0, 1.15, 1.3, 1.5)
VALUES = tomllib.loads((RESOURCES / "themes" / "theme.toml").read_text("utf-8"))
SIZES: dict[str, int] = VALUES["sizes"]
GRID = SIZES["grid"]

_SMALLEST_POINTS = 10.0
_PALETTE = {
    QPalette.ColorRole.Window: "background",
    QPalette.ColorRole.Base: "raised",
    QPalette.ColorRole.AlternateBase: "side",
    QPalette.ColorRole.Button: "raised",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.PlaceholderText: "muted",
    QPalette.ColorRole.Highlight: "accent",
    QPalette.ColorRole.HighlightedText: "on_accent",
    QPalette.ColorRole.Link: "accent",
}


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self._app = app
        self._choice = THEME.default
        self.colours: dict[str, str] = {}
        self._sheet, self._building = "", False
        app.setStyle("Fusion")
        font = app.font()
        font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_POINTS))
        app.setFont(font)
        self._points, self._scale = font.pointSizeF(), 1.0
        app.styleHints().colorSchemeChanged.connect(lambda: self.apply(self._choice, self._scale))

    def apply(self, choice: str, scale: float = 1.0) -> None:
        """``choice`` is light, dark or system."""
        self._choice = choice
        system_dark = self._app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = VALUES["dark" if choice == "dark" or (choice != "light" and system_dark) else "light"]
        if colours is self.colours and scale == self._scale:
            return
        edits = self._resize_text(scale)
        self.colours = colours
        palette = QPalette()
        for role, name in _PALETTE.items():
            palette.setColor(role, self.colour(name))
        self._app.setPalette(palette)
        points = self._app.font().pointSizeF()
        fonts = {"small_points": points * 0.9, "heading_points": points * 1.2, "title_points": points * 1.8}
        fonts["rail_points"] = self._points * 0.9  # The rail does not widen.
        sheet = Template((RESOURCES / "themes" / "style.qss").read_text("utf-8"))
        tick = RESOURCES / "icons" / f"tick-{'dark' if colours is VALUES['dark'] else 'light'}.svg"
        self._sheet = sheet.substitute({**SIZES, **colours, **fonts}, tick=tick.as_posix())
        self._put_on_sheet()
        for edit, font in edits.items():
            edit.setFont(font)
        for widget in self._app.allWidgets():
            if isinstance(widget, QAbstractButton | QLabel) and widget.property("glyph"):
                self.decorate(widget, widget.property("glyph"), widget.property("tint"))
        self.changed.emit()

    @contextmanager
    def building(self) -> Iterator[None]:
        """Hold a new style sheet back meanwhile: under one, Qt restyles a widget each time it is nested."""
        self._building = True
        try:
            yield
        finally:
            self._building = False
            self._put_on_sheet()

    def _put_on_sheet(self) -> None:
        if self._sheet and not self._building:
            sheet, self._sheet = self._sheet, ""
            self._app.setStyleSheet(sheet)

    def _resize_text(self, scale: float) -> dict[QWidget, QFont]:
        """Returns the widgets that have fonts of their own, with what those are to become."""
        if scale == self._scale:
            return {}
        edits = (each for each in self._app.allWidgets() if isinstance(each, QTextEdit | QPlainTextEdit))
        own: dict[QWidget, QFont] = {each: QFont(each.font()) for each in edits}
        for font in own.values():
            font.setPointSizeF(font.pointSizeF() * scale / self._scale)
        font, self._scale = self._app.font(), scale
        font.setPointSizeF(self._points * scale)
        self._app.setFont(font)
        return own

    def colour(self, name: str) -> QColor:
        return QColor(self.colours[name])

    def icon(self, glyph: str, tint: str = "muted", side: int = 16) -> QIcon:
        return glyph_icon(glyph, side, self.colours[tint], self.colours["accent"], self.colours["faint"])

    def decorate(self, widget: QAbstractButton | QLabel, glyph: str, tint: str = "muted") -> None:
        """Give a widget an icon that follows the theme."""
        widget.setProperty("glyph", glyph)
        widget.setProperty("tint", tint)
        if isinstance(widget, QLabel):
            widget.setPixmap(glyph_pixmap(glyph, self.colours[tint], SIZES["icon"]))
        else:
            widget.setIcon(self.icon(glyph, tint, widget.iconSize().width()))

    def reading_font(self) -> QFont:
        font = self._app.font()
        font.setPointSizeF(font.pointSizeF() * 1.08)
        return font

    def code_font(self) -> QFont:
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self._app.font().pointSizeF() * 0.95)
        return font


@functools.cache
def theme() -> Theme:
    return Theme()
