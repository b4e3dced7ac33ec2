"""The days that a form names."""

import calendar
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from mindloft.core.phrases import Phrase, spell_date, spell_weekday
from mindloft.times.form import LAST, Form, TimeError, Unit
from mindloft.times.vocabulary import feast_in

Days = tuple[date, date]
"""The first and the last."""

_YEARS = range(1, 9999)
_LEAP_GAP = 8
"""The most years from one 29 February to the next."""


class TwoWaysError(TimeError):
    def __init__(self, days: list[date]) -> None:
        self.days = days
        first, second = (spell_date(day, year=False) for day in days)
        super().__init__(Phrase("That date reads two ways: {first} or {second}.", first=first, second=second))


def days_of(form: Form, today: date, *, near: date | None = None, backwards: bool = False) -> Days:
    """With its shift, and up to its ``until``.

    A day that comes again and again, such as "Friday" or "14 March", is the first from ``near`` on, which is
    by default today. ``backwards`` makes it the last up to ``near``.
    """
    try:
        if form.until and form.until.has_day and not form.every:
            return _range(form, form.until, today, near or today, backwards)
        first, last = anchor_of(form, today, near=near, backwards=backwards)
        shift = form.shift.on_calendar if form.shift else timedelta()
        return around(first + shift, "week") if form.whole_week else (first + shift, last + shift)
    except (OverflowError, ValueError):
        raise TimeError(Phrase("That is not a date that can be scheduled.")) from None


def anchor_of(form: Form, today: date, *, near: date | None = None, backwards: bool = False) -> Days:
    """Before any shift."""
    near = near or today
    if form.swappable:
        return _either_way(form, today, near, backwards)
    if form.reach:
        other = today + form.reach.on_calendar
        if other == today:
            return today, today
        return (today + timedelta(1), other) if other > today else (other + timedelta(1), today)
    if form.toward and form.weekdays and not form.has_date:
        return _next_or_last_weekday(form, today)
    if form.toward:
        backwards = form.toward < 0
        near = (
            today + relativedelta(days=form.toward) if form.day or form.feast else _beside(today, form.toward)
        )
    period = _period(form, today, near, backwards)
    if form.feast:
        years = [period[0].year] if period else [near.year - 1, near.year, near.year + 1]
        return _nearest([feast_in(year, form.feast) for year in years], None if period else near, backwards)
    if form.day or form.weekdays:
        return _matching(form, period, near, backwards)
    first, last = period or (today, today)
    if form.edge and not form.part:
        return (first, first) if form.edge < 0 else (last, last)
    return first, last


def around(day: date, unit: Unit) -> Days:
    if unit in ("week", "weekend"):
        monday = day - timedelta(day.weekday())
        return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)
    months = {"month": 1, "quarter": 3, "year": 12}.get(unit)
    if not months:
        return day, day
    first = date(day.year, (day.month - 1) // months * months + 1, 1)
    return first, first + relativedelta(months=months, days=-1)


def every_day(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(number) for number in range((last - first).days + 1))


def _range(form: Form, until: Form, today: date, near: date, backwards: bool) -> Days:
    start = replace(form, until=None)
    if backwards:
        last = days_of(until, today, near=near, backwards=True)[1]
        return days_of(start, today, near=last, backwards=True)[0], last
    first = days_of(start, today, near=near)[0]
    last = days_of(until, today, near=first)[1]
    if last < first:
        raise TimeError(Phrase("That would end before it starts."))
    return first, last


def _beside(today: date, way: int) -> date:
    """In March, "next March" is a year away."""
    return today + relativedelta(months=way)


def _period(form: Form, today: date, near: date, backwards: bool) -> Days | None:
    """The stretch within which any day that it names must lie."""
    if form.year and form.year not in _YEARS:
        raise TimeError(Phrase("That is not a date that can be scheduled."))
    steps = {
        "day": (0, 1),
        "week": (0, 7),
        "weekend": (0, 7),
        "month": (1, 0),
        "quarter": (3, 0),
        "year": (12, 0),
    }
    period = around(date(form.year, 1, 1), "year") if form.year else None
    if form.unit:
        months, days = steps[form.unit]
        period = around(today + relativedelta(months=months * form.step, days=days * form.step), form.unit)
    month = form.quarter * 3 - 2 if form.quarter else form.month
    if not month or (form.day and not period) or form.unit == "day":
        return period
    unit: Unit = "quarter" if form.quarter else "month"
    if period:
        return around(date(period[0].year, month, 1), unit)
    options = [around(date(near.year + years, month, 1), unit) for years in (-1, 0, 1)]
    if backwards:
        return max(option for option in options if option[0] <= near)
    return min(option for option in options if option[1] >= near)


def _next_or_last_weekday(form: Form, today: date) -> Days:
    """Next Friday is next week's, and last Friday the latest that is over."""
    if form.toward > 0:
        day = around(today + timedelta(7), "week")[0] + timedelta(form.weekdays[0])
    else:
        day = today - timedelta((today.weekday() - form.weekdays[0]) % 7 or 7)
    return day, day


def _matching(form: Form, period: Days | None, near: date, backwards: bool) -> Days:
    """A weekday beside a date only confirms it, since "Friday the 13th" may be a slip for either."""
    confirms = bool(form.weekdays) and (form.day != 0 or form.unit == "day")
    sought = replace(form, weekdays=()) if confirms else form
    if period:
        found = [day for day in every_day(*period) if _fits(sought, day)]
    else:
        way = -1 if backwards else 1
        days = (near + timedelta(way * number) for number in range(366 * _LEAP_GAP))
        found = [day for day in [next((day for day in days if _fits(sought, day)), None)] if day]
    if not found:
        raise TimeError(Phrase("That is not a date that can be scheduled."))
    if confirms and found[0].weekday() not in form.weekdays:
        return _confirmed(form, sought, found[0], is_fixed=bool(period))
    if form.nth:  # A year has a first Monday in each of its months.
        found = found[-1:] if form.nth == LAST else found[:1]
    return found[0], found[-1]


def _confirmed(form: Form, sought: Form, found: date, *, is_fixed: bool) -> Days:
    """It may be the such day before, which is over, or with no month named the one after."""
    others = [] if is_fixed else [_matching(sought, None, found - timedelta(1), True)[0]]
    if not is_fixed and not form.month:
        others.insert(0, _matching(sought, None, found + timedelta(1), False)[0])
    for other in others:
        if other.weekday() in form.weekdays:
            return other, other
    raise TimeError(
        Phrase(
            "{date} is a {weekday}. Which day do you mean?",
            date=spell_date(found, year=False),
            weekday=spell_weekday(found),
        )
    )


def _fits(form: Form, day: date) -> bool:
    length = calendar.monthrange(day.year, day.month)[1]
    if form.month not in (0, day.month) or (length if form.day == LAST else form.day) not in (0, day.day):
        return False
    if form.weekdays and day.weekday() not in form.weekdays:
        return False
    return day.day + 7 > length if form.nth == LAST else form.nth in (0, (day.day + 6) // 7)


def _nearest(days: list[date], near: date | None, backwards: bool) -> Days:
    if near:
        days = [day for day in days if (day <= near if backwards else day >= near)]
    day = days[-1] if backwards else days[0]
    return day, day


def _either_way(form: Form, today: date, near: date, backwards: bool) -> Days:
    """Only a weekday can settle whether 3/4 is in March or in April."""
    plain = replace(form, swappable=False, weekdays=())
    forms = (plain, replace(plain, day=form.month, month=form.day))
    days = [anchor_of(option, today, near=near, backwards=backwards)[0] for option in forms]
    fitting = [day for day in days if day.weekday() in form.weekdays]
    if len(fitting) != 1:
        raise TwoWaysError(sorted(days))
    return fitting[0], fitting[0]
