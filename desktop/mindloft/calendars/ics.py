"""Cutting iCalendar text into its events, without parsing them.

Parsing takes a hundred times longer, so only the events near a day that is asked for are ever parsed. One
that is damaged costs nothing but itself.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from mindloft.core.encodings import decode
from mindloft.core.errors import InputError
from mindloft.core.text import clean, format_size, shorten

MOST_BYTES, MOST_EVENTS = 20_000_000, 50_000
LONGEST_TITLE = 120
NO_TITLE = "(no title)"
_PARAMETERS = r'(?:;(?:"[^"\n]*"|[^:"\n])*)?'
_ZONE_USED = re.compile(r';TZID=("?)([^\n]*?)\1(?=;[A-Z-]+=|:\d{8})', re.IGNORECASE)
_MOMENT = re.compile(r"^(DTSTART|DTEND|RECURRENCE-ID)[;:](?:[^\n]*:)?(\d{4})-?(\d\d)-?(\d\d)", re.I | re.M)
_UNFOLLOWED = re.compile(
    r"RSCALE=|FREQ=(SECONDLY|MINUTELY)|BY(SECOND|MINUTE)=\d+,"
    r"|^(?=.*FREQ=(HOURLY|DAILY))(?=.*BYSETPOS)|^(?=.*BYMONTH=2(;|$))(?=.*BYMONTHDAY=3)",
    re.IGNORECASE,
)
"""Repeats in another calendar than the Gregorian, and those that would take minutes to work out."""


@dataclass(frozen=True)
class Entry:
    """An event, with its repeats and their exceptions."""

    uid: str
    ical: str
    """A whole calendar that holds only this, with its lines unfolded."""
    title: str
    """With its place, to be found by."""
    first_day: date
    last_day: date
    """Whatever the time zone, none of it lies outside these two."""


@dataclass(frozen=True)
class Contents:
    entries: Sequence[Entry]
    left_out: Sequence[str]
    """A sentence for each event that cannot be read."""
    name: str = ""


def read_calendar(data: bytes, source: str) -> Contents:
    """Raises InputError, naming ``source``, for what is no calendar at all."""
    if len(data) > MOST_BYTES:
        raise InputError(f"{source} is larger than the limit of {format_size(MOST_BYTES)}.")
    # A line may be folded in the middle of a character.
    return read_text(decode(re.sub(rb"(?:\r\n?|\n)[ \t]", b"", data)), source)


def read_text(text: str, source: str) -> Contents:
    text = re.sub(r"\n[ \t]", "", re.sub(r"\r\n?", "\n", clean(text)))
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    if not re.search("BEGIN:VCALENDAR", text, re.IGNORECASE):
        raise InputError(f"{source} is not a calendar.")
    zones = {_unescaped(value_of("TZID", block)): block for block in _blocks(text, "VTIMEZONE")}
    by_uid: dict[str, list[str]] = defaultdict(list)
    for number, block in enumerate(_blocks(text, "VEVENT")):
        if number == MOST_EVENTS:
            raise InputError(f"{source} has more than the limit of {MOST_EVENTS:,} events.")
        uid = value_of("UID", block)
        is_another = (
            uid in by_uid and not value_of("RECURRENCE-ID", block) and any(map(_is_main, by_uid[uid]))
        )
        by_uid[f"{uid}#{number}" if is_another or not uid else uid].append(block)
    entries, left_out, usual_zone = [], [], value_of("X-WR-TIMEZONE", text[:5000])
    for uid, blocks in by_uid.items():
        try:
            entries.append(_entry(uid, blocks, zones, usual_zone))
        except ValueError as error:
            left_out.append(f"“{_title(blocks[0])}” in {source} is left out: {error}.")
    if not re.search("END:VCALENDAR", text[-200:], re.IGNORECASE):
        left_out.append(f"{source} is cut short, so events may be missing.")
    return Contents(entries, left_out, shorten(_unescaped(value_of("X-WR-CALNAME", text[:5000])), 60))


def value_of(name: str, block: str) -> str:
    match = re.search(rf"^{name}{_PARAMETERS}:([^\n]*)", block, re.IGNORECASE | re.MULTILINE)
    return match[1].strip() if match else ""


def zones_used(text: str) -> set[str]:
    return {match[2] for match in _ZONE_USED.finditer(text)}


def with_zone_renamed(text: str, old: str, new: str) -> str:
    quoted = f'"{new}"' if re.search("[,;:]", new) else new
    text = _ZONE_USED.sub(lambda match: f";TZID={quoted}" if match[2] == old else match[0], text)
    return re.sub(
        r"^TZID:([^\n]*)",
        lambda line: f"TZID:{new}" if _unescaped(line[1]) == old else line[0],
        text,
        flags=re.M,
    )


def zone_definition(text: str, name: str) -> str:
    blocks = _blocks(text, "VTIMEZONE")
    return next((block for block in blocks if _unescaped(value_of("TZID", block)) == name), "")


def _blocks(text: str, component: str) -> Iterator[str]:
    start = None
    for mark in re.finditer(rf"^(BEGIN|END):{component}$", text, re.IGNORECASE | re.MULTILINE):
        if mark[1].upper() == "BEGIN":
            start = mark.start()
        elif start is not None:
            yield re.sub(r"\n\s*\n", "\n", text[start : mark.end()])
            start = None


def _is_main(block: str) -> bool:
    return not value_of("RECURRENCE-ID", block)


def _entry(uid: str, blocks: Sequence[str], zones: Mapping[str, str], usual_zone: str) -> Entry:
    days = [day for block in blocks for day in _days(block)]
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Mindloft//EN"]
    if usual_zone:
        head.append(f"X-WR-TIMEZONE:{usual_zone}")
    used = [zones[name] for name in sorted(zones_used("".join(blocks))) if name in zones] if zones else []
    titles = dict.fromkeys(
        f"{_title(block)} {_unescaped(value_of('LOCATION', block))}".strip() for block in blocks
    )
    ical = "\n".join([*head, *used, *blocks, "END:VCALENDAR", ""])
    last = max(days)
    last = last if last.year == date.max.year else last + timedelta(2)
    return Entry(uid, ical, shorten("; ".join(titles), 4 * LONGEST_TITLE), min(days) - timedelta(2), last)


def _days(block: str) -> list[date]:
    """Its first and its last among them. Raises ValueError, with the reason."""
    found = _MOMENT.findall(block)
    if not any(name.upper() == "DTSTART" for name, *_ in found):
        raise ValueError("it has no start")
    try:
        days = [date(*map(int, figures)) for _, *figures in found]
    except ValueError:
        days = [date.min]
    if min(days).year < 1000:
        raise ValueError("its date cannot be")
    if lasting := re.match(r"P(?:(\d{1,3})W)?(?:(\d{1,4})D)?(?:T(\d{1,5})H)?", value_of("DURATION", block)):
        weeks, whole_days, hours = (int(figure or 0) for figure in lasting.groups())
        with suppress(OverflowError):
            days.append(max(days) + timedelta(weeks=weeks, days=whole_days + hours // 24))
    rule = value_of("RRULE", block)
    if _UNFOLLOWED.search(rule):
        raise ValueError("Mindloft cannot follow its kind of repeat")
    if until := re.search(r"UNTIL=(\d{4})(\d\d)(\d\d)", rule):
        with suppress(ValueError, OverflowError):
            return [*days, date(*map(int, until.groups())) + (max(days) - min(days))]
    return [*days, date.max] if rule or value_of("RDATE", block) else days


def _title(block: str) -> str:
    own = re.sub(r"BEGIN:VALARM.*?END:VALARM", "", block, flags=re.DOTALL) if "VALARM" in block else block
    return shorten(_unescaped(value_of("SUMMARY", own)), LONGEST_TITLE) or NO_TITLE


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nN" else match[1], value)
