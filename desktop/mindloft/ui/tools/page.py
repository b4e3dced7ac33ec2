"""The Tools page: what agents can reach, what they can do, and adding more."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.specialists.builtin.web import DUCKDUCKGO, WEB
from mindloft.specialists.http import checked_url
from mindloft.specialists.workshop import Workshop
from mindloft.store.drafts import Drafts
from mindloft.store.settings import Settings
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Choice,
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    glyph,
    icon_button,
    label,
    line_edit,
    row,
)
from mindloft.ui.kit.panels import Banner, card, field, page, section
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.tools.adding import add_forms
from mindloft.ui.tools.listing import ToolList
from mindloft.workspace.working_memory.scene import Scene


class ToolsPage(QWidget):
    def __init__(
        self, workshop: Workshop, agents: Agents, settings: Settings, scene: Scene, drafts: Drafts
    ) -> None:
        super().__init__()
        self._permissions = workshop.permissions
        self._agents = agents
        self._settings = settings
        self._banner = Banner()
        self._folders = column(gap=0.5)
        self._whose = Choice("Whose folders and permissions", lambda _: refresh())
        self._tools = ToolList(workshop, self._agent, scene)
        self._web = QCheckBox("On")
        self._web.setAccessibleName("Use the web")
        self._engine = line_edit(
            "Search engine", "Searches go to DuckDuckGo, or to a SearXNG address that you give here"
        )
        self._web.clicked.connect(lambda: launch(self._save_web(), self._banner.show_error))
        self._engine.editingFinished.connect(lambda: launch(self._save_web(), self._banner.show_error))
        grant = button(
            "Grant a folder…", lambda: launch(self._grant(), self._banner.show_error), icon="folder-open"
        )
        reach = card(
            column(
                field(
                    "Folders",
                    "This agent can read and change files only here. Recent changes can be undone.",
                    grant,
                ),
                self._folders,
            ),
            column(
                field(
                    "The web", "For all agents: searching, and reading pages. It needs no account.", self._web
                ),
                self._engine,
            ),
        )
        self.setLayout(
            page(
                "Tools",
                "What agents can do besides talk. Anything that writes, runs or sends data asks you first.",
                self._banner,
                row(label("Folders and permissions of", "strong"), self._whose, None),
                section("What it can reach", reach),
                section(
                    "Installed",
                    self._tools,
                    about="Every agent has these. “Don't ask” is only for the one chosen above.",
                ),
                section(
                    "Add your own",
                    add_forms(workshop, drafts),
                    about="For people who know a web service or Python.",
                ),
            )
        )
        refresh = Refresher(self._reload, self._banner.show_error)
        for notifier in (workshop.permissions.changed, agents.changed):
            watch(self, notifier, refresh)
        watch(self, settings.changed, lambda key: refresh() if key == WEB.key else None)
        refresh()

    async def _agent(self) -> Agent:
        return await self._agents.find(self._whose.currentData())

    async def _reload(self) -> None:
        self._whose.offer(
            [(agent.name, agent.id) for agent in await self._agents.all()], self._whose.currentData()
        )
        fill(self._folders, map(self._folder, await self._permissions.folders((await self._agent()).id)))
        await self._tools.show_grants()
        web = self._settings.get(WEB)
        self._web.setChecked(web.enabled)
        self._engine.setVisible(web.enabled)
        self._engine.setText("" if web.engine == DUCKDUCKGO else web.engine)

    def _folder(self, path: Path) -> QWidget:
        revoke = icon_button("x", f"Take back {path.name}", partial(self._start_revoking, path))
        return frame("", row(glyph("folder"), ElidedLabel(str(path)), revoke, grow=1))

    def _start_revoking(self, path: Path) -> None:
        async def revoke() -> None:
            await self._permissions.revoke_folder((await self._agent()).id, path)

        launch(revoke(), self._banner.show_error)

    async def _grant(self) -> None:
        for path in await dialogs.choose_paths(self, "Grant a folder", folder=True):
            await self._permissions.grant_folder((await self._agent()).id, path)

    async def _save_web(self) -> None:
        self._banner.hide()
        engine = checked_url(self._engine.text().strip() or DUCKDUCKGO)
        await self._settings.put(
            WEB, replace(self._settings.get(WEB), enabled=self._web.isChecked(), engine=engine)
        )
