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
from mindloft.ui.agents.skills import SkillList
from mindloft.ui.kit.controls import Choice, column, frame, row, text_box
from mindloft.ui.kit.dialogs import choose_paths
from mindloft.ui.kit.fields import Field, PathList, check_box, lines_of, number_box
from mindloft.ui.kit.panels import Tabs, card, section
from mindloft.ui.kit.tasks import ShowError
from mindloft.ui.triggers.dialog import TriggerEditor
from mindloft.ui.triggers.listing import TriggerList

_LIMIT_NAMES = {"most_steps": "Steps", "most_minutes": "Minutes", "most_tokens": "Word pieces (tokens)"}
_CONSENTS = {"ask": "Ask me first", "always": "Remember without asking", "never": "Only when I say so"}


@dataclass(frozen=True)
class Offer:
    """What there is to choose from."""

    models: Sequence[ModelSpec]
    families: Mapping[str, Sequence[str]]
    tools: Sequence[Tool]
    editor: TriggerEditor


_NOTICING = (
    "While the app is idle, it reads new documents, events, memories and headlines in the light of what it "
    "cares about. It does nothing until you click."
)


class AgentForm(QWidget):
    changed = Signal()

    def __init__(self, agent: Agent, reach: Reach, offer: Offer, show_error: ShowError) -> None:
        super().__init__()
        self._agent = agent
        self._identity = Identity(self, agent)
        self._triggers = TriggerList(agent.triggers, offer.editor, show_error)
        self._skills = SkillList(agent.skills, offer.editor.drafts)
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
        self._notices = check_box(
            "Look at what is new, and leave me suggestions in Today", checked=agent.notices
        )
        self._limits = {
            name: number_box(f"Most {name.removeprefix('most_')}", getattr(agent, name)) for name in LIMITS
        }
        self.fields = self._identity.fields | {
            "triggers": Field(
                "Triggers",
                self._triggers,
                "It acts by itself at a set time, when a file arrives, or when you say something.",
            ),
            "skills": Field(
                "Skills",
                self._skills,
                "Instructions for one kind of request, read only when one comes. "
                "A folder with a SKILL.md can be imported.",
            ),
            "calendars": Field(
                "Calendars",
                self._calendars,
                "Calendar files (.ics) that only this agent reads. Calendars for all agents are in Today.",
            ),
            "feeds": Field(
                "News feeds",
                self._feeds,
                "For its daily briefing: RSS or Atom addresses, one on each line. "
                "Fetched only while the web is on.",
            ),
            **{name: Field(_LIMIT_NAMES[name], box) for name, box in self._limits.items()},
        }
        self._lay_out()
        for part in (
            self._identity,
            self._triggers,
            self._skills,
            self._abilities,
            self._folders,
            self._knowledge,
            self._calendars,
        ):
            part.changed.connect(self.changed)
        for signal in (
            self._feeds.textChanged,
            self._episodes.toggled,
            self._notices.toggled,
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
            notices=self._notices.isChecked(),
            tools_off=self._agent.tools_off if off == set(self._agent.tools_off) else tuple(sorted(off)),
            calendars=tuple(map(str, self._calendars.paths)),
            feeds=lines_of(self._feeds),
            triggers=self._triggers.triggers,
            skills=self._skills.skills,
        )

    def reach(self) -> Reach:
        return Reach(self._abilities.allowed, self._folders.paths, self._knowledge.paths)

    def complain(self, problems: Problems) -> None:
        for name, field in self.fields.items():
            field.complain(problems.get(name, ""))

    def show_tab(self, shown: str) -> None:
        self.tab = shown
        self._tabs.mark(shown)
        for name, tab in self._pages.items():
            tab.setVisible(name == shown)

    def bring_up(self, name: str) -> QWidget:
        """Open the tab that a field is on, and return the field."""
        field = self.fields[name]
        self.show_tab(next(title for title, tab in self._pages.items() if tab.isAncestorOf(field)))
        return field

    def _lay_out(self) -> None:
        def cards(*names: str) -> QWidget:
            return card(*(self.fields[name] for name in names))

        documents = Field(
            "Documents", self._knowledge, "Optional. For this agent alone, besides your Library."
        )
        tools = card(
            Field("Tools", self._abilities, "Untick what it should never use."),
            Field("Folders", self._folders, "Where it may read files, and change them if you agree."),
            Field("Model", self._model),
        )
        limits = section(
            "When it must stop",
            card(row(*(self.fields[name] for name in LIMITS))),
            about="Work on a goal ends at the first of these limits.",
        )
        memory = Field("When it hears a fact about you", column(self._consent, self._episodes))
        tabs: dict[str, list[QWidget]] = {
            "Basics": [card(*(self.fields[name] for name in ("name", "persona", "picture")), documents)],
            "Style": [cards("tone", "drives", "greeting", "suggestions", "voice")],
            "Knowledge": [cards("skills"), card(memory), cards("calendars", "feeds")],
            "Tools": [tools, limits],
            "Triggers": [cards("triggers"), card(Field("Suggestions", self._notices, _NOTICING))],
        }
        self._tabs = Tabs(tabs, self.show_tab)
        self._pages = {name: frame("", column(*parts, gap=2)) for name, parts in tabs.items()}
        self.setLayout(column(row(*self._tabs.buttons, None, gap=0.5), *self._pages.values()))
        self.show_tab("Basics")
