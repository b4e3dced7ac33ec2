"""The Tools page: what agents can reach, what they can do, and adding more."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.agents.profiles import Agents
from mindloft.specialists.builtin.web import DUCKDUCKGO, WEB
from mindloft.specialists.http import checked_url
from mindloft.specialists.workshop import Workshop
from mindloft.store.settings import Settings
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    glyph,
    icon_button,
    line_edit,
    row,
)
from mindloft.ui.kit.panels import Banner, card, field, page, section
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.tools.adding import add_forms
from mindloft.ui.tools.listing import ToolList
from mindloft.workspace.working_memory.scene import Scene

_WHOSE = "Folders and permissions on this page are your first agent's. The Agents page has those of each."


class ToolsPage(QWidget):
    def __init__(self, workshop: Workshop, agents: Agents, settings: Settings, scene: Scene) -> None:
        super().__init__()
        self._permissions = workshop.permissions
        self._agents = agents
        self._settings = settings
        self._banner = Banner()
        self._folders = column(gap=0.5)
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
                    "Folders", "Files can be read and changed only here. Every change can be undone.", grant
                ),
                self._folders,
            ),
            column(
                field("The web", "Searching, and reading pages. It needs no account.", self._web),
                self._engine,
            ),
        )
        self.setLayout(
            page(
                "Tools",
                "What agents can do besides talk. Anything that writes, runs or sends data asks you first.",
                self._banner,
                section("What they can reach", reach, about=_WHOSE),
                section("Installed", ToolList(workshop, agents, scene)),
                section("Add your own", add_forms(workshop)),
            )
        )
        refresh = Refresher(self._reload, self._banner.show_error)
        watch(self, workshop.permissions.changed, refresh)
        watch(self, settings.changed, lambda key: refresh() if key == WEB.key else None)
        refresh()

    async def _reload(self) -> None:
        fill(
            self._folders, map(self._folder, await self._permissions.folders((await self._agents.find()).id))
        )
        web = self._settings.get(WEB)
        self._web.setChecked(web.enabled)
        self._engine.setVisible(web.enabled)
        self._engine.setText("" if web.engine == DUCKDUCKGO else web.engine)

    def _folder(self, path: Path) -> QWidget:
        revoke = icon_button("x", f"Take back {path.name}", partial(self._start_revoking, path))
        return frame("", row(glyph("folder"), ElidedLabel(str(path)), revoke, grow=1))

    def _start_revoking(self, path: Path) -> None:
        async def revoke() -> None:
            await self._permissions.revoke_folder((await self._agents.find()).id, path)

        launch(revoke(), self._banner.show_error)

    async def _grant(self) -> None:
        for path in await dialogs.choose_paths(self, "Grant a folder", folder=True):
            await self._permissions.grant_folder((await self._agents.find()).id, path)

    async def _save_web(self) -> None:
        self._banner.hide()
        engine = checked_url(self._engine.text().strip() or DUCKDUCKGO)
        await self._settings.put(
            WEB, replace(self._settings.get(WEB), enabled=self._web.isChecked(), engine=engine)
        )
