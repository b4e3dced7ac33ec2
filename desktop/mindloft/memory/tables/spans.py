"""The days that a query's date stands for. The model only names them, as 'March' or 'last week'."""

import calendar
import re
from datetime import date, timedelta

from mindloft.memory.tables.engine import QueryError
from mindloft.memory.tables.values import parse_date

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_MONTH, _DAY = "|".join(MONTHS), "([1-9]|[12][0-9]|3[01])"
WRITTEN = (
    rf"({_DAY} )?({_MONTH})( [12][0-9]{{3}})?|({_MONTH}) {_DAY}|[12][0-9]{{3}}"
    r"|today|yesterday|(this|last) (week|month|year)|last [1-9][0-9]{0,2} (days|weeks|months)"
)
"""What a model may write."""
_NAMED = re.compile(rf"(?:(\d\d?) )?({_MONTH})(?: (\d\d?))?(?:,? ([12]\d{{3}}))?", re.IGNORECASE)
_NUMBERED = re.compile(r"([12]\d{3})(?:-(0[1-9]|1[0-2]))?")
_RELATIVE = re.compile(r"(this|last) (?:(\d{1,3}) )?(day|week|month|year)s?")

Span = tuple[date, date]


def month_alone(text: str) -> int | None:
    return MONTHS.index(text.capitalize()) + 1 if text.capitalize() in MONTHS else None


def span_of(text: str, covered: Span | None, today: date) -> Span:
    """With no year, it is the latest one that the table ``covered``, or else the nearest to that."""
    if text in ("today", "yesterday"):
        day = today if text == "today" else today - timedelta(1)
        return day, day
    if match := _RELATIVE.fullmatch(text):
        return _relative(match[1], int(match[2] or 0), match[3], today)
    if match := _NUMBERED.fullmatch(text):
        year = int(match[1])
        return _month(year, int(match[2])) if match[2] else (date(year, 1, 1), date(year, 12, 31))
    if match := _NAMED.fullmatch(text):
        first, last = covered or (today, today)
        years = [int(match[4])] if match[4] else range(min(last.year + 1, 9999), max(first.year - 2, 0), -1)
        spans = [_named(year, month_alone(match[2]) or 1, int(match[1] or match[3] or 0)) for year in years]
        return min(spans, key=lambda span: max((first - span[1]).days, (span[0] - last).days, 0))
    if whole := parse_date(text):
        return whole, whole
    raise QueryError(f"'{text}' is not a date.")


def span_between(low: str, high: str, covered: Span | None, today: date) -> Span:
    first, last = span_of(low, covered, today)[0], span_of(high, covered, today)[1]
    if first > last:
        first = span_of(low, (last - timedelta(365), last), today)[0]
    return first, last


def _month(year: int, month: int) -> Span:
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _named(year: int, month: int, day: int) -> Span:
    first, last = _month(year, month)
    one = first.replace(day=min(day, last.day)) if day else None
    return (one, one) if one else (first, last)


def _relative(which: str, count: int, unit: str, today: date) -> Span:
    from dateutil.relativedelta import relativedelta

    step = {
        "day": relativedelta(days=1),
        "week": relativedelta(weeks=1),
        "month": relativedelta(months=1),
        "year": relativedelta(years=1),
    }[unit]
    if count:
        return today - step * count + timedelta(1), today
    starts = {
        "day": today,
        "week": today - timedelta(today.weekday()),
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }
    first = starts[unit] - step if which == "last" else starts[unit]
    return first, first + step - timedelta(1)
