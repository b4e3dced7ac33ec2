"""The frame: a rail of places, the tabs of the one that is open, and the page itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QToolButton, QWidget

from mindloft.ui.kit.controls import Action, column, frame, icon_button, row
from mindloft.ui.kit.drafting import FormDraft
from mindloft.ui.kit.focus import move_focus
from mindloft.ui.kit.panels import Banner, Tabs
from mindloft.ui.kit.theme import GRID, SIZES
from mindloft.ui.places import PAGES, PLACES, Place

if TYPE_CHECKING:
    from mindloft.ui.interlude import Interlude


@dataclass
class _Stop:
    """A place on the rail."""

    button: QToolButton
    page: str
    """The one that was open last."""
    tabs: Tabs | None = None
    bar: QWidget | None = None


class MainWindow(QMainWindow):
    closed = Signal()
    quick_ask_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Mindloft")
        self.setMinimumSize(1024, 640)
        self.resize(1320, 840)
        self.stays_running: Callable[[], bool] = lambda: False
        """Asked when the window is closed."""
        self.may_quit: Callable[[], bool] = lambda: True
        """Asked before quitting. If it says no, it may ask the user, and emit ``closed`` itself."""
        self.build_page: Callable[[str], QWidget] = lambda _: QWidget()
        """Called when a page is first opened."""
        self.interlude: Interlude | None = None
        self.quick_box: QWidget | None = None
        """A window of its own, or showing it would bring this one forward too."""
        self.page_name = ""
        self._pages: dict[str, QWidget] = {}
        self._stack, self._unsaved, self._bars = QStackedWidget(), Banner(), column(gap=0)
        self._stops = {place.name: _Stop(self._button(place), place.pages[0].name) for place in PLACES}
        head = [self._stops[place.name].button for place in PLACES if not place.at_foot]
        foot = [self._stops[place.name].button for place in PLACES if place.at_foot]
        rail = frame("rail", column(*head, None, *foot, gap=0.5, pad=(0.5, 1)))
        rail.setFixedWidth(SIZES["rail_width"])
        self.notices = column(gap=0)
        """Above every page."""
        content = column(self.notices, self._bars, self._unsaved, self._stack, gap=0)
        content.setStretch(3, 1)
        self.setCentralWidget(frame("", row(rail, content, gap=0)))
        for number, place in enumerate(PLACES, 1):
            self.bind(f"Ctrl+{number}", partial(self.open_place, place.name))
        self.bind("Ctrl+Tab", partial(self._turn_tab, 1))
        self.bind("Ctrl+Shift+Tab", partial(self._turn_tab, -1))

    def open_place(self, name: str) -> QWidget:
        return self.open_page(self._stops[name].page)

    def open_page(self, name: str) -> QWidget:
        if name not in self._pages:
            self._pages[name] = self.build_page(name)
            self._stack.addWidget(self._pages[name])
        if name != self.page_name:
            self._offer_to_save()
        self.page_name, (place, _) = name, PAGES[name]
        self._stack.setCurrentWidget(self._pages[name])
        self._pages[name].setFocus()
        self._show_tabs(place, name)
        return self._pages[name]

    def show_count(self, place: str, count: int) -> None:
        self._stops[place].button.setText(f"{place} ({count})" if count else place)

    def quit(self) -> None:
        if self.may_quit():
            self.closed.emit()

    def close_for(self, interlude: "Interlude") -> None:
        self.interlude = interlude
        self.closed.emit()

    def bind(self, keys: str, action: Action) -> None:
        """Qt turns Ctrl into Command on macOS."""
        QShortcut(QKeySequence(keys), self).activated.connect(lambda: action())

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def answer_call(self, *, quick: bool = False) -> None:
        """Another launch of Mindloft has asked for the window, or for Quick ask."""
        if quick:
            self.quick_ask_wanted.emit()
        else:
            self.come_forward()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.stays_running():
            super().closeEvent(event)
        elif self.may_quit():
            super().closeEvent(event)
            self.closed.emit()
        else:
            event.ignore()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def _button(self, place: Place) -> QToolButton:
        button = icon_button(place.icon, place.name, partial(self.open_place, place.name), "page", GRID * 3)
        button.setText(place.name)
        button.setToolTip("")
        button.setCheckable(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setFixedWidth(SIZES["rail_width"] - GRID)
        return button

    def _show_tabs(self, place: Place, page: str) -> None:
        here = self._stops[place.name]
        here.page = page
        if len(place.pages) > 1 and not here.tabs:
            here.tabs = Tabs([tab.name for tab in place.pages], self.open_page)
            here.bar = frame("header", row(*here.tabs.buttons, None, gap=0.5, pad=(2, 1)))
            self._bars.addWidget(here.bar)
        if here.tabs:
            here.tabs.mark(page)
        for stop in self._stops.values():
            stop.button.setChecked(stop is here)
            if stop.bar:
                stop.bar.setVisible(stop is here)

    def _turn_tab(self, step: int) -> None:
        names = [page.name for page in PAGES[self.page_name][0].pages]
        self.open_page(names[(names.index(self.page_name) + step) % len(names)])

    def _offer_to_save(self) -> None:
        """The form keeps its changes either way, so this need not stand in the user's path."""
        self._unsaved.hide()
        left = self.page_name
        drafts = self._pages[left].findChildren(FormDraft) if left else []
        if draft := next((draft for draft in drafts if draft.save and draft.unsaved), None):

            def save() -> None:
                self.open_page(left)  # What is wrong with it, if anything, is shown there.
                if draft.save:
                    draft.save()

            actions: dict[str, Action] = {"Save them": save, "Go back": partial(self.open_page, left)}
            self._unsaved.show_note(f"Your changes in {left} are not saved yet.", actions)
