"""The bar above a chat: who is answering, with which model, and where that model runs."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame

from mindloft.core.text import shorten
from mindloft.foundation.options import Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.specs import ModelSpec
from mindloft.ui.chat.addressee import Addressee
from mindloft.ui.kit.avatar import avatar, icon_of
from mindloft.ui.kit.controls import Action, button, caption, icon_button, row, show_menu, tooltip
from mindloft.ui.kit.tasks import ShowError, launch, watch
from mindloft.ui.kit.theme import GRID, theme


def place_icon(model: ModelSpec) -> str:
    return "cloud" if model.remote else "laptop"


def usable_models(pool: Pool) -> list[ModelSpec]:
    return [model for model in dict.fromkeys([*pool.models(), pool.chat_model]) if model.installed]


class Header(QFrame):
    def __init__(self, pool: Pool, addressee: Addressee, open_models: Action, show_error: ShowError) -> None:
        super().__init__()
        self.setProperty("kind", "header")
        self._pool = pool
        self._open_models = open_models
        self._show_error = show_error
        self._addressee = addressee
        self._agent = button("", self._offer_agents, "agent")
        self._agent.setIconSize(QSize(GRID * 3, GRID * 3))
        addressee.changed.connect(self._refresh)
        theme().changed.connect(self._refresh)
        self._model = button("", self._offer_models, "quiet")
        self._model.setMinimumWidth(GRID * 12)
        self.more = icon_button("dots-three-bold", "Chat actions")
        self.inspector = icon_button("question", "Inspector")
        self.inspector.setToolTip(tooltip("How the reply was made (Ctrl+I)"))
        self.chats = icon_button("list", "Show the list of chats")
        self.chats.hide()
        self.project = icon_button("folder", "Project")
        self.project.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.incognito = button("Incognito", kind="quiet", icon="eye-slash")
        self.incognito.setToolTip(tooltip("Incognito: a chat that is not saved or remembered"))
        self.incognito.setCheckable(True)
        self.inspector.setCheckable(True)
        right = (self.project, self.incognito, self.more, self.inspector)
        self.setLayout(row(self.chats, self._agent, self._model, None, *right, gap=0.5, pad=(2, 1)))
        watch(self, pool.changed, lambda _: self._refresh())
        self._refresh()

    def _refresh(self) -> None:
        if agent := self._addressee.agent:
            self._agent.setText(caption(f" {shorten(agent.name, 16)} ▾"))
            self._agent.setAccessibleName(f"Agent: {agent.name}")
            self._agent.setIcon(avatar(agent, GRID * 3))
        project = self._addressee.project
        self.project.setVisible(project is not None)
        self.incognito.setVisible(project is None)
        if project:
            self.project.setText(caption(shorten(project.name, 14)))
            self.project.setToolTip(tooltip(f"The instructions, files and memory of {project.name}"))
        model = self._own_model or self._pool.chat_model
        place = "on another computer" if model.remote else "on this computer"
        self._model.setText(caption(f" {shorten(model.name, 20)}, {place}"))
        self._model.setAccessibleName(f"Model: {model.name}, {model.place}")
        self._model.setToolTip(tooltip(f"{model.name}, {model.place}. Click to change."))
        theme().decorate(self._model, place_icon(model), "danger" if model.remote else "muted")

    @property
    def _own_model(self) -> ModelSpec | None:
        return self._pool.get(self._addressee.agent.model) if self._addressee.agent else None

    def _offer_agents(self) -> None:
        addressee = self._addressee
        show_menu(
            self._agent,
            [(each.name, icon_of(each), partial(addressee.pick, each.id)) for each in addressee.everyone],
        )

    def _offer_models(self) -> None:
        def entry(model: ModelSpec) -> tuple[str, str, Action]:
            icon = "check" if model == (self._own_model or self._pool.chat_model) else place_icon(model)
            return f"{model.name}, {model.place}", icon, lambda: launch(self._use(model), self._show_error)

        show_menu(
            self._model,
            [*map(entry, usable_models(self._pool)), None, ("Manage models…", "cube", self._open_models)],
        )

    async def _use(self, model: ModelSpec) -> None:
        if self._own_model and self._addressee.agent:
            await self._addressee.agents.save(replace(self._addressee.agent, model=model.id))
        elif model in self._pool.models():
            await self._pool.assign(Task.REPLY, model)
