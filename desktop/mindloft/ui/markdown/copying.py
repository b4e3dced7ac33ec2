"""Putting formatted text on the clipboard, in a form that suits any program and either theme."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QTextCharFormat, QTextCursor, QTextDocument, QTextDocumentFragment

from mindloft.ui.markdown.rendering import Painters, render


def whole(markdown: str) -> QMimeData:
    """A word processor takes the HTML, and a plain editor the Markdown."""
    return _data(markdown, render(markdown, Painters()))


def selected(selection: QTextDocumentFragment, source_of: Callable[[str], str]) -> QMimeData:
    """``source_of`` gives the LaTeX behind a picture's name."""
    document = QTextDocument()
    cursor = QTextCursor(document)
    cursor.insertFragment(selection)
    for start, length, style in reversed(_runs(document)):
        cursor.setPosition(start)
        cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
        if style.isImageFormat():
            cursor.insertText(source_of(style.toImageFormat().name()) * length, QTextCharFormat())
        else:
            style.clearForeground()
            style.clearBackground()
            cursor.setCharFormat(style)
    return _data(document.toPlainText().strip("\n"), document.toHtml())


def _runs(document: QTextDocument) -> list[tuple[int, int, QTextCharFormat]]:
    runs, block = [], document.begin()
    while block.isValid():
        runs += [
            (block.position() + run.start, run.length, QTextCharFormat(run.format))
            for run in block.textFormats()
        ]
        block = block.next()
    return runs


def _data(text: str, html: str) -> QMimeData:
    data = QMimeData()
    data.setText(text)
    data.setHtml(html)
    return data
