"""A table as a query sees it: SQL for its rows, and the fields that the query may name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from mindloft.core.language import tr
from mindloft.memory.tables.engine import Engine, Rows
from mindloft.memory.tables.files import RowFiles
from mindloft.memory.tables.roles import MOST_MARKS
from mindloft.memory.tables.sql import Form, quoted
from mindloft.memory.tables.store import StoredTable

Kind = Literal["text", "number", "date", "month", "flag"]
_ROWS_APART = 10**9


@dataclass(frozen=True)
class Field:
    label: str
    kind: Kind
    cell: str
    """SQL for it as it is shown."""
    value: str
    """SQL for it as it is compared, sorted and added."""
    unread: str = ""
    """SQL for the cell where it has no such value, and otherwise null."""
    unit: str = ""
    places: int = 0
    """The fewest decimal places that it is shown with."""
    form: Form = ""
    """For text, what its value is taken from."""
    caveat: str = ""
    cells: tuple[str, ...] = ()
    """For text, the commonest different ones."""


@dataclass(frozen=True)
class View:
    tables: tuple[StoredTable, ...]
    relation: str
    """Besides what the fields use, it has the columns ``row``, ``void`` and ``currency``."""
    fields: dict[str, Field]
    listed: tuple[str, ...]
    """The fields that make up a row for the user."""
    count: int
    is_statement: bool = False
    days: tuple[date, date] | None = None
    currencies: tuple[str, ...] = ()
    in_currency: tuple[str, ...] = ()
    """The fields that are in a row's currency."""
    remarks: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(map(origin_of, self.tables)))


@dataclass(frozen=True)
class Runner:
    engine: Engine
    files: RowFiles

    async def select(self, tables: Sequence[StoredTable], *queries: str) -> list[Rows]:
        return await self.engine.select(
            {source_of(stored): self.files.source(stored) for stored in tables}, queries
        )


async def marks_of(runner: Runner, stored: StoredTable) -> dict[int, list[str]]:
    """The text columns with so few different cells that they could say which way the money went."""
    texts = [position for position, column in enumerate(stored.table.columns[:40]) if column.type == "text"]
    if runner.files.is_missing(stored):
        return {}
    rest = f"GROUP BY 1 ORDER BY 1 LIMIT {MOST_MARKS + 1}"
    queries = (f"SELECT c{n} FROM {source_of(stored)} WHERE c{n} NOT NULL {rest}" for n in texts)
    found = zip(texts, await runner.select([stored], *queries), strict=True)
    return {n: [str(cell) for (cell,) in rows] for n, rows in found if 1 < len(rows) <= MOST_MARKS}


def source_of(stored: StoredTable) -> str:
    return f"t_{stored.id}"


def origin_of(stored: StoredTable) -> str:
    name = stored.table.name
    return stored.file if not name or stored.file.startswith(name) else f"{stored.file} ({name})"


def stacked(views: Sequence[View]) -> View:
    """The rows of each in turn."""
    parts = [
        f"SELECT * REPLACE (row + {number * _ROWS_APART} AS row), {number} AS part FROM ({view.relation})"
        for number, view in enumerate(views)
    ]
    days = [day for view in views for day in view.days or ()]
    return replace(
        views[0],
        tables=tuple(stored for view in views for stored in view.tables),
        relation=" UNION ALL BY NAME ".join(parts),
        fields={name: own for view in reversed(views) for name, own in view.fields.items()},
        count=sum(view.count for view in views),
        days=(min(days), max(days)) if days else None,
        currencies=tuple(dict.fromkeys(unit for view in views for unit in view.currencies)),
        remarks=tuple(dict.fromkeys(remark for view in views for remark in view.remarks)),
    )


def in_one_currency(view: View, unit: str) -> View:
    fields = {
        name: replace(own, unit=unit) if name in view.in_currency else own
        for name, own in view.fields.items()
    }
    relation = view.relation
    if len(view.currencies) > 1:
        relation = f"FROM ({relation}) WHERE currency = {quoted(unit)}"
    return replace(view, relation=relation, fields=fields, currencies=(unit,))


def calendar_fields(day: str, unread: str) -> dict[str, Field]:
    month = f"date_trunc('month', {day})::DATE"
    weekday = f"dayname({day})"
    return {
        "month": Field(tr("month"), "month", month, month, unread),
        "year": Field(tr("year"), "number", f"year({day})", f"year({day})", unread),
        "weekday": Field(tr("weekday"), "text", weekday, weekday, unread),
    }
