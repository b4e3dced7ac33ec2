"""The list of chats, with search."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QListView

from mindloft.chats.chats import Chats
from mindloft.chats.projects import Project
from mindloft.chats.search import ChatSearch
from mindloft.ui.chat.actions import ChatActions
from mindloft.ui.chat.chat_rows import Row, RowModel, RowPainter, by_date, by_project
from mindloft.ui.kit.controls import button, column, icon_button, label, line_edit, row, show_menu
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.kit.theme import GRID
from mindloft.workspace.stream import ThoughtStream

_TYPING_PAUSE_MS = 150


class Sidebar(QFrame):
    new_chat = Signal()
    chosen = Signal(Row)

    def __init__(self, chats: Chats, search: ChatSearch, stream: ThoughtStream, actions: ChatActions) -> None:
        super().__init__()
        self.setProperty("kind", "list")
        self.folded: set[str] = set()
        """The projects whose chats are hidden."""
        self._stream = stream
        self._chats = chats
        self._search = search
        self._actions = actions
        self._current: str | None = None
        self.query = line_edit("Search chats", "Search chats")
        # Its icon is slow to load, so the first paint does without.
        self.query.textChanged.connect(lambda: self.query.setClearButtonEnabled(True))
        self.model = RowModel()
        self.list = self._make_list()
        self._empty = label(kind="muted", wrap=True)
        self._empty.setContentsMargins(GRID, GRID, GRID, 0)
        more = icon_button("dots-three-bold", "Import and export", lambda: show_menu(more, actions.for_all()))
        project = icon_button("folder-plus", "New project", lambda: actions.edit_project(None))
        top = row(button("New chat", self.new_chat.emit, icon="plus"), project, more, gap=0.5, grow=0)
        self.setLayout(column(top, self.query, self._empty, self.list, pad=(1, 1)))
        self.refresh = Refresher(self._reload, actions.activity.banner.show_error)
        pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        pause.timeout.connect(lambda: self.refresh())
        self.query.textChanged.connect(lambda: pause.start())
        self.query.returnPressed.connect(self._open_first)
        watch(self, chats.changed, self.refresh)
        watch(self, stream.changed, lambda _: self._mark_writing())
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
        view.clicked.connect(self._click)
        keys: dict[str, Callable[[Row], object]] = {
            "Return": self.chosen.emit,
            "F2": self._rename,
            "Del": self._delete,
            "Left": partial(self._fold, folded=True),
            "Right": partial(self._fold, folded=False),
        }
        for key, act in keys.items():
            shortcut = QShortcut(QKeySequence(key), view, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(partial(self._act_on_current, act))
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
        projects = self._actions.known_projects[:] = await self._actions.projects.all()
        if query:
            by_id = {chat.id: chat for chat in chats}
            hits = await self._search.search(query)
            rows = [
                Row(hit.title, by_id[hit.id], hit.message_id, hit.snippet) for hit in hits if hit.id in by_id
            ]
        else:
            loose = [chat for chat in chats if not chat.project_id]
            rows = [*by_project(chats, projects, self.folded), *by_date(loose, date.today())]
        self.model.replace(rows, query)
        hint = "Your chats will be listed here. The ⋯ menu imports them from ChatGPT."
        self._empty.setText("No chat holds those words." if query else hint)
        self._empty.setVisible(not rows)
        self.select(self._current)

    def _mark_writing(self) -> None:
        self.model.mark_writing({turn.reply.chat_id for turn in self._stream.turns})

    def _row(self, index: QModelIndex) -> Row | None:
        found = self.model.rows[index.row()] if index.isValid() else None
        return None if found and found.is_heading else found

    def _act_on_current(self, act: Callable[[Row], object]) -> None:
        if current := self._row(self.list.currentIndex()):
            act(current)

    def _click(self, index: QModelIndex) -> None:
        if not (chosen := self._row(index)):
            return
        on_caret = self.list.mapFromGlobal(QCursor.pos()).x() > self.list.width() - GRID * 5
        if chosen.project and on_caret:
            self._fold(chosen, folded=not chosen.folded)
        else:
            self.chosen.emit(chosen)

    def _fold(self, chosen: Row, *, folded: bool) -> None:
        if chosen.project:
            (self.folded.add if folded else self.folded.discard)(chosen.project.id)
            launch(self._reload_on(chosen.project), self._actions.activity.banner.show_error)

    async def _reload_on(self, project: Project) -> None:
        await self._reload()
        position = next((n for n, found in enumerate(self.model.rows) if found.project == project), -1)
        self.list.setCurrentIndex(self.model.index(position))

    def _rename(self, chosen: Row) -> None:
        if chosen.chat:
            self._actions.rename(chosen.chat)
        else:
            self._actions.edit_project(chosen.project)

    def _delete(self, chosen: Row) -> None:
        if chosen.chat:
            self._actions.delete(chosen.chat)
        elif chosen.project:
            self._actions.delete_project(chosen.project)

    def _open_first(self) -> None:
        if first := self._row(self.model.index(0)):
            self.chosen.emit(first)

    def _offer_actions(self, point: QPoint) -> None:
        chosen, at = self._row(self.list.indexAt(point)), self.list.viewport().mapToGlobal(point)
        if chosen and chosen.chat:
            show_menu(self.list, self._actions.for_chat(chosen.chat), at)
        elif chosen and chosen.project:
            show_menu(self.list, self._actions.for_project(chosen.project), at)
