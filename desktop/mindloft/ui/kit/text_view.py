"""Selectable text that is exactly as tall as its content."""

import math
from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QWheelEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser, QTextEdit

from mindloft.chats.search import matches_in
from mindloft.ui.kit.controls import tooltip
from mindloft.ui.kit.theme import theme
from mindloft.ui.kit.wrapping import wrap_quickly

_SAFE_SCHEMES = ("http", "https", "mailto")


class TextView(QTextBrowser):
    def __init__(self, name: str, *, snug: bool = False) -> None:
        """A ``snug`` view is also no wider than its text."""
        super().__init__()
        self._snug = snug
        self.setAccessibleName(name)
        self.setFont(theme().reading_font())
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        wrap_quickly(self)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(
            QSizePolicy.Policy.Maximum if snug else QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed
        )
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.horizontalScrollBar().rangeChanged.connect(self._fit)
        self.anchorClicked.connect(self._open)
        self.highlighted.connect(self._preview)

    def mark(self, query: str) -> int | None:
        """Mark the words that a search for ``query`` finds. Returns how far down the first of them is."""
        text, marks = self.toPlainText(), []
        for span in matches_in(text, query):
            start, end = (len(text[:place].encode("utf-16-le")) // 2 for place in span)
            mark: Any = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document())
            mark.cursor.setPosition(start)
            mark.cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            mark.format.setBackground(theme().colour("mark"))
            marks.append(mark)
        self.setExtraSelections(marks)
        return self.cursorRect(marks[0].cursor).top() if marks else None

    def sizeHint(self) -> QSize:
        lines = self.toPlainText().splitlines()[:200] if self._snug else []
        width = max(
            (self.fontMetrics().size(Qt.TextFlag.TextExpandTabs, line[:400]).width() for line in lines),
            default=0,
        )
        return QSize(width + 4, self.minimumHeight())

    def minimumSizeHint(self) -> QSize:
        return QSize(4, self.minimumHeight())

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Only a real image stops Qt from loading the file that some text names."""
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(0)
        return blank

    def wheelEvent(self, event: QWheelEvent) -> None:
        if abs(event.angleDelta().x()) > abs(event.angleDelta().y()):
            super().wheelEvent(event)
        else:
            event.ignore()

    def _fit(self) -> None:
        bar = self.horizontalScrollBar()
        scrolls = bar.maximum() and self.horizontalScrollBarPolicy() != Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self.setFixedHeight(
            math.ceil(self.document().size().height()) + (bar.sizeHint().height() if scrolls else 0)
        )

    def _preview(self, url: QUrl) -> None:
        self.setToolTip("" if url.isEmpty() else tooltip(url.toDisplayString()))

    def _open(self, url: QUrl) -> None:
        if url.scheme() in _SAFE_SCHEMES:
            QDesktopServices.openUrl(url)


class Illustration(QFrame):
    """A widget that shows whatever is pointed at in the text above it."""

    def illustrate(self, view: TextView) -> None:
        raise NotImplementedError
