"""One run as it happens: its picture, its messages, its controls, and any member's Thought."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QWidget

from mindloft.core.text import format_wait, shorten
from mindloft.core.trace import Call
from mindloft.teams.director import Director
from mindloft.teams.records import Run
from mindloft.ui.chat.approval import approval_card
from mindloft.ui.inspector.panel import Inspector
from mindloft.ui.kit.controls import (
    Action,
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
from mindloft.ui.kit.panels import Banner, ProgressView, scrolling, section
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.markdown.view import MarkdownView
from mindloft.ui.teams.chart import TeamChart
from mindloft.ui.teams.message_log import MOST_LINES, MessageLog
from mindloft.workspace.plans.telling import OPENINGS
from mindloft.workspace.request import TurnRequest

STATES = {state: words.strip("*.").replace("This goal", "It") for state, words in OPENINGS.items()} | {
    "working": "At work"
}
_RULINGS_SHOWN = 12


@dataclass(frozen=True)
class TeamParts:
    director: Director
    turn_request: Callable[[], TurnRequest]
    delete_chat: Callable[[str], Coroutine[Any, Any, None]]
    rethink: Callable[[QWidget, str, Call], Coroutine[Any, Any, object]]


class RunView(QWidget):
    def __init__(self, parts: TeamParts, run: Run, close: Action) -> None:
        super().__init__()
        self._parts, self._director, self._run = parts, parts.director, run
        self._picked, self._told = run.members[0].name, 0
        self._turn = self._director.workspace.stream.running(run.goal.chat_id)
        self._interviewed = ""
        self._shown: tuple[object, ...] = ()
        self._banner, self._progress, self._answer = Banner(), ProgressView(), MarkdownView()
        self._state, self._controls, self._approvals = label(kind="small", wrap=True), row(), column()
        self._chart, self._inspector, self._rulings = (
            TeamChart(self._pick),
            Inspector(),
            label(kind="muted", wrap=True),
        )
        self._inspector.add_monitor(self._rulings)
        self._inspector.editing.connect(
            lambda call: self._banner.attempt(
                parts.rethink(self, self._run.member(self._picked).agent_id, call)
            )
        )
        self._log = MessageLog()
        self._words = line_edit("Speak to the team", "Speak to the team")
        self._words.returnPressed.connect(lambda: self._banner.attempt(self._speak()))
        self._ask = button("Interview", lambda: self._banner.attempt(self._interview()))
        self._say = button("Send", lambda: self._banner.attempt(self._speak()))
        self._maps = self._world_map()
        title = column(ElidedLabel(shorten(run.goal.text, 200), "heading"), self._state, gap=0)
        header = frame(
            "header",
            row(
                icon_button("arrow-left", "Back to the list", close),
                title,
                self._controls,
                pad=(2, 1.5),
                grow=1,
            ),
        )
        body = column(self._answer, *self._maps, self._chart, None, gap=2, pad=(3, 2))
        foot = column(
            section("Messages", self._log),
            self._banner,
            self._approvals,
            self._progress,
            row(self._words, self._say, self._ask),
            pad=(3, 1.5),
        )
        middle = column(header, scrolling(frame("", body)), foot, gap=0)
        middle.setStretch(1, 3)
        middle.setStretch(2, 2)
        self.setLayout(row(middle, self._inspector, gap=0, grow=0))
        self._refresh, stream = (
            Refresher(self._reload, self._banner.show_error, 0.25),
            self._director.workspace.stream,
        )
        watch(self, self._director.teams.changed, self._follow)
        for turns in (stream.changed, stream.asking):
            watch(self, turns, self._refresh)
        self._refresh()

    def _world_map(self) -> list[Any]:
        if not self._run.team.world:
            return []
        from mindloft.ui.teams.world_map import WorldMap

        return [WorldMap()]

    def _follow(self, run: Run | None) -> None:
        if run and run.id == self._run.id:
            self._run = run
            self._refresh()

    def _pick(self, name: str) -> None:
        self._picked = name
        self._refresh()

    async def _reload(self) -> None:
        run, goal, turn = (
            self._run,
            self._run.goal,
            self._director.workspace.stream.running(self._run.goal.chat_id),
        )
        said = await self._director.teams.messages(run, self._told)
        self._told += len(said)
        for each in said[-MOST_LINES:]:
            self._log.add(each.sender, each.receiver, each.text)
        spent = (
            f"Used {format_wait(goal.spent.seconds)} of {format_wait(goal.limits.seconds)}, "
            f"and {goal.spent.tokens:,} of {goal.limits.tokens:,} word pieces"
        )
        self._state.setText(f"{STATES[goal.state]}. {goal.outcome} {spent}.".replace("  ", " "))
        self._rulings.setText(
            "\n\n".join(
                f"Step {e.step}, {e.verdict}: {e.reason}" for e in goal.rulings[: -_RULINGS_SHOWN - 1 : -1]
            )
        )
        self._progress.show_progress(turn.progress if turn else None)
        self._chart.show_run(run, self._picked)
        for each in self._maps:
            each.show_run(run)
        answer = self._interviewed * (goal.state != "working") or run.answer
        if (shown := (goal.state, answer, turn and turn.waiting, self._picked)) != self._shown:
            self._shown = shown
            self._answer.show_text(answer)
            self._answer.setVisible(bool(answer))
            fill(
                self._approvals,
                [approval_card(turn, each, can_remember=True) for each in turn.waiting] if turn else [],
            )
            self._offer_controls()
        if self._turn and self._turn.reply.error:
            self._banner.show_error(self._turn.reply.error)
        self._turn = turn
        await self._inspect()
        if turn and self.isVisible():
            self._refresh()

    def _offer_controls(self) -> None:
        run, director, society = self._run, self._director, self._run.team.form == "society"
        stop: dict[str, Action] = {"Stop": lambda: self._banner.attempt(director.stop(self._run))}
        offers: dict[str, dict[str, Action]] = {
            "working": {"Pause": lambda: director.pause(self._run), **stop},
            "paused": {
                "Resume": lambda: self._banner.attempt(
                    director.resume(self._run, self._parts.turn_request())
                ),
                **stop,
            },
            "asking": stop,
            "confirming": {
                "Yes, it is done": lambda: self._banner.attempt(director.confirm(self._run, done=True)),
                "No, it failed": lambda: self._banner.attempt(director.confirm(self._run, done=False)),
            },
        }
        fill(self._controls, [button(*each) for each in offers.get(run.goal.state, {}).items()])
        asking = society and run.goal.state != "working"
        self._ask.setText(f"Interview {shorten(self._picked, 18).replace('&', '&&')}")
        self._ask.setVisible(asking)
        self._say.setVisible(not run.goal.ended)
        self._words.setVisible(asking or not run.goal.ended)
        self._words.setPlaceholderText(
            "Ask a question"
            if run.goal.ended
            else "Speak to the team" + ", or to one member: “Name: your news”" * society
        )

    async def _inspect(self) -> None:
        workspace, member = self._director.workspace, self._run.member(self._picked)
        chat = await workspace.chats.get(member.chat_id) if member.chat_id else None
        if turn := workspace.stream.running(member.chat_id):
            self._inspector.present(member.name, turn.reply, turn.trace, turn.progress)
        elif chat and chat.leaf_id:
            self._inspector.present(
                member.name,
                await workspace.messages.get(chat.leaf_id),
                await workspace.traces.load(chat.leaf_id),
            )
        else:
            self._inspector.present(member.name, None, None)
            self._inspector.sentence.setText(
                f"{member.name} has nothing to show. Click another member to see its latest steps."
            )

    async def _speak(self) -> None:
        if self._run.goal.ended:
            await self._interview()
            return
        await self._director.speak(self._run, self._words.text())
        self._words.clear()

    async def _interview(self) -> None:
        turn = await self._director.interview(
            self._run, self._picked, self._words.text(), self._parts.turn_request()
        )
        if error := (await turn.wait()).error:
            self._banner.show_error(error)
        else:
            self._words.clear()
            self._interviewed = turn.reply.text
            self._refresh()
