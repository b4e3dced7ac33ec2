"""Reading some days' events from an iCalendar file, repeats and time zones included."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from mindloft.core.errors import ToolError
from mindloft.core.language import speaking, tr
from mindloft.core.text import clean, shorten
from mindloft.specialists.builtin.reading_files import read_text

MOST_EVENTS = 50
_TOO_OFTEN = ("FREQ=SECONDLY", "FREQ=MINUTELY")


@dataclass(frozen=True, order=True)
class Appointment:
    day: date
    clock: str
    """Empty for one that lasts all day, or began earlier."""
    title: str
    place: str
    until: str = ""
    """Empty unless it ends later on the same day."""

    def __str__(self) -> str:
        with speaking("en"):
            return self.translated()

    def translated(self) -> str:
        if self.clock:
            hours = f"{self.clock}–{self.until}" if self.until else self.clock
        else:
            hours = tr("Until {time}:", time=self.until) if self.until else tr("All day:")
        return f"{hours} {self.title} ({self.place})" if self.place else f"{hours} {self.title}"


def appointments(path: Path, *days: date) -> list[Appointment]:
    """Raises ToolError, naming the file, if it cannot be read."""
    import icalendar
    import recurring_ical_events

    text = (read_text(path) or "").strip()
    if "BEGIN:VCALENDAR" not in text.upper():
        raise ToolError(f"{path.name} is not a calendar.")
    if any(each in text.upper() for each in _TOO_OFTEN):
        raise ToolError(f"{path.name} has an event that repeats every minute or second.")
    try:
        calendars = icalendar.Calendar.from_ical(
            text[text.upper().index("BEGIN:VCALENDAR") :].encode(), multiple=True
        )
        if not calendars:
            raise ValueError("it is cut short")
        queries = [recurring_ical_events.of(calendar) for calendar in calendars]
        found = []
        for day in days:
            start = datetime.combine(day, time()).astimezone()
            end = datetime.combine(day + timedelta(1), time()).astimezone()
            events = (event for query in queries for event in query.between(start, end))
            found += [
                _appointment(event, day)
                for event in islice(events, MOST_EVENTS)
                if str(event.get("STATUS", "")).upper() != "CANCELLED"
            ]
    except Exception as error:  # The two parsers fail in many ways.
        raise ToolError(f"{path.name} is damaged: {shorten(str(error), 100).rstrip('.')}.") from error
    return sorted(found)


def _appointment(event: Any, day: date) -> Appointment:
    clock = _clock(event["DTSTART"].dt, day)
    until = _clock(event["DTEND"].dt, day) if "DTEND" in event else ""
    title, place = _words(event.get("SUMMARY", "(no title)")), _words(event.get("LOCATION", ""))
    return Appointment(day, clock, title, place, until if until > clock else "")


def _clock(start: date, day: date) -> str:
    local = start.astimezone() if isinstance(start, datetime) else None
    return f"{local:%H:%M}" if local and local.date() == day else ""


def _words(value: object) -> str:
    return shorten(clean(str(value)), 120)
