"""A team's messages, which stay scrolled to the newest until the user scrolls back."""

from html import escape

from PySide6.QtWidgets import QPlainTextEdit

from mindloft.ui.kit.theme import GRID
from mindloft.ui.kit.wrapping import wrap_quickly

MOST_LINES = 2000
_FEWEST_LINES_SEEN = 5


class MessageLog(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, maximumBlockCount=MOST_LINES)
        self.setAccessibleName("Messages")
        wrap_quickly(self)
        self.setPlaceholderText("The members' messages appear here.")
        self.setMinimumHeight(self.fontMetrics().lineSpacing() * _FEWEST_LINES_SEEN + GRID * 3)
        self._end = 0
        self.verticalScrollBar().rangeChanged.connect(self._keep_at_end)

    def add(self, sender: str, receiver: str, text: str) -> None:
        who = escape(f"{sender} → {receiver}:")
        self.appendHtml(f'<b>{who}</b> <span style="white-space: pre-wrap">{escape(text)}</span>')

    def _keep_at_end(self, _: int, end: int) -> None:
        """Qt does this as text is added, but not when the box shrinks."""
        bar = self.verticalScrollBar()
        if bar.value() >= self._end:
            bar.setValue(end)
        self._end = end
