"""The Chat page: the list, the conversation and the inspector, side by side."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from mindloft.agents.profiles import Agents
from mindloft.ui.chat.actions import ChatActions
from mindloft.ui.chat.chat_rows import Row
from mindloft.ui.chat.composer import Composer
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.chat.header import Header
from mindloft.ui.chat.sidebar import Sidebar
from mindloft.ui.chat.welcome import Welcome
from mindloft.ui.inspector.panel import Inspector
from mindloft.ui.kit.controls import centred, column, frame, row, show_menu
from mindloft.ui.kit.tasks import Refresher, launch
from mindloft.ui.kit.theme import GRID, SIZES

_NARROW = 1120


class ChatPage(QWidget):
    def __init__(
        self,
        agents: Agents,
        actions: ChatActions,
        sidebar: Sidebar,
        header: Header,
        conversation: Conversation,
        welcome: Welcome,
        composer: Composer,
        inspector: Inspector,
        above_composer: list[QWidget],
    ) -> None:
        super().__init__()
        self._agents = agents
        self._actions = actions
        self._welcome = welcome
        self._show_error = actions.activity.banner.show_error
        self.sidebar = sidebar
        self.header = header
        self.conversation = conversation
        self.composer = composer
        self.inspector = inspector
        bottom = centred(column(*above_composer, composer))
        bottom.setContentsMargins(0, 0, 0, GRID * 2)
        middle = column(header, conversation, bottom, gap=0)
        middle.setStretch(1, 1)
        self.setLayout(row(sidebar, frame("", middle), inspector, gap=0, grow=1))
        self.setFocusProxy(composer)
        refresh = Refresher(self._follow_chat, self._show_error)
        conversation.changed.connect(lambda: refresh())
        conversation.intents.switch.connect(self._switch_to)
        conversation.intents.inspect.connect(lambda: header.inspector.setChecked(True))
        header.inspector.setChecked(True)
        header.inspector.toggled.connect(inspector.setVisible)
        header.more.clicked.connect(self._offer_actions)
        sidebar.new_chat.connect(self.new_chat)
        sidebar.chosen.connect(self._open_row)

    def new_chat(self) -> None:
        self.conversation.open(None)
        self.composer.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        squeeze = GRID * 5 if self.width() < _NARROW else 0
        self.sidebar.setFixedWidth(SIZES["list_width"] - squeeze)
        self.inspector.setFixedWidth(SIZES["inspector_width"] - squeeze // 2)

    def _open_row(self, chosen: Row) -> None:
        if chosen.chat and chosen.message_id:
            launch(self.conversation.reveal(chosen.chat.id, chosen.message_id), self._show_error)
        elif chosen.chat:
            self.conversation.open(chosen.chat.id)
            self.composer.setFocus()

    def _switch_to(self, message_id: str) -> None:
        if chat_id := self.conversation.chat_id:
            launch(self.conversation.reveal(chat_id, message_id), self._show_error)

    def _offer_actions(self) -> None:
        if chat := self.conversation.chat:
            show_menu(self.header.more, self._actions.for_chat(chat))

    async def _follow_chat(self) -> None:
        chat = self.conversation.chat
        self.sidebar.select(chat.id if chat else None)
        self.header.more.setVisible(chat is not None)
        agent = await self._agents.find(chat.agent_id if chat else None)
        self.header.agent.setText(agent.name)
        self.composer.edit.setPlaceholderText(f"Message {agent.name}…")
        self._welcome.greet(agent.name)
