"""One of the user's messages in the transcript."""

import asyncio

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel
from shiboken6 import isValid

from mindloft.chats.messages import Shown
from mindloft.core.media import is_picture
from mindloft.core.text import shorten
from mindloft.ui.chat.composer import MessageEdit
from mindloft.ui.chat.intents import Intents
from mindloft.ui.chat.message import MessageView
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    empty,
    frame,
    glyph,
    icon_button,
    row,
)
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.text_view import TextView
from mindloft.ui.kit.theme import GRID, SIZES
from mindloft.ui.kit.thumbnails import read_small, show_small

_PREVIEW_CHARACTERS = 1200
_PREVIEW_LINES = 16
_MOST_THUMBNAILS = 3


class QuestionView(MessageView):
    def __init__(self, shown: Shown, intents: Intents) -> None:
        super().__init__(shown, intents)
        text = shown.message.text
        preview = "\n".join(text[:_PREVIEW_CHARACTERS].split("\n")[:_PREVIEW_LINES])
        self._text = TextView("Your message", snug=True)
        self._text.setPlainText(text if preview == text else preview + "…")
        self._bubble = frame("bubble", row(self._text, pad=(2, 1.25)))
        self._bubble.setMaximumWidth(SIZES["line_width"] * 4 // 5)
        self._more = button(f"Show all {len(text):,} characters", self._show_all, "quiet")
        edit = icon_button("pencil-simple", "Edit message", self.start_editing)
        self._editor = column()
        self._reading = frame(
            "",
            column(
                row(None, self._bubble),
                row(None, self._more, self._time, self._versions, self._copy, edit, gap=0),
                gap=0,
            ),
        )
        self._reading.setContentsMargins(GRID * 6, 0, 0, 0)
        self._more.setVisible(preview != text)
        names = shown.message.attachments
        files = (
            [row(None, glyph("paperclip"), ElidedLabel(shorten(", ".join(names), 120), "small"), gap=0.5)]
            if names
            else []
        )
        self._thumbnails = {name: QLabel() for name in list(filter(is_picture, names))[:_MOST_THUMBNAILS]}
        for view in self._thumbnails.values():
            view.hide()
        pictures = [row(None, *self._thumbnails.values())] if self._thumbnails else []
        self._finish(*pictures, *files, self._reading, self._editor)
        self.show_pictures()

    def show_pictures(self) -> None:
        """Called again when its turn ends, by when a picture has been read."""
        if any(view.isHidden() for view in self._thumbnails.values()):
            launch(self._load_pictures(), lambda _: None)

    def mark(self, query: str) -> int:
        if query and not self._more.isHidden():
            self._show_all()
        return super().mark(query)

    def event(self, event: QEvent) -> bool:
        """Esc leaves the editor. Elsewhere it is the shortcut that stops a reply."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._reading.isHidden():
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._stop_editing()
            return True
        return super().event(event)

    async def _load_pictures(self) -> None:
        for name, view in self._thumbnails.items():
            jpeg = (
                await self._intents.pictures(self.shown.message.chat_id, name)
                if self._intents.pictures
                else None
            )
            image = await asyncio.to_thread(read_small, jpeg, GRID * 12) if jpeg else None
            if image and isValid(view):
                show_small(view, image, name)

    def _show_all(self) -> None:
        self._text.setPlainText(self.shown.message.text)
        self._text.updateGeometry()
        self._more.hide()

    def start_editing(self) -> None:
        empty(self._editor)
        edit = MessageEdit("Edited message")
        edit.insertPlainText(self.shown.message.text)
        send = button(
            "Send as a new version",
            lambda: self._intents.edit.emit(self.shown.message.id, edit.toPlainText()),
            "primary",
        )
        edit.submitted.connect(send.click)
        buttons = row(None, button("Cancel", self._stop_editing), send)
        self._editor.addWidget(frame("composer", column(edit, buttons, pad=(1.25, 1))))
        self._reading.hide()
        edit.setFocus()

    def _stop_editing(self) -> None:
        empty(self._editor)
        self._reading.show()
        self._intents.edit_abandoned.emit()
