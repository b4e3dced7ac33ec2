"""A block of highlighted code with a copy button."""

import asyncio
import threading
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QFrame, QTextEdit
from shiboken6 import isValid

from mindloft.ui.kit.controls import ElidedLabel, button, column, row
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.text_view import TextView
from mindloft.ui.kit.theme import theme
from mindloft.ui.markdown.blocks import Code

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


def _load_lexer(language: str) -> None:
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


def highlight(code: Code) -> str:
    lexer = _lexers.get(code.language) if len(code.text) <= _LONGEST_HIGHLIGHTED else None
    if not lexer:
        return escape(code.text)
    pieces = []
    for kind, text in lexer.get_tokens(code.text):
        tint = next((tint for prefix, tint in _TINTS.items() if str(kind).startswith(prefix)), None)
        pieces.append(
            f'<span style="color:{theme().colours[tint]}">{escape(text)}</span>' if tint else escape(text)
        )
    return "".join(pieces)


def copy_text(text: str, source: QAbstractButton) -> None:
    """Copy, and have the button acknowledge it for a moment."""
    QGuiApplication.clipboard().setText(text)
    theme().decorate(source, "check", "accent")
    QTimer.singleShot(1500, source, lambda: theme().decorate(source, "copy"))


class CodeView(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "code")
        self._code = Code("", "")
        self._language = ElidedLabel(kind="small")
        self._copy = button("Copy", lambda: copy_text(self._code.text, self._copy), "quiet", "copy")
        self._copy.setAccessibleName("Copy code")
        self._view = TextView("Code")
        self._view.setFont(theme().code_font())
        self._view.setLineWrapMode(QTextEdit.LineWrapMode.NoWrap)
        layout = column(row(self._language, None, self._copy), self._view, gap=0)
        layout.setContentsMargins(12, 4, 4, 12)
        self.setLayout(layout)

    def show_code(self, code: Code) -> None:
        if code.language != self._code.language and code.language not in _lexers:
            launch(self._colour(code.language), lambda _: None)
        self._code = code
        shown = "\n".join(code.text[:_MOST_CHARACTERS_SHOWN].split("\n")[:_MOST_LINES_SHOWN])
        name = code.language or "text"
        cut = "" if shown == code.text else ": only the start is shown; Copy gives it all"
        self._language.setText(name + cut)
        self._view.setHtml(f'<div style="white-space:pre">{highlight(Code(shown, code.language))}</div>')

    async def _colour(self, language: str) -> None:
        await asyncio.to_thread(_load_lexer, language)
        if isValid(self):
            self.show_code(self._code)
