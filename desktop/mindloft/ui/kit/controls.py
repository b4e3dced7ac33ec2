"""Labels, buttons and layouts in the app's style. Whatever text they are given stays text."""

import html
from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from mindloft.ui.kit.icons import paint_glyph
from mindloft.ui.kit.theme import GRID, SIZES, theme
from mindloft.ui.kit.wrapping import wrap_quickly

Action = Callable[[], object]
Item = QWidget | QLayout | None
"""None stands for a stretch."""


def label(text: str = "", kind: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("kind", kind)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(GRID * 8)  # Or one long word would widen the window.
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


class ElidedLabel(QLabel):
    """One line that ends in an ellipsis where there is no room."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("kind", kind)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def glyph(name: str, tint: str = "muted") -> QLabel:
    widget = QLabel()
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    theme().decorate(widget, name, tint)
    return widget


def caption(text: str) -> str:
    """For buttons and menus, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def tooltip(text: str) -> str:
    return f"<span>{html.escape(text)}</span>"


def _press_on_enter(widget: QAbstractButton, event: QKeyEvent) -> bool:
    """Outside a dialog, Qt presses a button only for Space."""
    is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
    if is_enter and not event.isAutoRepeat():
        widget.click()
    return is_enter


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _press_on_enter(self, event):
            super().keyPressEvent(event)


class _IconButton(QToolButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _press_on_enter(self, event):
            super().keyPressEvent(event)


def button(text: str, action: Action | None = None, kind: str = "", icon: str = "") -> QPushButton:
    widget = _Button(f" {caption(text)}" if icon else caption(text))
    widget.setProperty("kind", kind)
    widget.setAccessibleName(text)
    widget.setAutoDefault(False)
    _make_clickable(widget, action)
    if icon:
        theme().decorate(widget, icon, "on_accent" if kind == "primary" else "muted")
    return widget


def icon_button(
    icon: str, name: str, action: Action | None = None, kind: str = "", side: int = SIZES["icon"]
) -> QToolButton:
    widget = _IconButton()
    widget.setProperty("kind", kind)
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    widget.setIconSize(QSize(side, side))
    _make_clickable(widget, action)
    theme().decorate(widget, icon)
    return widget


def _make_clickable(widget: QPushButton | QToolButton, action: Action | None) -> None:
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the caret where it was.
    if action:
        widget.clicked.connect(lambda: action())


def line_edit(name: str, placeholder: str = "") -> QLineEdit:
    widget = QLineEdit()
    widget.setAccessibleName(name)
    widget.setPlaceholderText(placeholder)
    return widget


def text_box(name: str, placeholder: str = "", lines: int = 4) -> QPlainTextEdit:
    widget = QPlainTextEdit()
    wrap_quickly(widget)
    widget.setAccessibleName(name)
    widget.setPlaceholderText(placeholder)
    widget.setTabChangesFocus(True)
    widget.setFixedHeight(widget.fontMetrics().lineSpacing() * lines + GRID * 3)
    return widget


def code_box(name: str, text: str, most_lines: int) -> QPlainTextEdit:
    """Read-only, and as tall as its text."""
    widget, lines = text_box(name), min(sum(len(line) // 50 + 1 for line in text.split("\n")), most_lines)
    widget.setFont(theme().code_font())
    widget.setFixedHeight(widget.fontMetrics().lineSpacing() * lines + GRID * 4)
    widget.setPlainText(text)
    widget.setReadOnly(True)
    return widget


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setSpacing(GRID)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, control in fields.items():
        title = label(name, "muted")
        title.setMinimumHeight(GRID * 4)  # Level with the text in a field.
        layout.addRow(title, control)
    return layout


class Choice(QComboBox):
    """A drop-down list that reports only the user's own changes."""

    def __init__(self, name: str, chosen: Callable[[object], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(22)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda: chosen(self.currentData()))

    def offer(self, options: Iterable[tuple[str, object]], current: object) -> None:
        self.clear()
        for text, value in options:
            self.addItem(text, value)
        self.setCurrentIndex(max(self.findData(current), 0))

    def offer_groups(self, groups: Mapping[str, Iterable[tuple[str, object]]], current: object) -> None:
        """Each group stands under a heading that cannot be chosen."""
        self.clear()
        model = self.model()
        assert isinstance(model, QStandardItemModel)
        for heading, options in groups.items():
            if heading:
                self.addItem(heading.upper())
                model.item(self.count() - 1).setEnabled(False)
            for text, value in options:
                self.addItem(text, value)
        self.setMaxVisibleItems(16)
        self.setCurrentIndex(max(self.findData(current), 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page must not change a setting.

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            area = QRect(self.width() - 24, (self.height() - 14) // 2, 14, 14)
            paint_glyph(painter, area, "caret-down", theme().colours["muted"])


def show_menu(
    anchor: QWidget, entries: Iterable[tuple[str, str, Action] | None], at: QPoint | None = None
) -> None:
    """Pop up (text, icon, action) entries under ``anchor``. None is a separator."""
    menu = QMenu(anchor.window())
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for entry in entries:
        if entry is None:
            menu.addSeparator()
            continue
        text, icon, action = entry
        item = menu.addAction(theme().icon(icon), caption(text))
        item.triggered.connect(lambda _=False, action=action: action())
    menu.popup(at or anchor.mapToGlobal(QPoint(0, anchor.height())))


def _box(
    direction: QBoxLayout.Direction, items: Iterable[Item], gap: float, pad: tuple[float, float]
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(int(gap * GRID))
    layout.setContentsMargins(*(int(each * GRID) for each in pad * 2))
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(
    *items: Item, gap: float = 1, pad: tuple[float, float] = (0, 0), grow: int | None = None
) -> QBoxLayout:
    """Gaps and (horizontal, vertical) padding are in grid units.

    The item at ``grow`` takes the spare room.
    """
    layout = _box(QBoxLayout.Direction.LeftToRight, items, gap, pad)
    if grow is not None:
        layout.setStretch(grow, 1)
    return layout


def column(*items: Item, gap: float = 1, pad: tuple[float, float] = (0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, gap, pad)


def frame(kind: str, layout: QLayout) -> QFrame:
    widget = QFrame()
    widget.setProperty("kind", kind)
    widget.setLayout(layout)
    return widget


def centred(layout: QLayout, pad: tuple[float, float] = (3, 0)) -> QWidget:
    """Hold content to a readable width, in the middle of whatever room there is."""
    content = frame("", layout)
    content.setMaximumWidth(SIZES["line_width"])
    around = row(None, content, None, gap=0, pad=pad)
    around.setStretch(1, 1000)
    return frame("", around)


def discard(widget: QWidget) -> None:
    focused, parent = QApplication.focusWidget(), widget.parentWidget()
    if parent and focused and not widget.isWindow() and (focused is widget or widget.isAncestorOf(focused)):
        parent.setFocus()  # Or Tab would start again from the top of the window.
    widget.hide()
    widget.deleteLater()


def fill(layout: QLayout, widgets: Iterable[QWidget]) -> None:
    empty(layout)
    for widget in widgets:
        layout.addWidget(widget)


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)
        elif inner := item.layout():
            empty(inner)
