"""One conversation with its header, its composer and its inspector."""

from msgspec import Struct
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

from mindloft.ui.chat.addressee import Addressee
from mindloft.ui.chat.composer import Composer
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.chat.header import Header
from mindloft.ui.chat.sending import Sender
from mindloft.ui.chat.welcome import Welcome
from mindloft.ui.inspector.panel import Inspector
from mindloft.ui.kit.controls import centred, column, frame, row
from mindloft.ui.kit.panels import Banner, Split
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import GRID, SIZES

NARROWEST_CONVERSATION = 600


class PaneParts(Struct, frozen=True):
    header: Header
    conversation: Conversation
    welcome: Welcome
    composer: Composer
    inspector: Inspector
    banner: Banner
    sender: Sender


class ChatPane(QWidget):
    talk_key = Signal(bool)
    """The push-to-talk key has gone down, or come up."""
    hidden = Signal()

    def __init__(self, addressee: Addressee, parts: PaneParts) -> None:
        super().__init__()
        self.addressee = addressee
        self._parts = parts
        self.sending = parts.sender
        self.header, self.conversation, self.composer = parts.header, parts.conversation, parts.composer
        self.show_error, self.clear_error = parts.banner.show_error, parts.banner.hide
        self._foot = column(parts.banner, parts.composer)
        bottom = centred(self._foot)
        bottom.setContentsMargins(0, 0, 0, GRID * 2)
        middle = column(parts.header, parts.conversation, bottom, gap=0)
        middle.setStretch(1, 1)
        self._middle = frame("", middle)
        self._middle.setMinimumWidth(NARROWEST_CONVERSATION)
        self.split = Split(
            self._middle, parts.inspector, side=parts.inspector, width=SIZES["inspector_width"]
        )
        self.setLayout(row(self.split, gap=0))
        self.setFocusProxy(parts.composer)
        self.conversation.changed.connect(
            lambda: self.header.more.setVisible(self.conversation.chat is not None)
        )
        addressee.changed.connect(self._greet)
        self.conversation.intents.switch.connect(self._switch_to)
        self.conversation.intents.inspect.connect(
            lambda: self.header.inspector.setChecked(not self.header.isHidden())
        )
        parts.inspector.hide()
        self.composer.edit.paged.connect(lambda down: self.conversation.transcript.turn_page(down=down))
        self.composer.edit.recalled.connect(self.conversation.transcript.edit_last_question)
        self.conversation.intents.edit_abandoned.connect(self.composer.setFocus)
        self.header.inspector.toggled.connect(parts.inspector.setVisible)

    def add_above_composer(self, widget: QWidget) -> None:
        self._foot.insertWidget(0, widget)

    def strip(self, *, suggests: bool = True) -> None:
        """Down to the messages and the composer, to fit beside something else."""
        self._parts.welcome.suggests = suggests
        self._middle.setMinimumWidth(0)
        for part in (self.header, self.composer.think, self.composer.goal):
            part.hide()

    def open(self, chat_id: str | None) -> None:
        self.conversation.open(chat_id)
        self.composer.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._follow_key(event, down=True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._follow_key(event, down=False)

    def _follow_key(self, event: QKeyEvent, *, down: bool) -> None:
        if down and event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.conversation.transcript.turn_page(down=event.key() == Qt.Key.Key_PageDown)
        elif event.key() != Qt.Key.Key_F8:
            event.ignore()
        elif not event.isAutoRepeat():
            self.talk_key.emit(down)

    def hideEvent(self, event: QHideEvent) -> None:
        self.hidden.emit()

    def _switch_to(self, message_id: str) -> None:
        if chat_id := self.conversation.chat_id:
            launch(self.conversation.reveal(chat_id, message_id), self.show_error)

    def _greet(self) -> None:
        if agent := self.addressee.agent:
            self.composer.address(agent.name)
            self._parts.welcome.greet(agent, self.addressee.project)
