"""What every message in the transcript has: its time, its versions, Copy, and marks from a search."""

from datetime import date

from PySide6.QtCore import QLocale, QTime
from PySide6.QtWidgets import QLayout, QWidget

from mindloft.chats.messages import Shown
from mindloft.core.clock import local_time
from mindloft.ui.chat.intents import Intents
from mindloft.ui.kit.controls import (
    column,
    frame,
    icon_button,
    label,
    row,
)
from mindloft.ui.kit.panels import Fold
from mindloft.ui.kit.text_view import TextView
from mindloft.ui.markdown import copying
from mindloft.ui.markdown.code import copy_text


def spell_time(timestamp: float) -> str:
    when = local_time(timestamp)
    clock = QLocale().toString(QTime(when.hour, when.minute), "h:mm AP" if _twelve_hours() else "HH:mm")
    if when.date() == date.today():
        return clock
    return f"{when.day} {when:%b}{'' if when.year == date.today().year else f' {when.year}'}, {clock}"


def _twelve_hours() -> bool:
    return "a" in QLocale().timeFormat(QLocale.FormatType.ShortFormat).lower()


class MessageView(QWidget):
    def __init__(self, shown: Shown, intents: Intents) -> None:
        super().__init__()
        self.shown = shown
        self._intents = intents
        message_id = shown.message.id
        self._copy = icon_button(
            "copy", "Copy message", lambda: copy_text(copying.whole(self.shown.message.text), self._copy)
        )
        self._earlier = icon_button("caret-left", "Previous version", lambda: self._switch(-1))
        self._later = icon_button("caret-right", "Next version", lambda: self._switch(1))
        self._position = label(kind="small")
        self._versions = frame("", row(self._earlier, self._position, self._later, gap=0))
        self._time = label(spell_time(shown.message.created_at), "small")
        self._time.setAccessibleName("Time")
        self._notes = label(kind="muted", wrap=True)
        self._summary = frame(
            "card",
            column(Fold("The model now has only notes on the messages above", self._notes), pad=(1.5, 0.5)),
        )
        self.setObjectName(message_id)

    def _finish(self, *parts: QWidget | QLayout) -> None:
        self.setLayout(column(*parts, self._summary, gap=0.5))
        self.present(self.shown)

    def present(self, shown: Shown) -> None:
        self.shown = shown
        index = shown.versions.index(shown.message.id)
        self._versions.setVisible(len(shown.versions) > 1)
        self._position.setText(f"{index + 1} / {len(shown.versions)}")
        self._earlier.setEnabled(index > 0)
        self._later.setEnabled(index < len(shown.versions) - 1)
        self._notes.setText(shown.summary)
        self._summary.setVisible(bool(shown.summary))

    def mark(self, query: str) -> int:
        """Mark a search's words. Returns how far down the first of them is."""
        found = [(view, view.mark(query)) for view in self.findChildren(TextView)]
        tops = [view.mapTo(self, view.rect().topLeft()).y() + top for view, top in found if top is not None]
        return min(tops, default=0)

    def _switch(self, step: int) -> None:
        versions = self.shown.versions
        self._intents.switch.emit(versions[versions.index(self.shown.message.id) + step])
