"""Rows under a table's header that are not its data: totals, carried balances, rules and footnotes."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from mindloft.memory.tables.values import parse_date, parse_number

_TOTAL = re.compile(
    r"((grand|sub) ?-?)?totals?(?P<of> \w+)?( \([^)]*\))?:?|summe|gesamt|(opening|closing) balance"
    r"|balance (b|c)\w* ?/?f\w*",
    re.IGNORECASE,
)
_ROUNDING = Decimal("0.01")


def is_summary(row: Sequence[str]) -> bool:
    """Judged by its looks alone. A purchase from a shop called Total has a date."""
    return _is_rule(row) or _is_note(row) or _total_label(row) is not None


def surely_summaries(
    body: Mapping[int, Sequence[str]], grid: Sequence[Sequence[str]], decimal_mark: str
) -> set[int]:
    """The numbers of the rows that more than their looks speak for. ``body`` is by row of ``grid``.

    "Total redesign" is a total only if it adds up. A lone sentence is a note only if it has no separators,
    or stands apart from the rows above.
    """
    found: set[int] = set()
    overall, section = _Sums(), _Sums()
    labels = {number: _total_label(row) for number, row in body.items()}
    adding_up = any(label and label["of"] for label in labels.values())
    for number, row in body.items():
        label = labels[number]
        figures = _figures(row, decimal_mark) if adding_up else {}
        apart = overall.rows > 0 and (number - 1 in found or not any(grid[number - 1]))
        if label and (not label["of"] or overall.match(figures) or section.match(figures)):
            found.add(number)
            section = _Sums()
        elif _is_rule(row) or (_is_note(row) and (len(grid[number]) == 1 or apart)):
            found.add(number)
        else:
            overall.add(figures)
            section.add(figures)
    return found


class _Sums:
    def __init__(self) -> None:
        self.rows = 0
        self._by_column: defaultdict[int, Decimal] = defaultdict(Decimal)

    def add(self, figures: Mapping[int, Decimal]) -> None:
        self.rows += 1
        for column, figure in figures.items():
            self._by_column[column] += figure

    def match(self, figures: Mapping[int, Decimal]) -> bool:
        return self.rows > 1 and any(
            abs(abs(self._by_column[column]) - abs(figure)) < abs(figure) * _ROUNDING
            for column, figure in figures.items()
        )


def _figures(row: Sequence[str], decimal_mark: str) -> dict[int, Decimal]:
    numbers = (parse_number(cell, decimal_mark) for cell in row)
    return {column: number for column, number in enumerate(numbers) if number is not None}


def _is_rule(row: Sequence[str]) -> bool:
    return not any(character.isalnum() for cell in row for character in cell)


def _is_note(row: Sequence[str]) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) == 1 and len(row) > 2 and (len(filled[0].split()) > 3 or filled[0].startswith("#"))


def _total_label(row: Sequence[str]) -> re.Match[str] | None:
    label = next(filter(None, map(_TOTAL.fullmatch, row)), None)
    if not label or "balance" in label[0].lower():
        return label
    others = [cell for cell in row if cell and cell != label[0]]
    return label if all(map(_is_figure, others)) else None


def _is_figure(cell: str) -> bool:
    """A tally such as 12-3-1 is one too, and a date is not."""
    if cell.startswith("=") or any(parse_number(cell, mark) is not None for mark in ".,"):
        return True
    return not any(map(str.isalpha, cell)) and not parse_date(cell) and not parse_date(cell, False)
