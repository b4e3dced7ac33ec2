"""Putting a case's reminders and events in place, and reading back what is stored."""

import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from benchmarks.day.cases import NOW, Given, Thing
from mindloft.agents.triggers import Schedule
from mindloft.calendars.agenda import Files
from mindloft.calendars.editing import Details, new_event
from mindloft.calendars.store import LOCAL
from mindloft.chats.records import new_id
from mindloft.drives import recurrence
from mindloft.drives.reminders import from_now
from mindloft.drives.timetable import Bell
from mindloft.mind import Mind
from mindloft.times.repeats import Repeat

_REPEATS = {"day": Repeat("day"), "weekday": Repeat("week", weekdays=(0, 1, 2, 3, 4))}
_REPEATS |= {"week": Repeat("week"), "month": Repeat("month")}
_YEARS = timedelta(days=4 * 366)


@dataclass(frozen=True)
class Stored:
    store: str
    words: str
    at: datetime | None = None
    then: datetime | None = None
    until: datetime | None = None
    paused: bool = False

    def fits(self, thing: Thing) -> bool:
        words = self.words.casefold()
        has_words = all(
            any(one.casefold() in words for one in spellings.split("|")) for spellings in thing.has
        )
        checks = [thing.store == self.store, has_words, thing.paused in (None, self.paused)]
        checks += [not thing.at or self.at in thing.at, not thing.until or self.until in thing.until]
        checks += [thing.then in (None, self.then), not (thing.once and self.then)]
        if thing.between:
            checks.append(bool(self.at and thing.between[0] <= self.at <= thing.between[1]))
        return all(checks)


async def put(mind: Mind, given: Given) -> None:
    repeat = _REPEATS[given.repeat].on(given.at) if given.repeat and given.at else None
    if given.kind == "event":
        assert given.at
        end = given.until or given.at + timedelta(hours=1)
        all_day = end > given.at and given.at.time() == end.time() == datetime.min.time()
        ical = new_event(Details(given.text, given.at, end, all_day, given.place), repeat)
        await mind.diary.calendars.write(new_id(), LOCAL, "", ical)
        return
    reminders, agent = mind.driver.reminders, await mind.agents.find()
    schedule = from_now(round(given.left * 60) or 60)
    if given.at and given.at > NOW:
        schedule = Schedule(given.at.isoformat(), repeat.rule if repeat else "")
    reminder, _ = await reminders.add(
        agent.id, given.text, schedule, Bell(given.kind, round(given.minutes * 60))
    )
    if given.paused:
        await reminders.pause(reminder)
    if given.ringing:
        await mind.driver.firing.fire(reminder.armed)
        await reminders.timetable.cancel(reminder.armed)


async def read(mind: Mind) -> list[Stored]:
    found = [Stored("ringing", item.title) for item in await mind.driver.inbox.ringing()]
    for reminder in await mind.driver.reminders.all():
        schedule = reminder.schedule
        later = (
            recurrence.next_after(schedule, recurrence.wall_clock(schedule, reminder.due))
            if schedule.rule
            else None
        )
        then = datetime.fromtimestamp(recurrence.moment_of(schedule, later)) if later else None
        due = datetime.fromtimestamp(round(reminder.due))
        found.append(Stored("reminder", reminder.text, due, then, paused=reminder.armed.is_paused))
    now = datetime.fromtimestamp(time.time())
    events = (await mind.diary.agenda.between(now - _YEARS, now + _YEARS, Files())).events
    for event_id in dict.fromkeys(event.origin.event_id for event in events):
        first, *others = [event for event in events if event.origin.event_id == event_id]
        found.append(
            Stored("event", first.named, first.start, others[0].start if others else None, first.end)
        )
    return found + [Stored("todo", text) for text in await mind.workshop.lists.open_tasks()]
