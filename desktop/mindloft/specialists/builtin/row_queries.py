"""What the row tools ask of the table engine: which rows, in what order, and figures over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN, Decimal, localcontext

from mindloft.core.errors import ToolError
from mindloft.core.text import fold
from mindloft.memory.tables.engine import Engine, QueryError, Rows
from mindloft.memory.tables.model import Column, ColumnType, Table
from mindloft.memory.tables.sql import PLACES, quoted
from mindloft.memory.tables.values import parse_date, parse_number

FIGURES = {"total": "sum", "average": "sum", "median": "median", "maximum": "max", "minimum": "min"}
_AVERAGE_PLACES, _LONGEST_AVERAGE = 4, 12


def comparable(cell: str, kind: ColumnType) -> str:
    """Empty if it has no value of that kind."""
    if kind == "text":
        return fold(cell)
    if kind == "date":
        return str(parse_date(cell) or "")
    return "" if (number := parse_number(cell)) is None else f"{number:f}"


@dataclass(frozen=True)
class RowQueries:
    """Rows are given as cells, and come back as their positions among those."""

    engine: Engine

    async def passing(self, pairs: Sequence[tuple[str, str]], kind: ColumnType, test: str) -> list[int]:
        """A blank is neither over nor under a figure, but it does differ from one."""
        left, right = ("coalesce(c0, '')", "coalesce(c1, '')") if kind == "text" else ("v0", "v1")
        rows = [[comparable(cell, kind) for cell in pair] for pair in pairs]
        condition = f"coalesce({left} {test} {right}, {test == '!='})"
        return await self._positions([kind, kind], rows, f"WHERE {condition} ORDER BY row")

    async def containing(self, cells: Sequence[str], text: str) -> list[int]:
        condition = f"contains(coalesce(c0, ''), {quoted(fold(text))})"
        return await self._positions(
            ["text"], [[fold(cell)] for cell in cells], f"WHERE {condition} ORDER BY row"
        )

    async def ranked(self, cells: Sequence[str], kind: ColumnType, *, descending: bool) -> list[int]:
        """Rows with no value to rank them by come last."""
        key = f"{'c0' if kind == 'text' else 'v0'} {'DESC' if descending else 'ASC'} NULLS LAST"
        return await self._positions(
            [kind], [[comparable(cell, kind)] for cell in cells], f"ORDER BY {key}, row"
        )

    async def counts(self, groups: Sequence[str]) -> list[list[str]]:
        query = "SELECT c0, count(*) FROM t GROUP BY c0 ORDER BY min(row)"
        return [
            [cell or "" for cell in row]
            for row in await self._select(["text"], [[key] for key in groups], query)
        ]

    async def figures(self, figure: str, numbers: Sequence[tuple[str, Decimal | None]]) -> dict[str, str]:
        """For each group, with as many decimal places as its numbers have."""
        query = (
            f"SELECT c0, {FIGURES[figure]}(v1), count(v1), count(c1), max(length(split_part(c1, '.', 2))) "
            "FROM t GROUP BY c0 ORDER BY min(row)"
        )
        rows = [[group, "" if number is None else f"{number:f}"] for group, number in numbers or [("", None)]]
        found = {}
        for group, value, count, given, places in await self._select(["text", "number"], rows, query):
            if count != given:
                raise ToolError("A number has more than 26 digits, which is the limit.")
            if value is None:
                raise ToolError(f"There are no numbers to take the {figure} of.")
            found[group or ""] = _spelled(
                figure, Decimal(value), int(count or 1), min(int(places or 0), PLACES)
            )
        return found

    async def _positions(self, kinds: list[ColumnType], rows: list[list[str]], rest: str) -> list[int]:
        return [
            int(number or 0) - 1 for (number,) in await self._select(kinds, rows, f"SELECT row FROM t {rest}")
        ]

    async def _select(self, kinds: list[ColumnType], rows: list[list[str]], query: str) -> Rows:
        try:
            (found,) = await self.engine.select(
                {"t": Table("", [Column("", kind) for kind in kinds], rows)}, [query]
            )
        except QueryError as error:
            raise ToolError(str(error)) from None
        return found


def _spelled(figure: str, value: Decimal, count: int, places: int) -> str:
    """The engine's own average is a float, so this one is its exact sum, divided."""
    if figure == "average":
        value /= count
        if len(str(value)) > _LONGEST_AVERAGE:
            return f"{round(value, _AVERAGE_PLACES):f}"
    elif -int(value.as_tuple().exponent) < places:
        with localcontext(prec=60):
            value = value.quantize(Decimal(10) ** -places, ROUND_HALF_EVEN)
    return f"{value:f}"
