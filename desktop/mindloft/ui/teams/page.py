"""The user's teams, and their runs."""

from PySide6.QtWidgets import QWidget

from mindloft.core.text import plural, shorten
from mindloft.teams.records import Run, Team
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
)
from mindloft.ui.kit.panels import Banner, Views, card, page, section
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.teams.form import KINDS, TeamForm, kind_of
from mindloft.ui.teams.run_view import STATES, RunView, TeamParts

_HINTS = {
    "pair": "What should they do?",
    "files": "Such as: Go through this folder and list every deadline",
    "society": "A piece of news for the first member",
}
_NONE_YET = (
    "There are none yet. A team can go through a whole folder, "
    "check its own work, or live a day in a small town."
)
_MOST_RUNS = 30


class TeamsPage(Views):
    def __init__(self, parts: TeamParts) -> None:
        self._parts, self._director = parts, parts.director
        self._banner, self._teams, self._runs = Banner(), column(gap=2), column()
        self._listed: list[Team] | None = None
        self._history = section("Runs", self._runs)
        new = button("New team", lambda: self._banner.attempt(self._edit(None)), "primary", "plus")
        purpose = "Several of your agents on one task, each under the same Monitor and approvals."
        super().__init__(
            frame("", page("Teams", purpose, row(new, None), self._banner, self._teams, self._history))
        )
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
        teams, runs = await self._director.teams.all(), await self._director.teams.runs()
        if teams != self._listed:
            self._listed = teams
            fill(self._teams, [*map(self._team, teams)] or [label(_NONE_YET, "muted", wrap=True)])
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
            icon_button("pencil-simple", f"Edit {team.name}", lambda: self._banner.attempt(self._edit(team))),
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

    async def _edit(self, team: Team | None) -> None:
        agents = await self._director.agents.all()

        async def save(form: TeamForm) -> None:
            await self._director.teams.save(form.team())
            await self._reload()
            self.go_home()

        team = team or Team("", "hierarchy", (agents[0].id,), 4)
        self.open(
            TeamForm(team, agents, lambda form: launch(save(form), form.banner.show_error), self.go_home)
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
