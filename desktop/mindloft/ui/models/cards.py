"""One model on the Models page."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QCheckBox, QFrame, QLayout, QWidget

from mindloft.agents.agent import Agent
from mindloft.core.events import Emit
from mindloft.core.text import format_size, shorten
from mindloft.foundation.abilities import MEANINGS, Lead
from mindloft.foundation.catalogue import Listing, find_listing
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.hub.places import work_folder
from mindloft.foundation.library import Library
from mindloft.foundation.options import WORDS_A_TOKEN, Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.probing import Prober
from mindloft.foundation.profiles import named_profile
from mindloft.foundation.specs import LocalModel, ModelSpec
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Choice,
    ElidedLabel,
    button,
    caption,
    column,
    frame,
    icon_button,
    label,
    row,
)
from mindloft.ui.kit.panels import Activity, field
from mindloft.ui.kit.tasks import launch
from mindloft.ui.models.download import DownloadControl

_ORIGINS = {"hub": "from Hugging Face", "file": "your own file, not copied"}
_LEADS: dict[Lead, str] = {"guided": "With guidance", "native": "Within limits", "capable": "Freely"}


@dataclass(frozen=True)
class Cards:
    pool: Pool
    library: Library
    downloads: Downloads
    measure: Callable[[ModelSpec, Emit], Awaitable[object]]
    prober: Prober
    activity: Activity

    def owned(self, model: ModelSpec, agents: list[Agent]) -> QFrame:
        active = model == self.pool.chat_model
        use = button("Use for chat", lambda: launch(self.pool.assign(Task.REPLY, model), self._show_error))
        use.setAccessibleName(f"Use {model.name} for chat")
        measure = icon_button("gauge", f"Measure the speed of {model.name}", lambda: self._measure(model))
        usable = [measure] if active else [use, measure]
        buttons = [*(usable if model.installed else []), self._remove_button(model)]
        tool_use = [self._tool_use(model)] if model.installed else []
        consents = [self._consent(agent, model) for agent in agents if model.remote]
        return self._card(model, "Chat model" if active else "", buttons, *consents, *tool_use)

    def offered(self, listing: Listing, model: LocalModel) -> QFrame:
        suggested = model == self.pool.suggested
        discard = [self._remove_button(model)] if work_folder(model.path).exists() else []
        control = DownloadControl(self.downloads, listing, model, "primary" if suggested else "", *discard)
        return self._card(
            model, "Suggested" if suggested else "", [], label(listing.about, wrap=True), control
        )

    def found(self, model: ModelSpec) -> QFrame:
        async def add(emit: Emit) -> None:
            await self.library.add_found(model)

        use = button("Add", lambda: self.activity.start(f"Checking {model.name}", add))
        use.setAccessibleName(f"Add {model.name}")
        return self._card(model, "", [use])

    def _card(
        self, model: ModelSpec, badge: str, buttons: list[QWidget], *below: QWidget | QLayout
    ) -> QFrame:
        name = row(ElidedLabel(model.name, "strong"), *([label(badge, "badge")] if badge else []), None)
        facts = label(" · ".join(self._facts(model)), "small", wrap=True)
        return frame(
            "card",
            column(row(column(name, facts, gap=0.25), *buttons, gap=0.5, grow=0), *below, pad=(2, 1.5)),
        )

    def _facts(self, model: ModelSpec) -> list[str]:
        if isinstance(model, LocalModel):
            listing = find_listing(model.id) if model.origin == "catalogue" else None
            origin = listing.licence if listing else _ORIGINS.get(model.origin, f"kept by {model.origin}")
            fit = (
                "fits this computer"
                if model.fits(self.pool.budget)
                else "too large for this computer's memory"
            )
            facts = [
                format_size(model.size),
                origin,
                fit if model.installed or listing else "its file is missing",
            ]
        else:
            facts = [model.url, "on another computer" if model.remote else "on this computer"]
            facts.append(
                f"reads up to about {round(model.trained_context * WORDS_A_TOKEN, -2):,.0f} words at once"
            )
        if speed := self.pool.speed(model):
            reads, writes = (rate * WORDS_A_TOKEN for rate in speed)
            facts.append(f"reads about {reads:.0f} and writes {writes:.0f} words a second")
        return facts

    def _tool_use(self, model: ModelSpec) -> QLayout:
        abilities = self.pool.abilities

        def choose(value: object) -> None:
            lead = next((lead for lead in _LEADS if lead == value), None)
            launch(abilities.choose(model, lead), self._show_error)

        async def probe(emit: Emit) -> str:
            return f"The best setting for {model.name} is “{_LEADS[await self.prober.probe(model, emit)]}”."

        choice = Choice(f"How {model.name} uses tools", choose)
        automatic = f"Automatic: {_LEADS[abilities.automatic(model)].lower()}"
        options = [(automatic, ""), *((words, lead) for lead, words in _LEADS.items())]
        choice.offer(options, abilities.chosen(model) or "")
        test = button("Test", lambda: self.activity.start(f"Testing {model.name}", probe))
        test.setAccessibleName(f"Test how {model.name} uses tools")
        about = MEANINGS[abilities.of(model)]
        if not abilities.known(model):
            about += " Not tested yet."
        controls = [choice] if named_profile(model.name).guided else [test, choice]
        return field("Uses tools", about, row(*controls))

    def _consent(self, agent: Agent, model: ModelSpec) -> QCheckBox:
        box = QCheckBox(caption(f"{agent.name} may send chats to this server"))
        box.setChecked(self.pool.is_allowed(agent.id, model))
        box.clicked.connect(
            lambda allowed: launch(self.pool.set_consent(agent.id, model, allowed), self._show_error)
        )
        return box

    def _measure(self, model: ModelSpec) -> None:
        async def run(emit: Emit) -> None:
            await self.measure(model, emit)

        self.activity.start(f"Measuring {model.name}", run)

    def _remove_button(self, model: ModelSpec) -> QWidget:
        async def remove() -> None:
            if not isinstance(model, LocalModel):
                consequence = "Its saved key (password) will be deleted from this computer."
            elif model.ours:
                consequence = "Its download will be deleted from this computer."
            else:
                consequence = "Its file stays where it is."
            title = f"Remove {shorten(model.name, 60)}?"
            if await dialogs.confirm(self.activity, title, f"{consequence} Your chats are kept.", "Remove"):
                await self.library.remove(model)

        return icon_button("trash", f"Remove {model.name}", lambda: launch(remove(), self._show_error))

    def _show_error(self, text: str) -> None:
        self.activity.banner.show_error(text)
