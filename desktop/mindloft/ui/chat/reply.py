"""A reply in the transcript."""

from PySide6.QtCore import Qt

from mindloft.chats.messages import Shown
from mindloft.chats.records import Message
from mindloft.core.calls import ToolCall
from mindloft.core.events import Progress
from mindloft.core.receipts import Receipt, receipts, without_receipts
from mindloft.specialists.titles import tool_title
from mindloft.ui.chat.intents import Intents
from mindloft.ui.chat.message import MessageView
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    icon_button,
    label,
    row,
)
from mindloft.ui.kit.panels import Banner, Fold, ProgressView
from mindloft.ui.kit.text_view import Illustration
from mindloft.ui.markdown.view import MarkdownView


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
