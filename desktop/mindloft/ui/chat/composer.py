"""Where the user types."""

import asyncio
import math
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QFrame, QLabel, QTextEdit, QWidget
from shiboken6 import isValid

from mindloft.core.media import is_picture, is_recording
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    glyph,
    icon_button,
    row,
    tooltip,
)
from mindloft.ui.kit.dialogs import choose_paths
from mindloft.ui.kit.dropping import local_files, pasted_picture
from mindloft.ui.kit.tasks import ShowError, launch
from mindloft.ui.kit.theme import GRID, theme
from mindloft.ui.kit.thumbnails import read_small, show_small
from mindloft.ui.kit.wrapping import wrap_quickly

_MOST_LINES = 8
_MOST_CHIPS = 3


class MessageEdit(QTextEdit):
    """Grows with its text. Enter submits, and Shift+Enter starts a new line."""

    submitted = Signal()
    paged = Signal(bool)
    """PageDown was pressed, or else PageUp."""
    recalled = Signal()
    """Up was pressed with nothing typed."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.take_files: Callable[[list[Path]], None] | None = None
        self.setAccessibleName(name)
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        wrap_quickly(self)
        self.setFont(theme().reading_font())
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown) and not self.verticalScrollBar().maximum():
            self.paged.emit(event.key() == Qt.Key.Key_PageDown)
        elif event.key() == Qt.Key.Key_Up and self.document().isEmpty():
            self.recalled.emit()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.submitted.emit()

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return bool(self.take_files and source.hasImage()) or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if self.take_files and (paths := local_files(source) or pasted_picture(source, self)):
            self.take_files(paths)
        else:
            super().insertFromMimeData(source)

    def _fit(self) -> None:
        line = self.fontMetrics().lineSpacing()
        self.setFixedHeight(
            min(max(math.ceil(self.document().size().height()), line + GRID), line * _MOST_LINES)
        )


async def _show_picture(view: QLabel, path: Path) -> None:
    image = await asyncio.to_thread(read_small, path, GRID * 6)
    if isValid(view):
        show_small(view, image, path.name)


class Composer(QFrame):
    submitted = Signal()
    interjected = Signal()
    """Enter was pressed while a reply is under way."""
    stopped = Signal()
    edited = Signal()
    """Its text or its attachments have changed."""
    sent = Signal(object)
    """Gives each turn that was started from this pane."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "composer")
        self._name: str = ""
        self._asking = self._busy = False
        self.edit = MessageEdit("Message")
        self.think = button("Think first", kind="quiet", icon="lightbulb")
        self.think.setCheckable(True)
        self.think.setToolTip(
            tooltip("Let the model reason before it answers. Slower, and better at hard questions.")
        )
        self.goal = button("Goal", kind="quiet", icon="flag")
        self.goal.setCheckable(True)
        self.goal.setToolTip(tooltip("Plan several steps, show you the plan, and check the result."))
        self.goal.toggled.connect(lambda: self.address(self._name))
        self._send = icon_button("arrow-up", "Send", self.submitted.emit, "send")
        self._stop = icon_button("stop-fill", "Stop", self.stopped.emit, "send")
        theme().decorate(self._send, "arrow-up-bold", "on_accent")
        theme().decorate(self._stop, "stop-fill", "on_accent")
        self._tools = row(self.think, self.goal, None, self._send, self._stop, gap=0.5)
        self.attachments: list[Path] = []
        self.spoken = False
        """Whether any of the text was dictated."""
        self._chips = column(gap=0)
        self.setLayout(column(self._chips, self.edit, self._tools, gap=0, pad=(1.25, 1)))
        self.setFocusProxy(self.edit)
        self.edit.submitted.connect(self._enter)
        self.edit.textChanged.connect(self._update)
        self.edit.textChanged.connect(self.edited)
        QShortcut(QKeySequence("Esc"), self).activated.connect(self.stopped)
        self.set_busy(False)

    def allow_attachments(self, show_error: ShowError) -> None:
        async def choose() -> None:
            self.attach(await choose_paths(self, "Attach files"))

        self._tools.insertWidget(
            0, icon_button("paperclip", "Attach files", lambda: launch(choose(), show_error))
        )
        self.edit.take_files = self.attach

    def add_beside_send(self, widget: QWidget) -> None:
        self._tools.insertWidget(self._tools.indexOf(self._send), widget)

    def take_out(self, sent: str) -> None:
        """Clear a message that has gone, but not what was typed after it."""
        self.set_attachments([])
        self.goal.setChecked(False)
        self.edit.setPlainText(self.edit.toPlainText().removeprefix(sent))
        self.edit.moveCursor(QTextCursor.MoveOperation.End)

    def put_first(self, texts: list[str], paths: list[Path]) -> None:
        """Ahead of whatever has been typed."""
        if any(texts):
            self.edit.setPlainText("\n\n".join(filter(None, [*texts, self.edit.toPlainText()])))
            self.edit.moveCursor(QTextCursor.MoveOperation.End)
        if paths:
            self.attach(paths)

    def insert_speech(self, text: str) -> None:
        before = self.edit.toPlainText()[: self.edit.textCursor().selectionStart()]
        self.edit.insertPlainText(" " * bool(before[-1:].strip()) + text)
        self.spoken = True
        self.edit.setFocus()

    def address(self, name: str) -> None:
        self._name = name
        if self._asking:
            hint = "Type yes or no…"
        elif self._busy:
            hint = "Type your next message. It goes when this reply ends…"
        elif self.goal.isChecked():
            hint = "Say what should be done, and anything that must not be…"
        else:
            hint = f"Message {name}…" if name else "Message…"
        self.edit.setPlaceholderText(hint)

    def set_asking(self, asking: bool) -> None:
        """Whether a call waits that a typed yes or no would decide."""
        if asking != self._asking:
            self._asking = asking
            self.address(self._name)

    def _enter(self) -> None:
        if self._busy:
            self.interjected.emit()
        else:
            self._send.click()

    def attach(self, paths: list[Path]) -> None:
        self.set_attachments(list(dict.fromkeys([*self.attachments, *paths])))

    def set_attachments(self, paths: list[Path]) -> None:
        """A few are listed one by one, and more than that as one line."""
        self.attachments = paths
        groups = [[path] for path in paths] if len(paths) <= _MOST_CHIPS else [paths]
        fill(self._chips, map(self._chip, groups))
        self._update()
        self.edited.emit()

    def _chip(self, group: list[Path]) -> QFrame:
        name = group[0].name if len(group) == 1 else f"{len(group)} files"
        remove = icon_button(
            "x",
            f"Remove {name}",
            lambda: self.set_attachments([p for p in self.attachments if p not in group]),
        )
        icon = glyph(
            "image" if is_picture(name) else "microphone" if is_recording(name) else "file-text", "accent"
        )
        if is_picture(name):
            launch(_show_picture(icon, group[0]), lambda _: None)
        return frame("", row(icon, ElidedLabel(name), remove, None, gap=0.5))

    def set_busy(self, busy: bool) -> None:
        self._busy = busy
        self._send.setVisible(not busy)
        self._stop.setVisible(busy)
        self.address(self._name)
        self._update()

    def _update(self) -> None:
        self.spoken &= not self.edit.document().isEmpty()
        self._send.setEnabled(not self._busy and bool(self.attachments or not self.edit.document().isEmpty()))
