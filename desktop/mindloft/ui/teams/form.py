"""The form for a team."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.core.text import clean
from mindloft.teams.records import SIZES, Expedition, Team
from mindloft.teams.world.server import TERRAINS
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Action, Choice, button, column, form, frame, line_edit, row, text_box
from mindloft.ui.kit.fields import Field, PathList, check_box, lines_of, number_box
from mindloft.ui.kit.panels import Banner, page

KINDS = {
    "pair": "A pair: one instructs, and one works",
    "files": "A hierarchy that goes through your files",
    "world": "A hierarchy in a voxel world",
    "society": "A society with places and a clock",
}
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
        self, team: Team, agents: Sequence[Agent], save: Callable[["TeamForm"], object], close: Action
    ) -> None:
        super().__init__()
        self._given, self.banner, world = team, Banner(), team.world or Expedition()
        self._name, self._kind = line_edit("Team name"), Choice("Kind of team", lambda _: self._show())
        self._name.setText(team.name)
        self._kind.offer([(words, key) for key, words in KINDS.items()], kind_of(team))
        self._agents = {each.id: check_box(each.name, checked=each.id in team.agents) for each in agents}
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
        self._folders = PathList(
            [Path(each) for each in team.folders], {"Add a folder": choose}, self.banner.show_error
        )
        self._task, self._policy = Choice("World task", lambda _: None), Choice("Who chooses", lambda _: None)
        self._task.offer([(words, key) for key, words in _TASKS.items()], world.task)
        self._policy.offer([("A scoring rule, which is quick", "rule"), ("The model", "model")], world.policy)
        self._without = Choice("Leave out", lambda _: None)
        self._without.offer([(words, key) for key, words in _WITHOUT.items()], world.without)
        boxes["Iterations"].setSpecialValueText("As the task needs")
        in_world: dict[str, QWidget] = {
            "Task": self._task,
            "Who chooses": self._policy,
            "Leave out": self._without,
            **{name: boxes[name] for name in ("Iterations", "Seed", "Trial")},
        }
        self._places = text_box("Places")
        self._places.setPlainText("\n".join(team.places))
        seeds = (
            f"Seeds take these terrains in turn, from 0: {', '.join(TERRAINS)}. "
            "Each trial has another start and goal."
        )
        self._parts = {
            Field(
                "Members",
                boxes["Members"],
                "A hierarchy has up to 8 besides its manager, and a society up to 25.",
            ): ("files", "world", "society"),
            Field(
                "Folders", self._folders, "The team may read these. Any change still needs your approval."
            ): ("pair", "files"),
            Field("In the world", form(in_world), seeds): ("world",),
            Field("Places", self._places, "One on each line. Everyone takes their breaks at the first."): (
                "society",
            ),
            Field("Hours", boxes["Hours"], "On the society's own clock. A day has 12."): ("society",),
        }
        ticks = column(*self._agents.values(), gap=0.5)
        fields = (
            Field("Name", self._name),
            Field("Kind", self._kind),
            Field(
                "Agents",
                ticks,
                "They take the places in turn. The first instructs, manages, or hears the news.",
            ),
            *self._parts,
            Field(
                "Budget for a run", frame("", form({"Minutes": boxes["Minutes"], "Tokens": boxes["Tokens"]}))
            ),
        )
        layout = page(
            "Edit a team" if team.name else "New team",
            "Members share one loaded model.",
            column(*fields, gap=2),
        )
        buttons = row(None, button("Cancel", close), button("Save team", lambda: save(self), "primary"))
        self.setLayout(column(layout, column(self.banner, buttons, pad=(3, 1.5)), gap=0))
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
            agents=tuple(key for key, box in self._agents.items() if box.isChecked()),
            size=2 if kind == "pair" else numbers["Members"],
            folders=tuple(map(str, self._folders.paths)) * (kind in ("pair", "files")),
            world=world if kind == "world" else None,
            places=lines_of(self._places),
            hours=numbers["Hours"],
            minutes=numbers["Minutes"],
            tokens=numbers["Tokens"],
        )

    def _show(self) -> None:
        for part, kinds in self._parts.items():
            part.setVisible(self._kind.currentData() in kinds)
