"""The user's teams, and their runs."""

import tomllib
from dataclasses import dataclass
from functools import partial

import msgspec
from PySide6.QtWidgets import QWidget

from mindloft.core.folders import RESOURCES
from mindloft.core.text import plural, shorten
from mindloft.store.drafts import Drafts
from mindloft.teams.records import Expedition, Run, Team
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    icon_button,
    label,
    line_edit,
    row,
    show_menu,
)
from mindloft.ui.kit.editing import Edit, Editing
from mindloft.ui.kit.panels import Banner, Views, card, page, section
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.teams.form import KINDS, TeamForm, kind_of
from mindloft.ui.teams.run_view import STATES, RunView, TeamParts

_HINTS = {
    "pair": "What should they do?",
    "files": "Such as: Go through this folder and list every deadline",
    "society": "A piece of news for the first member",
}
_MOST_RUNS = 30


@dataclass(frozen=True)
class Division:
    """The teams that one page shows."""

    title: str
    purpose: str
    kinds: tuple[str, ...]
    noun: str


TEAMS = Division(
    "Teams",
    "Several agents on one task: reading a whole folder, or checking each other's work.",
    ("files", "pair"),
    "team",
)
WORLDS = Division(
    "Worlds",
    "Experiments: watch agents explore a world of blocks, or spread news in a town.",
    ("world", "society"),
    "experiment",
)


def templates() -> list[Team]:
    found = tomllib.loads((RESOURCES / "templates" / "teams.toml").read_text("utf-8"))
    return [msgspec.convert(fields | {"agents": ()}, Team) for fields in found["teams"]]


class TeamsPage(Views):
    def __init__(self, parts: TeamParts, drafts: Drafts, division: Division) -> None:
        self._parts, self._director, self._drafts, self._division = parts, parts.director, drafts, division
        self._banner, self._teams, self._runs = Banner(), column(gap=2), column()
        self._listed: list[Team] | None = None
        self._history = section("Runs", self._runs)
        new = button(f"New {division.noun}", self._begin_blank, "primary", "plus")
        template = button("From a template", lambda: self._offer_templates(template), icon="copy")
        content = (row(new, template, None), self._banner, self._teams, self._history)
        super().__init__(frame("", page(division.title, division.purpose, *content)))
        self._banner.attempt(self._restore())
        self._refresh = Refresher(self._reload, self._banner.show_error, 0.5)
        watch(
            self,
            self._director.teams.changed,
            lambda run: None if run and run.goal.state == "working" else self._refresh(),
        )
        watch(
            self,
            self._director.workspace.chats.changed,
            lambda _: self._refresh() if self.isVisible() and not self.currentIndex() else None,
        )
        self.currentChanged.connect(self._refresh)

    def showEvent(self, event: object) -> None:
        self._refresh()

    async def _reload(self) -> None:
        teams = list(filter(self._shows, await self._director.teams.all()))
        runs = [run for run in await self._director.teams.runs() if self._shows(run.team)]
        if teams != self._listed:
            self._listed = teams
            fill(
                self._teams,
                [*map(self._team, teams)]
                or [
                    label("There are none yet. A template is the quickest way to start.", "muted", wrap=True)
                ],
            )
        fill(self._runs, map(self._run, runs[:_MOST_RUNS]))
        self._history.setVisible(bool(runs))

    def _team(self, team: Team) -> QWidget:
        facts = f"{KINDS[kind_of(team)]} · {plural(team.size, 'member')}"
        cost = [label(self._director.estimate(team), "small", wrap=True)] if team.form == "society" else []
        words = column(ElidedLabel(team.name, "strong"), label(facts, "small", wrap=True), *cost, gap=0)
        task = line_edit(f"Task for {team.name}", _HINTS.get(kind_of(team), ""))
        start = button("Start", lambda: self._banner.attempt(self._start(team, task.text())), icon="play")
        start.setAccessibleName(f"Start {team.name}")
        task.returnPressed.connect(start.click)
        controls = (
            icon_button("pencil-simple", f"Edit {team.name}", partial(self._begin, team, team)),
            icon_button("trash", f"Delete {team.name}", lambda: self._banner.attempt(self._delete(team))),
        )
        return card(
            row(words, *controls, gap=0.5, grow=0), row(start, None) if team.world else row(task, start)
        )

    def _run(self, run: Run) -> QWidget:
        name = shorten(run.goal.text, 120)
        words = column(
            ElidedLabel(name), label(f"{run.team.name} · {STATES[run.goal.state]}", "small"), gap=0
        )
        delete = icon_button(
            "trash", f"Delete the run {name}", lambda: self._banner.attempt(self._delete_run(run))
        )
        return frame(
            "card", row(words, button("Open", lambda: self._watch(run), "quiet"), delete, pad=(2, 1), grow=0)
        )

    def _watch(self, run: Run) -> None:
        self.open(RunView(self._parts, self._director.teams.live.get(run.id, run), self.go_home))

    async def _start(self, team: Team, text: str) -> None:
        run, _ = await self._director.start(team, text, self._parts.turn_request())
        self._watch(run)

    def _shows(self, team: Team) -> bool:
        return kind_of(team) in self._division.kinds

    def _begin_blank(self) -> None:
        blank = Team("", "hierarchy", (), 4, world=Expedition() if "world" in self._division.kinds else None)
        self._begin(None, blank)

    def _offer_templates(self, anchor: QWidget) -> None:
        ready = filter(self._shows, templates())
        show_menu(anchor, [(team.name, "users-three", partial(self._begin, None, team)) for team in ready])

    def _begin(self, saved: Team | None, value: Team) -> None:
        self._banner.attempt(self._edit(Edit(saved, value)))

    async def _restore(self) -> None:
        if edit := await self._drafts.get(self._division.noun, Edit[Team]):
            await self._edit(edit, restored=True)

    async def _edit(self, edit: Edit[Team], *, restored: bool = False) -> None:
        async def save(team: Team) -> None:
            await self._director.teams.save(team)
            await self._reload()

        agents, noun = await self._director.agents.all(), self._division.noun
        form = TeamForm(edit.value, agents, self._division.kinds, self._banner.show_error)
        self.open(
            Editing(noun, form, form.team, edit.saved, self._drafts, save, self.go_home, restored=restored)
        )

    async def _delete(self, team: Team) -> None:
        if await dialogs.confirm(self, f"Delete “{team.name}”?", "Its agents and its runs stay.", "Delete"):
            await self._director.teams.remove(team)

    async def _delete_run(self, run: Run) -> None:
        if await dialogs.confirm(
            self,
            "Delete this run?",
            "Its chat, messages and memories are erased, backups included.",
            "Delete",
        ):
            await self._parts.delete_chat(run.goal.chat_id)
            self._refresh()
