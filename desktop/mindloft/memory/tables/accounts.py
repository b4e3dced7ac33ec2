"""Telling which statements are downloads of one account, and putting those together with no payment twice."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from difflib import SequenceMatcher

from mindloft.core.text import plural
from mindloft.memory.tables.views import Runner, View, stacked

_PAYMENT = "day, text, amount"
_MOST_BORDER_DAYS = 7


async def as_accounts(runner: Runner, statements: Sequence[View]) -> list[View]:
    """Downloads of one account follow each other, or agree on most rows of the days that both cover."""
    accounts: list[list[View]] = []
    for view in sorted(statements, key=lambda view: view.days or (date.max, date.max)):
        for account in sorted(accounts, key=lambda account: -_likeness(account[-1], view)):
            if await _continues(runner, account, view):
                account.append(view)
                break
        else:
            accounts.append([view])
    return [await _merged(runner, account) if len(account) > 1 else account[0] for account in accounts]


def _likeness(one: View, other: View) -> float:
    return SequenceMatcher(None, one.name, other.name).ratio()


async def _continues(runner: Runner, account: list[View], view: View) -> bool:
    """The sheets of one workbook were set apart on purpose."""
    earlier, (own,) = stacked(account), view.tables
    if (
        not earlier.days
        or not view.days
        or any(own.document_id == other.document_id for other in earlier.tables)
    ):
        return False
    if earlier.tables[0].shape != own.shape:
        return False
    first, last = view.days[0], min(earlier.days[1], view.days[1])
    shorter = min((end - start).days for start, end in (earlier.days, view.days))
    if (last - first).days < min(_MOST_BORDER_DAYS, shorter / 4):
        return True
    theirs, ours = (
        f"SELECT {_PAYMENT} FROM ({relation}) WHERE day BETWEEN '{first}' AND '{last}'"
        for relation in (_once_each(earlier), view.relation)
    )
    [[[agree]]] = await runner.select(
        earlier.tables + view.tables,
        f"SELECT (SELECT count(*) FROM ({theirs} INTERSECT ALL {ours})) * 2 "
        f"> greatest((SELECT count(*) FROM ({theirs})), (SELECT count(*) FROM ({ours})))",
    )
    return agree == "True"


def _once_each(stack: View) -> str:
    """Two coffees on one day in one download are two."""
    numbered = f"SELECT *, row_number() OVER (PARTITION BY part, {_PAYMENT}) AS nth FROM ({stack.relation})"
    return (
        f"SELECT * EXCLUDE (part, nth) FROM ({numbered}) "
        f"QUALIFY row_number() OVER (PARTITION BY {_PAYMENT}, nth ORDER BY part DESC) = 1"
    )


async def _merged(runner: Runner, account: list[View]) -> View:
    stack = stacked(account)
    relation = _once_each(stack)
    [[[count]]] = await runner.select(stack.tables, f"SELECT count(*) FROM ({relation})")
    remarks = stack.remarks
    if repeated := stack.count - int(count or 0):
        where = "both" if len(account) == 2 else "more than one of them"
        remarks += (f"Counted once: {plural(repeated, 'row')} that stood in {where}.",)
    return replace(stack, relation=relation, count=stack.count - repeated, remarks=remarks)
