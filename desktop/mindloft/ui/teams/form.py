"""The form for a team."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.core.text import clean
from mindloft.teams.records import SIZES, Expedition, Team
from mindloft.teams.world.server import TERRAINS
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, Item, column, form, frame, label, line_edit, text_box
from mindloft.ui.kit.fields import Field, PathList, check_box, lines_of, number_box
from mindloft.ui.kit.panels import page
from mindloft.ui.kit.tasks import ShowError

KINDS = {
    "pair": "Two agents: one does the work, and one directs and checks it",
    "files": "A manager and helpers who read through a folder",
    "world": "A manager and helpers who explore a world of blocks",
    "society": "Neighbours who spend a day in a small town",
}
_LEADS = {
    "pair": (
        "Who directs and checks",
        "Who does the work",
        "Tick one, or none to have the same agent do both.",
    ),
    "files": (
        "The manager",
        "Other agents",
        "Optional. The helpers are played by these, and by the manager's own agent.",
    ),
    "society": (
        "Who hears the news first",
        "Other agents",
        "Optional. The neighbours are played by these and the one above.",
    ),
}
_LEADS["world"] = _LEADS["files"]
_TASKS = {
    "explore": "Explore",
    "blocks": "Dig diamonds",
    "object": "Find an object by name",
    "image": "Find a thing from its picture",
    "sound": "Find a thing by its sound",
}
_WITHOUT = {
    None: "Nothing",
    "map": "The shared map",
    "organising": "The manager's plan",
    "coordination": "The plan, and all sharing",
}


def kind_of(team: Team) -> str:
    return team.form if team.form != "hierarchy" else "world" if team.world else "files"


class TeamForm(QWidget):
    def __init__(
        self, team: Team, agents: Sequence[Agent], kinds: Sequence[str], show_error: ShowError
    ) -> None:
        super().__init__()
        self._given, world = team, team.world or Expedition()
        self._name, self._kind = line_edit("Team name"), Choice("Kind of team", lambda _: self._show())
        self._name.setText(team.name)
        self._kind.offer([(KINDS[kind], kind) for kind in kinds], kind_of(team))
        self._lead = Choice("Leading agent", lambda _: None)
        self._lead.offer([(agent.name, agent.id) for agent in agents], next(iter(team.agents), None))
        self._lead_title, self._others_title = label(kind="strong"), label(kind="strong")
        self._others_about = label(kind="small", wrap=True)
        self._agents = {each.id: check_box(each.name, checked=each.id in team.agents[1:]) for each in agents}
        numbers = {
            "Members": team.size,
            "Hours": team.hours,
            "Seed": world.seed,
            "Trial": world.trial,
            "Iterations": world.iterations,
            "Minutes": team.minutes,
            "Tokens": team.tokens,
        }
        self._numbers = boxes = {name: number_box(name, value) for name, value in numbers.items()}
        choose = partial(dialogs.choose_paths, self, "A folder for the team", folder=True)
        self._folders = PathList([Path(each) for each in team.folders], {"Add a folder": choose}, show_error)
        self._task, self._policy = Choice("World task", lambda _: None), Choice("Who chooses", lambda _: None)
        self._task.offer([(words, key) for key, words in _TASKS.items()], world.task)
        self._policy.offer([("A scoring rule, which is quick", "rule"), ("The model", "model")], world.policy)
        self._without = Choice("Leave out", lambda _: None)
        self._without.offer([(words, key) for key, words in _WITHOUT.items()], world.without)
        boxes["Iterations"].setSpecialValueText("As the task needs")
        in_world: dict[str, QWidget] = {
            "Task": self._task,
            "Who plans": self._policy,
            "Leave out": self._without,
            "Rounds": boxes["Iterations"],
            "World number": boxes["Seed"],
            "Attempt number": boxes["Trial"],
        }
        self._places = text_box("Places")
        self._places.setPlainText("\n".join(team.places))
        seeds = (
            f"The same world number always gives the same world. From 0 they are: {', '.join(TERRAINS)}. "
            "Another attempt number gives another start and goal."
        )
        self._parts = {
            Field(
                "How many",
                boxes["Members"],
                "Up to 8 helpers, or up to 25 neighbours.",
            ): ("files", "world", "society"),
            Field(
                "Folders", self._folders, "The team may read these. Any change still needs your approval."
            ): ("pair", "files"),
            Field("In the world", form(in_world), seeds): ("world",),
            Field("Places", self._places, "One on each line. Everyone takes their breaks at the first."): (
                "society",
            ),
            Field("Hours", boxes["Hours"], "On the town's own clock. A day has 12."): ("society",),
        }
        ticks = column(*self._agents.values(), gap=0.5)
        fields: tuple[Item, ...] = (
            Field("Name", self._name),
            Field("Kind", self._kind),
            column(self._lead_title, self._lead, gap=0.5),
            column(self._others_title, self._others_about, ticks, gap=0.5),
            *self._parts,
            Field(
                "When a run must stop",
                frame("", form({"Minutes": boxes["Minutes"], "Word pieces (tokens)": boxes["Tokens"]})),
            ),
        )
        layout = page(
            team.name or "New team",
            "A team needs no more of the computer's memory than one agent does.",
            column(*fields, gap=2),
        )
        self.setLayout(layout)
        self.setFocusProxy(self._name)
        self._show()

    def team(self) -> Team:
        kind, numbers = self._kind.currentData(), {name: box.value() for name, box in self._numbers.items()}
        world = Expedition(
            self._task.currentData(),
            numbers["Seed"],
            self._policy.currentData(),
            numbers["Iterations"],
            numbers["Trial"],
            self._without.currentData(),
        )
        return replace(
            self._given,
            name=clean(self._name.text()).strip(),
            form=kind if kind in SIZES else "hierarchy",
            agents=(self._lead.currentData(), *(key for key, box in self._agents.items() if box.isChecked())),
            size=2 if kind == "pair" else numbers["Members"],
            folders=tuple(map(str, self._folders.paths)) if kind in ("pair", "files") else (),
            world=world if kind == "world" else None,
            places=lines_of(self._places),
            hours=numbers["Hours"],
            minutes=numbers["Minutes"],
            tokens=numbers["Tokens"],
        )

    def _show(self) -> None:
        titles = (self._lead_title, self._others_title, self._others_about)
        for title, words in zip(titles, _LEADS[self._kind.currentData()], strict=True):
            title.setText(words)
        for part, kinds in self._parts.items():
            part.setVisible(self._kind.currentData() in kinds)
