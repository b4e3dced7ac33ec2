"""One agent's whole form. It holds a draft, and changes nothing until the page saves it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.agents.validation import LIMITS, Problems
from mindloft.core.tools import Tool
from mindloft.foundation.specs import ModelSpec
from mindloft.studio.studio import Reach
from mindloft.ui.agents.abilities import Abilities
from mindloft.ui.agents.identity import Identity
from mindloft.ui.agents.trigger_dialog import TriggerEditor
from mindloft.ui.agents.trigger_list import TriggerList
from mindloft.ui.kit.controls import Choice, column, row, text_box
from mindloft.ui.kit.dialogs import choose_paths
from mindloft.ui.kit.fields import Field, PathList, check_box, lines_of, number_box
from mindloft.ui.kit.panels import card, section
from mindloft.ui.kit.tasks import ShowError

_CONSENTS = {"ask": "Ask me first", "always": "Remember without asking", "never": "Only when I say so"}


@dataclass(frozen=True)
class Offer:
    """What there is to choose from."""

    models: Sequence[ModelSpec]
    families: Mapping[str, Sequence[str]]
    tools: Sequence[Tool]
    editor: TriggerEditor


class AgentForm(QWidget):
    changed = Signal()

    def __init__(self, agent: Agent, reach: Reach, offer: Offer, show_error: ShowError) -> None:
        super().__init__()
        self._agent = agent
        self._identity = Identity(agent)
        self._triggers = TriggerList(agent.triggers, offer.editor, show_error)
        self._abilities = Abilities(offer.families, offer.tools, agent.tools_off, reach.allowed)
        files, folder = (
            partial(choose_paths, self, "Choose files"),
            partial(choose_paths, self, "Choose a folder", folder=True),
        )
        self._folders = PathList(reach.folders, {"Grant a folder…": folder}, show_error)
        self._knowledge = PathList(reach.knowledge, {"Files…": files, "A folder…": folder}, show_error)
        self._calendars = PathList(list(map(Path, agent.calendars)), {"Add a calendar…": files}, show_error)
        self._feeds = text_box("Feeds", "https://…", 2)
        self._feeds.setPlainText("\n".join(agent.feeds))
        self._model = Choice("Model", lambda _: self.changed.emit())
        models = {"": "The chat model"} | {each.id: f"{each.name}, {each.place}" for each in offer.models}
        models.setdefault(agent.model, f"{agent.model} (not installed)")
        self._model.offer([(words, key) for key, words in models.items()], agent.model)
        self._consent = Choice("Facts about you", lambda _: self.changed.emit())
        self._consent.offer([(words, key) for key, words in _CONSENTS.items()], agent.remembering)
        self._episodes = check_box("Remember our chats", checked=agent.episodes)
        self._limits = {
            name: number_box(f"Most {name.removeprefix('most_')}", getattr(agent, name)) for name in LIMITS
        }
        self.fields = self._identity.fields | {
            "triggers": Field(
                "Triggers", self._triggers, "Reactive drives: a phrase, a time, a file or an event."
            ),
            "calendars": Field("Calendars", self._calendars, "ICS files. Those in its folders are read too."),
            "feeds": Field(
                "Feeds", self._feeds, "RSS or Atom, one on each line. Read only while the web is on."
            ),
            **{
                name: Field(name.removeprefix("most_").capitalize(), box)
                for name, box in self._limits.items()
            },
        }
        self._lay_out()
        for part in (
            self._identity,
            self._triggers,
            self._abilities,
            self._folders,
            self._knowledge,
            self._calendars,
        ):
            part.changed.connect(self.changed)
        for signal in (
            self._feeds.textChanged,
            self._episodes.toggled,
            *(each.valueChanged for each in self._limits.values()),
        ):
            signal.connect(self.changed)

    def agent(self) -> Agent:
        off = self._abilities.off
        return replace(
            self._agent,
            **self._identity.values(),
            **{name: box.value() for name, box in self._limits.items()},
            model=self._model.currentData(),
            remembering=self._consent.currentData(),
            episodes=self._episodes.isChecked(),
            tools_off=self._agent.tools_off if off == set(self._agent.tools_off) else tuple(sorted(off)),
            calendars=tuple(map(str, self._calendars.paths)),
            feeds=lines_of(self._feeds),
            triggers=self._triggers.triggers,
        )

    def reach(self) -> Reach:
        return Reach(self._abilities.allowed, self._folders.paths, self._knowledge.paths)

    def complain(self, problems: Problems) -> None:
        for name, field in self.fields.items():
            field.complain(problems.get(name, ""))

    def _lay_out(self) -> None:
        fields = self.fields
        abilities = card(
            Field("Model", self._model),
            Field(
                "Tools",
                self._abilities,
                "Whatever writes, runs or sends asks first, unless you say otherwise.",
            ),
            Field("Folders", self._folders, "Where it may read and change files."),
        )
        knowing = card(
            Field("Documents", self._knowledge, "For it alone, besides those on the Documents page."),
            Field("Facts about you", column(self._consent, self._episodes)),
        )
        limits = card(row(*(fields[name] for name in LIMITS)))
        sections = (
            section("Who it is", self._identity),
            section("When this happens", card(fields["triggers"])),
            section("What it can use", abilities),
            section("What it knows", knowing),
            section("For its daily briefing", card(fields["calendars"], fields["feeds"])),
            section("When it must stop", limits, about="The Monitor ends a goal at the first of these."),
        )
        self.setLayout(column(*sections, gap=3))
