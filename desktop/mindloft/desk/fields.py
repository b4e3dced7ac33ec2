"""Fields of a document: what a model is asked, and how what it copied is found again and typed."""

import functools
import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from mindloft.core.language import NAMES
from mindloft.core.prompts import opening
from mindloft.core.text import fold
from mindloft.foundation.engine import Shape
from mindloft.foundation.notation import literally
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.tables.values import parse_date, parse_number

_START, _END = 1400, 700
"""Characters of a long document. Names and dates stand at the top, and totals at the bottom."""
_ABSENT, _FIELD_TOKENS = "-", 48
_MOST_WORDS_IN_A_DATE = 3
_IN_FIGURES = re.compile(r"(?<![\d.])(\d{4}([./-])\d\d?\2\d\d?|\d\d?([./-])\d\d?\3(\d{4}|\d\d))(?!\d)")
_IN_WORDS = re.compile(
    r"\b(?:(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -]?(?:de |of )?(?P<month>[^\W\d]{3,10})\.?"
    r"|(?P<month_first>[^\W\d]{3,10})\.? (?P<day_second>\d\d?)(?:st|nd|rd|th)?)"
    r",?[ -]?(?:de )?(?P<year>\d{4}|\d\d(?![\d:.]))"
)
_US_MONEY = re.compile(r"(?<![A-Z])\$|\bUSD\b|\b[A-Z]{2},? \d{5}\b")
_OTHER_DOLLARS = re.compile(r"\b(AUD|NZD|SGD|MXN|ABN|GST)\b")


class Cell(Struct, frozen=True):
    text: str
    kind: Literal["text", "number", "date"] = "text"
    page: int = 1
    doubt: str = ""


class Reading(Struct, frozen=True):
    file: str
    cells: list[Cell]


async def read_fields(
    pages: Sequence[str], names: Sequence[str], scheduler: Scheduler, caller: Caller
) -> list[Cell]:
    text = re.sub(
        r"([ .=_*-])\1{2,}", " ", "\n".join(filter(None, map(str.strip, "\n".join(pages).splitlines())))
    )
    if not text:
        return [Cell("", doubt="It holds no text.") for _ in names]
    if len(text) > _START + _END:
        text = f"{text[:_START]}\n…\n{text[-_END:]}"
    shape = Shape(pattern=r"\n".join(rf"{literally(name)}: [^\n]{{1,80}}" for name in names))

    async def ask(assignment: Assignment) -> str:
        asked = f"{text}\n\nFields: {', '.join(names)}"
        return await assignment.complete(opening("reading.fields"), asked, shape, _FIELD_TOKENS * len(names))

    return cells(await scheduler.run(Task.ACT, caller, ask), names, pages)


def cells(said: str, names: Sequence[str], pages: Sequence[str]) -> list[Cell]:
    lines = (line.partition(": ") for line in said.splitlines())
    values = {fold(name.strip("-* ")): value.strip("* ") for name, _, value in lines}
    return [_cell(values.get(fold(name), _ABSENT), pages) for name in names]


def _cell(value: str, pages: Sequence[str]) -> Cell:
    if value in ("", _ABSENT):
        return Cell("", doubt="Not found.")
    found = [number for number, page in enumerate(pages, 1) if _bare(value) in _bare(page)]
    page, doubt = (found[0], "") if found else (1, "These words do not stand in the file.")
    whole = "\n".join(pages)
    days = list(dates_in(value, day_first=_puts_day_first(whole)))
    if days and len(re.findall(r"[^\W\d]{3,}", value)) <= _MOST_WORDS_IN_A_DATE:
        if days[0] in dates_in(whole, day_first=_puts_day_first(whole)):
            doubt = ""
        if (
            len({*dates_in(value, day_first=True), *dates_in(value, day_first=False)}) > 1
            and "." not in value
        ):
            doubt = doubt or f"It says {value}, so day and month may be the other way round."
        return Cell(days[0].isoformat(), "date", page, doubt)
    number = parse_number(value, "," if re.search(r",\d\d?(?!\d)", value) else ".")
    if number is not None and "%" not in value and not re.match(r"0\d|\+|\d{16}", value):
        return Cell(f"{number:f}", "number", page, doubt)
    return Cell(value, "text", page, doubt)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _puts_day_first(text: str) -> bool:
    """Another date may show it. Failing that, American money or a ZIP code does."""
    written = [match[0] for match in _IN_FIGURES.finditer(text)]
    counts = {order: sum(bool(parse_date(day, order)) for day in written) for order in (True, False)}
    if counts[True] != counts[False]:
        return counts[True] > counts[False]
    return not _US_MONEY.search(text) or bool(_OTHER_DOLLARS.search(text))


def first_date(text: str) -> date | None:
    return next(dates_in(text, day_first=_puts_day_first(text)), None)


def dates_in(text: str, *, day_first: bool) -> Iterator[date]:
    """In figures, or with the month's name in one of the six languages."""
    found = {}
    for match in _IN_FIGURES.finditer(text):
        found[match.start()] = parse_date(match[0], day_first) or parse_date(match[0], not day_first)
    for start in (word.start() for word in re.finditer(r"\w+", text)):
        if (named := _IN_WORDS.match(text, start)) and (
            month := _months().get(fold(named["month"] or named["month_first"]))
        ):
            found[start] = parse_date(f"{named['day'] or named['day_second']}.{month}.{named['year']}")
    return (day for _, day in sorted(found.items()) if day)


@functools.cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        fold(name).rstrip("."): number
        for language in NAMES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
