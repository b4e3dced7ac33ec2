"""The view of any table: its own columns, and those of a table that it refers to."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import date

from mindloft.memory.tables.sql import Form, value_in
from mindloft.memory.tables.statement import void_of
from mindloft.memory.tables.store import StoredTable
from mindloft.memory.tables.syntax import column_name
from mindloft.memory.tables.values import parse_date
from mindloft.memory.tables.views import Field, Runner, View, calendar_fields, source_of
from mindloft.memory.words import content_words

_MOST_FIELDS, _MOST_CELLS = 40, 1000
_MOSTLY = 0.6
_DURATION = re.compile(r"\W*\d+:\d\d")
_FIGURE = re.compile(r"\W{0,3}\.?\d")
_DAY = re.compile(r"[^\W\d]{3,9} \d\d?\b|\d\d? [^\W\d]{3,9}\b")


async def listing_view(runner: Runner, stored: StoredTable, asked: Collection[str]) -> View:
    """Of a very wide table, the columns that have the ``asked`` words come first."""
    columns, roles, source = stored.table.columns, stored.roles, source_of(stored)
    ranked = sorted(range(len(columns)), key=lambda n: not content_words(columns[n].name) & set(asked))
    positions = sorted(ranked[:_MOST_FIELDS])
    texts = [n for n in positions if columns[n].type == "text"]
    day = next((f"v{n}" for n in positions if columns[n].type == "date"), "NULL")
    currency = "''" if roles.currency is None else f"coalesce(c{roles.currency}, '')"
    overview, *commonest = await runner.select(
        [stored],
        f"SELECT {currency}, min({day}), max({day}) FROM {source} GROUP BY 1 ORDER BY min(row)",
        *(
            f"SELECT c{n} FROM {source} WHERE c{n} NOT NULL GROUP BY 1 "
            f"ORDER BY count(*) DESC, min(row) LIMIT {_MOST_CELLS}"
            for n in texts
        ),
    )
    cells = {n: [str(cell) for (cell,) in rows] for n, rows in zip(texts, commonest, strict=True)}
    fields = {"row": Field("row", "number", "row", "row")}
    names = {}
    for position in positions:
        names[position] = column_name(columns[position].name, fields)
        fields[names[position]] = own_field(stored, position, cells.get(position, []))
    days = [date.fromisoformat(cell) for row in overview for cell in row[1:] if cell]
    if days:
        fields = {**calendar_fields(day, f"if({day} IS NULL, c{day[1:]}, NULL)"), **fields}
    return View(
        (stored,),
        f"SELECT *, {void_of(stored)} AS void, {currency} AS currency FROM {source}",
        fields,
        tuple(names.values()),
        stored.count,
        days=(min(days), max(days)) if days else None,
        currencies=tuple(row[0] or "" for row in overview),
        in_currency=(names[roles.amount],) if roles.currency is not None and roles.amount in names else (),
    )


def own_field(stored: StoredTable, position: int, cells: list[str]) -> Field:
    column, cell = stored.table.columns[position], f"c{position}"
    form = _form_of(cells)
    value = value_in(form, cell) if column.type == "text" else f"v{position}"
    has_cents = any(re.fullmatch(r"-?\d+\.\d\d", row[position]) for row in stored.table.rows[:5])
    return Field(
        column.name,
        column.type,
        cell,
        value,
        unread="" if value == cell else f"if({value} IS NULL, {cell}, NULL)",
        unit=column.unit,
        places=2 if has_cents else 0,
        form=form,
        caveat=column.caveat,
        cells=tuple(cells),
    )


def _form_of(cells: list[str]) -> Form:
    sample = [cell for cell in cells[:50] if any(map(str.isalnum, cell))]
    counts: dict[Form, int] = {
        "duration": sum(bool(_DURATION.match(cell)) for cell in sample),
        "day": sum(bool((day := _DAY.search(cell)) and parse_date(f"{day[0]} 2000")) for cell in sample),
        "figure": sum(bool(_FIGURE.match(cell)) for cell in sample),
    }
    return next((form for form, count in counts.items() if count > _MOSTLY * len(sample)), "")


async def joined(runner: Runner, one: View, other: View) -> View | None:
    """The rows of either, each with what the other says under the same key. No row is lost or doubled."""
    shared = [name for name in one.listed if name in other.listed and one.fields[name].kind != "date"]
    tables = one.tables + other.tables
    for key in shared[:3]:
        for main, lookup in sorted([(one, other), (other, one)], key=lambda pair: -pair[0].count):
            own, theirs = main.fields[key].cell, lookup.fields[key].cell
            is_found = f"lower({own}) IN (SELECT lower({theirs}) FROM ({lookup.relation}))"
            [[[is_unique]], [[are_found]]] = await runner.select(
                tables,
                f"SELECT count({theirs}) = count(DISTINCT lower({theirs})) FROM ({lookup.relation})",
                f"SELECT avg(({is_found})::INT) > {_MOSTLY} FROM ({main.relation})",
            )
            if is_unique == are_found == "True":
                return _with_lookup(main, lookup, key)
    return None


def _with_lookup(main: View, lookup: View, key: str) -> View:
    added: dict[str, Field] = {}
    items = [f"lower({lookup.fields[key].cell}) AS joined_key"]
    for number, name in enumerate(name for name in lookup.listed if name != key):
        own, cell, value = lookup.fields[name], f"joined_c{number}", f"joined_v{number}"
        items += [f"{own.cell} AS {cell}", f"{own.value} AS {value}"]
        unread = f"if({value} IS NULL, {cell}, NULL)" if own.unread else ""
        added[column_name(name, {*main.fields, *added})] = replace(own, cell=cell, value=value, unread=unread)
    relation = (
        f"FROM ({main.relation}) LEFT JOIN (SELECT {', '.join(items)} FROM ({lookup.relation})) "
        f"ON lower({main.fields[key].cell}) = joined_key"
    )
    return replace(
        main,
        tables=main.tables + lookup.tables,
        relation=relation,
        fields=main.fields | added,
        listed=(*main.listed, *added),
        remarks=(f"The tables were joined by {main.fields[key].label}.",),
    )
