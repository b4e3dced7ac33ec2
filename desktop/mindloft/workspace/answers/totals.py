"""A total over many small files. Search would find a few of them and miss the rest, so all are looked at."""

import re
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from mindloft.core.events import Step
from mindloft.core.text import literal, plural
from mindloft.core.widgets import Source, TableWidget, Widget
from mindloft.memory.documents.amounts import find_amount
from mindloft.memory.documents.store import Document, Documents
from mindloft.memory.readers.formats import is_sheet
from mindloft.memory.scopes import of_chat
from mindloft.memory.tables.values import format_number
from mindloft.memory.words import content_words, stems, words
from mindloft.workspace.situation import Situation

TOTAL = re.compile(
    r"\b(total|sum|add(?:ed)? (?:\w+ ){0,3}up|altogether|in all|combined|all together)\b", re.IGNORECASE
)
_OF_SEVERAL = re.compile(
    r"\b(all|across|these|every|each|altogether|combined|add|sum|in total)\b", re.IGNORECASE
)
GENERIC = content_words(
    "number address amount bank statement account table sheet spreadsheet file csv xlsx pdf data row record "
    "entry transaction item money value time times overall everything single listed made make go "
    "went was between group grouped sorted split calculate compute work find get got need want "
    "only whole shop buy card attached dollar euro pound column there per every document thing "
    "ever far period across monthly yearly than more appear anything else total"
)
"""Stop words of questions about figures: none tells one file from another."""
_TOTAL_WORDS = content_words(
    "total sum add added altogether combined together spend spent pay paid cost owe due come folder "
    "billed charged grand"
)
_PAPERWORK = content_words("invoice receipt bill expense order purchase payment note")
_SMALL_FILE_CHARACTERS = 8000
_MOST_NAMED = 10

Small = tuple[Document, list[str]]


@dataclass(frozen=True)
class Computed:
    """A figure in code's words, with the rows behind it."""

    text: str
    widgets: tuple[Widget, ...]
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Unmatched:
    """A question about a table that got no figure, with the reason."""

    words: str


def files_meant(question: str, small: list[Small]) -> list[Small]:
    """Those with every telling word. "The total on the Acme invoice" is about one file, and gets none."""
    counted = re.sub(r"\b(all|the|these|my) \d{1,3} (?=\w+s\b)", r"\1 ", question, flags=re.IGNORECASE)
    subject = content_words(counted) - GENERIC - _TOTAL_WORDS
    if subject and not _OF_SEVERAL.search(question) and subject <= set(words(question)):
        return []
    known = [
        set(stems(f"{each.name} {Path(each.path).parent.name} {' '.join(pages)}")) for each, pages in small
    ]
    if not any(subject <= own for own in known):
        subject -= _PAPERWORK  # People call receipts invoices, and the other way round.
    return [each for each, own in zip(small, known, strict=True) if subject <= own]


def names_paperwork(question: str) -> bool:
    return bool(content_words(question) & _PAPERWORK)


@dataclass(frozen=True)
class Totals:
    documents: Documents

    async def compute(self, situation: Situation, question: str) -> Computed | None:
        if not TOTAL.search(question):
            return None
        started, emit = time.perf_counter(), situation.turn.emit
        scopes = [of_chat(situation.chat_id)] if situation.attached else situation.scopes
        small = await self.documents.short_texts(scopes, _SMALL_FILE_CHARACTERS)
        matching = files_meant(question, [entry for entry in small if not is_sheet(entry[0].name)])
        amounts = [(document, find_amount(pages)) for document, pages in matching]
        found = [(document, amount) for document, amount in amounts if amount]
        if len(found) < 2:
            return None
        sums: dict[str, Decimal] = {}
        for _, amount in found:
            sums[amount.unit] = sums.get(amount.unit, 0) + amount.value
        sources = tuple(
            Source(document.name, amount.page, amount.quote, document.id) for document, amount in found
        )
        rows = [[each.name, format_number(amount.value, amount.unit), amount.quote] for each, amount in found]
        table = TableWidget.of("The amount in each file", ["File", "Amount", "Found in"], rows)
        emit(Step("computed", plural(len(found), "file"), time.perf_counter() - started))
        total = " plus ".join(f"**{format_number(value, unit)}**" for unit, value in sums.items())
        text = f"The total is {total}, from {len(found)} of {plural(len(amounts), 'matching file')}."
        if missed := [literal(document.name) for document, amount in amounts if not amount]:
            text += f" No single amount was found in {', '.join(missed[:_MOST_NAMED])}."
        return Computed(text, (table,), sources)
