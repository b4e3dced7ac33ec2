"""Reading a day's events from an iCalendar file, repeats and time zones included."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path

from mindloft.core.errors import ToolError
from mindloft.core.text import clean, shorten
from mindloft.specialists.builtin.reading_files import read_text

MOST_EVENTS = 50
_TOO_OFTEN = ("FREQ=SECONDLY", "FREQ=MINUTELY")


@dataclass(frozen=True, order=True)
class Appointment:
    clock: str
    """Empty for one that lasts all day, or began earlier."""
    title: str
    place: str


def appointments(path: Path, day: date) -> list[Appointment]:
    """Raises ToolError, naming the file, if it cannot be read."""
    import icalendar
    import recurring_ical_events

    text = (read_text(path) or "").strip()
    if "BEGIN:VCALENDAR" not in text.upper():
        raise ToolError(f"{path.name} is not a calendar.")
    if any(each in text.upper() for each in _TOO_OFTEN):
        raise ToolError(f"{path.name} has an event that repeats every minute or second.")
    start = datetime.combine(day, time()).astimezone()
    end = datetime.combine(day + timedelta(1), time()).astimezone()
    try:
        calendars = icalendar.Calendar.from_ical(
            text[text.upper().index("BEGIN:VCALENDAR") :].encode(), multiple=True
        )
        events = [event for each in calendars for event in recurring_ical_events.of(each).between(start, end)]
        if not calendars:
            raise ValueError("it is cut short")
        found = [
            Appointment(
                _clock(each["DTSTART"].dt, day),
                _words(each.get("SUMMARY", "(no title)")),
                _words(each.get("LOCATION", "")),
            )
            for each in islice(events, MOST_EVENTS)
            if str(each.get("STATUS", "")).upper() != "CANCELLED"
        ]
    except Exception as error:  # The two parsers fail in many ways.
        raise ToolError(f"{path.name} is damaged: {shorten(str(error), 100).rstrip('.')}.") from error
    return sorted(found)


def _clock(start: date, day: date) -> str:
    local = start.astimezone() if isinstance(start, datetime) else None
    return f"{local:%H:%M}" if local and local.date() == day else ""


def _words(value: object) -> str:
    return shorten(clean(str(value)), 120)
