"""Markdown as one document, so that a selection can run from its first word to its last."""

import asyncio
from html import escape
from string import Template

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QImage, QResizeEvent, QTextCursor, QWheelEvent
from shiboken6 import isValid

from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.text_view import TextView
from mindloft.ui.kit.theme import GRID, SIZES, theme
from mindloft.ui.markdown import copying, typesetting
from mindloft.ui.markdown.boxes import Boxes
from mindloft.ui.markdown.code import can_colour, highlight, load_lexer
from mindloft.ui.markdown.rendering import Code, Formula, Painters, render, settled_length

_STYLE = Template("""
    p, ul, ol, table, blockquote { margin-top: 0; margin-bottom: ${grid}px; }
    table { margin-top: ${grid}px; }
    li ul, li ol { margin-bottom: 0; }
    p, li { line-height: ${line}px; -qt-line-height-type: minimum; }
    h1, h2 { font-size: large; }
    h3, h4, h5, h6 { font-size: medium; }
    h1, h2, h3, h4, h5, h6 { font-weight: 600; margin-top: ${grid}px; margin-bottom: 4px; }
    strong { font-weight: 600; }
    code { font-family: "$mono"; background-color: $hover; }
    blockquote { color: $muted; margin-left: 16px; }
    table { border-collapse: collapse; }
    td, th { border: 1px solid $border; }
    th { background-color: $sunken; text-align: left; }
    td.code { background-color: $sunken; padding: ${heading}px 12px 12px 12px; }
    div.code { font-family: "$mono"; font-size: ${code_points}pt; white-space: pre-wrap; }
    a { color: $accent; }
""")
_MOST_FORMULAS = 300
_JOINT = "\u200b"


class MarkdownView(TextView):
    def __init__(self, *, maths: bool = True) -> None:
        """Text that code wrote around a user's own words has no ``maths``."""
        super().__init__("Reply")
        self._maths = maths
        self._text, self._growing = "", False
        self._settled = ""
        """The start of a growing text, which is not laid out again."""
        self._settled_at, self._settled_codes = 0, 0
        self._codes: list[Code] = []
        self._formulas: dict[Formula, str] = {}
        """Each with the name of its picture."""
        self._preparing: asyncio.Task[None] | None = None
        self._boxes = Boxes(self)
        self.setUndoRedoEnabled(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalScrollBar().valueChanged.connect(lambda: self.horizontalScrollBar().setValue(0))
        self._dress()
        theme().changed.connect(self._restyle)

    def show_text(self, text: str, *, growing: bool = False) -> None:
        """While a text is ``growing``, only its end is laid out again: the model needs the cores."""
        if not text.startswith(self._settled) or not (growing or self.textCursor().hasSelection()):
            self._settled = ""
        self._text, self._growing = text, growing
        tail = text[len(self._settled) :]
        if growing and (length := settled_length(tail)):
            self._replace_tail(tail[:length])
            self._settled, tail = self._settled + tail[:length], tail[length:]
            self._settled_at, self._settled_codes = self.document().characterCount() - 1, len(self._codes)
        self._replace_tail(tail)
        self._boxes.arrange(self._codes)
        self._prepare_later()

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        formula = self._formula(QUrl(name).toString())
        if formula and (drawing := typesetting.drawings.get(formula)):
            sharpness = max(self.devicePixelRatioF(), 2.0)
            return typesetting.picture_of(drawing, self.font(), theme().colours["text"], sharpness)
        return super().loadResource(kind, name)

    def createMimeDataFromSelection(self) -> QMimeData:
        def source_of(name: str) -> str:
            return formula.source if (formula := self._formula(name)) else ""

        return copying.selected(self.textCursor().selection(), source_of)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._boxes.arrange(self._codes)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if shifted or abs(turn.x()) > abs(turn.y()):
            self._boxes.scroll_sideways(event.position(), turn.x() or turn.y())
        else:
            event.ignore()

    def _replace_tail(self, markdown: str) -> None:
        del self._codes[self._settled_codes if self._settled else 0 :]
        html = render(markdown, Painters(self._paint_code, self._paint_formula), maths=self._maths)
        if not self._settled:
            self.setHtml(html)
            return
        cursor = QTextCursor(self.document())
        cursor.setPosition(self._settled_at)
        style = cursor.blockFormat()
        cursor.beginEditBlock()
        cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        # Qt merges the first paragraph that is inserted into the one that is there, so we give it a spare.
        cursor.insertHtml(f"<p>{_JOINT}</p>{html}")
        cursor.setPosition(self._settled_at)
        cursor.deleteChar()
        cursor.setBlockFormat(style)
        cursor.endEditBlock()

    def _paint_code(self, code: Code) -> str:
        self._codes.append(code)
        cell = f'<td class="code"><div class="code">{highlight(code)}</div></td>'
        return f'<table width="100%" cellspacing="0"><tr>{cell}</tr></table>'

    def _paint_formula(self, formula: Formula) -> str:
        """It stands as it was written until it has been typeset, and for good if it cannot be."""
        if len(self._formulas) < _MOST_FORMULAS:
            self._formulas.setdefault(formula, f"formula{len(self._formulas)}")
        if formula in self._formulas and typesetting.drawings.get(formula):
            return f'<img src="{self._formulas[formula]}" style="vertical-align: middle; max-width: 100%">'
        return escape(formula.source)

    def _formula(self, name: str) -> Formula | None:
        return next((formula for formula, own in self._formulas.items() if own == name), None)

    def _prepare_later(self) -> None:
        languages = {code.language for code in self._codes if not can_colour(code.language)}
        formulas = [formula for formula in self._formulas if formula not in typesetting.drawings]
        if (languages or formulas) and not self._preparing:
            self._preparing = launch(self._prepare(languages, formulas), lambda _: None)

    async def _prepare(self, languages: set[str], formulas: list[Formula]) -> None:
        for language in languages:
            await asyncio.to_thread(load_lexer, language)
        if formulas:
            await asyncio.to_thread(typesetting.typeset, formulas)
        self._preparing = None
        if isValid(self):
            self._redraw()

    def _redraw(self) -> None:
        self._settled = ""
        self.show_text(self._text, growing=self._growing)

    def _restyle(self) -> None:
        self.document().clear()  # It holds the formulas' pictures, in the old colour and size.
        self._dress()
        self._redraw()

    def _dress(self) -> None:
        code_font, line = theme().code_font(), self.fontMetrics().lineSpacing()
        sizes = {
            "line": round(line * 1.15),
            "heading": line + GRID * 2,
            "code_points": code_font.pointSizeF(),
        }
        style = _STYLE.substitute({**SIZES, **theme().colours, **sizes}, mono=code_font.family())
        self.document().setDefaultStyleSheet(style)
        self.document().setIndentWidth(GRID * 3)
