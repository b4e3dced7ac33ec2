"""Applies resources/themes/ to the application, in light or dark."""

import functools
import tomllib
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from mindloft.core.folders import RESOURCES
from mindloft.store.settings import Setting

THEME = Setting("theme", str, "system")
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
        app.setStyle("Fusion")
        font = app.font()
        font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_POINTS))
        app.setFont(font)
        app.styleHints().colorSchemeChanged.connect(lambda: self.apply(self._choice))

    def apply(self, choice: str) -> None:
        """``choice`` is light, dark or system."""
        self._choice = choice
        system_dark = self._app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = VALUES["dark" if choice == "dark" or (choice != "light" and system_dark) else "light"]
        if colours is self.colours:
            return
        self.colours = colours
        palette = QPalette()
        for role, name in _PALETTE.items():
            palette.setColor(role, self.colour(name))
        self._app.setPalette(palette)
        points = self._app.font().pointSizeF()
        fonts = {"small_points": points * 0.9, "heading_points": points * 1.2, "title_points": points * 1.8}
        sheet = Template((RESOURCES / "themes" / "style.qss").read_text("utf-8"))
        self._app.setStyleSheet(sheet.substitute({**SIZES, **colours, **fonts}))
        for widget in self._app.allWidgets():
            if isinstance(widget, QAbstractButton | QLabel) and widget.property("glyph"):
                self.decorate(widget, widget.property("glyph"), widget.property("tint"))
        self.changed.emit()

    def colour(self, name: str) -> QColor:
        return QColor(self.colours[name])

    def icon(self, glyph: str, tint: str = "muted") -> QIcon:
        """An icon from the Phosphor set."""
        on, disabled = self.colours["accent"], self.colours["faint"]
        icon: QIcon = qtawesome.icon(
            f"ph.{glyph}", color=self.colours[tint], color_on=on, color_disabled=disabled
        )
        return icon

    def decorate(self, widget: QAbstractButton | QLabel, glyph: str, tint: str = "muted") -> None:
        """Give a widget an icon that follows the theme."""
        widget.setProperty("glyph", glyph)
        widget.setProperty("tint", tint)
        if isinstance(widget, QLabel):
            widget.setPixmap(self.icon(glyph, tint).pixmap(SIZES["icon"]))
        else:
            widget.setIcon(self.icon(glyph, tint))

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
