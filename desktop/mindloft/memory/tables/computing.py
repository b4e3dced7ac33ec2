"""Running a query on one view: the result, the rows behind it, and what had to be left out."""

from dataclasses import dataclass
from decimal import Decimal

from sqlglot import exp

from mindloft.core.widgets import MOST_ROWS
from mindloft.memory.tables.compiling import Compiler
from mindloft.memory.tables.engine import Rows
from mindloft.memory.tables.sql import quoted
from mindloft.memory.tables.syntax import aggregates, clause, leaves, number_in
from mindloft.memory.tables.tidying import alternatives
from mindloft.memory.tables.views import Field, Runner

_BY_WORDS = (exp.EQ, exp.NEQ, exp.In, exp.Like, exp.Group)

Aside = tuple[str, str, str]
"""SQL for which rows, for their amount, and for an example."""


@dataclass(frozen=True)
class Tally:
    """Some rows that the user should hear of."""

    count: int
    total: Decimal
    example: str


@dataclass(frozen=True)
class Outcome:
    query: exp.Select
    result: Rows
    operands: list[str | None]
    """The values of the queries that it does arithmetic on."""
    rows: Rows
    """The first of those behind it, with the view's listed fields."""
    used: int
    unread: dict[Field, Tally]
    asides: dict[str, Tally]
    """The void rows, and for a total of spending the refunds and the fees."""

    @property
    def is_empty(self) -> bool:
        return not self.used or not any(cell is not None for row in self.result for cell in row)


async def compute(runner: Runner, compiler: Compiler, query: exp.Select) -> Outcome:
    view, selects = compiler.view, leaves(query)
    listed = [view.fields[name].cell for name in view.listed]
    used = " OR ".join(f"({compiler.rows(select)})" for select in selects)
    asked = " OR ".join(f"({compiler.asked(select)})" for select in selects)
    ties = not view.is_statement
    behind = f"SELECT {', '.join(listed)} FROM t WHERE {used}"
    if selects == [query] and not aggregates(query):
        behind = compiler.select(query, listed, ties=ties)
    unread = _unread(compiler, query, asked)
    asides = _asides(compiler, query, asked)
    tallies = [f"count(*) FILTER ({used})"]
    for condition, amount, example in (*unread.values(), *asides.values()):
        tallies += [
            f"{figure} FILTER ({condition})" for figure in ("count(*)", f"sum({amount})", f"min({example})")
        ]
    operands = [compiler.value(select.parent) for select in selects if select.parent]
    queries = [
        f"FROM ({_main(compiler, query, ties=ties)}) LIMIT {MOST_ROWS + 1}",
        f"FROM ({behind}) LIMIT {MOST_ROWS + 1}",
        f"SELECT {', '.join(tallies)} FROM t",
        f"SELECT {', '.join(operands or ['NULL'])}",
    ]
    result, rows, [[count, *figures]], [values] = await runner.select(
        view.tables, *map(compiler.whole, queries)
    )
    found = [
        Tally(int(figures[n] or 0), Decimal(figures[n + 1] or 0), figures[n + 2] or "")
        for n in range(0, len(figures), 3)
    ]
    return Outcome(
        query,
        result,
        values if operands else [],
        rows,
        int(count or 0),
        {field: tally for field, tally in zip(unread, found, strict=False) if tally.count},
        {name: tally for name, tally in zip(asides, found[len(unread) :], strict=True) if tally.count},
    )


def _main(compiler: Compiler, query: exp.Select, *, ties: bool) -> str:
    """Shops that are compared are grouped under the user's own words for them."""
    group = clause(query, "group")
    texts = alternatives(query, group.name) if group and group.name in ("shop", "category") else []
    if not group or not compiler.view.is_statement or len(texts) < 2:
        return compiler.select(query, ties=ties)
    longest_first = sorted(texts, key=len, reverse=True)
    cases = " ".join(f"WHEN {compiler.is_text(group, text)} THEN {quoted(text)}" for text in longest_first)
    return compiler.with_field(group.name, f"CASE {cases} END").select(query)


def _unread(compiler: Compiler, query: exp.Select, asked: str) -> dict[Field, Aside]:
    """A row whose cell cannot be compared may have belonged, so those count wherever they are."""
    found: dict[str, tuple[Field, Aside]] = {}
    for column in query.find_all(exp.Column):
        field = compiler.field(column)
        only_shown = isinstance(column.parent, exp.Select | exp.Distinct) and not compiler.view.is_statement
        by_its_words = field.kind == "text" and isinstance(column.parent, _BY_WORDS)
        if field.unread and not only_shown and not by_its_words:
            among = "true" if column.find_ancestor(exp.Where) else asked
            condition = f"NOT void AND ({among}) AND {field.unread} NOT NULL"
            found[field.unread] = field, (condition, "0", field.unread)
    return dict(found.values())


def _asides(compiler: Compiler, query: exp.Select, asked: str) -> dict[str, Aside]:
    asides = {"void": (f"void AND ({asked})", "0", "''")}
    figures = [item for item in query.expressions if item.find(exp.AggFunc)]
    is_total_spent = figures == [exp.Sum(this=exp.column("spent"))] and not number_in(query, "limit")
    if compiler.view.is_statement and is_total_spent:
        asides["fees"] = f"NOT void AND ({asked}) AND fee NOT NULL", "fee", "''"
        if alternatives(query, "shop") or alternatives(query, "category"):
            asides["refunds"] = f"NOT void AND ({asked}) AND amount > 0", "amount", "''"
    return asides
