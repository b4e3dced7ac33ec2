"""Which table, if any, a question is about."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from mindloft.core.text import plural
from mindloft.memory.periods import find_period
from mindloft.memory.tables.merging import merge
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.planner import Plan, plan_question
from mindloft.memory.tables.store import StoredTable
from mindloft.memory.words import content_words

_OF_A_PRICE = re.compile(
    r"how much (is|are|does|would|will|should|can)\b(?!.*\b(total|average|sum)\b)", re.IGNORECASE
)
"""Such as "How much is the rent?", which a lease answers better than a sum of payments."""
_OF_MINE = re.compile(r"\b(i|my|we|our|spent)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Candidate:
    parts: list[StoredTable]
    table: Table
    plan: Plan
    remark: str
    """On the rows that stand in more than one of the parts."""

    @property
    def origin(self) -> str:
        return origin_of(self.parts)


def origin_of(parts: Sequence[StoredTable]) -> str:
    files = list(dict.fromkeys(part.file for part in parts))
    if len(files) > 1:
        return " and ".join(files) if len(files) == 2 else plural(len(files), "file")
    sheets = list(dict.fromkeys(part.table.name for part in parts))
    if len(sheets) == 1 and files[0].startswith(sheets[0]):
        return files[0]
    return f"{files[0]} ({', '.join(sheets)})"


def choose_table(
    question: str, stored: Sequence[StoredTable], first_scope: str, today: date
) -> Candidate | None:
    """Tables with the same columns, such as monthly statements, count as one unless the question names one.

    Words that the plan cannot account for are allowed only in a plain question about money.
    """
    groups: dict[object, list[StoredTable]] = {}
    for each in stored:
        shape = tuple((column.name.casefold(), column.type, column.unit) for column in each.table.columns)
        same = groups.setdefault((each.scope == first_scope, shape), [])
        same.append(each)
    candidates = [
        _candidate(question, _without_copies(_named(question, parts, today)), today)
        for parts in groups.values()
    ]
    fitting = [each for each in candidates if _fits(question, each, first_scope)]
    return max(
        fitting,
        key=lambda c: (
            not c.plan.unknown,
            c.parts[0].scope == first_scope,
            c.plan.anchors,
            len(c.table.rows),
        ),
        default=None,
    )


def _without_copies(parts: list[StoredTable]) -> list[StoredTable]:
    kept: list[StoredTable] = []
    for part in parts:
        if not any(_is_copy(part, other) for other in kept):
            kept.append(part)
    return kept


def _is_copy(one: StoredTable, other: StoredTable) -> bool:
    """Equal sheets of one workbook are not copies: two months can have the same bills."""
    sheets = one.document_id == other.document_id and one.table.name != other.table.name
    return not sheets and one.table.rows == other.table.rows


def _named(question: str, parts: list[StoredTable], today: date) -> list[StoredTable]:
    names = [content_words(f"{part.file} {part.table.name}") for part in parts]
    exact = [part for part in parts if "." in part.file and part.file.casefold() in question.casefold()]
    asked = content_words(question) - set.intersection(*names)
    if any(column.type == "date" for column in parts[0].table.columns):
        asked = _sheet_words(question, asked, parts, today)
    by_word = [part for part, name in zip(parts, names, strict=True) if name & asked]
    return [part for part in by_word if part in exact] or exact or by_word or parts


def _sheet_words(question: str, asked: set[str], parts: list[StoredTable], today: date) -> set[str]:
    """With dates, a word picks a table only if it names a workbook's sheet and no period or cell."""
    files = Counter(part.document_id for part in parts)
    sheets = " ".join(part.table.name for part in parts if part.document_id and files[part.document_id] > 1)
    period = find_period(question, today, today)
    named = asked & content_words(sheets) - content_words(period.phrase if period else "")
    if not named:
        return named
    cells = {cell for part in parts for row in part.table.rows for cell in row}
    return named - content_words(" ".join(cells))


def _candidate(question: str, parts: list[StoredTable], today: date) -> Candidate:
    first = parts[0]
    rows, remark = merge([part.table for part in parts])
    table = Table(first.table.name, first.table.columns, rows, first.table.page)
    return Candidate(parts, table, plan_question(question, table, first.file, today), remark)


def _fits(question: str, candidate: Candidate, first_scope: str) -> bool:
    plan = candidate.plan
    pointed_at = candidate.parts[0].scope == first_scope or plan.names_table
    if plan.operation is None or (_OF_A_PRICE.match(question) and not (pointed_at or plan.mentioned)):
        return False
    about_money = plan.measure is not None and bool(plan.direction)
    if plan.unknown:
        return (
            about_money
            and plan.operation in ("sum", "average")
            and bool(pointed_at or _OF_MINE.search(question))
        )
    return bool(
        plan.anchors
        or about_money
        or pointed_at
        or plan.period
        or plan.group
        or plan.comparisons
        or plan.of_rows
    )
