"""Spending that is over a limit which the user set, in a memory or in one of the agent's drives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import cast

from mindloft.core.calls import Invocation
from mindloft.initiative.judge import Budget, Judge
from mindloft.initiative.leads import Lead
from mindloft.initiative.suggestions import Suggestion, digest
from mindloft.memory.long_term import LongTerm
from mindloft.memory.memories import Memory
from mindloft.memory.tables.store import StoredTable
from mindloft.times.days import Days, around
from mindloft.times.form import Unit
from mindloft.workspace.verify.figures import figures_in

_LEAST = 10
_RECENT, _SHOWN_FOR = timedelta(days=35), timedelta(days=14)


@dataclass(frozen=True)
class Spent:
    amount: Decimal
    currency: str
    days: Days
    source: str


@dataclass(frozen=True)
class Budgets:
    long_term: LongTerm
    judge: Judge
    statements: Sequence[StoredTable]

    def leads(self, memories: Sequence[Memory]) -> Iterator[Lead]:
        """Each is checked again whenever a statement is added or read anew."""
        said = [(memory.text, memory.id) for memory in memories]
        tables = sorted(stored.id for stored in self.statements)
        for text, memory_id in (
            (*said, *((drive, None) for drive in self.judge.agent.drives)) if tables else ()
        ):
            if any(Decimal(figure) >= _LEAST for figure in figures_in(text)):
                yield Lead(digest("budget", text, *tables), partial(self._check, text, memory_id))

    async def _check(self, text: str, memory_id: str | None) -> list[Suggestion]:
        budget = await self.judge.budget_in(text)
        spent = await self._spent(budget) if budget else None
        if not budget or not spent or spent.amount <= budget.limit:
            return []
        first, now = spent.days[0], datetime.now()
        period = {
            "week": f"the week of {first.day} {first:%B}",
            "month": f"{first:%B}",
            "year": str(first.year),
        }[budget.period]
        amount, limit = f"{spent.currency}{spent.amount:,.2f}", f"{spent.currency}{budget.limit:,}"
        suggestion = Suggestion(
            digest("budget", text, first),
            self.judge.agent.id,
            "budget",
            f"You spent {amount} on {budget.category} in {period}, over your limit of {limit}",
            text,
            spent.source,
            "Add a look at it to my list",
            (
                Invocation(
                    "add_todo", {"items": [f"Go through my spending on {budget.category} in {period}"]}
                ),
            ),
            now.timestamp(),
            (now + _SHOWN_FOR).timestamp(),
            memory_id=memory_id,
        )
        return [suggestion]

    async def _spent(self, budget: Budget) -> Spent | None:
        """In the latest period that the statements reach, over all accounts, in the commonest currency."""
        from mindloft.memory.tables.accounts import as_accounts
        from mindloft.memory.tables.compiling import Compiler
        from mindloft.memory.tables.computing import compute
        from mindloft.memory.tables.sql import quoted
        from mindloft.memory.tables.statement import statement_view
        from mindloft.memory.tables.syntax import parse
        from mindloft.memory.tables.terms import settle_terms
        from mindloft.memory.tables.views import in_one_currency, stacked

        runner, today = self.long_term.runner, date.today()
        views = [await statement_view(runner, stored, ()) for stored in self.statements]
        recent = [
            view for view in await as_accounts(runner, views) if view.days and view.days[1] > today - _RECENT
        ]
        if not recent:
            return None
        view = stacked(recent) if recent[1:] else recent[0]
        view = in_one_currency(view, view.currencies[0]) if view.currencies else view
        first, last = around(min(view.days[1], today) if view.days else today, cast("Unit", budget.period))
        where = f"category = {quoted(budget.category)} AND date BETWEEN '{first}' AND '{last}'"
        query = parse(f"SELECT SUM(spent) FROM t WHERE {where}")
        terms = await settle_terms(runner, view, query, self.judge)
        outcome = await compute(runner, Compiler(view, terms, today), query)
        if outcome.is_empty:
            return None
        return Spent(Decimal(str(outcome.result[0][0])), "".join(view.currencies), (first, last), view.name)
