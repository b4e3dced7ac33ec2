"""The Ctrl+K palette: type a little of any action or chat, and press Enter."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from mindloft.ui.kit.controls import Action, column, line_edit
from mindloft.ui.kit.dialogs import answer
from mindloft.ui.kit.theme import GRID, theme

Entry = tuple[str, str, Action]
_MOST_SHOWN = 50


class Palette(QDialog):
    def __init__(self, parent: QWidget, entries: list[Entry]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Go to")
        self.resize(GRID * 64, GRID * 48)
        self._entries = entries
        self._matches: list[Entry] = []
        query = line_edit("Command", "Type an action or a chat's title")
        self._list = QListWidget()
        self._list.setAccessibleName("Matches")
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(query, self._list, pad=(1.5, 1.5)))
        query.textChanged.connect(self._filter)
        query.returnPressed.connect(lambda: self.accept() if self._matches else None)
        self._list.itemClicked.connect(self.accept)
        self._filter("")

    async def run(self) -> None:
        if action := await answer(self, lambda: self._matches[self._list.currentRow()][2]):
            action()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self._matches:
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._list.setCurrentRow((self._list.currentRow() + step) % len(self._matches))
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        self._matches = [e for e in self._entries if all(word in e[0].casefold() for word in words)][
            :_MOST_SHOWN
        ]
        self._list.clear()
        for name, icon, _ in self._matches:
            self._list.addItem(QListWidgetItem(theme().icon(icon), name))
        self._list.setCurrentRow(0)
