"""The reminders, alarms, timers and scheduled triggers that are coming up."""

import time
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from mindloft.agents.triggers import Schedule
from mindloft.core.text import clean
from mindloft.drives import recurrence
from mindloft.drives.driver import Driver
from mindloft.drives.reminder_names import Reminder
from mindloft.drives.reminder_times import spell_when
from mindloft.drives.reminders import bell_for, habit_of, says_its_text
from mindloft.drives.timetable import Armed
from mindloft.drives.when import move, schedules_of
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Choice,
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    glyph,
    icon_button,
    label,
    line_edit,
    row,
    show_menu,
)
from mindloft.ui.kit.panels import Banner, card, section
from mindloft.ui.kit.tasks import watch
from mindloft.ui.today.parts import DayParts, Section, edit_fields
from mindloft.ui.triggers.dialog import TriggerEditor

_SNOOZES = {"5 minutes": 300, "10 minutes": 600, "1 hour": 3600, "24 hours": 86_400}
_ICONS = {"reminder": "bell", "alarm": "alarm", "timer": "timer"}
_MOST_SHOWN = 30
_TICK_MS = 1000
_NOTHING = "Nothing yet. Add one here, or say “Remind me on Friday at 9 to call the bank” in a chat."

Snooze = Callable[[int], Coroutine[Any, Any, object]]


def snooze_menu(anchor: QWidget, snooze: Snooze, banner: Banner) -> None:
    def start(seconds: int) -> None:
        banner.attempt(snooze(seconds))

    show_menu(anchor, [(words, "alarm", partial(start, seconds)) for words, seconds in _SNOOZES.items()])


def snooze_button(name: str, snooze: Snooze, banner: Banner) -> QWidget:
    control: QWidget = icon_button(
        "clock-clockwise", f"Snooze {name}", lambda: snooze_menu(control, snooze, banner)
    )
    return control


class RemindersView(Section):
    def __init__(self, driver: Driver, editor: TriggerEditor, day: DayParts) -> None:
        super().__init__()
        self._driver, self._reminders, self._editor, self._day = driver, driver.reminders, editor, day
        self._rows = column(gap=1.5)
        new = button("New reminder", lambda: self.banner.attempt(self._add()), icon="plus")
        self.setLayout(column(section("Coming up", self.banner, card(self._rows, row(new, None)))))
        watch(self, driver.timetable.changed, self.refresh)

    async def reload(self) -> None:
        names = {agent.id: agent.name for agent in await self._day.agents.all()}
        rows = [
            (reminder.due, self._reminder(reminder))
            for reminder in (await self._reminders.all())[:_MOST_SHOWN]
        ]
        for armed in await self._driver.timetable.upcoming():
            if not armed.reminder:
                rows.append((armed.due or 0, self._trigger(armed, names.get(armed.agent_id, ""))))
        rows.sort(key=lambda timed: timed[0])
        fill(self._rows, [widget for _, widget in rows] or [label(_NOTHING, "muted", wrap=True)])

    def _reminder(self, reminder: Reminder) -> QWidget:
        name, facts = reminder.text, label(spell_when(reminder).removeprefix("on "), "small", wrap=True)
        if reminder.bell.length_s:
            ticking = QTimer(facts, interval=_TICK_MS)
            ticking.timeout.connect(lambda: facts.setText(spell_when(Reminder(reminder.armed, time.time()))))
            ticking.start()
            first = self._timer_button(reminder)
        else:
            first = snooze_button(name, partial(self._driver.clock.snooze, reminder.armed), self.banner)
        edit = icon_button("pencil-simple", f"Edit {name}", lambda: self.banner.attempt(self._edit(reminder)))
        words = column(ElidedLabel(name, "strong"), facts, gap=0)
        controls = (first, edit, self._cancel_button(reminder.armed))
        return frame("", row(glyph(_ICONS[reminder.bell.kind]), words, *controls, gap=1, grow=1))

    def _timer_button(self, timer: Reminder) -> QWidget:
        if timer.armed.is_paused:
            resume = partial(self._reminders.run, timer, timer.bell.left_s)
            return icon_button("play", f"Resume {timer.text}", lambda: self.banner.attempt(resume()))

        def pause() -> None:
            self.banner.attempt(self._reminders.pause(Reminder(timer.armed, time.time())))

        return icon_button("pause", f"Pause {timer.text}", pause)

    def _trigger(self, armed: Armed, agent: str) -> QWidget:
        name, cause = armed.trigger.name, armed.trigger.cause
        facts = [recurrence.spell_moment(armed.due or 0, time.time()).removeprefix("on "), agent]
        if isinstance(cause, Schedule) and cause.rule:
            facts.insert(1, recurrence.spell(cause))
        words = column(ElidedLabel(name, "strong"), label(" · ".join(facts), "small", wrap=True), gap=0)
        controls = (
            icon_button(
                "play", f"Run {name} now", lambda: self.banner.attempt(self._driver.firing.fire(armed))
            ),
            snooze_button(name, partial(self._driver.clock.snooze, armed), self.banner),
            icon_button(
                "pencil-simple", f"Edit {name}", lambda: self.banner.attempt(self._edit_trigger(armed))
            ),
            self._cancel_button(armed),
        )
        return frame("", row(glyph("lightning"), words, *controls, gap=1, grow=1))

    def _cancel_button(self, armed: Armed) -> QWidget:
        return icon_button(
            "x", f"Cancel {armed.trigger.name}", lambda: self.banner.attempt(self._cancel(armed))
        )

    async def _add(self) -> None:
        text, when = (
            line_edit("What", "Call the bank"),
            line_edit("When", "Friday at 9, in 20 minutes, every day at 7:30"),
        )
        kind = Choice("Kind", lambda _: None)
        kind.offer(
            [
                ("Reminder: chimes once", "reminder"),
                ("Alarm: rings until stopped", "alarm"),
                ("Timer", "timer"),
            ],
            "",
        )

        async def save() -> None:
            form = await self._day.read_time(when.text())
            bell = bell_for(kind.currentData(), form)
            words, agent = (
                " ".join(clean(text.text()).split()) or bell.kind.capitalize(),
                await self._day.agents.find(),
            )
            for schedule in schedules_of(form, time.time(), habit_of(bell)):
                await self._reminders.add(agent.id, words, schedule, bell)

        await edit_fields(self, "A new reminder", {"What": text, "When": when, "Kind": kind}, save)

    async def _edit(self, old: Reminder) -> None:
        if not says_its_text(old):
            await self._edit_trigger(old.armed)
            return
        text, when, spelled = line_edit("What"), line_edit("When"), recurrence.spell(old.schedule)
        text.setText(old.text)
        when.setText(spelled)

        async def save() -> None:
            reminder = Reminder((await self._driver.timetable.find(old.id)), time.time())
            if when.text() != spelled:
                schedule = move(await self._day.read_time(when.text()), reminder.schedule, time.time())
                reminder = await self._reminders.move(reminder, schedule)
            await self._reminders.rename(reminder, " ".join(clean(text.text()).split()) or old.text)

        await edit_fields(self, "A reminder", {"What": text, "When": when}, save)

    async def _edit_trigger(self, armed: Armed) -> None:
        if edited := await self._editor.edit(self, armed.trigger, reminder=bool(armed.reminder)):
            await self._driver.timetable.change(armed, edited)

    async def _cancel(self, armed: Armed) -> None:
        switched_off = "It is switched off, and stays in Automations, under Triggers."
        consequence = "The reminder is removed." if armed.reminder else switched_off
        if await dialogs.confirm(self, f"Cancel “{armed.trigger.name}”?", consequence, "Cancel it"):
            await self._driver.timetable.cancel(armed)
