"""The notation's phrases. Each fills some fields of a form."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from mindloft.core.language import current
from mindloft.times.form import LAST, Clock, Form, Span, TimeError
from mindloft.times.vocabulary import (
    FEASTS,
    MONTH,
    SPAN,
    UNIT,
    WEEKDAY,
    month_of,
    span_of,
    unit_of,
    weekdays_in,
)
from mindloft.times.zones import find_zone

Fields = dict[str, Any]

END_OF_DAY = Clock(timedelta(days=1, seconds=-1), True)
_STEPS = {
    "this": 0,
    "the": 0,
    "current": 0,
    "next": 1,
    "following": 1,
    "last": -1,
    "previous": -1,
    "past": -1,
}
_NEAR = {
    "today": 0,
    "tomorrow": 1,
    "yesterday": -1,
    "next day": 1,
    "day after tomorrow": 2,
    "day before yesterday": -2,
}
_ADVERBS = {
    "hourly": ("hour", 1),
    "daily": ("day", 1),
    "everyday": ("day", 1),
    "weekly": ("week", 1),
    "fortnightly": ("week", 2),
    "monthly": ("month", 1),
    "quarterly": ("month", 3),
    "yearly": ("year", 1),
    "annually": ("year", 1),
    "annual": ("year", 1),
    "semiannual": ("month", 6),
    "semiannually": ("month", 6),
}
_PART = "(morning|afternoon|evening|night)"
_DAYS = rf"(?:{WEEKDAY}|week ?day|work(?:ing)? ?day|weekend)s?"
_DAY_LIST = rf"{_DAYS}(?:(?: and|) {_DAYS})*"
_THROUGH = "(?: (?:to|through|thru|until|till) | ?- ?)"
_NTH = r"(\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"([12]\d{3})"
_FEAST = "(" + "|".join(name.replace("'", "'?") for name in FEASTS) + ")"
_HOUR = r"(?:\d\d?(?:[:.h]\d\d(?::\d\d)?)?|\d{3,4})"
_HALF = r"(?: ?\.?[ap]m|[ap]| ?o'? ?clock(?: [ap]m)?|-?ish)"
_NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 24, "mid night": 24}
_NAMED_HOUR = f"(?:12 )?(?:{'|'.join(_NAMED_HOURS)})"
_ANY_CLOCK = rf"({_NAMED_HOUR}|{_HOUR}{_HALF}?)"
_AT = "(?:at|by|around|about)"
_LINKS = (
    "(?:on|in)(?! (?:at|in|on|every|today|tonight|tomorrow))|at|of|the|this|coming|upcoming|by|around|about"
    "|from|for|starting|beginning|during|sharp|-|/"
)
"""They fill no field. The "on" of "turn it on at 5" is not one of them."""


@dataclass(frozen=True)
class Wording:
    pattern: re.Pattern[str]
    fields: Callable[..., Fields | None]
    """Given the pattern's groups. None if they turn out not to fit."""
    stands_out: bool
    """Whether it is a time among other words too. "2", "may" and "sat" are not."""


def _phrase(pattern: str, fields: Callable[..., Fields | None], *, stands_out: bool = True) -> Wording:
    return Wording(
        re.compile(rf"(?:{pattern})(?:(?<=[-/])|(?<=\dt)|(?![\w:']|[./]\d)) ?"), fields, stands_out
    )


def _clock(words: str, minutes_on: int = 0) -> Fields:
    if name := next((name for name in _NAMED_HOURS if name in words), None):
        return {"clocks": (Clock(timedelta(hours=_NAMED_HOURS[name], minutes=minutes_on), True),)}
    figures = re.findall(r"\d+", words)
    if len(figures[0]) > 2:
        figures = [figures[0][:-2], figures[0][-2:]]
    hour, minute, second = [*map(int, figures), 0, 0][:3]
    half = re.search(r"([ap])m?$", words)
    if hour > 24 or minute > 59 or second > 59 or (half and half[1] == "a" and hour > 12):
        raise TimeError(f"{words} is not a time of day.")
    known = bool(half) or hour > 12 or figures[0].startswith("0") or len(figures) == 3 or "h" in words[-3:-2]
    if half:
        hour = hour % 12 + (12 if half[1] == "p" else 0)
    return {"clocks": (Clock(timedelta(hours=hour, minutes=minute + minutes_on, seconds=second), known),)}


def _minutes(words: str) -> int:
    return {"half": 30, "quarter": 15}.get(words) or int(words)


def _date(day: str | int, month: str | int, year: str | None = None) -> Fields:
    number = month_of(month) if isinstance(month, str) and month.isalpha() else int(month)
    if not 1 <= number <= 12 or not 1 <= int(day) <= 31:
        raise TimeError(f"{day}/{month} is not a date.")
    fields = {"day": int(day), "month": number}
    if year:
        fields["year"] = int(year) if len(year) == 4 else 2000 + int(year)
    return fields


def _date_in_figures(first: str, second: str, year: str | None) -> Fields:
    """The other five languages put the day first. English is written both ways."""
    if int(second) > 12:
        return _date(second, first, year)
    two_ways = int(first) <= 12 and int(first) != int(second) and current() == "en"
    return _date(first, second, year) | {"swappable": two_ways}


def _day(number: str) -> Fields | None:
    return {"day": int(number)} if 1 <= int(number) <= 31 else None


def _every(count: str | None, word: str) -> Fields:
    unit, interval = unit_of(word), 2 if count == "other" else int(re.sub(r"\D", "", count or "1"))
    if unit == "second":
        raise TimeError("A schedule can repeat once a minute at most.")
    if unit == "fortnight":
        unit, interval = "week", interval * 2
    return {"every": unit, "interval": interval}


def _every_span(words: str) -> Fields | None:
    span = span_of(words)
    return None if span.has_days or span.seconds % 60 else {"every": "minute", "interval": span.seconds // 60}


def _run_of_weekdays(first: str, last: str) -> Fields:
    (start,), (end,) = weekdays_in(first), weekdays_in(last)
    days = [(start + number) % 7 for number in range((end - start) % 7 + 1)]
    return {"weekdays": tuple(days), "run": True}


def _nth(which: str, weekday: str) -> Fields | None:
    nth = LAST if which == "last" else int(which[0])
    return {"nth": nth, "weekdays": weekdays_in(weekday)} if nth and nth <= 5 else None


def _feast(words: str) -> Fields:
    return {"feast": next(name for name in FEASTS if name.replace("'", "") == words.replace("'", ""))}


def _zone(place: str) -> Fields | None:
    zone = "Etc/UTC" if place in ("utc", "gmt") else find_zone(place)
    return {"zone": zone} if zone else None


def _length(words: str) -> Fields | None:
    """In French and Portuguese, "17h" is a time of day."""
    return None if current() != "en" and re.fullmatch(r"\d+ ?h", words) else {"length": span_of(words)}


def _signed(span: Span, *, forward: bool) -> Span:
    return span if forward else -span


def _every_nth(which: str, weekday: str) -> Fields | None:
    fields = _nth(which, weekday)
    return fields and fields | {"every": "month", "interval": 1}


def _days_in_month(month: str, first: str, last: str) -> Fields | None:
    return _date(first, month) | {"until": Form(**_date(last, month))} if int(first) < int(last) else None


def _nth_week(which: str) -> Fields:
    """A week belongs to the month that has its Thursday."""
    return {"nth": LAST if which == "last" else int(which[0]), "weekdays": (3,), "whole_week": True}


def _weekday(word: str) -> Fields:
    return {"weekdays": weekdays_in(word)}


def _dated(number: str) -> Fields:
    return {"day": int(number)}


def _toward(way: str, fields: Fields) -> Fields:
    return fields | {"toward": _STEPS[way]}


_REPEATS = (
    _phrase(rf"(?:every|each) (last|\dth|1st|2nd|3rd) ({WEEKDAY})", _every_nth),
    _phrase(rf"(?:every|each) (?:(other|\d{{1,4}}(?:st|nd|rd|th)?) ?)?({UNIT})", _every),
    _phrase(rf"(?:every|each) ({SPAN})", _every_span),
    _phrase(rf"once (?:a|an|per) ({UNIT})", lambda unit: _every(None, unit)),
    _phrase(
        rf"(?:every|each)(?: (other|\d))?(?= {_DAYS}(?![a-z]))",
        lambda count: {"weekly": True} | (_every(count, "week") if count else {}),
    ),
    _phrase(rf"(?:every|each) {_PART}", lambda part: {"every": "day", "part": part}),
    _phrase("nightly", lambda: {"every": "day", "part": "night"}),
    _phrase(
        f"({'|'.join(_ADVERBS)})", lambda word: dict(zip(("every", "interval"), _ADVERBS[word], strict=True))
    ),
    _phrase(r"(\d{1,3}) times", lambda count: {"count": int(count)}, stands_out=False),
)


_SPANS = (
    _phrase(
        rf"(?:in )?({SPAN}) (later|earlier|sooner)",
        lambda span, way: {"shift": _signed(span_of(span), forward=way == "later"), "from_old": True},
    ),
    _phrase(
        rf"({SPAN}) (longer|shorter)",
        lambda span, way: {"longer": _signed(span_of(span), forward=way == "longer")},
    ),
    _phrase(
        rf"(?<!for )(?:in )?({SPAN}) (before|prior to|after|from|ago)",
        lambda span, way: {"shift": _signed(span_of(span), forward=way in ("after", "from"))},
    ),
    _phrase(
        r"(?:the )?(day|week) (before|after)(?! (?:tomorrow|yesterday|next))",
        lambda unit, way: {"shift": _signed(span_of(f"1 {unit}"), forward=way == "after"), "from_old": True},
    ),
    _phrase(rf"(?:in|within|after) (?:about )?({SPAN})(?:'? time)?", lambda span: {"shift": span_of(span)}),
    _phrase(
        rf"(next|last|past) (\d{{1,3}} {UNIT})",
        lambda way, span: {"reach": _signed(span_of(span), forward=way == "next")},
    ),
    _phrase("next (hour|fortnight)", lambda unit: {"reach": span_of(f"1 {unit}")}),
    _phrase(rf"for ({SPAN})", lambda span: {"length": span_of(span)}),
    _phrase(rf"({SPAN})(?: long)?", _length, stands_out=False),
)

_DATES = (
    _phrase(rf"(\d{{4}})[-/.](\d\d?|{MONTH})[-/.](\d\d?)(?:t(?=\d))?", lambda y, m, d: _date(d, m, y)),
    _phrase(rf"{_YEAR}-(0[1-9]|1[0-2])", lambda year, month: {"year": int(year), "month": int(month)}),
    _phrase(rf"{_YEAR}(\d\d)(\d\d)", lambda y, m, d: _date(d, m, y), stands_out=False),
    _phrase(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)", _date_in_figures),
    _phrase(r"(\d\d?)/(\d\d?)()", _date_in_figures),
    _phrase(rf"{_NTH}(?: day)?(?: of)?[-/. ]?({MONTH})(?:[-/. ]{_YEAR})?", _date),
    _phrase(rf"({MONTH})(?: the)?[-/. ]?{_NTH}(?:[-/. ]{_YEAR})?(?! ?[ap]m)", lambda m, d, y: _date(d, m, y)),
    _phrase(rf"(last|\dth|1st|2nd|3rd) ({WEEKDAY})(?= (?:of|in) )", _nth),
    _phrase(rf"(\dth|1st|2nd|3rd) ({WEEKDAY})", _nth, stands_out=False),
    _phrase("week (?:of|commencing|beginning|starting)", lambda: {"whole_week": True}),
    _phrase(rf"({MONTH}) (\d\d?) ?- ?(\d\d?)(?![:\d])", _days_in_month),
    _phrase(rf"(\d\d?) ?- ?(\d\d?) ({MONTH})", lambda first, last, month: _days_in_month(month, first, last)),
    _phrase(r"(1st|2nd|3rd|[1-4]th|last) week(?= (?:of|in) )", _nth_week),
    _phrase(r"last day", lambda: {"day": LAST}),
    _phrase(r"the (\d\d?)(?:st|nd|rd|th)(?: day)?", _day),
    _phrase(r"(\d\d?)(?:st|nd|rd|th)(?: day)?", _day, stands_out=False),
    _phrase(r"of the month", dict, stands_out=False),
    _phrase(f"({'|'.join(_NEAR)})(?:'s)?", lambda word: {"unit": "day", "step": _NEAR[word]}),
    _phrase("tonight(?:'s)?", lambda: {"unit": "day", "step": 0, "part": "night"}),
    _phrase("last night", lambda: {"unit": "day", "step": -1, "part": "night"}),
    _phrase(f"this {_PART}", lambda part: {"unit": "day", "step": 0, "part": part}),
    _phrase("(week|weekend|month) after next", lambda unit: {"unit": unit, "step": 2}),
    _phrase(
        f"(?:rest of )?({'|'.join(_STEPS)})(?: coming)? (weekend|week|month|quarter|year)"
        "(?! (?:of|starting) (?!the|next))",
        lambda which, unit: {"unit": unit, "step": _STEPS[which]},
    ),
    _phrase(
        "(?:all (?=weekend))?(weekend|week|month)(?! (?:starting|beginning))",
        lambda unit: {"unit": unit, "step": 0},
        stands_out=False,
    ),
    _phrase(
        r"(?:all|whole)(?: week| weekend| month)?(?: of)?(?= (?:next|this))",
        lambda: {"all_day": True},
        stands_out=False,
    ),
    _phrase(
        "(?:all|whole) (week|month)",
        lambda unit: {"unit": unit, "step": 0, "all_day": True},
        stands_out=False,
    ),
    _phrase(f"({WEEKDAY})s?{_THROUGH}({WEEKDAY})s?", _run_of_weekdays),
    _phrase(f"(next|following|last|previous|past) ({WEEKDAY})", lambda way, day: _toward(way, _weekday(day))),
    _phrase(
        rf"({WEEKDAY}) (1[3-9]|2\d|3[01])(?![:.h]\d)", lambda day, number: _weekday(day) | _dated(number)
    ),
    _phrase(r"([a-z]+day)(?:'s)?", lambda word: _weekday(word) if re.fullmatch(WEEKDAY, word) else None),
    _phrase(
        rf"((?:{WEEKDAY}|weekday|weekend)s(?:(?: and|) {_DAYS})*)",
        lambda days: {"weekdays": weekdays_in(days), "weekly": True},
    ),
    _phrase(f"({_DAY_LIST})", lambda days: {"weekdays": weekdays_in(days)}, stands_out=False),
    _phrase(rf"([a-z]+day(?:(?: and|) {_DAYS})+)", lambda days: {"weekdays": weekdays_in(days)}),
    _phrase(f"(next|last) ({MONTH})", lambda way, month: _toward(way, {"month": month_of(month)})),
    _phrase(f"(?!ma[ry] |ma[ry]$)({MONTH})", lambda month: {"month": month_of(month)}),
    _phrase("(?:in|of|during) may", lambda: {"month": 5}),
    _phrase(f"({MONTH})", lambda month: {"month": month_of(month)}, stands_out=False),
    _phrase(r"next(?= \d\d?(?:/|th|st|nd|rd))", dict),
    _phrase("q([1-4])", lambda number: {"quarter": int(number)}),
    _phrase(f"(?:in|of|during) {_YEAR}", lambda year: {"year": int(year)}),
    _phrase(f"(?<!at )(?<=[a-z1-4] ){_YEAR}(?! ?[ap]m)", lambda year: {"year": int(year)}),
    _phrase(f"(next|following|last) {_FEAST}", lambda way, name: _toward(way, _feast(name))),
    _phrase(f"on {_FEAST}", _feast),
    _phrase(_FEAST, _feast, stands_out=False),
    _phrase("(?:right )?now", lambda: {"is_now": True}, stands_out=False),
)


_CLOCKS = (
    _phrase(
        rf"(?:a )?(half|quarter|\d\d?)(?: min(?:ute)?s?)? (?:past|after) {_ANY_CLOCK}",
        lambda minutes, hour: _clock(hour, _minutes(minutes)),
    ),
    _phrase(
        rf"(?:(?:a )?(quarter)|(\d\d?) min(?:ute)?s?|at (5|10|20|25)) (?:to|till?|of) {_ANY_CLOCK}",
        lambda *parts: _clock(parts[3], -_minutes(next(filter(None, parts)))),
    ),
    _phrase(
        r"(?:at )?(\d\d?) minus (?:a )?(quarter|\d\d?)(?: minutes)?( ?[ap]m)?",
        lambda hour, minutes, half: _clock(hour + (half or ""), -_minutes(minutes)),
    ),
    _phrase(rf"half (\d\d?{_HALF}?)(?! {UNIT}\b)", lambda hour: _clock(hour, 30)),
    _phrase(rf"(?:and )?({_NAMED_HOUR}|{_HOUR}{_HALF}|\d\d?[:h]\d\d(?::\d\d)?)", _clock),
    _phrase(rf"(\d\d? [0-5]\d{_HALF})", _clock),
    _phrase(rf"{_AT} (\d\d?) ?h(?:rs?)?", lambda hour: _clock(f"{hour}h00")),
    _phrase(rf"{_AT} (\d\d? [0-5]\d)(?! (?:of |{MONTH}|{UNIT}\b))", _clock),
    _phrase(rf"(?:{_AT}|and) ({_HOUR})(?! (?:of )?{MONTH}(?! \d\d?\b))", _clock),
    _phrase(r"(?:all|whole)[ -]day(?: long)?", lambda: {"all_day": True}),
    _phrase(f"{_PART}(s?)", lambda part, plural: {"part": part, "plural": bool(plural)}),
    _phrase("(daytime|breakfast|lunch|dinner) ?(?:time)?", lambda part: {"part": part}, stands_out=False),
    _phrase("(early|start of|beginning of)", lambda _: {"edge": -1}, stands_out=False),
    _phrase("(late|end of)", lambda _: {"edge": 1}, stands_out=False),
    _phrase("(?:later|sometime|any ?time)", dict, stands_out=False),
    _phrase("(?:end of (?:the )?day|eod)", lambda: {"clocks": (END_OF_DAY,)}),
    _phrase("(before|after|since)", lambda side: {"side": side}),
    _phrase(r"(\d\d?) ?h", lambda hour: _clock(f"{hour}h00"), stands_out=False),
    _phrase(rf"(\d\d? [0-5]\d)(?! (?:of |{MONTH}|{UNIT}\b))", _clock, stands_out=False),
    _phrase(rf"({_HOUR})", _clock, stands_out=False),
    _phrase(r"(\d\d?)", _day, stands_out=False),
)

_ZONES = (
    *(_phrase(rf"([a-z/_.]+(?: [a-z.]+){{{more}}}) time", _zone) for more in range(3)),
    *(_phrase(rf"in ([a-z]+(?: [a-z]+){{{more}}})", _zone, stands_out=False) for more in range(2)),
    _phrase("(utc|[a-z]{1,3}t)", _zone),
)

LINK = _phrase(f"(?:{_LINKS})", dict)
PHRASES = (*_REPEATS, *_SPANS, *_DATES, *_CLOCKS, LINK, *_ZONES)
"""Where several fit, the earlier is tried first."""
