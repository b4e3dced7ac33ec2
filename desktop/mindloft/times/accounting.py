"""Checking that nothing which the user said of a time was lost on its way into a form."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from mindloft.core.language import Language, current
from mindloft.times.days import anchor_of
from mindloft.times.form import MONTHS, WEEKDAYS, Form, TimeError
from mindloft.times.notation import Found, find_all, try_parse
from mindloft.times.vocabulary import SPAN, in_figures, span_of


def lost_in_filling(said: str, filled: str) -> list[str]:
    """The figures, weekdays and months of ``said``, in any of our languages, that ``filled`` lacks."""
    written = in_figures(filled.lower())
    figures = {int(figure) for figure in re.findall(r"\d+", written)}
    figures |= {number for number, month in enumerate(MONTHS, 1) if month in written}
    if re.search("noon|midnight", written):
        figures.add(12)
    is_off_the_hour = bool(re.search(r":[1-5]\d", written))
    minutes_to = {60 - int(minutes) for minutes in re.findall(r":(\d\d)", written)}

    def is_there(figure: str) -> bool:
        number = int(figure)
        if number in figures or not number or number + 2000 in figures or number in minutes_to:
            return True
        if len(figure) in (3, 4):  # As in 1140 for 11:40.
            return is_there(figure[:-2]) and is_there(figure[-2:])
        hours = {number, number - 1} if is_off_the_hour else {number}  # "halb 8" is 7:30.
        return number <= 24 and any(
            (hour - other) % 12 == 0 for hour in hours for other in figures if other <= 24
        )

    lost = [figure for figure in re.findall(r"\d{1,8}", said) if not is_there(figure)]
    words = set(re.findall(r"[\w-]+", said.lower()))
    return lost + [
        name for name, english in _names(current()).items() if name in words and english not in written
    ]


def with_english_names(text: str) -> str:
    """A small model takes "sexta" for Saturday, so it is shown weekdays and months in English."""
    names = _names(current())
    return re.sub(r"[\w-]+", lambda word: names.get(word[0].lower(), "").capitalize() or word[0], text)


def left_out(message: str, written: Sequence[str], today: date) -> list[str]:
    """The message's words for a day, a time, a repeat, a length or a zone, if ``written`` has none of them.

    A message may name two days and mean one, as in "Monday, no, Tuesday", so one of each kind is enough.
    """
    forms = [form for text in written for form in _forms_in(text)]
    said, lost = _times_said(message), []
    for kind in (functools.partial(_days, today), _clocks, _repeats, _spans, _zones):
        values = {found.words: _values(kind, found.form) for found in said}
        kept = {value for form in forms for value in _values(kind, form)}
        if not any(own & kept for own in values.values()):
            lost += [words for words, own in values.items() if own]
    quoted = " ".join(written).casefold()
    return [words for words in dict.fromkeys(lost) if words.casefold() not in quoted]


def _times_said(message: str) -> list[Found]:
    """With any length, as in "a 19 day trip", and without the likes of "the first one"."""
    lengths = [
        Found(Form(length=span_of(words)), words)
        for words in re.findall(rf"\b(?=\d){SPAN}\b", message.lower())
    ]
    found = [
        one for one in find_all(message) if one.form.month or not one.form.day or re.search(r"\d", one.words)
    ]
    return [
        *found,
        *(length for length in lengths if not any(length.words in one.words.lower() for one in found)),
    ]


def _forms_in(text: str) -> list[Form]:
    whole = try_parse(text)
    return [whole] if whole else [found.form for found in find_all(text)]


def _values(kind: Callable[[Form], Iterator[object]], form: Form) -> set[object]:
    return {*kind(form), *(_values(kind, form.until) if form.until else ())}


def _days(today: date, form: Form) -> Iterator[object]:
    """Today need not be said."""
    if form.has_day and not (form.unit == "day" and not form.step):
        yield from form.weekdays
        if form.day:
            yield f"day {form.day}"
        with suppress(TimeError):
            yield anchor_of(replace(form, swappable=False), today)[0]


def _clocks(form: Form) -> Iterator[object]:
    for clock in form.clocks:
        yield from (option % timedelta(1) for option in clock.options)


def _repeats(form: Form) -> Iterator[object]:
    if form.every:
        yield "repeats"


def _spans(form: Form) -> Iterator[object]:
    for span in filter(None, (form.shift, form.length, form.longer)):
        yield abs(span.months * 30 * 86_400 + span.days * 86_400 + span.seconds)


def _zones(form: Form) -> Iterator[object]:
    if form.zone:
        yield form.zone


@functools.cache
def _names(language: Language) -> dict[str, str]:
    """Each weekday and month by its name in that language."""
    if language == "en":
        return {name: name for name in (*WEEKDAYS, *MONTHS) if name != "may"}
    from babel.dates import get_day_names, get_month_names

    days = {name.lower(): WEEKDAYS[number] for number, name in get_day_names(locale=language).items()}
    # Without its "-feira", "segunda" is also "second".
    days |= {name.removesuffix("-feira"): day for name, day in days.items() if day != "monday"}
    return days | {
        name.lower(): MONTHS[number - 1] for number, name in get_month_names(locale=language).items()
    }
