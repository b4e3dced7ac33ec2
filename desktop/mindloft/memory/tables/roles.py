"""Understanding a table as a record of payments: which column says when, to whom, how much and which way."""

import functools
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable
from decimal import Decimal
from itertools import pairwise

from msgspec import Struct, structs

from mindloft.core.folders import RESOURCES
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.values import CURRENCY, parse_number
from mindloft.memory.words import words

MOST_MARKS = 12
"""A column with more different cells than this gives no direction or status."""
_UNIT = re.compile(rf"{CURRENCY}|[A-Z]{{3}}")
_SAMPLE = 5000
_CLEARLY_FEW = 1 / 3


class Roles(Struct, frozen=True, omit_defaults=True):
    """Columns are given by position. These are stored, so new fields need defaults."""

    date: int | None = None
    payee: int | None = None
    category: int | None = None
    amount: int | None = None
    paid_out: int | None = None
    paid_in: int | None = None
    direction: int | None = None
    outgoing: tuple[str, ...] = ()
    """The cells of ``direction`` that mean money out."""
    spending_is_positive: bool = False
    fee: int | None = None
    currency: int | None = None
    status: int | None = None
    balance: int | None = None
    swap_day_and_month: bool = False
    newest_first: bool = False
    guess: str = ""
    """How the direction of the money was guessed, if it was."""

    @property
    def is_statement(self) -> bool:
        return self.date is not None and (self.amount, self.paid_out, self.paid_in) != (None, None, None)


@functools.cache
def vocabulary(section: str, entry: str) -> list[str]:
    book = tomllib.loads((RESOURCES / "tables" / "vocabulary.toml").read_text("utf-8"))
    return list(book[section][entry])


def find_roles(table: Table) -> Roles:
    texts, numbers, dates = (_of_type(table, kind) for kind in ("text", "number", "date"))
    marks = {position: _marks(table, position) for position in texts}
    currency = next((position for position in texts if _are_currencies(table, position)), None)
    status = next((position for position in texts if _any_says("void", marks[position])), None)
    money = _money_columns(table, numbers)
    if not dates or not money.keys() & {"amount", "paid_out"}:
        return Roles(amount=money.get("amount"), currency=currency)
    date = next(iter(_named(table, dates, "date")), dates[0])
    directions = [
        position
        for position in texts
        if _any_says("outgoing", marks[position]) or _any_says("incoming", marks[position])
    ]
    category = next(iter(_named(table, texts, "category")), None)
    days = [row[date] for row in table.rows if row[date]]
    roles = Roles(
        date=date,
        payee=_payee(table, [position for position in texts if position not in (currency, status, category)]),
        category=category,
        currency=currency,
        status=status,
        newest_first=bool(days) and days[0] > days[-1],
    )
    roles = structs.replace(roles, **money)
    return roles if roles.amount is None else _with_direction(table, roles, roles.amount, directions)


def _of_type(table: Table, kind: str) -> list[int]:
    return [position for position, column in enumerate(table.columns) if column.type == kind]


def _named(table: Table, positions: Iterable[int], role: str) -> list[int]:
    """The likeliest first."""
    names = {position: f" {' '.join(words(table.columns[position].name))} " for position in positions}
    found = (
        position for own in vocabulary("names", role) for position in names if f" {own} " in names[position]
    )
    return list(dict.fromkeys(found))


def _marks(table: Table, position: int) -> list[str]:
    cells = list(dict.fromkeys(row[position] for row in table.rows if row[position]))
    return cells if len(cells) <= MOST_MARKS else []


def _says(meaning: str, cell: str) -> bool:
    """A word of one or two letters counts only if it is the whole cell."""
    own = words(cell)
    telling = own if len(own) == 1 else [word for word in own if len(word) > 2]
    return len(own) <= 3 and any(word in vocabulary("cells", meaning) for word in telling)


def _any_says(meaning: str, cells: Collection[str]) -> bool:
    return any(_says(meaning, cell) for cell in cells)


def _are_currencies(table: Table, position: int) -> bool:
    cells = {row[position] for row in table.rows} - {""}
    return any(re.fullmatch(CURRENCY, cell) for cell in cells) and all(map(_UNIT.fullmatch, cells))


def _numbers(table: Table, position: int) -> list[Decimal | None]:
    return [parse_number(row[position]) for row in table.rows[:_SAMPLE]]


def _money_columns(table: Table, numbers: list[int]) -> dict[str, int]:
    """A column for money in can be empty, and so count as text."""
    empty = [position for position in _of_type(table, "text") if not any(row[position] for row in table.rows)]
    found: dict[str, int] = {}
    for role in ("balance", "fee"):
        if named := _named(table, numbers, role):
            found[role] = named[0]
    free = [position for position in numbers if position not in found.values()]
    outs, ins = (_named(table, free + empty, role) for role in ("paid_out", "paid_in"))
    amounts = _named(table, free, "amount")
    pairs = [(out, into) for out in outs for into in ins if out != into and {out, into} & set(free)]
    if pairs:
        found["paid_out"], found["paid_in"] = pairs[0]
    elif amounts:
        found["amount"] = max(amounts, key=lambda position: sum(bool(row[position]) for row in table.rows))
        others = (other for other in free if other != found["amount"])
        running = [other for other in others if _is_balance(table, found["amount"], other)]
        if running:
            found.setdefault("balance", running[0])
    return found


def _is_balance(table: Table, amount: int, other: int) -> bool:
    steps = list(pairwise(zip(_numbers(table, amount), _numbers(table, other), strict=True)))
    agreeing = sum(
        abs(after - before) in (abs(first or 0), abs(second or 0))
        for (first, before), (second, after) in steps
        if before is not None and after is not None
    )
    return agreeing * 2 > len(steps)


def _payee(table: Table, texts: list[int]) -> int | None:
    """A column such as "Account name" has a fitting name, but the same cell all the way down."""
    rows = table.rows[:_SAMPLE]
    variety = {position: len({re.sub(r"\S*\d\S*", "", row[position]) for row in rows}) for position in texts}
    most = max(variety.values(), default=0)
    varied = [position for position in texts if variety[position] * 3 >= most]
    return next(iter(_named(table, varied, "payee")), max(texts, key=variety.__getitem__, default=None))


def _with_direction(table: Table, roles: Roles, amount: int, directions: list[int]) -> Roles:
    """Banks write spending as negative, and cards as positive. Most rows of either are spending."""
    signs = Counter(number < 0 for number in _numbers(table, amount) if number)
    if signs[True] * 2 >= signs.total():
        return roles
    if not signs[True]:
        marked = [position for position in directions if position != roles.payee]
        if marked:
            return _by_marks(table, roles, min(marked, key=lambda position: abs(position - amount - 0.1)))
        if _says("incoming", table.name):
            return roles
        guess = "All amounts are positive, and were taken as spending."
        return structs.replace(roles, spending_is_positive=True, guess=guess)
    if roles.balance is not None or signs[True] >= signs.total() * _CLEARLY_FEW:
        return structs.replace(roles, guess="The negative amounts were taken as the spending.")
    guess = "Most amounts are positive, so those were taken as the spending."
    return structs.replace(roles, spending_is_positive=True, guess=guess)


def _by_marks(table: Table, roles: Roles, direction: int) -> Roles:
    """A "credit card purchase" is money out."""
    marks = _marks(table, direction)
    outgoing = [mark for mark in marks if _says("outgoing", mark) or not _says("incoming", mark)]
    unknown = [mark for mark in outgoing if not _says("outgoing", mark)]
    guess = f"Rows marked {', '.join(unknown)} were taken as spending." if unknown else ""
    return structs.replace(roles, direction=direction, outgoing=tuple(outgoing), guess=guess)
