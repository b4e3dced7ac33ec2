"""One message in the transcript, with what can be done to it."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QLayout, QWidget

from mindloft.chats.messages import Shown
from mindloft.chats.records import Message
from mindloft.core.calls import ToolCall
from mindloft.core.events import Progress
from mindloft.core.receipts import Receipt, receipts, without_receipts
from mindloft.core.text import shorten
from mindloft.core.widgets import AudioWidget, Source
from mindloft.lui.perception import Perception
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
from mindloft.ui.kit.text_view import Illustration, TextView
from mindloft.ui.kit.theme import GRID, SIZES
from mindloft.ui.markdown.code import copy_text
from mindloft.ui.markdown.view import MarkdownView

_PREVIEW_CHARACTERS = 1200
_PREVIEW_LINES = 16


class Intents(QObject):
    """What the user asks of a message, each with its id."""

    switch = Signal(str)
    edit = Signal(str, str)
    regenerate = Signal(str)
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


class MessageView(QWidget):
    def __init__(self, shown: Shown, intents: Intents) -> None:
        super().__init__()
        self.shown = shown
        self._intents = intents
        message_id = shown.message.id
        self._copy = icon_button(
            "copy", "Copy message", lambda: copy_text(self.shown.message.text, self._copy)
        )
        self._earlier = icon_button("caret-left", "Previous version", lambda: self._switch(-1))
        self._later = icon_button("caret-right", "Next version", lambda: self._switch(1))
        self._position = label(kind="small")
        self._versions = frame("", row(self._earlier, self._position, self._later, gap=0))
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
        edit = icon_button("pencil-simple", "Edit message", self._start_editing)
        self._editor = column()
        self._reading = frame(
            "",
            column(
                row(None, self._bubble), row(None, self._more, self._versions, self._copy, edit, gap=0), gap=0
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
        self._finish(*files, self._reading, self._editor)

    def _show_all(self) -> None:
        self._text.setPlainText(self.shown.message.text)
        self._text.updateGeometry()
        self._more.hide()

    def _start_editing(self) -> None:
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
        inspect = icon_button("brain", "Show this reply's Thought", lambda: intents.inspect.emit(message_id))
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
        self._footer = frame("", row(tools, self._model, grow=1))
        self._finish(
            self._thinking,
            self._progress,
            self._cards,
            self._body,
            self._extras,
            self._notices,
            self._problem,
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
                for view in words.findChildren(TextView):
                    picture.illustrate(view)
        notices = list(reply.notices)
        if kept := reply.kept_approval:
            notices.append(
                f"Mindloft closed while it waited for your approval to use {kept.approval.call.tool}."
            )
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
