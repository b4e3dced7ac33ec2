"""The times at which an event takes place, on this computer's wall clock."""

import functools
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any

from mindloft.calendars.ics import LONGEST_TITLE, NO_TITLE, value_of
from mindloft.calendars.parsing import parse
from mindloft.core.language import speaking, tr
from mindloft.core.text import shorten
from mindloft.times.moments import midnight
from mindloft.times.spelling import spell_near_day

_MOST_TIMES = 1000
"""Of one event, in one answer."""


class DamagedEventError(Exception):
    """Its message is the reason, as the end of a sentence."""


@dataclass(frozen=True)
class Origin:
    """Where an event is kept."""

    calendar: str
    """Its name."""
    event_id: str = ""
    """Empty where it cannot be changed: in a file or a subscription."""
    is_shared: bool = False
    """Whether it is on a server, which may tell its guests of a change."""
    ical: str = field(default="", repr=False)
    """The text that it was read from, so that no later version is changed unseen."""


@dataclass(frozen=True, order=True)
class Occurrence:
    start: datetime
    end: datetime
    title: str
    place: str = ""
    all_day: bool = False
    is_busy: bool = field(default=True, compare=False)
    origin: Origin = field(default=Origin(""), compare=False)
    series_time: date | None = field(default=None, compare=False)
    """For one that repeats, the time by which its series knows it."""
    is_yearly: bool = field(default=False, compare=False)
    has_guests: bool = field(default=False, compare=False)

    @property
    def is_own(self) -> bool:
        """Whether only the user can have written its words. An invitation always names its organiser."""
        return bool(self.origin.event_id) and not self.has_guests

    @property
    def last_day(self) -> date:
        return max(self.end - timedelta(seconds=1), self.start).date()

    @property
    def named(self) -> str:
        return f"{self.title} ({self.place})" if self.place else self.title

    @property
    def label(self) -> str:
        """In English, and in a form by which it is found again."""
        with speaking("en"):
            day = spell_near_day(self.start.date())
        return f"{self.title}, {day}" if self.all_day else f"{self.title}, {day} at {self.start:%H:%M}"

    def when(self) -> str:
        first, last = spell_near_day(self.start.date()), spell_near_day(self.last_day)
        if self.all_day:
            return tr("{day}, all day", day=first) if first == last else f"{first} – {last}"
        if first == last:
            return f"{first}, {self.hours_on(self.start.date())}"
        return f"{first}, {self.start:%H:%M} – {last}, {self.end:%H:%M}"

    def hours_on(self, day: date) -> str:
        starts, ends = self.start.date() == day, self.last_day == day
        if self.all_day or not (starts or ends):
            return tr("All day:")
        if not starts:
            return tr("Until {time}:", time=f"{self.end:%H:%M}")
        return (
            f"{self.start:%H:%M}–{self.end:%H:%M}"
            if ends and self.end > self.start
            else f"{self.start:%H:%M}"
        )

    def overlaps(self, start: datetime, end: datetime) -> bool:
        return self.start < end and (self.end > start or self.start >= start)


def occurrences(
    ical: str, origin: Origin, start: datetime, end: datetime, *, only_next: bool = False
) -> list[Occurrence]:
    """Those that overlap the two times, in order. Raises DamagedEventError."""
    try:
        query, origin, times = _query(ical), replace(origin, ical=ical), []
        if only_next:  # The library finds it without working out all the others.
            events = query.after(start.astimezone())
        else:
            events = query.between((start - timedelta(1)).astimezone(), (end + timedelta(1)).astimezone())
        for event in islice(events, _MOST_TIMES):
            found = _occurrence(event, ical, origin)
            if found.overlaps(start, end) and str(event.get("STATUS", "")).upper() != "CANCELLED":
                times.append(found)
            if only_next and (times or found.start >= end):
                break
    except Exception as error:  # The two parsers fail in many ways.
        raise DamagedEventError(shorten(str(error), 100).rstrip(".") or "it is damaged") from error
    return sorted(times)


def local(moment: date) -> datetime:
    if not isinstance(moment, datetime):
        return midnight(moment)
    return moment.astimezone().replace(tzinfo=None) if moment.tzinfo else moment


@functools.lru_cache(4096)
def _query(ical: str) -> Any:
    import recurring_ical_events

    return recurring_ical_events.of(parse(ical).calendar)


def _occurrence(event: Any, ical: str, origin: Origin) -> Occurrence:
    start, all_day = event["DTSTART"].dt, not isinstance(event["DTSTART"].dt, datetime)
    end = local(event["DTEND"].dt) if "DTEND" in event else local(start)
    own = ical[ical.upper().index("BEGIN:VEVENT") :]
    rule = value_of("RRULE", own)
    repeats = bool(rule or value_of("RDATE", own) or value_of("RECURRENCE-ID", own))
    return Occurrence(
        local(start),
        max(end, local(start) + timedelta(1 if all_day else 0)),
        shorten(str(event.get("SUMMARY", "")), LONGEST_TITLE) or NO_TITLE,
        shorten(str(event.get("LOCATION", "")), LONGEST_TITLE),
        all_day,
        is_busy=str(event.get("TRANSP", "TRANSPARENT" if all_day else "")).upper() != "TRANSPARENT",
        origin=origin,
        series_time=event.get("RECURRENCE-ID", event["DTSTART"]).dt if repeats else None,
        is_yearly="YEARLY" in rule.upper(),
        has_guests="ORGANIZER" in event or "ATTENDEE" in event,
    )
