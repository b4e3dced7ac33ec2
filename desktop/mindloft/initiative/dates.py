"""Deadlines in documents and memories: a date to come, or a notice period that counts back from one."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from itertools import pairwise

from msgspec import structs

from mindloft.core.clock import local_time
from mindloft.core.text import shorten
from mindloft.initiative.judge import Judge
from mindloft.initiative.leads import Lead, task_suggestion
from mindloft.initiative.suggestions import Suggestion, digest
from mindloft.memory.documents.store import Document, Documents
from mindloft.memory.memories import Memory
from mindloft.memory.readers.formats import is_sheet
from mindloft.memory.words import sentences
from mindloft.times.days import days_of
from mindloft.times.form import Form, Span, TimeError
from mindloft.times.notation import find_all
from mindloft.times.vocabulary import MONTH, SPAN, in_figures, span_of

_FURTHEST, _LATELY = timedelta(days=400), timedelta(days=120)
_MOST_DATES, _MOST_RULES, _MOST_OFFERED = 12, 4, 6
_READ_CHARACTERS, _LONGEST_QUOTE, _LONGEST_OPENING = 200_000, 500, 70
_MAY_HOLD_A_DATE = re.compile(rf"\b{MONTH}|\d[-/.]\d\d?[-/.]\d", re.IGNORECASE)


@dataclass(frozen=True)
class Dated:
    day: date
    sentence: str
    page: int = 0
    sequel: str = ""
    """The next sentence, which may take this one back."""


@dataclass(frozen=True)
class Dates:
    documents: Documents
    judge: Judge

    def leads(self, documents: Sequence[Document], memories: Sequence[Memory]) -> Iterator[Lead]:
        for memory in memories:
            yield Lead(digest("memory", memory.id, memory.text), partial(self._in_memory, memory))
        for document in sorted(documents, key=lambda document: -document.added_at):
            if document.state == "ready" and not is_sheet(document.name):
                yield Lead(
                    digest("document", document.id, document.stamp), partial(self._in_document, document)
                )

    async def _in_memory(self, memory: Memory) -> list[Suggestion]:
        days = _days_in(memory.text, local_time(memory.at).date(), is_spoken=True)
        dated = [Dated(day, memory.text) for day in days[:1]]
        found = await self._judged(dated, "The user said", "What you told me")
        return [structs.replace(suggestion, memory_id=memory.id) for suggestion in found]

    async def _in_document(self, document: Document) -> list[Suggestion]:
        pages = await self.documents.pages(document.id)
        dated, rules = await asyncio.to_thread(_read, pages, date.fromtimestamp(document.added_at))
        for rule, span in rules if dated else ():
            offered = dated[:_MOST_OFFERED]
            chosen = await self.judge.counts_back_from(rule.sentence, [one.sentence for one in offered])
            if chosen is not None and (day := offered[chosen].day - span.on_calendar) >= date.today():
                dated.append(replace(rule, day=day, sentence=f"{rule.sentence} … {offered[chosen].sentence}"))
        opening = shorten(pages[0].strip().partition("\n")[0].lstrip("# "), _LONGEST_OPENING) if pages else ""
        found = await self._judged(
            dated, f"{document.name} ({opening})", document.name, is_paged=len(pages) > 1
        )
        return [structs.replace(suggestion, document_id=document.id) for suggestion in found]

    async def _judged(
        self, dated: Sequence[Dated], heading: str, source: str, *, is_paged: bool = False
    ) -> list[Suggestion]:
        found: dict[date, Suggestion] = {}
        for one in dated:
            if one.day not in found and (
                task := await self.judge.task_in(heading, f"{one.sentence} {one.sequel}")
            ):
                cited = f"{source}, p. {one.page}" if is_paged else source
                quote = shorten(one.sentence, _LONGEST_QUOTE)
                found[one.day] = task_suggestion(self.judge.agent.id, "date", task, one.day, quote, cited)
        return list(found.values())


def _read(pages: Sequence[str], written: date) -> tuple[list[Dated], list[tuple[Dated, Span]]]:
    """The sentences with a date to come, the soonest first, and those with a length of a week or more."""
    dated, rules, left = [], [], _READ_CHARACTERS
    for number, page in enumerate(pages, 1):
        for sentence, sequel in pairwise([*sentences(page[: max(left, 0)]), ""]):
            has_date = _MAY_HOLD_A_DATE.search(sentence)
            days = _days_in(sentence, written, is_spoken=False) if has_date else []
            dated += [Dated(day, sentence, number, sequel) for day in days[:1]]
            length = re.search(rf"\b{SPAN}", in_figures(re.sub(r"\(\d+\) ", "", sentence.lower())))
            if length and not days and ((span := span_of(length[0])).months or span.days >= 7):
                rules.append((Dated(written, sentence, number), span))
        left -= len(page)
    return sorted(dated, key=lambda one: one.day)[:_MOST_DATES], rules[:_MOST_RULES]


def _days_in(sentence: str, written: date, *, is_spoken: bool) -> list[date]:
    """A document's "Friday" cannot be placed, since nobody knows when it was written. A memory's can."""
    days, today = [], date.today()
    for found in find_all(sentence):
        form = found.form
        is_one_day = bool(form.day and form.month) or (is_spoken and _names_a_day(form))
        if is_one_day and form.every in ("", "year"):
            with suppress(TimeError):
                days.append(
                    days_of(form, written, near=written if is_spoken else written - _LATELY)[
                        1 if form.until else 0
                    ]
                )
    return [day for day in days if today <= day <= today + _FURTHEST]


def _names_a_day(form: Form) -> bool:
    return bool(
        form.day
        or form.weekdays
        or form.feast
        or form.edge
        or form.unit == "day"
        or (form.shift and form.shift.has_days)
    )
