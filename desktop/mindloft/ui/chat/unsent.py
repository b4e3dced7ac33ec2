"""Each chat's unsent text and attachments, and the messages that wait for its reply to end."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec import Struct
from PySide6.QtWidgets import QWidget

from mindloft.core.errors import MindloftError
from mindloft.core.text import clean, shorten
from mindloft.store.drafts import Drafts
from mindloft.ui.chat.composer import Composer
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.kit.controls import ElidedLabel, column, fill, frame, glyph, icon_button, label, row
from mindloft.ui.kit.tasks import ShowError, launch, watch
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn

_MOST_SHOWN = 3


class Typed(Struct, frozen=True):
    text: str = ""
    files: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Queued:
    text: str
    request: TurnRequest

    @property
    def typed(self) -> Typed:
        return Typed(clean(self.text), tuple(clean(str(path)) for path in self.request.attachments))


class Unsent(QWidget):
    """It shows the queue. A queued message goes back to the composer if the reply stops, or Mindloft does."""

    def __init__(
        self,
        name: str,
        drafts: Drafts,
        stream: ThoughtStream,
        conversation: Conversation,
        composer: Composer,
        show_error: ShowError,
    ) -> None:
        """``name`` keeps this pane's drafts apart from another's."""
        super().__init__()
        self._name, self._drafts = name, drafts
        self._conversation, self._composer, self._show_error = conversation, composer, show_error
        self.send: Callable[[str, TurnRequest, str], Awaitable[Turn]] = stream.send
        self.chat_id: str | None = None
        """The chat that the composer's text belongs to."""
        self._begun = self._loaded = False
        self._queues: dict[str, list[Queued]] = {}
        self._cards = column(gap=0.5)
        self.setLayout(self._cards)
        self.hide()
        composer.edited.connect(self._keep)
        conversation.changed.connect(self._follow_chat)
        watch(self, stream.changed, self._follow_turn)

    def sent(self, text: str, chat_id: str) -> None:
        """Take a saved or queued message out of the composer. What was typed since belongs to its chat."""
        self._drafts.keep(self._key("draft", self.chat_id), None)
        self.chat_id = chat_id
        self._composer.take_out(text)

    def queue(self, text: str, request: TurnRequest, chat_id: str) -> None:
        self._set_queue(chat_id, [*self._queues.get(chat_id, []), Queued(text, request)])

    def _key(self, kind: str, chat_id: str | None) -> str:
        return f"{self._name} {kind} {chat_id or 'new'}"

    def _keep(self) -> None:
        if self._loaded:
            files = tuple(clean(str(path)) for path in self._composer.attachments)
            typed = Typed(clean(self._composer.edit.toPlainText()), files)
            self._drafts.keep(
                self._key("draft", self.chat_id), None if typed == Typed() else typed, self.chat_id
            )

    def _follow_chat(self) -> None:
        chat_id = self._conversation.chat_id
        if self._begun and chat_id == self.chat_id:
            return
        self._loaded, self.chat_id = False, chat_id
        if self._begun:
            self._composer.edit.clear()
            self._composer.set_attachments([])
        self._begun = True
        self._show_queue()
        launch(self._load(chat_id), self._show_error)

    async def _load(self, chat_id: str | None) -> None:
        typed = await self._drafts.get(self._key("draft", chat_id), Typed)
        left = (
            None
            if chat_id in self._queues
            else await self._drafts.get(self._key("queue", chat_id), list[Typed])
        )
        if self._loaded or (chat_id != self.chat_id and chat_id != self._conversation.chat_id):
            return
        self._loaded = True
        if left:
            self._drafts.keep(self._key("queue", chat_id), None)
        self._give_back([*(left or ()), *([typed] if typed else ())])

    def _give_back(self, messages: list[Typed]) -> None:
        files = [Path(name) for message in messages for name in message.files]
        self._composer.put_first([message.text for message in messages], [p for p in files if p.exists()])
        self._keep()

    def _set_queue(self, chat_id: str, queue: list[Queued]) -> None:
        self._queues[chat_id] = queue
        if not queue:
            del self._queues[chat_id]
        self._drafts.keep(self._key("queue", chat_id), [queued.typed for queued in queue] or None, chat_id)
        self._show_queue()

    def _follow_turn(self, turn: Turn) -> None:
        chat_id = turn.reply.chat_id
        if not turn.ended.is_set() or chat_id not in self._queues:
            return
        if turn.reply.status == "done":
            launch(self._send_next(chat_id), self._show_error)
        else:
            self._give_up(chat_id)

    async def _send_next(self, chat_id: str) -> None:
        if not (queue := self._queues.get(chat_id)):
            return
        try:
            await self.send(queue[0].text, queue[0].request, chat_id)
        except MindloftError:
            self._give_up(chat_id)
            raise
        self._set_queue(chat_id, [other for other in self._queues.get(chat_id, []) if other is not queue[0]])

    def _give_up(self, chat_id: str) -> None:
        """For a chat that is not open, the stored queue is given back when it next is."""
        queue = self._queues.pop(chat_id, [])
        if chat_id == self.chat_id:
            self._set_queue(chat_id, [])
            self._give_back([queued.typed for queued in queue])

    def _show_queue(self) -> None:
        queue = self._queues.get(self.chat_id or "", [])
        more = [label(f"And {len(queue) - _MOST_SHOWN} more.", "small")] if queue[_MOST_SHOWN:] else []
        fill(self._cards, [*map(self._card, queue[:_MOST_SHOWN]), *more])
        self.setVisible(bool(queue))

    def _card(self, queued: Queued) -> QWidget:
        back = icon_button("pencil-simple", "Take back the queued message", partial(self._take_back, queued))
        words = ElidedLabel(shorten(queued.text, 200))
        return frame(
            "card", row(glyph("clock"), label("Goes next", "small"), words, back, pad=(1.5, 0.5), grow=2)
        )

    def _take_back(self, queued: Queued) -> None:
        if chat_id := self.chat_id:
            self._set_queue(
                chat_id, [other for other in self._queues.get(chat_id, []) if other is not queued]
            )
            self._give_back([queued.typed])
            self._composer.setFocus()
