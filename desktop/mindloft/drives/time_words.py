"""Picking the parts of a time out of English: a repeat, a length of time, a day, a clock and a zone."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import cast

from dateutil.relativedelta import relativedelta

from mindloft.agents.triggers import Period, Schedule
from mindloft.core.errors import InputError
from mindloft.core.text import SPELLED_NUMBERS
from mindloft.drives.recurrence import WEEKDAYS, wall_clock
from mindloft.memory.periods import MONTHS, find_zone
from mindloft.memory.tables.values import parse_date

_NUMBERS = {
    **SPELLED_NUMBERS,
    "a": 1,
    "an": 1,
    "other": 2,
    "a couple of": 2,
    "thirty": 30,
    "forty-five": 45,
}
_N = rf"(?:\d{{1,4}}|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})"
_UNITS = {"s": "second", "m": "minute", "h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year)s?"
_DAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues?|wed|thu(?:rs)?|fri|weekday|weekend)"
_DAYS = rf"{_DAY}s?(?:(?:,|,? and) {_DAY}s?)*"
_MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept)"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_PARTS = {"morning": 9, "noon": 12, "midday": 12, "afternoon": 15, "evening": 19, "night": 21, "midnight": 0}
_PART = "(morning|afternoon|evening|night)"
_HOUR = r"(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_USUAL_HOUR = 9
_LONGEST = 1000
_AMOUNT = rf"(half an?|(?:a )?quarter of an|\d{{1,4}}\.\d{{1,4}}|{_N})( and a half)? ?({_UNIT})( and a half)?"
_TERM = re.sub(r"\((?!\?)", "(?:", _AMOUNT)
DURATION = rf"{_TERM}(?:,? (?:and )?{_TERM}){{0,3}}"
"""A pattern, with no groups, for the likes of "1 hour 30 minutes"."""
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MOST_MONTHS = 1800


@dataclass(frozen=True)
class Duration:
    """Months and days are counted on the calendar, and seconds as they pass."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    @classmethod
    def read(cls, words: str) -> "Duration":
        """``words`` match DURATION."""
        months = days = seconds = 0
        for count, half, unit_word, half_after in re.findall(_AMOUNT, words.lower()):
            amount, unit = _amount(count), _unit(unit_word)
            if half or half_after:
                amount += 0.5
            if unit in ("month", "year"):
                whole, part = divmod(amount * 12 if unit == "year" else amount, 1)
                months, days = months + int(whole), days + round(part * 30)
            elif unit in ("day", "week"):
                whole_days, rest = divmod(round(amount * _SECONDS[unit]), _SECONDS["day"])
                days, seconds = days + whole_days, seconds + rest
            else:
                seconds += round(amount * _SECONDS[unit])
        return cls(min(months, _MOST_MONTHS), min(days, _MOST_MONTHS * 30), seconds)

    def __neg__(self) -> "Duration":
        return Duration(-self.months, -self.days, -self.seconds)

    @property
    def on_calendar(self) -> relativedelta:
        return relativedelta(months=self.months, days=self.days)


@dataclass
class TimeWords:
    """What a text says of time. Each ``read_`` method cuts what it understands out of ``text``."""

    text: str
    now: datetime
    """On the wall clock of ``zone``."""
    zone: str = ""
    span: timedelta | None = None
    """From now, as time passes."""
    dated: bool = False
    """Whether the day was given as a date."""
    every: Period = ""
    interval: int = 1
    weekdays: list[int] = field(default_factory=list)
    day: date | None = None
    clock: time | None = None
    half_known: bool = False
    """Whether the clock's time is known to be before or after noon."""
    part: str = ""

    @classmethod
    def read(cls, text: str, now: float) -> "TimeWords":
        """Raises InputError for a date or a clock that cannot be."""
        text, zone = _without_zone(" ".join(text[:_LONGEST].split()))
        words = cls(text, wall_clock(Schedule("", zone=zone), now), zone)
        words.read_repeat()
        words.read_span()
        if words.span is None and words.every not in ("minute", "hour"):
            words.read_day()
            words.read_clock()
        return words

    @property
    def rest(self) -> str:
        return " ".join(self.text.split())

    @property
    def has_day(self) -> bool:
        return bool(self.day or self.weekdays)

    @property
    def has_clock(self) -> bool:
        return bool(self.clock or self.part)

    @property
    def found(self) -> bool:
        return bool(self.every) or self.span is not None or self.has_day or self.has_clock

    def possible_clocks(self) -> list[time]:
        """Both halves of the day, where nothing says which."""
        if self.clock and not (self.half_known or self.part or self.clock.hour == 12):
            return [self.clock.replace(hour=self.clock.hour + 12), self.clock]
        return [self.time_of_day()]

    def take(self, pattern: str) -> list[str] | None:
        """Cut the first match out of the text, and return its groups in lower case."""
        if not (
            match := re.search(rf"(?<![\w:/.-])(?:{pattern})(?![\w/-]|[.:]\d)", self.text, re.IGNORECASE)
        ):
            return None
        self.text = f"{self.text[: match.start()]} {self.text[match.end() :]}"
        return [(each or "").lower() for each in match.groups()]

    def read_repeat(self) -> None:
        if found := self.take(
            rf"(?:every|each) (?:({_N}) )?({_UNIT})|(hour|dai|week|month|year|annual)ly(?! "
            r"[a-z]+ing\b| report)"
        ):
            unit = {"dai": "day", "annual": "year"}.get(found[2], found[2]) or _unit(found[1])
            if unit == "second":
                raise InputError("A schedule can repeat once a minute at most.")
            self.every, self.interval = cast("Period", unit), _number(found[0] or "1")
        elif found := self.take(
            rf"(?:every|each) (?:(other) )?({_DAYS})|on ({_DAY}s(?:(?:,|,? and) {_DAY}s)*)"
        ):
            self.every, self.interval = "week", _number(found[0] or "1")
            self.weekdays = _weekdays(found[1] or found[2])
        elif found := self.take(rf"(?:every|each) {_PART}"):
            self.every, self.part = "day", found[0]
        if self.every == "week" and not self.weekdays and (found := self.take(rf"(?:on )?({_DAYS})")):
            self.weekdays = _weekdays(found[0])

    def read_span(self) -> None:
        found = self.take(
            rf"(?:in|after) ({DURATION})(?:['’]? time| from now)?|({DURATION}) (?:from|after) now"
        )
        if not found:
            return
        duration = Duration.read(found[0] or found[1])
        if duration.months or duration.days:
            later = self.now + duration.on_calendar + timedelta(seconds=duration.seconds)
            self.day = later.date()
            self.clock, self.half_known = later.time().replace(second=0, microsecond=0), True
        else:
            self.span = timedelta(seconds=duration.seconds)

    def read_day(self) -> None:
        today = self.now.date()
        dated = (
            rf"\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|(?:{_NTH} (?:of )?{_MONTH}|{_MONTH} "
            rf"{_NTH})(?:,? \d{{4}})?"
        )
        if found := self.take(rf"(?:on |by )?(?:{_DAY},? )?(?:the )?({dated})"):
            self.day, self.dated = _date(found[0], today), True
        elif found := self.take(r"(?:on )?the (\d\d?)(?:st|nd|rd|th)(?: of(?: (?:the|each|every) month)?)?"):
            days = (today + timedelta(n) for n in range(1, 93))
            if not (day := next((each for each in days if each.day == int(found[0])), None)):
                raise InputError(f"No month has a day {found[0]}.")
            self.day = day
        elif found := self.take(r"(?:the )?(day after tomorrow|tomorrow|today|tonight|next week)"):
            ahead = {"today": 0, "tonight": 0, "tomorrow": 1, "next week": 7}.get(found[0], 2)
            self.day, self.part = today + timedelta(ahead), self.part or "night" * (found[0] == "tonight")
        if not self.weekdays and (found := self.take(rf"(?:on |by )?(?:(next) |this (?:coming )?)?({_DAY})")):
            self.weekdays = _weekdays(found[1])
            if self.day:  # "On Friday next week".
                self.day -= timedelta(self.day.weekday())
            elif found[0]:
                self.day = today + timedelta(1)

    def read_clock(self) -> None:
        half = r"(?: ?(?:([ap])\.?m\b\.?|o['’]?clock))"
        timed = rf"(?:at|by|around) (half past |quarter past |quarter to )?({_HOUR})(?:[:.h](\d\d))?{half}?"
        if found := self.take(r"(?:at )?([01]\d|2[0-3]):([0-5]\d):([0-5]\d)"):
            self.clock, self.half_known = time(int(found[0]), int(found[1]), int(found[2])), True
        elif (
            found := self.take(timed)
            or self.take(rf"()(\d\d?)(?:[:.](\d\d))?{half}")
            or self.take(r"()(\d\d?):(\d\d)()")
        ):
            hour, minute = _number(found[1]), int(found[2] or 0)
            if hour > (12 if found[3] else 23) or minute > 59:
                raise InputError(
                    f"{found[1]}:{minute:02} {found[3] and found[3] + 'm'}".strip() + " is not a time of day."
                )
            self.half_known = bool(found[3]) or hour > 12 or found[1].startswith("0")
            hour = hour % 12 + 12 * (found[3] == "p") if found[3] else hour
            shift = {"half past ": 30, "quarter past ": 15, "quarter to ": -15}.get(found[0], 0)
            self.clock = time(*divmod((hour * 60 + minute + shift) % 1440, 60))
        elif found := self.take(r"(?:at |by )?(noon|midday|midnight)"):
            self.clock, self.half_known = time(_PARTS[found[0]]), True
        lead = "(?:in the |this |at )"
        if self.day or self.weekdays:  # "Friday morning" needs no lead.
            lead += "?"
        if found := self.take(rf"{lead}{_PART}s?"):
            self.part = found[0]

    def time_of_day(self) -> time:
        """With nothing to say which, 1 to 6 are in the afternoon, and 7 to 11 are the next that today has
        left.
        """
        if not self.clock:
            return time(_PARTS.get(self.part, _USUAL_HOUR))
        if self.half_known or self.clock.hour == 12:
            return self.clock
        later = self.clock.replace(hour=self.clock.hour + 12)
        if self.part:
            return (
                self.clock
                if self.part == "morning" or (self.part == "night" and self.clock.hour < 5)
                else later
            )
        today = not (self.every or self.weekdays or self.dated) and self.day in (None, self.now.date())
        return (
            later if self.clock.hour < 7 or (today and self.clock <= self.now.time() < later) else self.clock
        )


def _without_zone(text: str) -> tuple[str, str]:
    """The text without the likes of "Tokyo time", and the zone that they name."""
    for match in re.finditer(r"\b(?:UTC(?: time)?|((?:[A-Z][\w-]+ ){1,3})time)\b", text):
        names = match[1].split() if match[1] else []
        if not names:
            return text.replace(match[0], " "), "Etc/UTC"
        for first in range(len(names)):
            place = " ".join(names[first:])
            if zone := find_zone(place):
                return text.replace(f"{place} time", " "), "Etc/UTC" if place == "UTC" else zone
    return text, ""


def _amount(words: str) -> float:
    if words.startswith("half"):
        return 0.5
    if "quarter" in words:
        return 0.25
    return float(words) if "." in words else _number(words)


def _number(word: str) -> int:
    return _NUMBERS[word] if word in _NUMBERS else int(word)


def _unit(word: str) -> str:
    return _UNITS["mo" if word.startswith("mo") else word[0]]


def _weekdays(words: str) -> list[int]:
    days = {n for n, name in enumerate(WEEKDAYS) if re.search(rf"\b{name[:3]}", words)}
    return sorted(
        days | set(range(5) if "weekday" in words else ()) | set((5, 6) if "weekend" in words else ())
    )


def _date(words: str, today: date) -> date:
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b| of\b", "", words)
    spellings = [words] if re.search(r"\d{4}", words) else [f"{words} {today.year + n}" for n in range(5)]
    days = [each for each in map(parse_date, spellings) if each] or [
        each for each in [parse_date(words, False)] if each
    ]
    if not days or not 2000 <= days[0].year < 2200:
        raise InputError(f"“{words}” is not a date that can be scheduled.")
    if parse_date(words, day_first=False) not in (None, days[0]):
        raise InputError(f"“{words}” reads two ways. Name the month, as in 5 March.")
    return next((each for each in days if each >= today), days[0])
