"""The notation's names: for numbers, lengths of time, parts of the day and feasts."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import MO, TH, relativedelta

from mindloft.times.form import MONTHS, WEEKDAYS, Span


@dataclass(frozen=True)
class Part:
    """Of the day, in hours."""

    start: float
    usual: float
    end: float


PARTS = {
    "morning": Part(5, 9, 12),
    "afternoon": Part(12, 15, 18),
    "evening": Part(17, 19, 24),
    "night": Part(18, 21, 24),
    "daytime": Part(8, 12, 18),
    "breakfast": Part(7, 8, 9),
    "lunch": Part(12, 12, 13.5),
    "dinner": Part(17.5, 18, 20),
}

_FIXED_FEASTS = {
    "new year's day": (1, 1),
    "new year": (1, 1),
    "epiphany": (1, 6),
    "valentine's day": (2, 14),
    "st patrick's day": (3, 17),
    "april fools' day": (4, 1),
    "earth day": (4, 22),
    "may day": (5, 1),
    "halloween": (10, 31),
    "all saints' day": (11, 1),
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "boxing day": (12, 26),
    "new year's eve": (12, 31),
}
_FROM_EASTER = {
    "shrove tuesday": -47,
    "ash wednesday": -46,
    "palm sunday": -7,
    "good friday": -2,
    "easter sunday": 0,
    "easter monday": 1,
    "easter": 0,
    "ascension day": 39,
    "pentecost": 49,
}
_ON_WEEKDAYS = {
    "memorial day": relativedelta(month=5, day=31, weekday=MO(-1)),
    "labor day": relativedelta(month=9, day=1, weekday=MO(1)),
    "thanksgiving": relativedelta(month=11, day=1, weekday=TH(4)),
    "black friday": relativedelta(month=11, day=23, weekday=4),
}
"""The United States'. A day that differs from country to country, such as Mother's Day, is asked for."""
FEASTS = sorted([*_FIXED_FEASTS, *_FROM_EASTER, *_ON_WEEKDAYS], key=len, reverse=True)

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_CARDINAL = {name: number for number, name in enumerate(_CARDINALS.split())}
_ORDINAL = {name: number for number, name in enumerate(_ORDINALS.split())} | {"thirtieth": 30}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
_SPELLED = re.compile(
    rf"\b(?:({'|'.join(_TENS)})(?:[ -]({'|'.join([*list(_CARDINAL)[1:10], *list(_ORDINAL)[1:10]])}))?"
    rf"|({'|'.join([*_CARDINAL, *_ORDINAL])}))\b"
)

_UNITS = {
    "second": ("sec(?:ond)?s?", Span(seconds=1)),
    "minute": ("min(?:ute)?s?|m", Span(seconds=60)),
    "hour": ("h(?:ou)?rs?|h", Span(seconds=3600)),
    "day": ("days?|d", Span(days=1)),
    "week": ("w(?:ee)?ks?", Span(days=7)),
    "fortnight": ("fortnights?", Span(days=14)),
    "month": ("months?", Span(months=1)),
    "year": ("y(?:ea)?rs?", Span(months=12)),
}
_COUNTS = {"half a": 0.5, "half an": 0.5, "half": 0.5, "a half": 0.5, "a couple of": 2, "a couple": 2}
_COUNTS |= {"a quarter of an": 0.25, "quarter of an": 0.25, "a": 1, "an": 1, "another": 1}
UNIT = f"(?:{'|'.join(pattern for pattern, _ in _UNITS.values())})"
_COUNT = rf"\d{{1,4}}(?:\.\d{{1,3}})?|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}"
_AMOUNT = rf"({_COUNT})( and a half)?(?: more)?(?:[ -]|(?<=\d))({UNIT})(?![a-z])( and a half)?"
_TERM = re.sub(r"\((?!\?)", "(?:", _AMOUNT)
SPAN = rf"{_TERM}(?: ?(?:and )?{_TERM}){{0,3}}"
"""A pattern, with no groups, for the likes of "1 hour 30 minutes"."""
_MOST_MONTHS = 1800

MONTH = "(?:sept|" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + r")(?![a-z])"
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"


def in_figures(text: str) -> str:
    """Spelled numbers below 100 as figures. "second" stays a word where it can be a length of time."""

    def figure(match: re.Match[str]) -> str:
        tens, name = _TENS.get(match[1], 0), match[2] or match[3]
        is_unit = name == "second" and not re.match(r" (?:of|week|day|[a-z]+day)\b", text[match.end() :])
        if is_unit and not (tens and text[: match.start()].endswith("the ")):
            return f"{tens} second" if tens else match[0]
        return f"{tens + _ORDINAL[name]}th" if name in _ORDINAL else str(tens + _CARDINAL.get(name, 0))

    return _SPELLED.sub(figure, text)


def unit_of(word: str) -> str:
    return next(name for name, (pattern, _) in _UNITS.items() if re.fullmatch(pattern, word))


def span_of(words: str) -> Span:
    """``words`` match SPAN."""
    months = days = seconds = 0.0
    for count, half, word, half_after in re.findall(_AMOUNT, words):
        amount = _COUNTS.get(count) or float(count)
        if half or half_after:
            amount += 0.5
        unit = _UNITS[unit_of(word)][1]
        months, days = months + unit.months * amount, days + unit.days * amount
        seconds += unit.seconds * amount
    days += round(months % 1 * 30)
    seconds += days % 1 * 86_400
    return Span(min(int(months), _MOST_MONTHS), min(int(days), _MOST_MONTHS * 30), round(seconds))


def month_of(word: str) -> int:
    return [name[:3] for name in MONTHS].index(word[:3]) + 1


def weekdays_in(words: str) -> tuple[int, ...]:
    days = {number for number, name in enumerate(WEEKDAYS) if re.search(rf"\b{name[:3]}", words)}
    if re.search(r"week ?day|work", words):
        days |= set(range(5))
    if "weekend" in words:
        days |= {5, 6}
    return tuple(sorted(days))


def feast_in(year: int, feast: str) -> date:
    if feast in _FROM_EASTER:
        return easter(year) + timedelta(_FROM_EASTER[feast])
    if feast in _ON_WEEKDAYS:
        return date(year, 1, 1) + _ON_WEEKDAYS[feast]
    return date(year, *_FIXED_FEASTS[feast])
