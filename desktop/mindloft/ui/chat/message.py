"""One message in the transcript, with what can be done to it."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import date, datetime

from PySide6.QtCore import QEvent, QLocale, QObject, Qt, QTime, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QLayout, QWidget
from shiboken6 import isValid

from mindloft.chats.messages import Shown
from mindloft.chats.records import Message
from mindloft.core.calls import ToolCall
from mindloft.core.events import Progress
from mindloft.core.media import is_picture
from mindloft.core.receipts import Receipt, receipts, without_receipts
from mindloft.core.text import shorten
from mindloft.core.widgets import AudioWidget, Source
from mindloft.lui.perception import Perception
from mindloft.specialists.titles import tool_title
from mindloft.ui.chat.composer import MessageEdit
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    empty,
    fill,
    frame,
    glyph,
    icon_button,
    label,
    row,
)
from mindloft.ui.kit.panels import Banner, Fold, ProgressView
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.text_view import Illustration, TextView
from mindloft.ui.kit.theme import GRID, SIZES
from mindloft.ui.kit.thumbnails import read_small, show_small
from mindloft.ui.markdown import copying
from mindloft.ui.markdown.code import copy_text
from mindloft.ui.markdown.view import MarkdownView

_PREVIEW_CHARACTERS = 1200
_PREVIEW_LINES = 16
_MOST_THUMBNAILS = 3


def spell_time(timestamp: float) -> str:
    when = datetime.fromtimestamp(timestamp)
    clock = QLocale().toString(QTime(when.hour, when.minute), "h:mm AP" if _twelve_hours() else "HH:mm")
    if when.date() == date.today():
        return clock
    return f"{when.day} {when:%b}{'' if when.year == date.today().year else f' {when.year}'}, {clock}"


def _twelve_hours() -> bool:
    return "a" in QLocale().timeFormat(QLocale.FormatType.ShortFormat).lower()


class Intents(QObject):
    """What the user asks of a message, each with its id."""

    switch = Signal(str)
    edit = Signal(str, str)
    regenerate = Signal(str)
    carry_on = Signal(str)
    edit_abandoned = Signal()
    retry_with = Signal(str, QWidget)
    inspect = Signal(str)
    rate = Signal(str, bool)
    open_source = Signal(Source)
    forget = Signal(str)
    perceived = Signal(Perception)
    read_aloud = Signal(str)
    """Gives the words themselves."""
    play = Signal(AudioWidget)
    ratable = False
    pictures: Callable[[str, str], Awaitable[bytes | None]] | None = None
    """Finds an attached picture, by chat and name."""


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


class ReplyView(MessageView):
    def __init__(self, shown: Shown, intents: Intents) -> None:
        super().__init__(shown, intents)
        message_id = shown.message.id
        self._drawn: Message | None = None
        self._reasoning = label(kind="muted", wrap=True)
        self._thinking = Fold("Reasoning", self._reasoning)
        self._progress = ProgressView()
        self._latest = False
        self._cards = column(gap=0.5)
        self._carded: tuple[tuple[ToolCall, ...], Receipt | None] = ((), None)
        self._body = MarkdownView()
        self._extras = column(gap=0.5)
        self._notices = label(kind="small", wrap=True)
        self._problem = Banner(closable=False)
        self._model = ElidedLabel(kind="small")
        self._model.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        again = icon_button("arrow-clockwise", "Regenerate", lambda: intents.regenerate.emit(message_id))
        other = icon_button(
            "swap", "Retry with another model", lambda: intents.retry_with.emit(message_id, other)
        )
        inspect = icon_button("question", "How this reply was made", lambda: intents.inspect.emit(message_id))
        aloud = icon_button(
            "speaker-high", "Read aloud", lambda: intents.read_aloud.emit(self.shown.message.text)
        )
        thumbs = (
            [
                icon_button("thumbs-up", "Good reply", lambda: intents.rate.emit(message_id, True)),
                icon_button(
                    "thumbs-down", "Correct this reply", lambda: intents.rate.emit(message_id, False)
                ),
            ]
            if intents.ratable
            else []
        )
        tools = row(self._versions, self._copy, aloud, *thumbs, again, other, inspect, gap=0)
        self._footer = frame("", row(tools, self._time, self._model, grow=2))
        self._continue = button("Continue", lambda: intents.carry_on.emit(message_id), icon="arrow-right")
        self._continue.hide()
        self._finish(
            self._thinking,
            self._progress,
            self._cards,
            self._body,
            self._extras,
            self._notices,
            self._problem,
            row(self._continue, None),
            self._footer,
        )

    def present(self, shown: Shown) -> None:
        super().present(shown)
        if shown.message.status != "writing" or not self._drawn:
            self.draw(shown.message, None)

    def place(self, *, latest: bool, forgotten: set[str]) -> None:
        """Only the ``latest`` reply can be undone. ``forgotten`` holds the ids of memories that are gone."""
        self._latest = latest
        if not self._drawn:
            return
        self._continue.setVisible(latest and self._drawn.can_continue)
        self._draw_cards(self._drawn)
        if self._drawn.widgets:
            from mindloft.ui.chat.extras import ForgetOffer

            for offer in self.findChildren(ForgetOffer):
                offer.set_forgotten(offer.memory in forgotten)

    def draw(self, reply: Message, progress: Progress | None) -> None:
        writing = reply.status == "writing"
        waiting = writing and not reply.text and not reply.reasoning
        self._progress.show_progress(progress or (Progress("Getting ready") if waiting else None))
        if reply == self._drawn:
            return
        old = self._drawn
        before = (old.sources, old.widgets, old.calls) if old else ((), (), ())
        if before != (reply.sources, reply.widgets, reply.calls):
            self._draw_extras(reply)
        self._drawn = reply
        self._thinking.setVisible(bool(reply.reasoning))
        self._thinking.set_title(
            "Thinking…"
            if writing and not reply.text
            else "Earlier attempts"
            if reply.calls and reply.route == "code"
            else "Reasoning"
        )
        self._reasoning.setText(reply.reasoning.strip())
        self._draw_cards(reply)
        prose = without_receipts(reply.text, receipts(reply.calls))
        self._body.show_text(prose, growing=writing)
        self._body.setVisible(bool(prose))
        for picture in self.findChildren(Illustration) if reply.widgets else ():
            for words in self.findChildren(MarkdownView):
                picture.illustrate(words)
        notices = list(reply.notices)
        if kept := reply.kept_approval:
            notices.append(f"Mindloft closed before you decided on “{tool_title(kept.approval.call.tool)}”.")
        elif reply.status == "interrupted":
            notices.append("Stopped before it was finished.")
        self._notices.setText("\n".join(notices))
        self._notices.setVisible(bool(notices))
        if reply.error:
            self._problem.show_error(
                reply.error, {"Try again": lambda: self._intents.regenerate.emit(reply.id)}
            )
        self._model.setText(reply.model)
        self._footer.setVisible(not writing)
        self._continue.setVisible(self._latest and reply.can_continue)

    def _draw_cards(self, reply: Message) -> None:
        if not reply.calls and not self._carded[0]:
            return
        from mindloft.ui.chat.receipts import receipt_cards, undoable

        undo = undoable(reply) if self._latest else None
        if (reply.calls, undo) != self._carded:
            self._carded = (reply.calls, undo)
            fill(self._cards, receipt_cards(reply.calls, undo, self._intents.perceived.emit))

    def _draw_extras(self, reply: Message) -> None:
        from mindloft.ui.chat.extras import reply_extras

        intents = self._intents
        extras = reply_extras(
            reply, intents.open_source.emit, intents.forget.emit, intents.perceived.emit, intents.play.emit
        )
        fill(self._extras, extras)
