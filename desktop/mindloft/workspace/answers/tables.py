"""Questions over a table. Code computes every figure."""

import asyncio
import re
import time
from dataclasses import dataclass
from datetime import date

from mindloft.core.errors import ModelUnavailableError
from mindloft.core.events import Step
from mindloft.core.text import literal, plural
from mindloft.core.widgets import Source
from mindloft.foundation.scheduler import Question, Scheduler
from mindloft.memory.documents.store import Documents
from mindloft.memory.scopes import of_chat
from mindloft.memory.tables.apart import calculate
from mindloft.memory.tables.choosing import Candidate, choose_table
from mindloft.memory.tables.planner import Match, sounds_like_a_calculation
from mindloft.memory.tables.store import Tables
from mindloft.memory.words import sentences, stems
from mindloft.workspace.answers.totals import Computed, Totals
from mindloft.workspace.situation import Situation

_MOST_CATEGORIES = 20
_LONGEST_QUESTION = 300


@dataclass(frozen=True)
class Unmatched:
    """A question about a table, with words that fit nothing in it."""

    words: str


@dataclass(frozen=True)
class TableQuestions:
    tables: Tables
    documents: Documents
    scheduler: Scheduler

    async def choose(self, situation: Situation, question: str) -> Candidate | None:
        if len(question) > _LONGEST_QUESTION or not sounds_like_a_calculation(question):
            return None
        if not (stored := await self.tables.visible(situation.scopes)):
            return None
        return await asyncio.to_thread(
            choose_table, question, stored, of_chat(situation.chat_id), date.today()
        )

    async def answer(
        self, situation: Situation, question: str, chosen: Candidate | None
    ) -> Computed | Unmatched | None:
        """A total over many small files comes before a table that fits the question only loosely."""
        started = time.perf_counter()
        loose = not chosen or chosen.plan.unknown or not chosen.plan.anchors
        short = len(question) <= _LONGEST_QUESTION
        if loose and short and (total := await Totals(self.documents).compute(situation, question)):
            return total
        if not chosen:
            return None
        if chosen.plan.unknown and not await self._match_category(situation, chosen):
            return Unmatched(
                f"I could not match “{literal(' '.join(chosen.plan.unknown))}” to anything in "
                f"{literal(chosen.origin)}, so I computed nothing. What is it called there?"
            )
        computed = await asyncio.to_thread(calculate, chosen)
        detail = f"{plural(len(computed.rows), 'row')} of {chosen.origin}"
        situation.turn.emit(Step("computed", detail, time.perf_counter() - started))
        sources = []
        for part in chosen.parts:
            if part.document_id and (pages := await self.documents.pages(part.document_id, part.table.page)):
                row = next((row for row in computed.rows if row in part.table.rows), part.table.rows[0])
                sources.append(Source(part.file, part.table.page, _line_of(pages[0], row), part.document_id))
        return Computed(computed.text, tuple(computed.widgets), tuple(sources))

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


def _line_of(page: str, row: list[str]) -> str:
    """The page's own line for a row, whose cells may have been respelled."""
    wanted = set(stems(" ".join(row)))
    return max(sentences(page[:200_000]), key=lambda line: len(wanted.intersection(stems(line))), default="")
