"""A block of highlighted code with a copy button."""

import asyncio
import threading
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QFrame, QTextEdit, QWidget
from shiboken6 import isValid

from mindloft.ui.kit.controls import ElidedLabel, button, column, row
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.text_view import TextView
from mindloft.ui.kit.theme import theme
from mindloft.ui.markdown.rendering import Code

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LONGEST_HIGHLIGHTED = 20_000
_MOST_LINES_SHOWN, _MOST_CHARACTERS_SHOWN = 5000, 200_000
_TINTS = {
    "Token.Comment": "muted",
    "Token.Keyword": "code_keyword",
    "Token.Operator.Word": "code_keyword",
    "Token.Literal.String": "code_string",
    "Token.Literal.Number": "code_number",
    **dict.fromkeys([f"Token.Name.{kind}" for kind in ("Function", "Class", "Builtin", "Tag")], "code_name"),
}
_lexers: dict[str, "Lexer | None"] = {"": None}
_loading = threading.Lock()


def can_colour(language: str) -> bool:
    """Whether it is known yet how, if at all, to colour this language."""
    return language in _lexers


def load_lexer(language: str) -> None:
    """Compiling a language's patterns takes too long for the window's thread."""
    with _loading:
        if language in _lexers:  # Another block asked first.
            return
        from pygments.lexers import get_lexer_by_name
        from pygments.util import ClassNotFound

        try:
            _lexers[language] = get_lexer_by_name(language, stripnl=False, ensurenl=False)
        except ClassNotFound:
            _lexers[language] = None


def _shown(code: Code) -> str:
    return "\n".join(code.text[:_MOST_CHARACTERS_SHOWN].split("\n")[:_MOST_LINES_SHOWN])


def highlight(code: Code) -> str:
    lexer = _lexers.get(code.language) if len(code.text) <= _LONGEST_HIGHLIGHTED else None
    if not lexer:
        return escape(_shown(code))
    pieces = []
    for kind, text in lexer.get_tokens(code.text):
        tint = next((tint for prefix, tint in _TINTS.items() if str(kind).startswith(prefix)), None)
        pieces.append(
            f'<span style="color:{theme().colours[tint]}">{escape(text)}</span>' if tint else escape(text)
        )
    return "".join(pieces)


def copy_text(text: str | QMimeData, source: QAbstractButton) -> None:
    """Copy, and have the button acknowledge it for a moment."""
    if isinstance(text, str):
        QGuiApplication.clipboard().setText(text)
    else:
        QGuiApplication.clipboard().setMimeData(text)
    theme().decorate(source, "check", "accent")
    QTimer.singleShot(1500, source, lambda: theme().decorate(source, "copy"))


class CodeHeading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._code = Code("", "")
        self._language = ElidedLabel("text", "small")
        copy = button("Copy", lambda: copy_text(self._code.text, copy), "quiet", "copy")
        copy.setAccessibleName("Copy code")
        self.setLayout(row(self._language, None, copy))

    def present(self, code: Code) -> None:
        if code != self._code:
            self._code = code
            cut = "" if _shown(code) == code.text else ": only the start is shown; Copy gives it all"
            self._language.setText((code.language or "text") + cut)


class CodeView(QFrame):
    def __init__(self, code: Code) -> None:
        super().__init__()
        self.setProperty("kind", "code")
        self._code = code
        heading = CodeHeading()
        heading.present(code)
        self._view = TextView("Code")
        self._view.setFont(theme().code_font())
        self._view.setLineWrapMode(QTextEdit.LineWrapMode.NoWrap)
        layout = column(heading, self._view, gap=0)
        layout.setContentsMargins(12, 4, 4, 12)
        self.setLayout(layout)
        self._draw()
        if not can_colour(code.language):
            launch(self._colour(), lambda _: None)

    def _draw(self) -> None:
        self._view.setHtml(f'<div style="white-space:pre">{highlight(self._code)}</div>')

    async def _colour(self) -> None:
        await asyncio.to_thread(load_lexer, self._code.language)
        if isValid(self):
            self._draw()
