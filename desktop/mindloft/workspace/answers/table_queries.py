"""Having a model write the query for a question."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from mindloft.core.events import Progress, Step
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.tables.grammar import NO_QUERY, for_listing, for_statement
from mindloft.memory.tables.guessing import NameGuesser
from mindloft.memory.tables.sql import quoted
from mindloft.memory.tables.statement import extra_fields
from mindloft.memory.tables.views import Field, View
from mindloft.memory.words import STOP_WORDS, content_words
from mindloft.workspace.answers.table_choice import earlier_query, query_behind
from mindloft.workspace.answers.totals import GENERIC
from mindloft.workspace.situation import Situation

_QUERY_TOKENS = 120
_LONGEST_NAME, _MOST_MARKS = 4, 6
_NO_NAMES = GENERIC | content_words("debit credit spend spent spending purchase payment")
"""These say only which way money went, which a column already does."""
_SAMPLES, _SAMPLE_CHARACTERS, _CELL_CHARACTERS = 2, 30, 50
_MOST_CELLS = 4
_FEWEST_IN_PROSE = 3
"""A long remark shares a word or two with any question, and a model would then filter by it."""
_BOLD_OR_BULLET = re.compile(r"^- ([^:\n]+):|\*\*([^\d*][^*]*)\*\*", re.MULTILINE)


@dataclass(frozen=True)
class QueryWriter(NameGuesser):
    scheduler: Scheduler
    situation: Situation

    async def write(self, question: str, view: View, failure: str = "") -> str:
        """Empty if the model finds that the table has no part in it. ``failure`` tells of a first try."""
        widget = earlier_query(self.situation)
        is_same = widget and (view.is_statement or view.tables[0].id in widget.tables)
        earlier = self._earlier() if is_same and question == self.situation.text else []
        names, figures = _names_in(question, earlier), _figures_in(" ".join([question, *earlier]))
        if view.is_statement:
            extras = extra_fields(view)
            lines = [f"More columns: {', '.join(extras)}"] if extras else []
            lines += [*earlier, f"Now: {question}" if earlier else question]
            name, pattern = "statement", for_statement(extras, [*names, "salary"], figures)
        else:
            named = named_cells(question, view)
            cells = "; ".join(f"{name} {quoted(cell)}" for name, cell in named)
            names += [*(cell.strip("%") for _, cell in named), *_marks(view)]
            lines = [*_described(view), *earlier, f"Cells: {cells}" if cells else "", f"Question: {question}"]
            name, pattern = (
                "listing",
                for_listing(view, names, figures, may_decline=not named and not failure),
            )
        self.situation.turn.emit(Progress("Writing a query"))
        written = await self._complete(
            name, "\n".join(filter(None, [*lines, failure])), pattern, _QUERY_TOKENS
        )
        return "" if written.startswith(NO_QUERY) else written

    def mentioned(self, question: str) -> str:
        """The question, and what the queries and answers just before it named."""
        return "\n".join([question, *self._earlier()])

    async def _complete(self, name: str, text: str, pattern: str, tokens: int) -> str:
        started, turn = time.perf_counter(), self.situation.turn

        async def ask(assignment: Assignment) -> str:
            turn.credit(assignment.model)
            return await assignment.complete(opening(f"tables.{name}"), text, Shape(pattern=pattern), tokens)

        written = await self.scheduler.run(Task.ACT, self.situation.caller, ask)
        step = (
            ("matched", "a word to the table's names")
            if name in ("picking", "sorting")
            else ("wrote", "a query")
        )
        turn.emit(Step(*step, time.perf_counter() - started))
        return written

    def _earlier(self) -> list[str]:
        """The last two queries. Of the last answer only its names are shown: "the top one" may mean one."""
        lines: list[str] = []
        for asked, reply in reversed(list(pairwise(self.situation.recent[-4:]))[::2]):
            if not (widget := query_behind(reply)):
                break
            own = [f"Earlier: {shorten(asked.text, 160)}", widget.query]
            names = [bullet or bold for bullet, bold in _BOLD_OR_BULLET.findall(reply.text)]
            if not lines and names:
                own.append(f"Answer: {shorten(', '.join(names[:5]), 100)}")
            lines = own + lines
        return lines


def _names_in(question: str, earlier: Sequence[str]) -> list[str]:
    """The runs of words that could be looked for in the rows."""
    names = [name for line in earlier for name in re.findall(r"'([^'\n]+)'", line)]
    answers = [line.removeprefix("Answer: ") for line in earlier if line.startswith("Answer: ")]
    names += [name for line in answers for name in line.split(", ")]
    own = [word.strip('.,;:!?"“”()') for word in question.lower().split()]
    for start in range(len(own)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(own)) + 1):
            run = own[start:end]
            if content_words(" ".join(run)) - _NO_NAMES and run[-1] not in STOP_WORDS:
                names.append(" ".join(run))
    return list(dict.fromkeys(names))


def _figures_in(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text))


def _marks(view: View) -> list[str]:
    """What a question refers to in words of its own: "Yes", "Lost", or the W that starts "W 21:7"."""
    marks = []
    for field in view.fields.values():
        starts = {cell.split()[0] for cell in field.cells if cell.strip()}
        if len(field.cells) <= _MOST_MARKS and len(field.cells) < view.count:
            marks += [cell for cell in field.cells if len(cell) <= _SAMPLE_CHARACTERS]
        elif len(starts) <= _MOST_MARKS:
            marks += sorted(starts)
    return marks


def _described(view: View) -> list[str]:
    lines = [f"Table t, {view.count} rows"]
    own = view.tables[0].table
    positions = {column.name: position for position, column in enumerate(own.columns)}
    for name in view.listed:
        field = view.fields[name]
        cells = (
            [row[positions[field.label]] for row in own.rows[:5]] if field.label in positions else field.cells
        )
        samples = list(dict.fromkeys(filter(None, [*cells, *field.cells])))[:_SAMPLES]
        is_long = any(len(cell) > _SAMPLE_CHARACTERS for cell in samples)
        lines.append(
            f"{name}: {', '.join(_sample(field, cell) for cell in samples[: 1 if is_long else None])}"
        )
    return lines


def _sample(field: Field, cell: str) -> str:
    return cell if field.kind == "number" else quoted(shorten(cell, _SAMPLE_CHARACTERS))


def named_cells(question: str, view: View) -> list[tuple[str, str]]:
    """The cells that share most with the question, by field.

    Where several share the same words, or the cell is long, it is just those words, as a pattern for LIKE.
    """
    asked = content_words(question)
    labels = content_words(" ".join(field.label for field in view.fields.values()))
    sharing: dict[tuple[str, frozenset[str]], list[str]] = {}
    for name in view.listed:
        for cell in view.fields[name].cells:
            own = content_words(cell)
            shared = frozenset(own & asked)
            telling = [word for word in shared - labels - GENERIC if word.isalpha()]
            needed = _FEWEST_IN_PROSE if len(cell) > _CELL_CHARACTERS else 1
            if (shared - GENERIC and shared == own) or len(telling) >= needed:
                sharing.setdefault((name, shared), []).append(cell)
    found: list[tuple[str, str]] = []
    covered: list[frozenset[str]] = []
    for (name, shared), cells in sorted(sharing.items(), key=lambda entry: -len(entry[0][1])):
        if any(shared < other for other in covered):
            continue
        cell = min(cells, key=len)
        is_whole = content_words(cell) == shared
        if len(cell) > _CELL_CHARACTERS or (len(cells) > 1 and not is_whole):
            kept = dict.fromkeys(word.strip(",.;()") for word in cell.split() if content_words(word) & shared)
            cell = f"%{' '.join(kept)[:_CELL_CHARACTERS]}%"
        found.append((name, cell))
        covered.append(shared)
    return found[:_MOST_CELLS]
