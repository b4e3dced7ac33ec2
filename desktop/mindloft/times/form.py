"""What some words say of a time, before any of it is computed."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

from mindloft.core.errors import InputError

Unit = Literal["", "day", "week", "weekend", "month", "quarter", "year"]
Every = Literal["", "minute", "hour", "day", "week", "month", "year"]

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
LAST = -1
"""As a day of the month, or as which of its Fridays."""


class TimeError(InputError):
    """A time was read, and cannot be."""


@dataclass(frozen=True)
class Span:
    """Months and days are counted on the calendar, and seconds as they pass."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    def __neg__(self) -> "Span":
        return Span(-self.months, -self.days, -self.seconds)

    @property
    def on_calendar(self) -> relativedelta:
        return relativedelta(months=self.months, days=self.days)

    @property
    def whole(self) -> relativedelta:
        return relativedelta(months=self.months, days=self.days, seconds=self.seconds)

    @property
    def has_days(self) -> bool:
        return bool(self.months or self.days)


@dataclass(frozen=True)
class Clock:
    since_midnight: timedelta
    """Midnight at the end of a day is 24 hours."""
    half_known: bool
    """Whether it is known to be before or after noon."""

    @property
    def options(self) -> list[timedelta]:
        """The earlier first."""
        if self.half_known:
            return [self.since_midnight]
        morning = self.since_midnight % timedelta(hours=12)
        return [morning, morning + timedelta(hours=12)]


@dataclass(frozen=True)
class Form:
    unit: Unit = ""
    step: int = 0
    """Tomorrow is the day with a step of 1, and last month the month with -1."""
    year: int = 0
    quarter: int = 0
    month: int = 0
    day: int = 0
    swappable: bool = False
    """Whether the day and the month were figures that could be the other way round."""
    weekdays: tuple[int, ...] = ()
    """Monday is 0."""
    nth: int = 0
    """Which such weekday of its month."""
    feast: str = ""
    toward: int = 0
    """1 for the next such weekday, month or feast, and -1 for the last."""
    edge: int = 0
    """-1 for the start of a period or a part of the day, and 1 for its end."""
    whole_week: bool = False
    """Whether it is the week in which the day falls."""
    is_now: bool = False

    clocks: tuple[Clock, ...] = ()
    part: str = ""
    """Of the day, such as the morning."""
    all_day: bool = False
    zone: str = ""

    shift: Span | None = None
    """From the day or the time that the rest gives, or else from now."""
    from_old: bool = False
    """Whether the shift is from the time that something had, as in "an hour later"."""
    length: Span | None = None
    longer: Span | None = None
    reach: Span | None = None
    """The days up to or from today, as in "the next 3 days"."""
    side: Literal["", "before", "after", "since"] = ""
    until: "Form | None" = None

    every: Every = ""
    interval: int = 1
    count: int = 0

    @property
    def has_date(self) -> bool:
        return bool(self.unit or self.year or self.quarter or self.month or self.day or self.feast)

    @property
    def has_day(self) -> bool:
        return self.has_date or bool(self.weekdays or self.reach)

    @property
    def has_clock(self) -> bool:
        return bool(self.clocks or self.part)

    @property
    def has_start(self) -> bool:
        return self.has_day or self.has_clock or self.is_now or self.shift is not None

    @property
    def recurs_by_itself(self) -> bool:
        """Whether, once it has passed, its next time is meant: "Friday" or "at 9", but not "today"."""
        return not (self.unit or self.year or self.month or self.feast or self.toward or self.reach)
