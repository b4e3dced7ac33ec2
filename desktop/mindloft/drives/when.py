"""Reading a time or a repeating schedule from English, such as "on Friday at 9" or "every
weekday at 7:30".
"""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import cast

from mindloft.agents.triggers import Period, Schedule
from mindloft.core.errors import InputError
from mindloft.core.text import SPELLED_NUMBERS, shorten
from mindloft.drives.recurrence import ELAPSED, WEEKDAYS, next_after, wall_clock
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


@dataclass
class _Reader:
    text: str
    now: datetime
    every: Period = ""
    interval: int = 1
    weekdays: list[int] = field(default_factory=list)
    day: date | None = None
    clock: time | None = None
    half_known: bool = False
    """Whether the clock's time is known to be before or after noon."""
    part: str = ""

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

    def read_span(self) -> timedelta | None:
        if self.take("in half an hour"):
            return timedelta(minutes=30)
        more = rf"(?:,? (?:and )?(?:({_N}) ?min(?:ute)?s?|(a half)))?"
        if not (
            found := self.take(rf"(?:in|after) ({_N}|\d\.\d+) ?({_UNIT}){more}(?:['’]? time| from now)?")
        ):
            return None
        unit, amount = (
            _unit(found[1]),
            (float(found[0]) if "." in found[0] else _number(found[0])) + 0.5 * bool(found[3]),
        )
        if unit in ("second", "minute", "hour"):
            return timedelta(**{f"{unit}s": amount}) + timedelta(minutes=_number(found[2] or "0"))
        from dateutil.relativedelta import relativedelta

        whole = min(int(amount), 150 if unit == "year" else 1800)
        days, months = {"day": (1, 0), "week": (7, 0), "month": (0, 1), "year": (0, 12)}[unit]
        self.day = self.now.date() + relativedelta(days=days * whole, months=months * whole)
        self.clock, self.half_known = self.now.time().replace(second=0, microsecond=0), True
        return None

    def read_day(self) -> None:
        today = self.now.date()
        dated = (
            rf"\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|(?:{_NTH} (?:of )?{_MONTH}|{_MONTH} "
            rf"{_NTH})(?:,? \d{{4}})?"
        )
        if found := self.take(rf"(?:on |by )?(?:{_DAY},? )?(?:the )?({dated})"):
            self.day = _date(found[0], today)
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
        if (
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
        lead = "(?:in the |this |at )" + "?" * bool(self.day or self.weekdays)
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
        today = not self.every and not self.weekdays and self.day in (None, self.now.date())
        return (
            later if self.clock.hour < 7 or (today and self.clock <= self.now.time() < later) else self.clock
        )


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


def find_when(text: str, now: float) -> tuple[Schedule, str] | None:
    """The schedule that a text gives, and the rest of it. Raises InputError for one that cannot be, or is
    past.
    """
    text, zone = " ".join(text[:_LONGEST].split()), ""
    for match in re.finditer(r"\b(?:(UTC)(?: time)?|((?:[A-Z][\w-]+ )?([A-Z][\w-]+)) time)\b", text):
        if found := find_zone(match[1] or match[2]) or find_zone(match[3]):
            text, zone = text.replace(match[0], " "), "Etc/UTC" if match[1] else found
    reader = _Reader(text, wall_clock(Schedule("", zone=zone), now))
    reader.read_repeat()
    span = reader.read_span()
    if reader.every in ("minute", "hour"):
        span = span or timedelta(**{f"{reader.every}s": reader.interval})
    if not 1 <= reader.interval <= 1000:
        raise InputError("A schedule can repeat at intervals of 1 to 1,000.")
    if span is not None:
        start = wall_clock(Schedule("", zone=ELAPSED), now) + span
        return Schedule(
            start.isoformat(timespec="seconds"), reader.every, reader.interval, zone=ELAPSED
        ), _rest(reader)
    reader.read_day()
    reader.read_clock()
    if not (reader.every or reader.day or reader.weekdays or reader.clock or reader.part):
        return None
    first = datetime.combine(reader.day or reader.now.date(), reader.time_of_day()).isoformat(
        timespec="minutes"
    )
    seeking = Schedule(
        first,
        "week" if reader.weekdays else reader.every or ("" if reader.day else "day"),
        1,
        tuple(reader.weekdays),
    )
    if not (start := next_after(seeking, reader.now) or datetime.min) > reader.now:
        raise InputError("That time has already passed.")
    weekdays = tuple(reader.weekdays) * (reader.every == "week")
    return Schedule(
        start.isoformat(timespec="minutes"), reader.every, reader.interval, weekdays, zone
    ), _rest(reader)


def _rest(reader: _Reader) -> str:
    return " ".join(reader.text.split())


def read_when(text: str, now: float) -> Schedule:
    """For a text that is to be nothing but a schedule. Raises InputError, naming what was not understood."""
    schedule, rest = find_when(text, now) or (None, text)
    if not schedule or re.sub(r"\b(at|on|and|from|starting)\b|\W", "", rest):
        raise InputError(
            f"I cannot read “{shorten(rest, 60)}” as a time. Try “Friday at 9” or “every day at 7:30”."
        )
    return schedule
