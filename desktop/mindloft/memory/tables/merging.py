"""Putting tables with the same columns together, so that no record counts twice."""

from collections import Counter
from collections.abc import Sequence

from mindloft.core.text import plural
from mindloft.memory.tables.model import Table

Row = list[str]


def merge(tables: Sequence[Table]) -> tuple[list[Row], str]:
    """The rows, and what the user should be told about those that stand in more than one table.

    Two downloads of one account agree on most rows of the days that both cover, and such rows count once.
    Two accounts share a row only by chance, and then it counts twice.
    """
    columns = tables[0].columns
    day = next((position for position, column in enumerate(columns) if column.type == "date"), None)
    if day is None:
        return [row for table in tables for row in table.rows], ""
    rows: list[Row] = []
    dropped = kept = 0
    for position, table in enumerate(tables):
        own = Counter(map(tuple, table.rows))
        repeated: Counter[tuple[str, ...]] = Counter()
        alike: Counter[tuple[str, ...]] = Counter()
        for earlier in tables[:position]:
            shared = own & Counter(map(tuple, earlier.rows))
            alike |= shared
            if shared and shared.total() * 2 > _rows_in_common_days(earlier, table, day):
                repeated |= shared
        dropped += repeated.total()
        kept += (alike - repeated).total()
        for row in table.rows:
            if repeated[tuple(row)]:
                repeated[tuple(row)] -= 1
            else:
                rows.append(row)
    return rows, _remark(dropped, kept, len(tables))


def _rows_in_common_days(one: Table, other: Table, day: int) -> int:
    """In whichever table has fewer on the days that both cover."""
    days = [[row[day] for row in table.rows if row[day]] or [""] for table in (one, other)]
    first, last = max(map(min, days)), min(map(max, days))
    return min(sum(first <= cell <= last for cell in cells) for cells in days)


def _remark(dropped: int, kept: int, tables: int) -> str:
    where = "both" if tables == 2 else "more than one of them"
    remarks = []
    if dropped:
        remarks.append(f"Counted once: {plural(dropped, 'row')} that stood in {where}.")
    if kept:
        remarks.append(
            f"Counted each time: {plural(kept, 'row')} that stood in {where}, among rows that differ."
        )
    return " ".join(remarks)
