"""The Models page: what is here, what can be fetched, and which model does what."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft.agents.profiles import Agents
from mindloft.core.text import format_size
from mindloft.foundation.catalogue import catalogue
from mindloft.foundation.options import Task
from mindloft.foundation.pool import FALLBACK
from mindloft.foundation.specs import ModelSpec
from mindloft.store.drafts import Drafts
from mindloft.ui.kit.controls import Choice, centred, column, fill, label
from mindloft.ui.kit.panels import card, field, page, section
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.models.adding import AddForms
from mindloft.ui.models.cards import Cards

_ROLES = {
    Task.CODE: ("Code", "Answers messages about programming.", "The chat model"),
    Task.SUMMARISE: ("Summarising", "Writes titles, and notes on long chats.", "The chat model"),
    Task.ACT: ("Using tools", "Picks a tool and says what it should do.", "The chat model"),
    Task.CHOOSE: (
        "Choosing",
        "Picks among a few options, such as whether a message is about code.",
        "The chat model",
    ),
    FALLBACK: (
        "Fall-back",
        "Stands in when another model cannot be loaded or reached.",
        "The best one on this computer",
    ),
}


class ModelsPage(QWidget):
    def __init__(self, cards: Cards, agents: Agents, drafts: Drafts) -> None:
        super().__init__()
        self._cards = cards
        self._pool = cards.pool
        self._agents = agents
        self._show_error = cards.activity.banner.show_error
        self._elsewhere: list[ModelSpec] = []
        self._owned, self._offered, self._found = column(), column(), column()
        self._found_section = section(
            "Already on this computer",
            self._found,
            about="Downloaded or run by other apps, and used without copying.",
        )
        self._offered_section = section("Ready to download", self._offered)
        self._choices = {
            role: Choice(name, partial(self._assign, role)) for role, (name, _, _) in _ROLES.items()
        }
        roles = card(*(field(name, about, self._choices[role]) for role, (name, about, _) in _ROLES.items()))
        spare = format_size(self._pool.budget)
        purpose = f"Models are what your agents think with. This computer can spare {spare} of memory."
        layout = page(
            "Models",
            purpose,
            section("Your models", self._owned),
            self._found_section,
            section("Find another", AddForms(cards.library, drafts)),
            self._offered_section,
            section(
                "Who does what",
                roles,
                about="A model on another computer is used only by the agents that you allow.",
            ),
        )
        layout.addWidget(centred(column(cards.activity), pad=(3, 0.5)))
        layout.setSpacing(0)
        self.setLayout(layout)
        self._refresh = Refresher(self._reload, self._show_error)
        self._look_elsewhere = Refresher(self._find_elsewhere, self._show_error)
        watch(self, self._pool.changed, lambda _: self._refresh() if self.isVisible() else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._look_elsewhere()

    async def _find_elsewhere(self) -> None:
        if (found := await self._cards.library.find_elsewhere()) != self._elsewhere:
            self._elsewhere = found
            self._refresh()

    async def _reload(self) -> None:
        agents, models = await self._agents.all(), self._pool.models()
        missing = {
            each: model for each in catalogue() if not (model := each.model(self._pool.folder)).installed
        }
        owned = [model for model in models if model not in missing.values()]
        found = [model for model in self._elsewhere if not self._cards.library.is_added(model)]
        nothing = [label("None yet. Download the suggested one, or add your own below.", "muted", wrap=True)]
        for layout, widgets in (
            (self._owned, [self._cards.owned(model, agents) for model in owned] or nothing),
            (self._offered, [self._cards.offered(listing, model) for listing, model in missing.items()]),
            (self._found, [self._cards.found(model) for model in found]),
        ):
            fill(layout, widgets)
        self._found_section.setVisible(bool(found))
        self._offered_section.setVisible(bool(missing))
        usable = [(model.name + " (remote)" * model.remote, model.id) for model in owned if model.installed]
        for role, choice in self._choices.items():
            assigned = self._pool.assigned(role)
            choice.offer([(_ROLES[role][2], ""), *usable], assigned.id if assigned else "")

    def _assign(self, role: str, model_id: object) -> None:
        launch(self._pool.assign(role, self._pool.get(str(model_id))), self._show_error)
