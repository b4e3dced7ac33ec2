"""The form as it is written: short English phrases, in any order. A text is read whole or not at all."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from mindloft.core.phrases import Phrase
from mindloft.core.text import shorten
from mindloft.times.form import LAST, Form, TimeError
from mindloft.times.phrases import END_OF_DAY, LINK, PHRASES, Fields
from mindloft.times.vocabulary import MONTH, in_figures

LONGEST = 200
_MOST_WORDS, _MOST_LINKS, _MOST_JOINTS = 14, 3, 4
_SEARCHED_CHARACTERS = 1000
_RANGE = re.compile(r"(?:^| )(?:to|until|till?|through|thru|and|ending(?: at)?) | ?- ?")
_FIRST_TIME = ", next "
"""Between a repeat and its first time, as reminders are printed."""


class UnreadError(TimeError):
    """Some words are not in the notation. A model may yet understand them."""

    def __init__(self, words: str) -> None:
        super().__init__(
            Phrase(
                "I cannot read “{words}” as a time. When exactly, such as “Friday at 9”?",
                words=shorten(words, 60),
            )
        )


@dataclass(frozen=True)
class Found:
    form: Form
    words: str


def parse(text: str) -> Form:
    """Raises UnreadError unless every word is accounted for, and TimeError for what cannot be."""
    if len(text) > LONGEST:
        raise TimeError(f"A time can have at most {LONGEST} characters.")
    if form := _form(tidied := _tidied(text), loose=True):
        return form
    _name_what_cannot_be(tidied)
    raise UnreadError(text)


def try_parse(text: str) -> Form | None:
    with suppress(TimeError):
        return parse(text)
    return None


def split_first_time(text: str) -> tuple[str, str]:
    """Of "every 3 days, next Friday at 9": the repeat, and when it first comes. Otherwise that is empty."""
    repeat, _, first = text.partition(_FIRST_TIME)
    form = try_parse(repeat) if first else None
    return (repeat, first) if form and form.every else (text, "")


def find_all(text: str) -> list[Found]:
    """The longest runs of words that are times, and could be nothing else."""
    words, found, start = list(re.finditer(r"\S+", text[:_SEARCHED_CHARACTERS])), [], 0
    tidied = [_tidied(word[0]) for word in words]
    while start < len(words):
        opens = _opens_a_time(in_figures(" ".join(tidied[start : start + 6])))
        for end in range(min(start + _MOST_WORDS, len(words)), start, -1) if opens else ():
            run = text[words[start].start() : words[end - 1].end()]
            if not _ends_loosely(tidied[end - 1]) and (form := _form(_tidied(run), loose=False)):
                found.append(Found(form, run.strip("(“”\"'").rstrip(".,;:!?)")))
                start = end - 1
                break
        start += 1
    return found


def split_off_time(text: str) -> tuple[Form | None, str]:
    """The time in words that name a thing, as in "Friday's dentist at 3", and the rest of them."""
    found = find_all(text)
    if not found:
        whole = try_parse(text)
        return (whole, "") if whole else (None, text)
    for time in found:
        text = text.replace(time.words, " ", 1)
    return try_parse(" ".join(time.words for time in found)) or found[0].form, text


def _opens_a_time(text: str) -> bool:
    """At once, or after a linking word or two."""
    if text.startswith("between "):
        return True
    for _ in range(_MOST_LINKS + 1):
        if any(phrase.stands_out and phrase is not LINK and phrase.pattern.match(text) for phrase in PHRASES):
            return True
        link = LINK.pattern.match(text)
        if not link:
            break
        text = text[link.end() :]
    return bool(re.match(rf"\d\d?[a-z]{{0,2}}(?:{_RANGE.pattern})", text))  # The start of a range.


def _ends_loosely(word: str) -> bool:
    """On a word such as "at" or "before", which leads on to whatever follows."""
    fields = next(_readings(word, loose=False), None)
    return fields is not None and set(fields) <= {"side"}


def _tidied(text: str) -> str:
    text = text.lower().replace("’", "'").replace("–", "-").replace("—", "-").replace("@", " at ")
    text = re.sub(r"(?<![a-z])([ap])\.m\b\.?", r"\1m", text)
    text = re.sub(r"[,()“”\"*]|[.!?;:]+(?= |$)", " ", text)
    return in_figures(" ".join(text.split()))


def _form(text: str, *, loose: bool, depth: int = 0) -> Form | None:
    """``loose`` admits the phrases that do not stand out. A dash is a range before it is a mere link."""
    is_range = depth < 2 and _RANGE.search(text)
    if is_range and ("-" in text or text.startswith("between ")):
        return _dashed(text, loose, depth)
    return _single(text, loose) or (_ranged(text, loose, depth) if is_range else None)


def _dashed(text: str, loose: bool, depth: int) -> Form | None:
    whole = _single(text, loose)
    is_one_date = (
        whole and len(whole.clocks) < 2 and not re.search(r"(?<![\d-])\d\d? ?- ?\d\d?(?![\d-])", text)
    )
    return whole if is_one_date else _ranged(text, loose, depth) or whole


def _single(text: str, loose: bool) -> Form | None:
    return next(filter(None, map(_finished, _readings(text, loose=loose))), None)


def _ranged(text: str, loose: bool, depth: int) -> Form | None:
    for joint in islice(_RANGE.finditer(text), _MOST_JOINTS):
        before, between = re.subn(r"\bbetween ", "", text[: joint.start()])
        if joint[0] == " and " and not between:
            continue
        after = text[joint.end() :]
        end = _form(after, loose=loose, depth=depth + 1)
        if after.isdigit() and re.search(rf"{MONTH} \d\d?$", before):  # As in "March 3 to 5".
            end = Form(day=int(after))
        if not end:
            continue
        if not before and "-" not in joint[0]:
            return Form(until=end) if loose else None
        # In "3 to 5pm", the end vouches for the start.
        start = _single(before, loose or bool(re.fullmatch(r"(?:from )?\d\d?(?:th|st|nd|rd)?", before)))
        if start and (form := _joined(start, end, before)):
            return form
    return None


def _joined(start: Form, end: Form, written: str) -> Form | None:
    """What only the end says of the day, the zone or the repeat is said of the whole."""
    if start.clocks and end.day and not end.clocks and written.split()[-1].isdigit() and not start.has_day:
        start = Form(day=int(written.split()[-1]))  # As in "3 to 5 March".
    if end.every and not start.every:
        start = replace(start, every=end.every, interval=end.interval)
    if not start.has_day and start.has_clock and end.has_clock:
        fields = ("unit", "step", "year", "month", "day", "swappable", "weekdays", "nth", "feast", "toward")
        start = replace(start, **{name: getattr(end, name) for name in fields})
        end = Form(clocks=end.clocks, part=end.part, zone=end.zone, until=end.until)
    elif not start.has_date and (start.weekdays and end.unit in ("week", "month")):
        start = replace(start, unit=end.unit, step=end.step)
        end = end if end.weekdays else replace(end, unit="", step=0)
    elif start.day and not start.month and end.month and start.day <= end.day:
        start = replace(start, month=end.month, year=end.year)
    elif start.month and not start.year and end.year and start.month <= end.month:
        start = replace(start, year=end.year)
    is_alike = (start.has_clock and end.has_clock) or (end.has_day and (start.has_start or start.every))
    if not is_alike and not ((start.is_now or start.every) and end.has_clock):
        return None
    return replace(start, until=end, zone=start.zone or end.zone)


def _readings(text: str, *, loose: bool) -> Iterator[Fields]:
    """Each way to read the text with no field filled in two ways."""
    tried: set[tuple[int, frozenset[object]]] = set()

    def read_on(position: int, fields: Fields) -> Iterator[Fields]:
        if (state := (position, frozenset(fields.items()))) in tried:
            return
        tried.add(state)
        if position == len(text):
            yield fields
            return
        for phrase in PHRASES:
            match = phrase.pattern.match(text, position) if loose or phrase.stands_out else None
            try:
                more = phrase.fields(*match.groups()) if match else None
            except TimeError:  # In "7 30", 30 is no hour, and yet the two are a time.
                continue
            if match and more is not None and (merged := _merged(fields, more, match[0])) is not None:
                yield from read_on(match.end(), merged)

    return read_on(0, {})


def _name_what_cannot_be(text: str) -> None:
    """Raises TimeError for the likes of "25:00", which no model should be left to mend."""
    for word in re.finditer(r"(?<!\S)\S", text):
        for phrase in PHRASES:
            if phrase.stands_out and (match := phrase.pattern.match(text, word.start())):
                phrase.fields(*match.groups())
                break


def _merged(fields: Fields, more: Fields, words: str) -> Fields | None:
    """Only times of day make a list. A bare figure joins it after "and" alone."""
    if words.startswith("and ") and "clocks" not in fields:
        return None
    if "clocks" in fields and "clocks" in more and not words.strip().isdigit():
        clocks = fields["clocks"] + more["clocks"]
        return fields | {"clocks": clocks} if len(clocks) <= 6 else None
    return None if any(fields.get(name, value) != value for name, value in more.items()) else fields | more


def _finished(fields: Fields) -> Form | None:
    fields = dict(fields)
    is_plural = fields.pop("plural", False)
    is_weekly, is_run = fields.pop("weekly", False), fields.pop("run", False)
    form = Form(**fields)
    if form.edge > 0 and not form.has_clock and (form.unit == "day" or (form.weekdays and not form.nth)):
        form = replace(form, edge=0, clocks=(END_OF_DAY,))
    if form.every == "month" and form.toward < 0 and form.weekdays:  # "Monthly on the last Friday".
        form = replace(form, toward=0, nth=LAST)
    if form.reach and form.has_date:
        return None
    if is_plural and form.weekdays and not form.has_date:  # As in "Friday mornings".
        is_weekly = True
    if (is_weekly or (is_run and form.clocks)) and form.every in ("", "day"):
        form = replace(form, every="week")
    if is_run and not form.every and len(form.weekdays) > 1:
        last = Form(weekdays=form.weekdays[-1:])
        form = replace(form, weekdays=form.weekdays[:1], until=last)
    says_something = form.has_start or form.every or form.length or form.longer or form.all_day
    is_stray_zone = form.zone and not form.has_clock
    return form if says_something and not is_stray_zone else None
