"""The stretch of time that an English phrase names, such as "last Tuesday" or "in March"."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from mindloft.memory.zones import place_key, zones_by_place

MONTHS = ("january february march april may june july august september october november december").split()  # noqa: SIM905
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10}
_MONTH = "|".join(name if len(name) == 3 else f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept"
_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_YEAR = r"(?:19|20)\d\d"
_PHRASE = re.compile(
    rf"""\b(?:
      (?P<iso>{_YEAR}-\d\d(?:-\d\d)?)
    | (?:(?P<day>\d\d?)(?:st|nd|rd|th)?\ (?:of\ )?)?(?P<month>{_MONTH})\b
      (?:\ (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,?\ (?P<year>{_YEAR}))?
    | q(?P<quarter>[1-4])(?:\ (?P<quarter_year>{_YEAR}))?
    | (?P<near>day\ before\ yesterday|yesterday|last\ night|today|this\ morning)
    | (?:(?P<past>last)\ |on\ |this\ )(?P<weekday>{"|".join(_DAYS)})
    | (?P<which>last|this)\ (?P<unit>week|month|year)
    | (?:last|past)\ (?P<span>{_COUNT})\ (?P<span_unit>day|week|month|year)s?
    | (?P<ago>{_COUNT})\ (?P<ago_unit>day|week|month|year)s?\ ago
    | (?:(?<=in\ )|(?<=for\ )|(?<=of\ )|(?<=since\ )|(?<=during\ )|(?<=before\ )|(?<=after\ ))
      (?P<only_year>{_YEAR})
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    phrase: str

    @property
    def timestamps(self) -> tuple[float, float]:
        first, last = max(self.first, date(1971, 1, 1)), min(self.last, date(2999, 1, 1))
        return datetime.combine(first, time.min).timestamp(), datetime.combine(last, time.max).timestamp()

    def __str__(self) -> str:
        first, last = (f"{day.day} {day:%B %Y}" for day in (self.first, self.last))
        if self.first == date.min or self.last == date.max:
            return f"up to {last}" if self.first == date.min else f"from {first} on"
        if (self.first, self.last) == _around(self.first, "month"):
            return f"in {self.first:%B %Y}"
        if (self.first, self.last) == _around(self.first, "year"):
            return f"in {self.first.year}"
        return f"on {first}" if first == last else f"from {first} to {last}"


def find_period(text: str, today: date, latest: date | None = None) -> Period | None:
    """A month with no year is the last such month up to ``latest``, by default today."""
    found = [(m, days) for m in _PHRASE.finditer(text) if (days := _days(m, text, today, latest or today))]
    if not found:
        return None
    (match, (first, last)), (final, (_, end)) = found[0], found[-1]
    if final is not match and re.fullmatch(
        r"\s*(to|and|until|through|-|–)\s*", text[match.end() : final.start()]
    ):
        first, last = _days(match, text, today, end) or (first, last)
        return Period(min(first, end), max(last, end), text[match.start() : final.end()])
    lead = re.search(r"\b(since|after|before|until) (the )?$", text[: match.start()], re.IGNORECASE)
    if not lead:
        return Period(first, last, match[0])
    bounds = {
        "since": (first, date.max),
        "after": (last + _DAY, date.max),
        "before": (date.min, first - _DAY),
    }
    return Period(*bounds.get(lead[1].lower(), (date.min, last)), lead[0] + match[0])


def relative_period(text: str, today: date) -> Period | None:
    """The first that is told from today, such as "last week", and so means another time on another day."""
    for match in _PHRASE.finditer(text):
        part = {name: value.lower() for name, value in match.groupdict().items() if value}
        is_past = part.get("past") or not part.get("weekday")
        with suppress(ValueError, OverflowError):
            if is_past and (days := _relative(part, today)):
                return Period(*days, match[0])
    return None


def _around(day: date, unit: str) -> tuple[date, date]:
    if unit == "week":
        return day - day.weekday() * _DAY, day + (6 - day.weekday()) * _DAY
    if unit == "month":
        return day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])
    return (day.replace(month=1, day=1), day.replace(month=12, day=31)) if unit == "year" else (day, day)


def _back(day: date, count: str, unit: str) -> date:
    return day - relativedelta(**{f"{unit}s": _COUNTS.get(count) or int(count)})  # type: ignore[arg-type]


def _days(match: re.Match[str], text: str, today: date, latest: date) -> tuple[date, date] | None:
    part = {name: value.lower() for name, value in match.groupdict().items() if value}
    verb = match[0].lower() == "may" and not re.search(
        r"\b(in|for|of|to|and|since|from|between|during) $", text[: match.start()].lower()
    )
    try:
        return None if verb else _relative(part, today) or _absolute(part, latest)
    except ValueError:
        return None


def _relative(part: dict[str, str], today: date) -> tuple[date, date] | None:
    if near := part.get("near"):
        return _around(today - (2 if "before" in near else near in ("yesterday", "last night")) * _DAY, "day")
    if weekday := part.get("weekday"):
        return _around(
            today - ((today.weekday() - _DAYS.index(weekday)) % 7 or 7 * ("past" in part)) * _DAY, "day"
        )
    if unit := part.get("unit"):
        return _around(_back(today, "1", unit) if part["which"] == "last" else today, unit)
    if unit := part.get("span_unit"):
        return _back(today, part["span"], unit), today
    if unit := part.get("ago_unit"):
        return _around(_back(today, part["ago"], unit), unit)
    return None


def _absolute(part: dict[str, str], latest: date) -> tuple[date, date]:
    if iso := part.get("iso"):
        return _around(date.fromisoformat(f"{iso}-01"[:10]), "month" if len(iso) == 7 else "day")
    if year := part.get("only_year"):
        return _around(date(int(year), 1, 1), "year")
    quarter = int(part.get("quarter", 0))
    month = quarter * 3 - 2 if quarter else [name[:3] for name in MONTHS].index(part["month"][:3]) + 1
    stated = part.get("year") or part.get("quarter_year")
    day = part.get("day") or part.get("day_after")
    first = date(int(stated) if stated else latest.year - (month > latest.month), month, int(day or 1))
    if quarter:
        return first, _around(first.replace(month=month + 2), "month")[1]
    return _around(first, "day" if day else "month")


def find_zone(place: str) -> str | None:
    """A time zone by its name, a large city or a country that has only one. "Portland, Oregon" will do."""
    zones = zones_by_place()
    wanted = place_key(place)
    city, _, region = (part.strip() for part in wanted.partition(","))
    if wanted in zones or not region:
        return zones.get(wanted)
    found = {zones[part] for part in (city, region) if part in zones}
    return found.pop() if len(found) == 1 else None  # "Paris, Texas" is not the Paris that we know.
