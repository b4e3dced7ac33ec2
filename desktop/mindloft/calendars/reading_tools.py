"""The tools that say what is on, when something is, and when the user is free. Code words all of it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from typing import Annotated

from mindloft.calendars import planning
from mindloft.calendars.agenda import Agenda, Files
from mindloft.calendars.finding import Finder
from mindloft.calendars.occurrences import Occurrence
from mindloft.calendars.syncing import Syncer
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.language import speaking, tr
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.times.days import every_day
from mindloft.times.form import Form, Span
from mindloft.times.moments import Window, midnight, shifted, windows_of
from mindloft.times.notation import UnreadError, try_parse
from mindloft.times.reader import WAIT_S, TimeReader
from mindloft.times.spelling import spell_length, spell_near_day

GROUP = "reminders"
_MOST_LISTED, _MOST_FOUND, _MOST_FREE_DAYS = 100, 10, 3
_SHORTEST_GAP = timedelta(minutes=15)
_COMING_WEEK = Form(reach=Span(days=7))

Due = Callable[[Sequence[date], RunContext], Awaitable[list[tuple[datetime, str]]]]
"""The reminders and tasks of some days: when each is, and its line."""
Sought = Annotated[str, about("Its title or place, perhaps with its day; or next")]
Blocks = list[tuple[str, list[str]]]
"""Lines under a heading, or under none."""


class Read(Parameters):
    """List the events in the user's calendar, and the reminders, for a day, a part of one or some days."""

    day: Annotated[str, about("Such as today, Friday afternoon, 14 March, next week or after 2pm")]


class Find(Parameters):
    """Find when and where an event in the user's calendar is."""

    about: Sought


class Free(Parameters):
    """Find a time at which the user has nothing on."""

    length: Annotated[str, about("Such as 30 minutes; empty for an hour")]
    when: Annotated[str, about("Such as tomorrow afternoon; empty for the coming week")]


@dataclass(frozen=True)
class ReadingTools:
    agenda: Agenda
    finder: Finder
    syncer: Syncer
    times: TimeReader
    due: Due

    def tools(self) -> list[Tool]:
        reading = partial(declare, group=GROUP, effect="read", timeout_s=WAIT_S)
        return [
            reading(
                "read_calendar",
                Read,
                self.read,
                composed=("day",),
                examples="What is on tomorrow? Am I free or busy on Friday? My meetings and appointments.",
            ),
            reading("find_event", Find, self.find, examples="When is the dentist? What is my next meeting?"),
            reading(
                "find_free_time", Free, self.free, examples="Find an hour with nothing on. When am I free?"
            ),
        ]

    async def read(self, given: Read, context: RunContext) -> Result:
        files, now, words = await self._files(context), datetime.now(), given.day.strip() or "today"
        if not try_parse(words) and (found := await self.finder.search(words, files, past_too=True)):
            return self._found(words, found, context)
        try:
            form = await self.times.read(words, context, "day")
        except UnreadError:
            return self._found(words, [], context)
        windows = windows_of(form, now)
        listing = await self.agenda.between(windows[0][0], windows[-1][1], files)
        events = [event for event in listing.events if any(event.overlaps(*window) for window in windows)]
        if len(events) == 1:
            self.finder.note(context.chat_id, events[0])
        days = list(every_day(windows[0][0].date(), (windows[-1][1] - timedelta(seconds=1)).date()))

        async def blocks() -> Blocks:
            due = await self.due(days, context)
            due = [line for line in due if any(start <= max(line[0], now) < end for start, end in windows)]
            listed = _by_day(days, events[:_MOST_LISTED], due)
            return [*listed, ("", [*_remarks(windows, events, is_empty=not listed), *listing.problems])]

        with speaking("en"):
            english = await blocks()
        is_own = not listing.problems and all(event.is_own for event in events)
        return _result(english, await blocks(), events, is_own=is_own)

    async def find(self, given: Find, context: RunContext) -> Result:
        found = await self.finder.search(given.about, await self._files(context), past_too=True)
        return self._found(given.about, found, context)

    async def free(self, given: Free, context: RunContext) -> Result:
        now, length = datetime.now(), planning.USUAL_LENGTH
        form = await self.times.read(given.when, context) if given.when.strip() else _COMING_WEEK
        if given.length.strip() and (span := (await self.times.read(given.length, context, "length")).length):
            length = shifted(now, span) - now
        windows = windows_of(form, now)
        if not form.has_clock:
            windows = list(map(planning.in_waking_hours, windows))
        elif form.side == "before":
            windows = [(max(start, planning.in_waking_hours((start, end))[0]), end) for start, end in windows]
        listing = await self.agenda.between(windows[0][0], windows[-1][1], await self._files(context))
        free = [
            planning.gaps(listing.events, window, length) for window in planning.still_to_come(windows, now)
        ]
        free = [gaps for gaps in free if gaps][:_MOST_FREE_DAYS]

        def blocks() -> Blocks:
            words = spell_length(round(length.total_seconds()))
            if not free:
                return [
                    ("", [tr("You have no free time of {length} then.", length=words), *listing.problems])
                ]
            lines = [f"{spell_near_day(gaps[0][0].date())}: {_hours(gaps)}" for gaps in free]
            return [(tr("Free for {length} or more", length=words), lines), ("", listing.problems)]

        with speaking("en"):
            english = blocks()
        data = [{"start": start.isoformat(), "end": end.isoformat()} for gaps in free for start, end in gaps]
        return Result(_plain(english), data, answer=_markdown(blocks()), is_own=not listing.problems)

    async def _files(self, context: RunContext) -> Files:
        if not context.private:
            await self.syncer.freshen()
        return await self.agenda.files_of(context)

    def _found(self, words: str, found: Sequence[Occurrence], context: RunContext) -> Result:
        def blocks() -> Blocks:
            lines = [f"{event.named}: {event.when()}" for event in found[:_MOST_FOUND]]
            return [("", lines or [tr("No event fits “{words}”.", words=words)])]

        if len(found) == 1:
            self.finder.note(context.chat_id, found[0])
        with speaking("en"):
            english = blocks()
        return _result(english, blocks(), found[:_MOST_FOUND], is_own=all(event.is_own for event in found))


def as_data(event: Occurrence) -> dict[str, object]:
    return {
        "title": event.title,
        "start": event.start.isoformat(timespec="minutes"),
        "end": event.end.isoformat(timespec="minutes"),
        "all_day": event.all_day,
        "place": event.place,
        "calendar": event.origin.calendar,
        "repeats": bool(event.series_time),
    }


def _by_day(
    days: Sequence[date], events: Sequence[Occurrence], due: Sequence[tuple[datetime, str]]
) -> Blocks:
    blocks = []
    for day in days:
        on = [event for event in events if event.overlaps(midnight(day), midnight(day) + timedelta(1))]
        lines = [f"{event.hours_on(day)} {event.named}" for event in on]
        lines += [line for when, line in due if max(when.date(), min(days[0], date.today())) == day]
        if lines:
            blocks.append((spell_near_day(day), lines))
    return blocks


def _remarks(windows: Sequence[Window], events: Sequence[Occurrence], *, is_empty: bool) -> list[str]:
    (start, end), last = windows[0], (windows[-1][1] - timedelta(seconds=1)).date()
    first_day, remarks = spell_near_day(start.date()), []
    for one, other in planning.clashes(events)[:_MOST_FOUND]:
        remarks.append(tr("“{one}” clashes with “{other}”.", one=one.title, other=other.title))
    if events[_MOST_LISTED:]:
        remarks.append(tr("{count} more events are not listed.", count=len(events[_MOST_LISTED:])))
    if len(windows) == 1 and _SHORTEST_GAP <= end - start < timedelta(1):
        if gaps := planning.gaps(events, windows[0], _SHORTEST_GAP):
            return [*remarks, tr("You are free on {day}: {hours}.", day=first_day, hours=_hours(gaps))]
        return [*remarks, tr("You are not free then.")]
    if is_empty:
        between = tr("from {first} to {last}", first=first_day, last=spell_near_day(last))
        span = tr("on {day}", day=first_day) if last == start.date() else between
        remarks.append(tr("You have no events or reminders {span}.", span=span))
    return remarks


def _hours(gaps: Sequence[Window]) -> str:
    return ", ".join(f"{start:%H:%M}–{end:%H:%M}".replace("–00:00", "–24:00") for start, end in gaps)


def _result(english: Blocks, own: Blocks, events: Sequence[Occurrence], *, is_own: bool) -> Result:
    return Result(_plain(english), list(map(as_data, events)), answer=_markdown(own), is_own=is_own)


def _plain(blocks: Blocks) -> str:
    return "\n".join(
        f"{heading}: {'; '.join(lines)}" if heading else "\n".join(lines)
        for heading, lines in blocks
        if lines
    )


def _markdown(blocks: Blocks) -> str:
    paragraphs = []
    for heading, lines in blocks:
        if heading:
            paragraphs.append("\n".join([f"**{heading}**\n", *(f"- {literal(line)}" for line in lines)]))
        else:
            paragraphs += map(literal, lines)
    return "\n\n".join(paragraphs)
