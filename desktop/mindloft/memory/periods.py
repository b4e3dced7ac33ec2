"""The stretch of the past that some words name, such as "last Tuesday" or "in March"."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from mindloft.times.days import Days, around, days_of
from mindloft.times.form import Form, TimeError
from mindloft.times.notation import find_all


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
        if (self.first, self.last) == around(self.first, "month"):
            return f"in {self.first:%B %Y}"
        if (self.first, self.last) == around(self.first, "year"):
            return f"in {self.first.year}"
        return f"on {first}" if first == last else f"from {first} to {last}"


def find_period(text: str, today: date) -> Period | None:
    """A weekday, or a month with no year, is the last such up to today."""
    return next((period for _, period in _periods(text, today)), None)


def relative_period(text: str, today: date) -> Period | None:
    """The first that is told from today, such as "last week", and so means another time on another day."""
    found = _periods(text, today)
    return next(
        (period for form, period in found if form.unit or form.toward or form.shift or form.reach), None
    )


def _periods(text: str, today: date) -> Iterator[tuple[Form, Period]]:
    for found in find_all(text):
        form = found.form
        if not form.every and (form.has_day or (form.shift and form.shift.has_days)):
            with suppress(TimeError):
                yield form, Period(*_bounds(form, today), found.words)


def _bounds(form: Form, today: date) -> Days:
    first, last = days_of(form, today, backwards=True)
    if form.shift and not form.has_day:  # "Two months ago" is that whole month.
        months, days = form.shift.months, form.shift.days
        if months:
            return around(first, "month" if months % 12 else "year")
        return around(first, "day" if days % 7 else "week")
    if not form.side or form.has_clock:
        return first, last
    if form.side == "before":
        return date.min, first - timedelta(1)
    return (first if form.side == "since" else last + timedelta(1)), date.max
