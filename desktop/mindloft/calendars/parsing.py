"""One event's text as an ``icalendar`` object, and back, with each time in its own zone.

The library keeps every zone that a file defines in one table, by name, for the life of the process. Two
files may define "Customized Time Zone" differently, so each is parsed under a name made from its definition.
"""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from mindloft.calendars.ics import with_zone_renamed, zone_definition, zones_used
from mindloft.times.zones import find_zone, zone_names

_DISPLAY_NAME = re.compile(r"\(?(?:UTC|GMT) ?(?:([+-])(\d\d?)[:.]?(\d\d)?)?\)?(.*)")
"""As Windows shows a zone: "(UTC+01:00) Amsterdam, Berlin"."""


@dataclass(frozen=True)
class Parsed:
    calendar: Any
    names: dict[str, str]
    """The zones' own names, by those that they were parsed under."""

    @property
    def events(self) -> list[Any]:
        return list(self.calendar.walk("VEVENT"))

    def text(self) -> str:
        text = re.sub(r"\r\n[ \t]", "", self.calendar.to_ical().decode()).replace("\r\n", "\n")
        for alias, name in self.names.items():
            text = with_zone_renamed(text, alias, name)
        return text


def parse(ical: str) -> Parsed:
    """Raises ValueError, or whatever else the library does, for one that is damaged."""
    import icalendar

    names = {}
    for name in zones_used(ical) - zone_names():
        if definition := zone_definition(ical, name):
            alias = f"Zone-{hashlib.sha256(definition.encode()).hexdigest()[:16]}"
            names[alias] = name
        else:
            alias = _undefined_zone(name)
        ical = with_zone_renamed(ical, name, alias)
    return Parsed(icalendar.Calendar.from_ical(ical.encode()), names)


def folded(ical: str) -> bytes:
    """As it is sent to a server."""
    from icalendar.parser import Contentlines

    lines = Contentlines.from_ical(ical)  # type: ignore[no-untyped-call]
    return bytes(lines.to_ical())


def _undefined_zone(name: str) -> str:
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    if zone := WINDOWS_TO_OLSON.get(name) or find_zone(name) or find_zone("/".join(name.split("/")[-2:])):
        return str(zone)
    if match := _DISPLAY_NAME.fullmatch(name):
        sign = -1 if match[1] == "-" else 1
        offset = sign * timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
        for zone in filter(None, map(find_zone, re.split("[,/]", match[4]))):
            if offset in (datetime(2026, month, 1, tzinfo=ZoneInfo(zone)).utcoffset() for month in (1, 7)):
                return zone
        if not match[4].strip() and (fixed := f"Etc/GMT{-sign * int(match[2] or 0):+}") in zone_names():
            return fixed
    raise ValueError(f"its time zone, “{name}”, is not known")
