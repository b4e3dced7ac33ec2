"""The Ctrl+K palette: type a little of anything, and press Enter."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget
from shiboken6 import isValid

from mindloft.core.text import shorten
from mindloft.ui.kit.controls import Action, column, label, line_edit
from mindloft.ui.kit.dialogs import answer
from mindloft.ui.kit.tasks import Refresher
from mindloft.ui.kit.theme import GRID, theme


@dataclass(frozen=True)
class Entry:
    name: str
    icon: str
    action: Action
    detail: str = ""
    """Its kind, place or keys."""


class Palette(QDialog):
    def __init__(self, parent: QWidget, find: Callable[[str], Awaitable[list[Entry]]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Find anything")
        self.resize(GRID * 72, GRID * 52)
        self._find = find
        self._matches: list[Entry] = []
        self._matched: str | None = None
        self._entered = False
        """Enter can come before the matches for what was typed."""
        self._query = line_edit("Command", "Find a chat, document, agent, memory, setting or action")
        self._note = label(kind="muted", wrap=True)
        self._note.hide()
        self._list = QListWidget()
        self._list.setAccessibleName("Matches")
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self._query, self._note, self._list, pad=(1.5, 1.5)))
        refresh = Refresher(self._reload, self._say)
        self._query.textChanged.connect(lambda: refresh())
        self._query.returnPressed.connect(self._enter)
        self._list.itemClicked.connect(self.accept)
        refresh()

    async def run(self) -> None:
        if action := await answer(self, lambda: self._matches[self._list.currentRow()].action):
            action()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self._matches:
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._list.setCurrentRow((self._list.currentRow() + step) % len(self._matches))
        else:
            super().keyPressEvent(event)

    def _enter(self) -> None:
        self._entered = self._matched != self._query.text()
        if self._matches and not self._entered:
            self.accept()

    def _say(self, text: str) -> None:
        self._note.setText(text)
        self._note.setVisible(bool(text))

    async def _reload(self) -> None:
        query = self._query.text()
        matches = await self._find(query)
        if not isValid(self):
            return
        self._matches, self._matched = matches, query
        self._list.clear()
        for entry in matches:
            words = "  ·  ".join(filter(None, [shorten(entry.name, 56), entry.detail]))
            self._list.addItem(QListWidgetItem(theme().icon(entry.icon), words))
        self._list.setCurrentRow(0)
        self._say("" if matches else f"Nothing was found for “{shorten(query, 60)}”. Try fewer words.")
        if self._entered:
            self._enter()
