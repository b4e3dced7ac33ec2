"""Questions over a table, and totals over many small files. Code computes every figure."""

import asyncio
import re
import time
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from mindloft.core.errors import ModelUnavailableError
from mindloft.core.events import Cited, Shown, Step
from mindloft.core.text import plural
from mindloft.core.widgets import Source, TableWidget
from mindloft.foundation.scheduler import Question, Scheduler
from mindloft.memory.documents.amounts import find_amount
from mindloft.memory.documents.store import Documents
from mindloft.memory.scopes import of_chat
from mindloft.memory.tables.choosing import Candidate, choose_table
from mindloft.memory.tables.compute import Calculation
from mindloft.memory.tables.planner import GENERIC, Match, sounds_like_a_calculation
from mindloft.memory.tables.store import Tables
from mindloft.memory.tables.values import format_number
from mindloft.memory.words import content_words, sentences, stems
from mindloft.workspace.situation import Situation, literal

ROUTE = "documents"
_MOST_CATEGORIES = 20
_SMALL_FILE_CHARACTERS = 8000
_TOTAL = re.compile(
    r"\b(total|sum|add(?:ed)? (?:\w+ ){0,3}up|altogether|in all|combined|all together)\b", re.IGNORECASE
)
_TOTAL_WORDS = content_words(
    "total sum add added altogether combined together spend spent pay paid cost owe due come folder "
    "billed charged grand"
)


@dataclass(frozen=True)
class Tabular:
    tables: Tables
    documents: Documents
    scheduler: Scheduler

    async def take(self, situation: Situation) -> bool:
        question = situation.text
        if len(question) > 300 or not sounds_like_a_calculation(question):
            return False
        started = time.perf_counter()
        stored = await self.tables.visible(situation.scopes)
        first = of_chat(situation.chat_id)
        chosen = (
            await asyncio.to_thread(choose_table, question, stored, first, date.today()) if stored else None
        )
        if (not chosen or chosen.plan.unknown or not chosen.plan.anchors) and await self._total_of_files(
            situation
        ):
            return True
        if not chosen or (chosen.plan.unknown and not await self._match_category(situation, chosen)):
            return False
        computed = await asyncio.to_thread(Calculation(chosen.plan, chosen.table, literal(chosen.origin)).run)
        situation.turn.emit(
            Step(
                "computed",
                f"{plural(len(computed.rows), 'row')} of {chosen.origin}",
                time.perf_counter() - started,
            )
        )
        for widget in computed.widgets:
            situation.turn.emit(Shown(widget))
        for part in chosen.parts:
            if part.document_id and (pages := await self.documents.pages(part.document_id, part.table.page)):
                quote = _line_of(
                    pages[0],
                    next((row for row in computed.rows if row in part.table.rows), part.table.rows[0]),
                )
                situation.turn.emit(Cited(Source(part.file, part.table.page, quote, part.document_id)))
        return situation.answer(ROUTE, computed.text)

    async def _match_category(self, situation: Situation, chosen: Candidate) -> bool:
        """Ask the model which category a word such as "food" means. The answer says which it picked."""
        plan, table = chosen.plan, chosen.table
        distinct = {
            n: sorted({row[n] for row in table.rows} - {""})
            for n, c in enumerate(table.columns)
            if c.type == "text"
        }
        named = [
            n
            for n, cells in distinct.items()
            if 1 < len(cells) <= _MOST_CATEGORIES
            and re.search("categ|type|kind|group", table.columns[n].name.lower())
        ]
        if not named or len(plan.unknown) > 2:
            return False
        options = distinct[named[0]]
        question = Question(
            "Under which heading would the spending in the message be filed?", [*options, "Unlisted"]
        )
        try:
            choice = await self.scheduler.choose(situation.caller, question, " ".join(plan.unknown))
        except ModelUnavailableError:
            return False
        if choice is None or choice not in options:
            return False
        plan.matches.append(Match(named[0], {choice}, [choice]))
        return True

    async def _total_of_files(self, situation: Situation) -> bool:
        """Search would find a few of the files and miss the rest, so every small file is looked at."""
        if not _TOTAL.search(situation.text):
            return False
        started = time.perf_counter()
        small = await self.documents.short_texts(
            [of_chat(situation.chat_id)] if len(situation.attached) > 1 else situation.scopes,
            _SMALL_FILE_CHARACTERS,
        )
        asked = content_words(situation.text) - GENERIC - _TOTAL_WORDS
        subject = {
            word
            for word in asked
            if not (
                word.isdigit()
                and len(word) < 4
                and re.search(rf"\b(all|the|these|my) {word} \w+s\b", situation.text)
            )
        }
        matching = [
            (d, pages)
            for d, pages in small
            if subject <= set(stems(f"{d.name} {d.folder or ''} {' '.join(pages)}"))
        ]
        amounts = [(document, find_amount(pages)) for document, pages in matching]
        found = [(document, amount) for document, amount in amounts if amount]
        if len(found) < 2:
            return False
        units = list(dict.fromkeys(amount.unit for _, amount in found))
        totals = [
            format_number(sum((a.value for _, a in found if a.unit == unit), Decimal(0)), unit)
            for unit in units
        ]
        missed = [literal(document.name) for document, amount in amounts if not amount]
        text = (
            f"The total is **{'** plus **'.join(totals)}**, from {len(found)} of "
            f"{plural(len(amounts), 'matching file')}."
        )
        text += f" No single amount was found in {', '.join(missed[:10])}." * bool(missed)
        situation.turn.emit(Step("computed", plural(len(found), "file"), time.perf_counter() - started))
        rows = [
            [document.name, format_number(amount.value, amount.unit), amount.quote]
            for document, amount in found
        ]
        situation.turn.emit(
            Shown(
                TableWidget.of(
                    f"The amount in each of {plural(len(found), 'file')}",
                    ["File", "Amount", "Found in"],
                    rows,
                )
            )
        )
        for document, amount in found:
            situation.turn.emit(Cited(Source(document.name, amount.page, amount.quote, document.id)))
        return situation.answer(ROUTE, text)


def _line_of(page: str, row: list[str]) -> str:
    """The page's own line for a row, whose cells may have been respelled."""
    wanted = set(stems(" ".join(row)))
    return max(sentences(page[:200_000]), key=lambda line: len(wanted.intersection(stems(line))), default="")
