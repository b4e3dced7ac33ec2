"""Computing apart what must not be added up: currencies, look-alike tables, and opposite sign conventions."""

import re
from dataclasses import replace

from msgspec import structs

from mindloft.core.text import literal
from mindloft.memory.tables.choosing import Candidate, origin_of
from mindloft.memory.tables.compute import Calculation, Computed
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.planner import Plan
from mindloft.memory.tables.values import CURRENCY, parse_number

_UNIT = re.compile(rf"{CURRENCY}|[A-Z]{{3}}|")


def calculate(chosen: Candidate) -> Computed:
    plan = chosen.plan
    whole = _by_currency(plan, chosen.table, literal(chosen.origin))
    if reason := _reason_to_keep_apart(chosen):
        results = {}
        origins = [literal(origin_of([part])) for part in chosen.parts]
        for number, (part, name) in enumerate(zip(chosen.parts, origins, strict=True), 1):
            origin = name if origins.count(name) == 1 else f"{name} (table {number})"
            results[origin] = _by_currency(plan, part.table, origin)
        found = {origin: result for origin, result in results.items() if result.rows}
        if found:
            return _side_by_side(reason, found)
    return replace(whole, text=f"{whole.text} {chosen.remark}".rstrip())


def _reason_to_keep_apart(chosen: Candidate) -> str:
    plan, tables = chosen.plan, [part.table for part in chosen.parts]
    if len(tables) < 2:
        return ""
    if plan.direction and plan.measure is not None:
        leanings = {_leaning(table, plan.measure) for table in tables}
        if {-1, 1} <= leanings:
            return "These tables use opposite signs for most amounts, so they were not added together."
    if plan.date_column is None and plan.operation != "list" and _share_names(tables):
        return "These tables list some of the same things, so they were not added together."
    return ""


def _leaning(table: Table, measure: int) -> int:
    """The sign of most amounts, or 0."""
    numbers = filter(None, (parse_number(row[measure]) for row in table.rows))
    balance = sum(1 if number > 0 else -1 for number in numbers)
    return (balance > 0) - (balance < 0)


def _share_names(tables: list[Table]) -> bool:
    """Whether a row's text stands in two of them. With no dates, it may well be the same record."""
    texts = [position for position, column in enumerate(tables[0].columns) if column.type == "text"]
    names = [{tuple(row[position] for position in texts) for row in table.rows} for table in tables]
    return bool(texts) and len(set().union(*names)) < sum(map(len, names))


def _by_currency(plan: Plan, table: Table, origin: str) -> Computed:
    whole = Calculation(plan, table, origin).run()
    column = _currency_column(table)
    if column is None or plan.measure is None or plan.operation in ("count", "list") or plan.group == column:
        return whole
    results = {}
    for unit in dict.fromkeys(row[column] for row in table.rows):
        own = structs.replace(table, rows=[row for row in table.rows if row[column] == unit])
        result = Calculation(plan, own, origin, whole=table).run()
        if result.rows:
            results[unit or "No currency"] = result
    if not results:
        return whole
    return _side_by_side("The amounts are in several currencies, which are kept apart.", results)


def _currency_column(table: Table) -> int | None:
    """One that holds only currencies' signs or codes, and more than one of them."""
    for position, column in enumerate(table.columns):
        cells = {row[position] for row in table.rows} if column.type == "text" else set()
        named = any(re.fullmatch(CURRENCY, cell) for cell in cells)
        if named and len(cells - {""}) > 1 and all(map(_UNIT.fullmatch, cells)):
            return position
    return None


def _side_by_side(reason: str, results: dict[str, Computed]) -> Computed:
    blocks = [f"**{name}.** {result.text}" for name, result in results.items()]
    return Computed(
        "\n\n".join([reason, *blocks] if len(blocks) > 1 else blocks),
        [row for result in results.values() for row in result.rows],
        [widget for result in results.values() for widget in result.widgets],
    )
