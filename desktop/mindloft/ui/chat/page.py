"""The Chat page: the list of chats beside the open one."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from mindloft.ui.chat.actions import ChatActions
from mindloft.ui.chat.chat_rows import Row
from mindloft.ui.chat.pane import ChatPane
from mindloft.ui.chat.sidebar import Sidebar
from mindloft.ui.kit.controls import row, show_menu
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import GRID, SIZES

_NARROW = 1120


class ChatPage(QWidget):
    def __init__(self, sidebar: Sidebar, pane: ChatPane, actions: ChatActions) -> None:
        super().__init__()
        self.sidebar = sidebar
        self.pane = pane
        self.actions_on_chats = actions
        self.setLayout(row(sidebar, pane, gap=0, grow=1))
        self.setFocusProxy(pane)
        pane.add_above_composer(actions.activity)
        pane.conversation.changed.connect(lambda: sidebar.select(pane.conversation.chat_id))
        pane.header.more.clicked.connect(self._offer_actions)
        sidebar.new_chat.connect(lambda: pane.open(None))
        sidebar.chosen.connect(self._open_row)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.sidebar.setFixedWidth(SIZES["list_width"] - GRID * 5 * (self.width() < _NARROW))

    def _open_row(self, chosen: Row) -> None:
        if chosen.chat and chosen.message_id:
            launch(self.pane.conversation.reveal(chosen.chat.id, chosen.message_id), self.pane.show_error)
        elif chosen.chat:
            self.pane.open(chosen.chat.id)

    def _offer_actions(self) -> None:
        if chat := self.pane.conversation.chat:
            show_menu(self.pane.header.more, self.actions_on_chats.for_chat(chat))
