"""The list of chats, with search."""

from datetime import date

from PySide6.QtCore import QModelIndex, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QListView

from mindloft.chats.chats import Chats
from mindloft.chats.search import ChatSearch
from mindloft.ui.chat.actions import ChatActions
from mindloft.ui.chat.chat_rows import Row, RowModel, RowPainter, by_date
from mindloft.ui.kit.controls import button, column, icon_button, label, line_edit, row, show_menu
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.kit.theme import GRID, SIZES

_TYPING_PAUSE_MS = 150


class Sidebar(QFrame):
    new_chat = Signal()
    chosen = Signal(Row)

    def __init__(self, chats: Chats, search: ChatSearch, actions: ChatActions) -> None:
        super().__init__()
        self.setProperty("kind", "list")
        self.setFixedWidth(SIZES["list_width"])
        self._chats = chats
        self._search = search
        self._actions = actions
        self._current: str | None = None
        self.query = line_edit("Search chats", "Search chats")
        self.query.setClearButtonEnabled(True)
        self.model = RowModel()
        self.list = self._make_list()
        self._empty = label(kind="muted", wrap=True)
        self._empty.setContentsMargins(GRID, GRID, GRID, 0)
        more = icon_button("dots-three-bold", "Import and export", lambda: show_menu(more, actions.for_all()))
        top = row(button("New chat", self.new_chat.emit, icon="plus"), more, gap=0.5, grow=0)
        self.setLayout(column(top, self.query, self._empty, self.list, pad=(1, 1)))
        self.refresh = Refresher(self._reload, actions.activity.banner.show_error)
        pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        pause.timeout.connect(lambda: self.refresh())
        self.query.textChanged.connect(lambda: pause.start())
        self.query.returnPressed.connect(self._open_first)
        watch(self, chats.changed, self.refresh)
        self.refresh()

    def _make_list(self) -> QListView:
        view = QListView()
        view.setAccessibleName("Chats")
        view.setModel(self.model)
        view.setItemDelegate(RowPainter(self.model))
        view.setUniformItemSizes(True)
        view.setMouseTracking(True)
        view.setAutoScroll(True)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._offer_actions)
        view.clicked.connect(self._open)
        keys = {
            "Return": lambda _: self._open(view.currentIndex()),
            "F2": self._actions.rename,
            "Del": self._actions.delete,
        }
        for key, act in keys.items():
            shortcut = QShortcut(QKeySequence(key), view, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(lambda act=act: (r := self._row(view.currentIndex())) and act(r.chat))
        return view

    def select(self, chat_id: str | None) -> None:
        moved, self._current = chat_id != self._current, chat_id
        position = next(
            (n for n, each in enumerate(self.model.rows) if each.chat and each.chat.id == chat_id), -1
        )
        self.list.setAutoScroll(moved)
        self.list.setCurrentIndex(self.model.index(position))
        self.list.setAutoScroll(True)

    async def _reload(self) -> None:
        chats, query = await self._chats.all(), self.query.text().strip()
        if query:
            by_id = {chat.id: chat for chat in chats}
            hits = await self._search.search(query)
            rows = [
                Row(hit.title, by_id[hit.id], hit.message_id, hit.snippet) for hit in hits if hit.id in by_id
            ]
        else:
            rows = by_date(chats, date.today())
        self.model.replace(rows)
        hint = "Your chats will be listed here. The ⋯ menu imports them from ChatGPT."
        self._empty.setText("No chat holds those words." if query else hint)
        self._empty.setVisible(not rows)
        self.select(self._current)

    def _row(self, index: QModelIndex) -> Row | None:
        return self.model.rows[index.row()] if index.isValid() and self.model.rows[index.row()].chat else None

    def _open(self, index: QModelIndex) -> None:
        if chosen := self._row(index):
            self.chosen.emit(chosen)

    def _open_first(self) -> None:
        self._open(self.model.index(0))

    def _offer_actions(self, point: QPoint) -> None:
        if (chosen := self._row(self.list.indexAt(point))) and chosen.chat:
            show_menu(self.list, self._actions.for_chat(chosen.chat), self.list.viewport().mapToGlobal(point))
