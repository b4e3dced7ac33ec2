"""The user's reminders, alarms and timers: setting, finding and changing them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from msgspec.structs import replace

from mindloft.agents.triggers import Say, Schedule, Trigger
from mindloft.agents.validation import LONGEST_NAME
from mindloft.core.text import literal, shorten
from mindloft.drives.inbox import Inbox, Item
from mindloft.drives.recurrence import first_moment
from mindloft.drives.reminder_names import Reminder, pick_reminder
from mindloft.drives.timetable import Armed, Bell, Kind, Progress, Timetable
from mindloft.drives.when import schedules_of
from mindloft.times.form import Form, Span
from mindloft.times.moments import REMINDING, WAKING, Habit

USUAL_SNOOZE_S = 600


@dataclass(frozen=True)
class Reminders:
    timetable: Timetable
    inbox: Inbox
    _latest: dict[str | None, str] = field(default_factory=dict)
    """The id of the reminder that each chat last set or changed."""

    async def all(self) -> list[Reminder]:
        """The soonest first."""
        return sorted(await self.as_set(), key=lambda reminder: reminder.due)

    async def texts(self) -> list[str]:
        return [reminder.text for reminder in await self.all()]

    async def as_set(self) -> list[Reminder]:
        now = time.time()
        armed = await self.timetable.armed()
        return [Reminder(one, now) for one in armed if one.reminder and (one.due or one.is_paused)]

    async def due(self, days: Sequence[date]) -> list[tuple[datetime, str]]:
        """When each first comes on each of these days, and what it says."""
        running = [reminder for reminder in await self.all() if not reminder.armed.is_paused]
        times = [(reminder.time_on(day), reminder.text) for reminder in running for day in days]
        return sorted((when, text) for when, text in times if when)

    async def pick(self, about: str, chat_id: str | None, kind: str = "") -> Reminder:
        reminders = [reminder for reminder in await self.as_set() if kind in ("", reminder.bell.kind)]
        return pick_reminder(about, reminders, self._latest.get(chat_id) if chat_id else None)

    async def add(
        self, agent_id: str, text: str, schedule: Schedule, bell: Bell, chat_id: str | None = None
    ) -> tuple[Reminder, bool]:
        """The reminder, and whether it is new. Setting the same one twice keeps one."""
        trigger = Trigger(shorten(text, LONGEST_NAME), schedule, Say(literal(text)))
        armed = Armed(agent_id, trigger, Progress(schedule), bell)
        for old in await self.all():
            if _is_same(old, Reminder(armed, old.now)):
                self._latest[chat_id] = old.id
                return old, False
        return await self._store(armed, chat_id), True

    async def move(self, old: Reminder, schedule: Schedule, chat_id: str | None = None) -> Reminder:
        """A timer that is paused stays so."""
        bell, left = old.bell, round(first_moment(schedule) - old.now)
        if bell.kind == "timer":
            bell = replace(bell, left_s=max(left, 1) if bell.left_s else 0)
        return await self._change(old, replace(old.armed.trigger, cause=schedule), bell, chat_id)

    async def rename(self, old: Reminder, text: str, chat_id: str | None = None) -> Reminder:
        trigger = replace(old.armed.trigger, name=shorten(text, LONGEST_NAME))
        if says_its_text(old):
            trigger = replace(trigger, response=Say(literal(text)))
        return await self._change(old, trigger, old.bell, chat_id)

    async def pause(self, timer: Reminder, chat_id: str | None = None) -> Reminder:
        bell = replace(timer.bell, left_s=max(round(timer.due - timer.now), 1))
        return await self._change(timer, timer.armed.trigger, bell, chat_id)

    async def run(self, timer: Reminder, seconds: int, chat_id: str | None = None) -> Reminder:
        """Start a timer anew, with so long to go."""
        trigger = replace(timer.armed.trigger, cause=from_now(seconds))
        return await self._change(timer, trigger, replace(timer.bell, left_s=0), chat_id)

    async def snooze(self, item: Item, seconds: int, chat_id: str | None = None) -> Reminder:
        """Have one that has rung come once more."""
        bell = (
            Bell("timer", item.length_s)
            if item.length_s
            else Bell("alarm" if item.rings == "alarm" else "reminder")
        )
        trigger = Trigger(item.title, from_now(seconds), Say(item.text))
        again = await self._store(Armed(item.agent_id, trigger, Progress(trigger.cause), bell), chat_id)
        await self.inbox.dismiss(item.id)
        return again

    async def _change(self, old: Reminder, trigger: Trigger, bell: Bell, chat_id: str | None) -> Reminder:
        progress = (
            old.armed.progress if trigger.cause == old.armed.progress.cause else Progress(trigger.cause)
        )
        return await self._store(Armed(old.armed.agent_id, trigger, progress, bell), chat_id)

    async def _store(self, armed: Armed, chat_id: str | None) -> Reminder:
        await self.timetable.remind(armed.agent_id, armed.trigger, armed.reminder or Bell())
        self._latest[chat_id] = armed.trigger.id
        return Reminder(armed, time.time())


def bell_for(kind: Kind, form: Form) -> Bell:
    """A timer that is given a time, and no length, is an alarm."""
    if kind != "timer":
        return Bell(kind)
    span = form.length or form.shift
    if not span or span.has_days or form.has_day or form.has_clock or form.every:
        return Bell("alarm")
    return Bell("timer", span.seconds)


def habit_of(bell: Bell) -> Habit:
    return WAKING if bell.kind == "alarm" else REMINDING


def from_now(seconds: int) -> Schedule:
    return schedules_of(Form(shift=Span(seconds=seconds)), round(time.time()))[0]


def says_its_text(reminder: Reminder) -> bool:
    return reminder.armed.trigger.response == Say(literal(reminder.text))


def _is_same(old: Reminder, new: Reminder) -> bool:
    """Asking twice for "in 20 minutes" gives times a few seconds apart. Two short timers are not the same."""
    close = abs(new.due - old.due) <= (new.due - new.now) / 20
    return close and not old.armed.is_paused and old.label.casefold() == new.label.casefold()
