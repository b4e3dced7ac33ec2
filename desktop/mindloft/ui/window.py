"""The frame: a rail of pages, and the page itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QToolButton, QWidget

from mindloft.ui.kit.controls import Action, column, frame, icon_button, row
from mindloft.ui.kit.theme import GRID, SIZES

if TYPE_CHECKING:
    from mindloft.ui.interlude import Interlude

INBOX = "Inbox"


@dataclass(frozen=True)
class PageEntry:
    name: str
    icon: str
    build: Callable[[], QWidget]
    """Called when the page is first opened."""
    at_foot: bool = False


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Mindloft")
        self.setMinimumSize(1024, 640)
        self.resize(1320, 840)
        self.stays_running: Callable[[], bool] = lambda: False
        """Asked when the window is closed."""
        self.interlude: Interlude | None = None
        self.entries: dict[str, PageEntry] = {}
        self._pages: dict[str, QWidget] = {}
        self._buttons: dict[str, QToolButton] = {}
        self._stack = QStackedWidget()
        self._head, self._foot = column(gap=0), column(gap=0)
        rail = frame("rail", column(self._head, None, self._foot, gap=0, pad=(0.5, 0.5)))
        rail.setFixedWidth(SIZES["rail_width"])
        self.setCentralWidget(frame("", row(rail, self._stack, gap=0)))

    def add_page(self, entry: PageEntry) -> None:
        button = icon_button(
            entry.icon, entry.name, partial(self.open_page, entry.name), "page", GRID * 5 // 2
        )
        button.setText(entry.name)
        button.setToolTip("")
        button.setCheckable(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setFixedWidth(SIZES["rail_width"] - GRID)
        (self._foot if entry.at_foot else self._head).addWidget(button)
        self.entries[entry.name], self._buttons[entry.name] = entry, button
        if len(self.entries) <= 10:
            self.bind(f"Ctrl+{len(self.entries) % 10}", partial(self.open_page, entry.name))

    def open_page(self, name: str) -> QWidget:
        if name not in self._pages:
            self._pages[name] = self.entries[name].build()
            self._stack.addWidget(self._pages[name])
        self._stack.setCurrentWidget(self._pages[name])
        self._pages[name].setFocus()
        for other, button in self._buttons.items():
            button.setChecked(other == name)
        return self._pages[name]

    def show_count(self, name: str, count: int) -> None:
        self._buttons[name].setText(f"{name} ({count})" if count else name)

    def quit(self) -> None:
        self.closed.emit()

    def close_for(self, interlude: "Interlude") -> None:
        self.interlude = interlude
        self.quit()

    def bind(self, keys: str, action: Action) -> None:
        """Qt turns Ctrl into Command on macOS."""
        QShortcut(QKeySequence(keys), self).activated.connect(lambda: action())

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        if not self.stays_running():
            self.closed.emit()
