"""Which table, if any, a question is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from mindloft.core.text import plural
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

    @property
    def origin(self) -> str:
        files = list(dict.fromkeys(part.file for part in self.parts))
        if len(self.parts) == 1:
            sheet = self.table.name
            return files[0] if files[0].startswith(sheet) else f"{files[0]} ({sheet})"
        return " and ".join(files) if len(files) <= 2 else plural(len(files), "file")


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
        if all(
            other.table.rows != each.table.rows for other in same
        ):  # A copy of a file must not count twice.
            same.append(each)
    candidates = [_candidate(question, _named(question, parts), today) for parts in groups.values()]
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


def _named(question: str, parts: list[StoredTable]) -> list[StoredTable]:
    names = [content_words(f"{part.file} {part.table.name}") for part in parts]
    telling = [(own - set.intersection(*names)) & content_words(question) for own in names]
    exact = [part for part in parts if "." in part.file and part.file.casefold() in question.casefold()]
    dated = any(column.type == "date" for column in parts[0].table.columns)
    by_word = [part for part, words in zip(parts, telling, strict=True) if words and not dated]
    return exact or by_word or parts


def _candidate(question: str, parts: list[StoredTable], today: date) -> Candidate:
    first = parts[0]
    table = Table(
        first.table.name,
        first.table.columns,
        [row for part in parts for row in part.table.rows],
        first.table.page,
    )
    return Candidate(parts, table, plan_question(question, table, first.file, today))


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
