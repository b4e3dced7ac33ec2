"""The view of a record of payments. Every bank's has the same fields, so one query fits them all."""

from collections.abc import Collection
from datetime import date

from mindloft.core.language import tr
from mindloft.memory.tables.roles import vocabulary
from mindloft.memory.tables.sql import DECIMAL, one_of, quoted
from mindloft.memory.tables.store import StoredTable
from mindloft.memory.tables.syntax import column_name
from mindloft.memory.tables.views import Field, Runner, View, calendar_fields, source_of
from mindloft.memory.words import content_words

MONEY = ("spent", "received", "net", "fee", "balance")
_STEADY = 1.3
"""How far a recurring charge's largest amount may lie above its smallest."""


async def statement_view(runner: Runner, stored: StoredTable, asked: Collection[str]) -> View:
    """A column with no role becomes a field too, if the ``asked`` words name it."""
    roles, columns = stored.roles, stored.table.columns
    fields, extras = _fields(stored), []
    taken = (roles.date, roles.payee, roles.category, roles.amount, roles.paid_out, roles.paid_in, roles.fee)
    for position, column in enumerate(columns):
        own = content_words(column.name)
        if position not in (*taken, roles.balance) and column.type != "date" and own and own <= set(asked):
            name = column_name(column.name, fields)
            value = f"{'c' if column.type == 'text' else 'v'}{position}"
            extras.append(f'{value} AS "extra_{name}"')
            fields[name] = Field(column.name, column.type, f'"extra_{name}"', f'"extra_{name}"')
    relation = f"SELECT {', '.join([*_items(stored), *extras])} FROM {source_of(stored)}"
    (overview,) = await runner.select(
        [stored], f"SELECT currency, min(day), max(day) FROM ({relation}) GROUP BY 1 ORDER BY count(*) DESC"
    )
    days = [date.fromisoformat(cell) for row in overview for cell in row[1:] if cell]
    guess = f"{roles.guess} That can be corrected in the Library, under Tables."
    return View(
        (stored,),
        relation,
        fields,
        ("date", "text", *(["category"] if roles.category is not None else []), "spent", "received"),
        stored.count,
        is_statement=True,
        days=(min(days), max(days)) if days else None,
        currencies=tuple(row[0] or "" for row in overview),
        in_currency=MONEY,
        remarks=(guess,) if roles.guess else (),
    )


def extra_fields(view: View) -> dict[str, str]:
    """The names and kinds of those that not every statement has."""
    return {name: field.kind for name, field in view.fields.items() if field.cell.startswith('"extra_')}


def void_of(stored: StoredTable) -> str:
    """SQL for whether a payment did not go through."""
    if stored.roles.status is None:
        return "false"
    status = f"lower(strip_accents(c{stored.roles.status}))"
    return f"coalesce(regexp_matches({status}, '\\b({'|'.join(vocabulary('cells', 'void'))})\\b'), false)"


def _number(position: int | None) -> str:
    return f"NULL::{DECIMAL}" if position is None else f"v{position}"


def _text(position: int | None) -> str:
    return "NULL::VARCHAR" if position is None else f"c{position}"


def _money_columns(stored: StoredTable) -> list[int]:
    """One that is empty all the way down has no values."""
    roles = stored.roles
    positions = [roles.paid_out, roles.paid_in] if roles.amount is None else [roles.amount]
    return [n for n in positions if n is not None and stored.table.columns[n].type == "number"]


def _signed_amount(stored: StoredTable) -> str:
    """Negative for money out. Some banks also put a minus in their column for that, and some do not."""
    roles = stored.roles
    if roles.amount is None:
        out, into = (
            _number(n if n in _money_columns(stored) else None) for n in (roles.paid_out, roles.paid_in)
        )
        usual_sign = f"(SELECT if(sum(sign({out})) < 0, -1, 1) FROM {source_of(stored)})"
        return f"coalesce({into} - {out} * {usual_sign}, {into}, -{out} * {usual_sign})"
    amount = _number(roles.amount)
    if roles.direction is not None:
        mark = f"lower(c{roles.direction})"
        outgoing = one_of(mark, map(str.lower, roles.outgoing))
        return f"CASE WHEN {outgoing} THEN -abs({amount}) WHEN {mark} NOT NULL THEN abs({amount}) END"
    return f"-{amount}" if roles.spending_is_positive else amount


def _items(stored: StoredTable) -> list[str]:
    roles, columns = stored.roles, stored.table.columns
    day = f"v{roles.date}"
    if roles.swap_day_and_month:
        day = f"try_strptime(c{roles.date}, '%Y-%d-%m')::DATE"
    described = [
        f"c{position}"
        for position, column in enumerate(columns)
        if column.type == "text" and position not in (roles.currency, roles.status, roles.direction)
    ]
    money, signed = _money_columns(stored), _signed_amount(stored)
    unit = quoted(next((columns[position].unit for position in money), ""))
    unread = [f"if(v{position} IS NULL, c{position}, NULL)" for position in money]
    if roles.direction is not None and roles.amount is not None:
        unread.append(f"if(c{roles.direction} IS NULL, c{roles.amount}, NULL)")
    return [
        f"{stored.count} + 1 - row AS row" if roles.newest_first else "row",
        f"{day} AS day",
        f"if({day} IS NULL, coalesce(c{roles.date}, ''), NULL) AS unread_day",
        f"concat_ws(' ', {', '.join(described or ['NULL'])}) AS about",
        f"coalesce({_text(roles.payee)}, about) AS text",
        f"{_text(roles.category)} AS category",
        f"{signed} AS amount",
        f"if(coalesce({signed}, 0) = 0, coalesce({', '.join([*unread, 'NULL::VARCHAR'])}), NULL) AS unread",
        f"nullif(abs({_number(roles.fee)}), 0) AS fee",
        f"{_number(roles.balance)} AS balance",
        f"coalesce({_text(roles.currency)}, {unit}) AS currency",
        f"{void_of(stored)} AS void",
    ]


def _shop() -> str:
    """The first words of the text, short of any reference, without the bank's own."""
    parts = "regexp_split_to_array(text, '[^\\pL\\pM\\pN&''.]+')"
    is_noise = one_of("lower(word)", ["", *vocabulary("cells", "boilerplate")])
    kept = f"list_filter({parts}, lambda word: NOT {is_noise})"
    marked = f"regexp_replace(array_to_string({kept}, ' '), '\\S*\\d\\S*\\d\\S*', '#', 'g')"
    first = f"trim(regexp_extract({marked}, '([^ #]+( |$)){{1,3}}'))"
    return f"coalesce(nullif({first}, ''), text) COLLATE NOCASE"


def _fields(stored: StoredTable) -> dict[str, Field]:
    columns, shop = stored.table.columns, _shop()
    is_settled = stored.is_corrected or stored.roles.date is None
    date_caveat = "" if is_settled else columns[stored.roles.date or 0].caveat
    caveats = (columns[position].caveat for position in _money_columns(stored))
    mark_caveat = next((caveat for caveat in caveats if stored.roles.currency is None), "")

    def money(label: str, value: str) -> Field:
        return Field(label, "number", value, value, "unread", places=2, caveat=mark_caveat)

    months = "count(DISTINCT date_trunc('month', day))"
    is_steady = f"count(*) <= {months} AND min(amount) >= max(amount) * {_STEADY}"
    recurring = (
        f"(amount < 0 AND {shop} IN (SELECT {shop} FROM t WHERE amount < 0 AND NOT void GROUP BY 1 "
        f"HAVING {months} >= least(3, greatest(2, (SELECT {months} FROM t) - 1)) "
        f"AND (min(amount) = max(amount) OR ({is_steady}))))"
    )
    return {
        "date": Field(tr("date"), "date", "day", "day", "unread_day", caveat=date_caveat),
        **calendar_fields("day", "unread_day"),
        "text": Field(tr("description"), "text", "text", "text"),
        "shop": Field(tr("name"), "text", shop, shop),
        "category": Field(tr("category"), "text", "category", "category"),
        "spent": money(tr("spent"), "if(amount < 0, -amount, NULL)"),
        "received": money(tr("received"), "if(amount > 0, amount, NULL)"),
        "net": money(tr("received less spent"), "amount"),
        "fee": Field(tr("fees"), "number", "fee", "fee", places=2),
        "balance": Field(tr("balance"), "number", "balance", "balance", places=2),
        "recurring": Field("recurring", "flag", recurring, recurring),
    }
