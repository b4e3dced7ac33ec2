"""The Games tab: every game that was played, opened or fetched."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from mindloft.coach.coach import Coach
from mindloft.coach.library import Listed
from mindloft.coach.reading.pgn import read_file
from mindloft.coach.sites import NAMES
from mindloft.core.events import Emit, Event, Notice
from mindloft.core.text import plural
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, button, column, label, line_edit, row
from mindloft.ui.kit.panels import Activity
from mindloft.ui.kit.table import Index
from mindloft.ui.kit.tasks import Refresher, launch, watch

_COLUMNS = ("white", "black", "result", "date", "event", "source")
_EMPTY = (
    "Games that you play are kept here. You can also open a game file (PGN), "
    "or fetch your games from Lichess or Chess.com with your username."
)


class _Games(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.games: list[Listed] = []

    def replace(self, games: list[Listed]) -> None:
        self.beginResetModel()
        self.games = games
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.games)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        return (
            getattr(self.games[index.row()], _COLUMNS[index.column()])
            if role == Qt.ItemDataRole.DisplayRole
            else None
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        named = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _COLUMNS[section].capitalize() if named else None


class GamesTab(QWidget):
    def __init__(self, coach: Coach, open_game: Callable[[str], object]) -> None:
        super().__init__()
        self._coach = coach
        self._all: list[Listed] = []
        self.activity, self._count = Activity(), label(kind="muted", wrap=True)
        self._query, self._player = (
            line_edit("Find a game", "Find a game"),
            line_edit("Player's name", "Your username on that site"),
        )
        self._query.textChanged.connect(self._filter)
        self._player.returnPressed.connect(self._fetch)
        self._site = Choice("Site", lambda _: None)
        self._site.setMinimumContentsLength(9)
        self._site.offer([(name, key) for key, name in NAMES.items()], None)
        self._model, self._table = (
            _Games(self),
            QTableView(showGrid=False, wordWrap=False),
        )
        self._table.setAccessibleName("Games list")
        self._table.setAlternatingRowColors(True)
        self._table.setModel(self._model)
        self._table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self._table.setTabKeyNavigation(False)
        self._table.verticalHeader().hide()
        self._table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self._table.activated.connect(lambda index: open_game(self._model.games[index.row()].id))
        QShortcut(
            QKeySequence("Del"), self._table, context=Qt.ShortcutContext.WidgetShortcut
        ).activated.connect(self._remove)
        adding = row(
            button("Open a game file (PGN)…", self.open_file, icon="folder-open"),
            None,
            self._site,
            self._player,
            button("Fetch", self._fetch),
        )
        opening = button(
            "Open the game", lambda: [open_game(each.id) for each in self._selected()[:1]], "primary"
        )
        foot = row(self._count, button("Remove", self._remove), opening, grow=0)
        self.setLayout(column(adding, self.activity, self._query, self._table, foot, pad=(2, 2)))
        self._refresh = Refresher(self._reload, self.activity.banner.show_error)
        watch(self, coach.library.changed, self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def open_file(self) -> None:
        async def choose() -> None:
            if path := await dialogs.choose_file(self, "Open games", "Chess games (*.pgn);;All files (*)"):
                self.activity.start(f"Reading {path.name}", lambda emit: self.add_file(path))

        launch(choose(), self.activity.banner.show_error)

    async def add_file(self, path: Path) -> str:
        entries = await asyncio.to_thread(read_file, path)
        return _news(len(entries), await self._coach.library.add(entries, path.name))

    async def _reload(self) -> None:
        if self.isVisible():
            self._all = await self._coach.library.listed()
            self._filter()

    def _filter(self) -> None:
        wanted = self._query.text().casefold().split()
        texts = (
            (each, f"{each.white} {each.black} {each.date} {each.event} {each.source}".casefold())
            for each in self._all
        )
        self._model.replace(
            [each for each, text in texts if all(word in text for word in wanted)] if wanted else self._all
        )
        self._count.setText(plural(len(self._model.games), "game") if self._all else _EMPTY)

    def _selected(self) -> list[Listed]:
        spans = self._table.selectionModel().selection()
        return [game for span in spans.toList() for game in self._model.games[span.top() : span.bottom() + 1]]

    def _fetch(self) -> None:
        async def fetch(emit: Emit) -> str:
            notices: list[str] = []

            def follow(event: Event) -> None:
                notices.extend([event.text] if isinstance(event, Notice) else [])
                emit(event)

            counts = await self._coach.fetch(self._site.currentData(), self._player.text(), follow)
            return " ".join([_news(*counts), *notices])

        self.activity.start("Fetching", fetch)

    def _remove(self) -> None:
        async def remove(games: list[Listed]) -> None:
            if await dialogs.confirm(
                self,
                f"Remove {plural(len(games), 'game')}?",
                "The files that they came from are left alone.",
                "Remove them",
            ):
                await self._coach.library.remove([each.id for each in games])

        if games := self._selected():
            launch(remove(games), self.activity.banner.show_error)


def _news(count: int, new: int) -> str:
    return f"{plural(count, 'game')}" + (f", {new:,} of them new." if new < count else " added.")
