"""Making and changing an event's text. Whatever is not asked for stays as it was, alarms and guests too."""

import copy
import dataclasses
import re
import uuid
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from mindloft.calendars.occurrences import Occurrence, local
from mindloft.calendars.parsing import Parsed, parse
from mindloft.core.errors import InputError
from mindloft.times.repeats import Repeat

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_OF_A_SERIES = ("RRULE", "RDATE", "EXDATE", "EXRULE")


@dataclass(frozen=True)
class Details:
    title: str
    start: datetime
    end: datetime
    all_day: bool = False
    place: str = ""

    @classmethod
    def of(cls, event: Occurrence) -> "Details":
        return cls(event.title, event.start, event.end, event.all_day, event.place)


def new_event(details: Details, repeat: Repeat | None = None, zone: str = "") -> str:
    """Its times are on the wall clock of ``zone``, or else of this computer."""
    import icalendar

    calendar, event = icalendar.Calendar(version="2.0", prodid="-//Mindloft//EN"), icalendar.Event()
    event.add("UID", str(uuid.uuid4()))
    # One that repeats needs its zone by name, to keep its hour when the clocks change.
    named = ZoneInfo(zone) if zone else _own_zone()
    if zone or repeat:
        start, end = (wall.replace(tzinfo=named) for wall in (details.start, details.end))
    else:
        start, end = (wall.astimezone(UTC) for wall in (details.start, details.end))
    _set_times(event, *((details.start.date(), details.end.date()) if details.all_day else (start, end)))
    _set_words(event, details)
    if repeat:
        rule = icalendar.vRecur.from_ical(dataclasses.replace(repeat, until=None).rule)
        if repeat.until:
            until = repeat.until.replace(tzinfo=named).astimezone(UTC) if named else repeat.until
            rule["UNTIL"] = [repeat.until.date() if details.all_day else until]
        event.add("RRULE", rule)
    _stamp(event)
    calendar.add_component(event)
    year = details.start.year
    calendar.add_missing_timezones(first_date=date(year - 1, 1, 1), last_date=date(year + 15, 1, 1))
    return Parsed(calendar, {}).text()


def changed(ical: str, old: Occurrence, new: Details, *, series: bool = False) -> str:
    """Of one that repeats, only that time changes, unless ``series`` is given."""
    parsed = parse(ical)
    if old.series_time and series:
        for event in parsed.events:
            _move_with_series(event, old, new)
            _change_words(event, old, new)
            _stamp(event)
        return parsed.text()
    event = _exception(parsed, old.series_time) if old.series_time else parsed.events[0]
    if (new.start, new.end, new.all_day) != (old.start, old.end, old.all_day):
        _set_times(event, *_times(new, like=event["DTSTART"].dt))
    _change_words(event, old, new)
    _stamp(event)
    return parsed.text()


def without(ical: str, old: Occurrence, *, series: bool = False) -> str:
    """Empty where nothing is left of it."""
    if series or not old.series_time:
        return ""
    parsed = parse(ical)
    parts = parsed.calendar.subcomponents
    parts[:] = [part for part in parts if not _is_exception(part, old.series_time)]
    if main := _main(parsed):
        main.add("EXDATE", _like(old.series_time, main["DTSTART"].dt))
        _stamp(main)
    return parsed.text() if parsed.events else ""


def as_copy(ical: str, remark: str) -> str:
    """With a new identity and no guests, so that nobody hears of it."""
    parsed, uid = parse(ical), str(uuid.uuid4())
    for event in parsed.events:
        event["UID"] = uid
        event["SUMMARY"] = f"{event.get('SUMMARY', '')} ({remark})"
        event.pop("ATTENDEE", None)
    return parsed.text()


def substance(ical: str) -> list[str]:
    """Its events' lines, in a form that a server's rewriting leaves alone."""
    lines = (line for event in parse(ical).events for line in event.content_lines())
    return sorted(line for line in lines if line and not re.match("DTSTAMP|LAST-MODIFIED|CREATED", line))


def _own_zone() -> tzinfo | None:
    """None where the system's zone has no name. The times then float, as iCalendar calls it."""
    import tzlocal

    try:
        tzlocal.reload_localzone()
        return ZoneInfo(tzlocal.get_localzone_name())
    except (LookupError, ValueError, TypeError):
        return None


def _main(parsed: Parsed) -> Any:
    return next((event for event in parsed.events if "RECURRENCE-ID" not in event), None)


def _is_exception(part: Any, series_time: date) -> bool:
    return "RECURRENCE-ID" in part and local(part["RECURRENCE-ID"].dt) == local(series_time)


def _exception(parsed: Parsed, series_time: date) -> Any:
    """The part that stands for one time of a series. It is made if there is none."""
    if found := next((event for event in parsed.events if _is_exception(event, series_time)), None):
        return found
    main = _main(parsed)
    event, start = copy.deepcopy(main), _like(series_time, main["DTSTART"].dt)
    for name in _OF_A_SERIES:
        event.pop(name, None)
    event.add("RECURRENCE-ID", start)
    _set_times(event, start, start + (main.end - main.start))
    parsed.calendar.add_component(event)
    return event


def _like(moment: date, model: date) -> date:
    """In the zone and of the type of ``model``."""
    if not isinstance(model, datetime):
        return local(moment).date()
    return local(moment).astimezone(model.tzinfo) if model.tzinfo else local(moment)


def _times(details: Details, like: date) -> tuple[date, date]:
    if details.all_day:
        return details.start.date(), details.end.date()
    model = like if isinstance(like, datetime) else datetime.now(UTC)
    return _like(details.start, model), _like(details.end, model)


def _move_with_series(event: Any, old: Occurrence, new: Details) -> None:
    """Its exceptions are known by their times in the series, so those move too."""
    if new.all_day != old.all_day:
        raise InputError("A whole series cannot change between all day and a time. Add it anew.")
    shift, length = new.start - old.start, new.end - new.start
    if not shift and length == old.end - old.start:
        return
    start = event.start
    _set_times(event, start + shift, start + shift + length)
    if "RECURRENCE-ID" in event:
        event.add("RECURRENCE-ID", event.pop("RECURRENCE-ID").dt + shift)
    for name in ("EXDATE", "RDATE"):
        listed = event.pop(name, [])
        for moment in (
            moment for line in (listed if isinstance(listed, list) else [listed]) for moment in line.dts
        ):
            event.add(name, moment.dt + shift)
    if rule := event.get("RRULE"):
        _move_rule(rule, (_day(start + shift) - _day(start)).days, shift)


def _move_rule(rule: Any, days: int, shift: timedelta) -> None:
    parts = {name for name in rule if name.startswith("BY")}
    weekdays = [str(day) for day in rule.get("BYDAY", [])]
    if "BYHOUR" in parts or (days and (parts - {"BYDAY"} or set(weekdays) - set(_WEEKDAYS))):
        raise InputError("That series keeps to certain days. Move one time of it, or add it anew.")
    if weekdays:
        rule["BYDAY"] = [_WEEKDAYS[(_WEEKDAYS.index(day) + days) % 7] for day in weekdays]
    if "UNTIL" in rule:
        rule["UNTIL"] = [rule["UNTIL"][0] + shift]


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _set_times(event: Any, start: date, end: date) -> None:
    for name in ("DTSTART", "DTEND", "DURATION"):
        event.pop(name, None)
    event.add("DTSTART", start)
    event.add("DTEND", end)


def _set_words(event: Any, details: Details) -> None:
    event.add("SUMMARY", details.title)
    if details.place:
        event.add("LOCATION", details.place)


def _change_words(event: Any, old: Occurrence, new: Details) -> None:
    """An occurrence's words may have been cut short, so those that are the same are not written back."""
    for name, before, after in (("SUMMARY", old.title, new.title), ("LOCATION", old.place, new.place)):
        if after != before:
            event.pop(name, None)
            if after:
                event.add(name, after)


def _stamp(event: Any) -> None:
    sequence = int(event.pop("SEQUENCE", -1)) + 1
    for name in ("DTSTAMP", "LAST-MODIFIED"):
        event.pop(name, None)
        event.add(name, datetime.now(UTC).replace(microsecond=0))
    event.add("SEQUENCE", sequence)
