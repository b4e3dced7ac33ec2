"""The Chat page: the list of chats beside the open one, which may be an incognito one."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from mindloft.ui.chat.actions import ChatActions
from mindloft.ui.chat.chat_rows import Row
from mindloft.ui.chat.pane import NARROWEST_CONVERSATION, ChatPane
from mindloft.ui.chat.sidebar import Sidebar
from mindloft.ui.kit.controls import row, show_menu
from mindloft.ui.kit.panels import Split
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import GRID, SIZES


class ChatPage(QWidget):
    def __init__(
        self, sidebar: Sidebar, pane: ChatPane, actions: ChatActions, make_incognito: Callable[[], ChatPane]
    ) -> None:
        super().__init__()
        self.sidebar = sidebar
        self.pane = pane
        self.actions_on_chats = actions
        self._make_incognito = make_incognito
        self._incognito: ChatPane | None = None
        self._panes = QStackedWidget()
        self.split = Split(sidebar, self._panes, side=sidebar, width=SIZES["list_width"])
        self.setLayout(row(self.split, gap=0))
        self._adopt(pane)
        self.setFocusProxy(pane)
        pane.add_above_composer(actions.activity)
        pane.conversation.changed.connect(self._select)
        pane.header.more.clicked.connect(self._offer_actions)
        pane.header.project.clicked.connect(lambda: actions.edit_project(pane.addressee.project))
        actions.project_made.listen(self.new_chat)
        sidebar.new_chat.connect(self.new_chat)
        sidebar.chosen.connect(self._open_row)

    @property
    def shown(self) -> ChatPane:
        return self._incognito if self._incognito and self._panes.currentIndex() else self.pane

    def open(self, chat_id: str) -> None:
        self._show(self.pane)
        self.pane.open(chat_id)

    def reveal(self, chat_id: str, message_id: str, query: str) -> None:
        self._show(self.pane)
        launch(self.pane.conversation.reveal(chat_id, message_id, query), self.pane.show_error)

    def new_chat(self, project_id: str | None = None) -> None:
        """While incognito is on, a new chat outside a project is incognito too."""
        if project_id:
            self._show(self.pane)
        self.shown.addressee.enter(project_id)
        self.shown.open(None)

    def start_with(self, agent_id: str) -> None:
        self.shown.addressee.pick(agent_id)

    def toggle_incognito(self) -> None:
        if self.shown is not self.pane:
            self._show(self.pane)
            return
        if not self._incognito:
            self._adopt(incognito := self._make_incognito())
            self._incognito = incognito
        typed, private = self.pane.composer.edit, self._incognito.composer.edit
        if not self.pane.conversation.chat_id and private.document().isEmpty():
            private.insertPlainText(typed.toPlainText())  # It was meant for the chat that is about to begin.
            typed.clear()
        if (agent := self.pane.addressee.agent) and not self._incognito.conversation.chat_id:
            self._incognito.addressee.pick(agent.id)
        self._show(self._incognito)

    def toggle_inspector(self) -> None:
        self.shown.header.inspector.toggle()

    def search(self) -> None:
        self._show_list()
        self.sidebar.query.setFocus()
        self.sidebar.query.selectAll()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _adopt(self, pane: ChatPane) -> None:
        self._panes.addWidget(pane)
        pane.header.inspector.toggled.connect(self._make_room)
        pane.header.incognito.clicked.connect(self.toggle_incognito)
        pane.header.chats.clicked.connect(self._show_list)

    def _show(self, pane: ChatPane) -> None:
        self._panes.setCurrentWidget(pane)
        pane.header.incognito.setChecked(pane is not self.pane)
        self.setFocusProxy(pane)
        pane.setFocus()
        self._make_room()
        self._select()

    def _select(self) -> None:
        is_saved = self.shown is self.pane
        self.sidebar.select(self.pane.conversation.chat_id if is_saved else None)

    def _show_list(self) -> None:
        if self.sidebar.isHidden():
            self.shown.header.inspector.setChecked(False)

    def _make_room(self) -> None:
        """The list gives way to the inspector where the conversation would be too narrow between them."""
        pane = self.shown
        needed = self.split.side_width + NARROWEST_CONVERSATION + pane.split.side_width + GRID
        crowded = pane.header.inspector.isChecked() and self.width() < needed
        self.sidebar.setVisible(not crowded)
        pane.header.chats.setVisible(crowded)

    def _open_row(self, chosen: Row) -> None:
        if chosen.project:
            self.new_chat(chosen.project.id)
        elif chosen.chat and chosen.message_id:
            self.reveal(chosen.chat.id, chosen.message_id, self.sidebar.query.text())
        elif chosen.chat:
            self.open(chosen.chat.id)

    def _offer_actions(self) -> None:
        if chat := self.pane.conversation.chat:
            show_menu(self.pane.header.more, self.actions_on_chats.for_chat(chat))
