"""Finding a bank statement's table in a PDF, which stores only lines of text."""

import re
from decimal import Decimal

from mindloft.memory.tables import values
from mindloft.memory.tables.grid import build_table
from mindloft.memory.tables.model import Table

_AMOUNT = rf"[-−+(]?(?:{values.CURRENCY})? ?-?\d[\d.,']*[.,]\d\d(?: ?(?:{values.CURRENCY}))?\)?(?:-| ?[CD]R)?"
_LINE = re.compile(
    rf"(\d{{1,4}}[./-]\d\d?[./-]\d{{2,4}}|\d\d? [A-Za-z]{{3,9}} \d{{4}}"
    rf"|[A-Za-z]{{3,9}} \d\d?, \d{{4}}) +(.+?) +({_AMOUNT})(?: +({_AMOUNT}))?"
)
_FEWEST_ROWS = 3


def find_statement(name: str, pages: list[str]) -> Table | None:
    """Lines of a date, a description, an amount and perhaps a balance."""
    found = [
        (number, [part or "" for part in match.groups()])
        for number, page in enumerate(pages, 1)
        for line in page.splitlines()
        if len(line) < 300 and (match := _LINE.fullmatch(line.strip()))
    ]
    if len(found) < _FEWEST_ROWS:
        return None
    grid = [["Date", "Description", "Amount", "Balance"], *(row for _, row in found)]
    width = 4 if any(row[3] for _, row in found) else 3
    table, _ = build_table(name, [row[:width] for row in grid], found[0][0])
    if table and width == 4:
        _sign_by_balance(table)
    return table


def _sign_by_balance(table: Table) -> None:
    """Separate columns for money in and out look alike as text, but the balance tells which was which."""
    previous: Decimal | None = None
    signed, unsigned = 0, []
    for row in table.rows:
        amount, balance = values.parse_number(row[2]), values.parse_number(row[3])
        if amount and amount > 0:
            if previous is not None and balance is not None and abs(balance - previous) == amount:
                row[2], signed = f"{balance - previous:f}", signed + (balance < previous)
            else:
                unsigned.append(row)
        previous = balance
    if signed and unsigned:
        for row in unsigned:
            row[2] += " (in or out?)"
