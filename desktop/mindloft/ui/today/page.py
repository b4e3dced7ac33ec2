"""The day: what waits for the user, the agenda, reminders and lists, and what triggers have done."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft.agents.profiles import Agents
from mindloft.chats.messages import Kept
from mindloft.core.calls import Verdict
from mindloft.core.text import shorten
from mindloft.drives import recurrence
from mindloft.drives.driver import Driver
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import Goal
from mindloft.drives.inbox import Letter
from mindloft.lui.perception import decided
from mindloft.specialists.titles import tool_title
from mindloft.ui.chat.approval import approval_card, verdict_card
from mindloft.ui.kit.controls import (
    Action,
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    icon_button,
    label,
    row,
)
from mindloft.ui.kit.panels import Banner, card, page, section
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.markdown.view import MarkdownView
from mindloft.ui.today.agenda import AgendaView
from mindloft.ui.today.lists import ListsView
from mindloft.ui.today.parts import DayParts
from mindloft.ui.today.reminders import RemindersView, snooze_button
from mindloft.ui.today.suggestions import SuggestionsView
from mindloft.ui.triggers.dialog import TriggerEditor
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn

_MOST_SHOWN = 30
_NEEDS = {
    "asking": "has a question",
    "proposed": "has a plan for you",
    "paused": "is paused",
    "confirming": "wants you to check it",
}


@dataclass(frozen=True)
class TodayParts:
    driver: Driver
    agents: Agents
    stream: ThoughtStream
    goals: Goals
    editor: TriggerEditor
    open_chat: Callable[[str], object]
    turn_request: Callable[[], TurnRequest]


class TodayPage(QWidget):
    def __init__(self, parts: TodayParts, day: DayParts) -> None:
        super().__init__()
        self._parts = parts
        self._driver = parts.driver
        self._names: dict[str, str] = {}
        self._banner = Banner()
        self._waiting, self._results = column(), column()
        self._waiting_section = section("Waiting for you", self._waiting)
        self.setLayout(
            page(
                "Today",
                "Your day, and what your agents need from you or did while you were away.",
                self._banner,
                self._waiting_section,
                SuggestionsView(day.initiative, day.agents),
                AgendaView(day),
                RemindersView(parts.driver, parts.editor, day),
                ListsView(day),
                section("Results", self._results),
            )
        )
        self._refresh = Refresher(self._reload, self._banner.show_error, 0.1)
        watch(self, self._driver.inbox.changed, self._refresh)
        for turns in (parts.stream.asking, parts.stream.changed):
            watch(self, turns, self._refresh)
        watch(self, parts.goals.changed, lambda goal: None if goal.state == "working" else self._refresh())

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    async def _reload(self) -> None:
        if not self.isVisible():
            return
        parts = self._parts
        self._names = {each.id: each.name for each in await parts.agents.all()}
        goals = [each for each in await parts.goals.all(open_only=True) if each.state in _NEEDS]
        letters = await self._driver.inbox.letters()
        kept = await parts.stream.kept_approvals()
        asking = {approval.reply.id for approval in kept}
        letters = [letter for letter in letters if letter.item.message_id not in asking]
        waiting = [
            *(self._approvals(each) for each in parts.stream.turns if each.waiting),
            *map(self._kept_approval, kept[:_MOST_SHOWN]),
            *map(self._goal, goals[:_MOST_SHOWN]),
        ]
        fill(self._waiting, waiting)
        self._waiting_section.setVisible(bool(waiting))
        fill(
            self._results,
            [*map(self._letter, letters[:_MOST_SHOWN])]
            or [label("Nothing yet. Reminders that went off, and what triggers did, appear here.", "muted")],
        )
        await self._driver.inbox.mark_read()

    def _approvals(self, turn: Turn) -> QWidget:
        cards = [approval_card(turn, approval, can_remember=True) for approval in turn.waiting]
        return self._asked_by(turn.reply.agent_id, turn.question.text, cards)

    def _kept_approval(self, kept: Kept) -> QWidget:
        def decide(verdict: Verdict) -> None:
            asking.setEnabled(False)
            self._banner.attempt(self._resume(kept, verdict))

        asking = verdict_card(kept.approval, decide, can_remember=True)
        return self._asked_by(kept.reply.agent_id, kept.question, [asking])

    def _asked_by(self, agent_id: str, question: str, cards: list[QWidget]) -> QWidget:
        who = ElidedLabel(f"{self._names.get(agent_id, '')}, for “{shorten(question, 100)}”", "muted")
        return frame("", column(who, *cards, gap=0.5))

    async def _resume(self, kept: Kept, verdict: Verdict) -> None:
        """The call may turn out not to run, as when its file has changed, so the outcome is told here."""
        request = replace(self._parts.turn_request(), agent=kept.reply.agent_id, verdict=verdict)
        try:
            turn = await self._parts.stream.send(decided(verdict).words, request, kept.reply.chat_id)
        finally:
            self._refresh()
        reply, tool = await turn.wait(), kept.approval.call.tool
        opening: dict[str, Action] = {"Open": partial(self._parts.open_chat, reply.chat_id)}
        if any(call.tool == tool and call.status == "done" for call in reply.calls):
            self._banner.show_note(f"Done: {tool_title(tool)}.", opening)
        elif verdict != "no":
            self._banner.show_error(f"Not done: {tool_title(tool)}. Its chat says why.", opening)

    def _goal(self, goal: Goal) -> QWidget:
        words = column(
            ElidedLabel(shorten(goal.text, 200), "strong"),
            label(f"This goal {_NEEDS[goal.state]}.", "small"),
            gap=0,
        )
        return card(row(words, button("Open the goal", partial(self._parts.open_chat, goal.chat_id)), grow=0))

    def _letter(self, letter: Letter) -> QWidget:
        item, body = letter.item, MarkdownView()
        unfinished = {"writing": "At work…", "interrupted": "It was stopped before it finished."}
        body.show_text(letter.text[:4000] or unfinished.get(letter.status, ""))
        body.setVisible(letter.text.replace("\\", "") != item.title)
        facts = (
            f"{recurrence.spell_moment(item.at, time.time()).removeprefix('on ')} · "
            f"{self._names.get(item.agent_id, '')}"
        )
        controls: list[QWidget] = []
        if item.chat_id:
            controls.append(button("Open", partial(self._parts.open_chat, item.chat_id), "quiet"))
        else:
            again = partial(self._driver.reminders.snooze, item)
            controls.append(snooze_button(item.title, again, self._banner))
        if letter.status in ("interrupted", "failed"):
            controls.append(
                button("Run again", lambda: self._banner.attempt(self._fire(item.trigger_id)), "quiet")
            )
        controls.append(
            icon_button(
                "x",
                f"Dismiss {item.title}",
                lambda: self._banner.attempt(self._driver.inbox.dismiss(item.id)),
            )
        )
        words = column(ElidedLabel(item.title, "strong"), label(facts, "small"), gap=0)
        return frame("card", column(row(words, *controls, gap=0.5, grow=0), body, pad=(2, 1.5)))

    async def _fire(self, trigger_id: str) -> None:
        await self._driver.firing.fire(await self._driver.timetable.find(trigger_id))
