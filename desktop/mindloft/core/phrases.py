"""Sentences wanted both in English and in the user's language, and dates and amounts to go in them."""

from collections.abc import Sequence
from datetime import date

from mindloft.core.language import current, speaking, tr
from mindloft.core.text import plural


class Phrase:
    """``str`` gives the English, for models and records. A value may be a phrase, or a list of them."""

    def __init__(self, english: str, /, **values: object) -> None:
        self._english = english
        self._values = values

    def __str__(self) -> str:
        with speaking("en"):
            return self.translated()

    def translated(self) -> str:
        return tr(self._english, **{name: _translated(value) for name, value in self._values.items()})


def _translated(value: object) -> object:
    if isinstance(value, list):
        return ", ".join(str(_translated(part)) for part in value)
    return value.translated() if isinstance(value, Phrase) else value


def spell_weekday(day: date) -> str:
    if current() == "en":
        return f"{day:%A}"
    from babel.dates import format_date

    return format_date(day, "EEEE", current())


def spell_date(day: date, *, year: bool = True) -> str:
    """As "9 January 2027"."""
    if current() == "en":
        return f"{day.day} {day:%B} {day.year}" if year else f"{day.day} {day:%B}"
    from babel import Locale
    from babel.dates import format_date

    pattern = "long" if year else Locale(current()).datetime_skeletons["MMMMd"].pattern
    return format_date(day, pattern, current())


def spell_day(day: date, *, year: bool = True) -> str:
    """As "Saturday 9 January 2027"."""
    return tr("{weekday} {date}", weekday=spell_weekday(day), date=spell_date(day, year=year))


def spell_duration(count: int, unit: str) -> str:
    """``unit`` is minute, hour, day, week, month or year."""
    if current() == "en":
        return plural(count, unit)
    from babel.units import format_unit

    return format_unit(count, f"duration-{unit}", locale=current())


def spell_decimal(figure: str) -> str:
    """With the language's decimal mark. In German, "3.107" would be read as three thousand."""
    if current() == "en":
        return figure
    from babel.numbers import get_decimal_symbol

    return figure.replace(".", get_decimal_symbol(current()))


def spell_list(names: Sequence[str]) -> str:
    """As "a, b and c"."""
    if others := ", ".join(names[:-1]):
        return tr("{others} and {last}", others=others, last=names[-1]) if names[-1] else others
    return names[-1]
