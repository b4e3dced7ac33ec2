"""The days that a query's date stands for. The model only names them, as 'March' or 'last week'."""

from dataclasses import replace
from datetime import date, timedelta

from mindloft.memory.tables.engine import QueryError
from mindloft.memory.tables.values import parse_date
from mindloft.times import form as forms
from mindloft.times.days import days_of
from mindloft.times.form import Form, TimeError
from mindloft.times.notation import parse

MONTHS = tuple(name.capitalize() for name in forms.MONTHS)
_MONTH, _DAY = "|".join(MONTHS), "([1-9]|[12][0-9]|3[01])"
WRITTEN = (
    rf"({_DAY} )?({_MONTH})( [12][0-9]{{3}})?|({_MONTH}) {_DAY}|[12][0-9]{{3}}"
    r"|today|yesterday|(this|last) (week|month|year)|last [1-9][0-9]{0,2} (days|weeks|months)"
)
"""What a model may write."""

Span = tuple[date, date]


def month_alone(text: str) -> int | None:
    return MONTHS.index(text.capitalize()) + 1 if text.capitalize() in MONTHS else None


def span_of(text: str, covered: Span | None, today: date) -> Span:
    """With no year, it is the latest one that the table ``covered``, or else the nearest to that."""
    try:
        form = Form(year=int(text)) if len(text) == 4 and text.isdecimal() else parse(text)
        if form.month and not form.swappable:
            first, last = covered or (today, today)
            years = [form.year] if form.year else range(min(last.year + 1, 9998), max(first.year - 2, 0), -1)
            spans = [_in_year(form, year, today) for year in years]
            return min(spans, key=lambda span: max((first - span[1]).days, (span[0] - last).days, 0))
        if form.has_day:
            return days_of(form, today, backwards=True)
    except TimeError:
        if whole := parse_date(text):
            return whole, whole
    raise QueryError(f"'{text}' is not a date.")


def span_between(low: str, high: str, covered: Span | None, today: date) -> Span:
    first, last = span_of(low, covered, today)[0], span_of(high, covered, today)[1]
    if first > last:
        first = span_of(low, (last - timedelta(365), last), today)[0]
    return first, last


def _in_year(form: Form, year: int, today: date) -> Span:
    """A model may end February on the 31st."""
    first, last = days_of(replace(form, year=year, day=0), today)
    day = first.replace(day=min(form.day, last.day)) if form.day > 0 else None
    return (day, day) if day else (first, last)
