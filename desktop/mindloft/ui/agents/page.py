"""The Agents page: the list of agents, one agent's form, and a chat in which to try it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import STARTERS, starter
from mindloft.agents.sharing import Imported
from mindloft.ui.agents.editing import Editor, Services
from mindloft.ui.chat.pane import ChatPane
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.avatar import avatar, icon_of
from mindloft.ui.kit.controls import button, column, frame, icon_button, label, row, show_menu
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.kit.theme import GRID, SIZES, theme

_NARROW = 1120


class AgentsPage(QWidget):
    def __init__(self, services: Services, trial: ChatPane) -> None:
        super().__init__()
        self._studio = services.studio
        self._trial = trial
        self._agents: list[Agent] = []
        self._open_id = ""
        self._ready = asyncio.Event()
        self.editor = Editor(services)
        self._list = QListWidget()
        self._list.setAccessibleName("Agents list")
        self._list.setIconSize(QSize(GRID * 4, GRID * 4))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self._list.itemClicked, self._list.itemActivated):
            signal.connect(lambda item: self._open(self._agents[self._list.row(item)]))
        more = icon_button("dots-three-bold", "Import and starters", lambda: self._offer_more(more))
        new = button("New agent", partial(self._leave_for, self.editor.show_new), icon="plus")
        self._side = frame("list", column(row(new, more, gap=0.5, grow=0), self._list, pad=(1, 1)))
        self._side.setEnabled(False)  # Until the first agent is shown, which would replace a new one.
        again = icon_button(
            "arrow-clockwise", "Start the test chat over", lambda: trial.conversation.open(None)
        )
        heading = column(
            label("Try it", "heading"),
            label("With the form as it stands, saved or not. This chat is not kept.", "small", wrap=True),
            gap=0,
        )
        self._beside = frame("trial", column(row(heading, again, pad=(2, 1), grow=0), trial, gap=0))
        self._beside.setContentsMargins(1, 0, 0, 0)  # Or the chat would paint over its border.
        self.setLayout(row(self._side, self.editor, self._beside, gap=0, grow=1))
        self.editor.drafted.connect(trial.addressee.try_out)
        trial.addressee.prepare = self.editor.try_out
        self.editor.opened.connect(self._follow_editor)
        self._refresh = Refresher(self._reload, self.editor.banner.show_error)
        watch(self, self._studio.agents.changed, self._refresh)
        theme().changed.connect(self._restyle)
        self._refresh()

    def open_agent(self, agent_id: str) -> None:
        async def open_when_ready() -> None:
            await self._ready.wait()
            self._open(await self._studio.agents.find(agent_id))

        self.editor.run(open_when_ready())

    def resizeEvent(self, event: QResizeEvent) -> None:
        narrow = self.width() < _NARROW
        self._side.setFixedWidth(SIZES["list_width"] - GRID * (8 if narrow else 3))
        self._beside.setFixedWidth(SIZES["inspector_width"] + GRID * (-2 if narrow else 5))

    def _restyle(self) -> None:
        self._refresh()

    async def _reload(self) -> None:
        self._agents = await self._studio.agents.all()
        self._list.clear()
        for agent in self._agents:
            icon = QIcon(picture := avatar(agent, GRID * 4))
            icon.addPixmap(picture, QIcon.Mode.Selected)
            self._list.addItem(QListWidgetItem(icon, agent.name))
        is_gone = self.editor.saved and all(agent.id != self._open_id for agent in self._agents)
        if is_gone or not (self._open_id or await self.editor.restore()):
            await self.editor.show_saved(self._agents[0])
        self._side.setEnabled(True)
        self._ready.set()
        self._select()

    def _select(self) -> None:
        self._list.setCurrentRow(
            next((n for n, each in enumerate(self._agents) if each.id == self._open_id), -1)
        )

    def _follow_editor(self, agent: Agent) -> None:
        if agent.id != self._open_id:
            self._open_id = agent.id
            self._trial.conversation.open(None)
        self._select()

    def _open(self, agent: Agent) -> None:
        if agent.id != self._open_id:
            self._leave_for(partial(self.editor.show_saved, agent))

    def _leave_for(self, show: Callable[[], Awaitable[None]]) -> None:
        async def leave() -> None:
            if await self.editor.may_leave():
                await show()
            self._select()

        self.editor.run(leave())

    def _offer_more(self, anchor: QWidget) -> None:
        starters = [
            (
                f"New from {each.name}",
                icon_of(each),
                partial(self._leave_for, partial(self._start_from, each)),
            )
            for each in map(starter, STARTERS)
        ]
        show_menu(
            anchor, [("Import…", "download-simple", partial(self._leave_for, self._import)), None, *starters]
        )

    async def _start_from(self, agent: Agent) -> None:
        await self.editor.show_imported(Imported(await self._studio.copy(agent)))

    async def _import(self) -> None:
        if path := await dialogs.choose_file(
            self, "Import an agent", "Agents and character cards (*.json *.png);;All files (*)"
        ):
            await self.editor.show_imported(await self._studio.read(path))
