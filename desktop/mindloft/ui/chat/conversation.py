"""The open chat: what it shows, and how it follows a reply as it is written."""

import os
import time
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from mindloft.chats.chats import Chats
from mindloft.chats.messages import Messages, Shown
from mindloft.chats.records import Chat, Message
from mindloft.core.calls import Approval
from mindloft.core.events import Asking, Event, Text
from mindloft.core.widgets import ForgetWidget
from mindloft.memory.memories import Memories
from mindloft.ui.chat.intents import Intents
from mindloft.ui.chat.transcript import Transcript
from mindloft.ui.kit.tasks import Refresher, ShowError, watch
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn

PAGE = 30
_MOST_HELD = PAGE * 4
_FRAME_MS = 100 if (os.cpu_count() or 1) > 4 else 250
"""With no core to spare, each frame holds all the model's threads up."""
_INSPECT_EVERY_S = 1.0


class Conversation(QStackedWidget):
    changed = Signal()
    """The open chat, its visible branch or its running turn is different."""
    progressed = Signal()

    def __init__(
        self,
        chats: Chats,
        messages: Messages,
        stream: ThoughtStream,
        memories: Memories,
        welcome: QWidget,
        show_error: ShowError,
    ) -> None:
        super().__init__()
        self._chats = chats
        self._messages = messages
        self._stream = stream
        self._memories = memories
        self._offered: set[str] = set()
        """The memories that the replies in view offer to forget."""
        self._welcome = welcome
        self.intents = Intents(self)
        self.transcript = Transcript(self.intents)
        self.addWidget(welcome)
        self.addWidget(self.transcript)
        self.chat_id: str | None = None
        self.chat: Chat | None = None
        self.last: Message | None = None
        self._depth = self._count = PAGE
        """How far from the end of the branch the transcript starts, and how many messages it holds."""
        self._inspected = 0.0
        self._refresh = Refresher(self._reload, show_error)
        self._frame = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self._frame.timeout.connect(self._draw_turn)
        self.transcript.earlier.connect(self._go_back)
        self.transcript.later.connect(self._go_on)
        self.transcript.latest.connect(lambda: self.open(self.chat_id))
        watch(
            self, chats.changed, lambda chat_id: self._refresh() if chat_id in (None, self.chat_id) else None
        )
        watch(self, stream.changed, self._on_turn)
        watch(self, memories.changed, lambda _: self._refresh() if self._offered else None)

    @property
    def turn(self) -> Turn | None:
        return self._stream.running(self.chat_id)

    @property
    def waiting(self) -> list[Approval]:
        """The running turn's requests for approval, or the one that the last reply kept over a restart."""
        if self.turn:
            return self.turn.waiting
        kept = self.last.kept_approval if self.last and self.last.chat_id == self.chat_id else None
        return [kept.approval] if kept else []

    def open(self, chat_id: str | None) -> None:
        """Show the end of a chat, or with None a new one."""
        self.chat_id = chat_id
        self._depth = self._count = PAGE
        self.transcript.follow()
        self._refresh()

    async def reveal(self, chat_id: str, message_id: str, query: str = "") -> None:
        """Open a chat at one message, switching branch if need be, and mark the query's words in it."""
        following = await self._messages.reveal(message_id)
        self.chat_id = chat_id
        self._depth, self._count = max(following + 3, PAGE), PAGE
        self.transcript.follow(message_id, query)
        self._refresh()

    def _go_back(self) -> None:
        self._depth += PAGE // 2
        self._count = min(self._count + PAGE // 2, _MOST_HELD)
        self._refresh()

    def _go_on(self) -> None:
        count = min(self._count + PAGE // 2, self._depth)
        self._count = min(count, _MOST_HELD)
        self._depth -= count - self._count
        self._refresh()

    def _on_turn(self, turn: Turn) -> None:
        if not turn.ended.is_set():
            turn.events.listen(partial(self._on_event, turn))
        if turn.reply.chat_id != self.chat_id:
            return
        if turn.ended.is_set():
            self._draw(turn)
        elif self._count == self._depth:
            self._count = self._depth = self._depth + 2  # Keep what is on screen.
        self._refresh()

    def _on_event(self, turn: Turn, event: Event) -> None:
        """A first word or an approval is drawn at once, and the rest in frames: the model needs the cores."""
        if turn is not self.turn:
            return
        if isinstance(event, Asking) or (isinstance(event, Text) and event.text == turn.reply.text):
            self._draw(turn)
            self._inspected = 0.0
        if not self._frame.isActive():
            self._frame.start()

    async def _reload(self) -> None:
        chat_id = self.chat_id
        chat = await self._chats.get(chat_id) if chat_id else None
        branch = await self._messages.branch(chat.leaf_id, self._depth) if chat else []
        forgotten = await self._forgotten(branch[: self._count])
        if chat_id != self.chat_id:
            return
        self.chat, self.chat_id = chat, chat.id if chat else None
        self.last = branch[-1].message if branch else None
        self.transcript.present(
            branch[: self._count], more_after=len(branch) > self._count, forgotten=forgotten
        )
        self.setCurrentWidget(self.transcript if chat else self._welcome)
        QTimer.singleShot(0, self.transcript, self.transcript.keep_place)
        self._draw_turn()
        self.changed.emit()

    async def _forgotten(self, branch: list[Shown]) -> set[str]:
        widgets = [widget for shown in branch for widget in shown.message.widgets]
        self._offered = {widget.memory for widget in widgets if isinstance(widget, ForgetWidget)}
        return await self._memories.missing(self._offered) if self._offered else set()

    def _draw_turn(self) -> None:
        if self.turn:
            self._draw(self.turn)
            if not self.turn.reply.text or time.monotonic() - self._inspected > _INSPECT_EVERY_S:
                self._inspected = time.monotonic()
                self.progressed.emit()
            else:
                self._frame.start()  # This may be the last event for a long while.

    def _draw(self, turn: Turn) -> None:
        self.transcript.draw(turn.reply, None if turn.ended.is_set() else turn.progress)
