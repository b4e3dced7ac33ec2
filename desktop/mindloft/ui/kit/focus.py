"""The order in which Tab reaches controls: as they are laid out. Qt's own is the order they were made in."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QWidget


def move_focus(root: QWidget, forward: bool) -> bool:
    """For ``focusNextPrevChild``."""
    widgets, current = list(_in_order(root)), root.focusWidget()
    if not forward:
        widgets.reverse()
    start = widgets.index(current) + 1 if current in widgets else 0
    for widget in (*widgets[start:], *widgets[:start]):
        if takes_tab(widget):
            widget.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
            return True
    return False


def takes_tab(widget: QWidget) -> bool:
    by_tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(by_tab) and widget.isEnabled() and not widget.focusProxy()


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    if not widget.isVisible():
        return
    if not isinstance(widget, QScrollArea):  # It follows the focus, and PageUp reaches it from within.
        yield widget
    layout = widget.layout()
    placed = list(_placed_in(layout)) if layout else []
    if isinstance(widget, QSplitter):
        placed = [pane for number in range(widget.count()) if (pane := widget.widget(number))]
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in dict.fromkeys([*placed, *children]):
        if not child.isWindow():
            yield from _in_order(child)


def _placed_in(layout: QLayout) -> Iterator[QWidget]:
    for number in range(layout.count()):
        if item := layout.itemAt(number):
            if widget := item.widget():
                yield widget
            elif inner := item.layout():
                yield from _placed_in(inner)
