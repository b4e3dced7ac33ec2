"""Adding, changing and cancelling events, for the tools and the window alike."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from mindloft.calendars import editing, planning
from mindloft.calendars.agenda import Agenda, Files
from mindloft.calendars.editing import Details
from mindloft.calendars.ics import LONGEST_TITLE
from mindloft.calendars.occurrences import Occurrence, Origin, occurrences
from mindloft.calendars.store import Calendar, Calendars
from mindloft.calendars.syncing import Syncer
from mindloft.chats.records import new_id
from mindloft.core.clock import local_time
from mindloft.core.errors import InputError
from mindloft.core.phrases import Phrase
from mindloft.times import moments
from mindloft.times.form import Form, TimeError
from mindloft.times.moments import MEETING, Stretch, midnight
from mindloft.times.repeats import Repeat, series_of

_DAY = timedelta(days=1)
_LONGEST = timedelta(days=3660)


@dataclass(frozen=True)
class Change:
    event: Occurrence
    """As it now is, or as it was if it is cancelled."""
    number: int
    """Takes it back. It is 0 if the event was there already."""
    is_waiting: bool
    """Whether it has yet to reach the calendar's server."""
    repeat: Repeat | None = None


@dataclass(frozen=True)
class Changes:
    calendars: Calendars
    agenda: Agenda
    syncer: Syncer

    async def add(self, title: str, form: Form, place: str, calendar: Calendar, files: Files) -> Change:
        if not calendar.is_writable:
            raise InputError(f"{calendar.name} can only be read.")
        now = moments.wall_clock(datetime.now().timestamp(), form.zone)
        stretch, repeat = _series(form, now) if form.every else (await self._stretch(form, now, files), None)
        details = _checked(
            Details(
                title,
                stretch.start,
                stretch.end or stretch.start + planning.USUAL_LENGTH,
                stretch.all_day,
                place,
            )
        )
        there = await self.agenda.between(details.start, details.end, files)
        for event in there.events if not repeat else ():
            is_same = (event.title.casefold(), event.start) == (title.casefold(), details.start)
            if is_same and stretch.end in (None, event.end):
                return Change(event, 0, is_waiting=False)
        ical, event_id = await asyncio.to_thread(editing.new_event, details, repeat, form.zone), new_id()
        number = await self.calendars.write(event_id, calendar.id, "", ical)
        origin = Origin(calendar.name, event_id, calendar.kind == "caldav")
        first = occurrences(ical, origin, details.start - 2 * _DAY, details.end + 2 * _DAY, only_next=True)[0]
        return Change(first, number, not await self.syncer.send_now(calendar), repeat)

    async def change(self, old: Occurrence, new: Details, *, series: bool = False) -> Change:
        ical = await asyncio.to_thread(editing.changed, _text_of(old), old, _checked(new), series=series)
        event = replace(
            old, title=new.title, start=new.start, end=new.end, all_day=new.all_day, place=new.place
        )
        return await self._write(old, ical, event)

    async def cancel(self, old: Occurrence, *, series: bool = False) -> Change:
        ical = await asyncio.to_thread(editing.without, _text_of(old), old, series=series)
        return await self._write(old, ical, old)

    async def take_back(self, number: int) -> None:
        await self.syncer.send_now(await self.calendars.find(await self.calendars.take_back(number)))

    async def clashing(self, event: Occurrence, files: Files) -> list[Occurrence]:
        others = (await self.agenda.between(event.start, event.end, files)).events
        return [
            other for pair in planning.clashes(others) if event in pair for other in pair if other != event
        ]

    async def _write(self, old: Occurrence, ical: str, event: Occurrence) -> Change:
        """Only over the text from which ``old`` was read, which a sync may have replaced since."""
        stored = await self.calendars.get(old.origin.event_id)
        number = await self.calendars.write(stored.id, stored.calendar_id, old.origin.ical, ical)
        return Change(
            event, number, not await self.syncer.send_now(await self.calendars.find(stored.calendar_id))
        )

    async def _stretch(self, form: Form, now: datetime, files: Files) -> Stretch:
        """Given only a part of a day, or a bound, it takes the first free time in that."""
        stretch = moments.stretch_of(form, now)
        is_some_time_in = form.unit in ("week", "month", "year") and not (
            form.weekdays or form.day or form.edge
        )
        if not form.has_start or (is_some_time_in and not (form.all_day or form.until or form.length)):
            raise TimeError(Phrase("When?"))
        if stretch.all_day or not (form.side or (form.part and not form.clocks and not form.until)):
            return stretch
        length = stretch.end - stretch.start if stretch.end else planning.USUAL_LENGTH
        day = midnight(stretch.start.date())
        start, end = moments.windows_of(replace(form, length=None), max(now, day))[0]
        start, end = (day + (moment - midnight(start.date())) for moment in (start, end))
        start = max(start, day + planning.WAKING_HOURS[0]) if form.side else stretch.start
        events = (await self.agenda.between(day, day + _DAY, files)).events
        for window in planning.still_to_come([(start, end)], now):
            for free, _ in planning.gaps(events, window, length):
                return Stretch(free, free + length)
        return stretch


def rescheduled(old: Occurrence, form: Form, now: datetime) -> Details:
    """Whatever the form does not name is kept: the day, the time or the length."""
    if form.every:
        raise TimeError(Phrase("To make it repeat, cancel it and add it anew."))
    if form.zone:
        stretch = moments.stretch_of(form, moments.wall_clock(now.timestamp(), form.zone))
        start = local_time(moments.moment_of(stretch.start, form.zone))
        length = stretch.end - stretch.start if stretch.end else old.end - old.start
        return replace(Details.of(old), start=start, end=start + length, all_day=False)
    is_timed = (
        form.has_clock or bool(form.shift and form.shift.seconds) or bool(form.until and form.until.has_clock)
    )
    all_day = form.all_day or (old.all_day and not is_timed)
    start = moments.moved(form, old.start, now, MEETING)
    if old.all_day and form.clocks:  # There is no old time for the new one to be near.
        start = midnight(start.date()) + moments.time_of_day(form, MEETING)
    length = old.end - old.start if all_day == old.all_day else (_DAY if all_day else planning.USUAL_LENGTH)
    if all_day:
        start = midnight(start.date())
    end = moments.end_of(form, start, now) or start + length
    if all_day and form.until:
        end += _DAY
    if form.longer:
        end = moments.shifted(end, form.longer)
    return replace(Details.of(old), start=start, end=end, all_day=all_day)


def _series(form: Form, now: datetime) -> tuple[Stretch, Repeat]:
    if form.every in ("minute", "hour"):
        raise TimeError(Phrase("An event can repeat once a day at most."))
    if not form.has_clock:  # So that today still counts.
        start, repeat = series_of(form, midnight(now.date()), MEETING)
        return Stretch(midnight(start.date()), midnight(start.date()) + _DAY, all_day=True), repeat
    start, repeat = series_of(form, now, MEETING)
    return Stretch(start, moments.end_of(form, start, now)), repeat


def _checked(details: Details) -> Details:
    if not details.title.strip() or len(details.title) > LONGEST_TITLE or len(details.place) > LONGEST_TITLE:
        raise InputError(
            f"An event needs a title. That and its place can have {LONGEST_TITLE} characters each."
        )
    if details.end < details.start or (details.all_day and details.end - details.start < _DAY):
        raise TimeError(Phrase("That would end before it starts."))
    if not 1971 <= details.start.year < 2200 or details.end - details.start > _LONGEST:
        raise TimeError(Phrase("That is not a date that can be scheduled."))
    return details


def _text_of(event: Occurrence) -> str:
    if not event.origin.event_id:
        raise InputError(
            Phrase("That event is in {name}, which can only be read.", name=event.origin.calendar)
        )
    return event.origin.ical
