"""Carrying out a plan in exact decimals, and saying in words just what was computed."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from statistics import median

from mindloft.core.text import plural
from mindloft.core.widgets import TableWidget
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.planner import Plan
from mindloft.memory.tables.values import format_number, parse_date, parse_number

Row = list[str]

_COMPARE: dict[str, tuple[Callable[[Decimal, Decimal], bool], str]] = {
    ">": (operator.gt, "over"),
    ">=": (operator.ge, "at least"),
    "<": (operator.lt, "under"),
    "<=": (operator.le, "at most"),
}
_MOST_LINES = 24


@dataclass(frozen=True)
class Computed:
    text: str
    rows: list[Row]
    """The rows behind the figure."""
    widgets: list[TableWidget]


class Calculation:
    def __init__(self, plan: Plan, table: Table, origin: str, whole: Table | None = None) -> None:
        """``whole`` is the table that this one is a part of, from which the meaning of signs is judged."""
        self._whole = whole or table
        self._plan = plan
        self._table = table
        self._origin = origin
        self._measure = table.columns[plan.measure] if plan.measure is not None else None
        self._remarks: list[str] = []
        self._sign = 1
        self._doubt: tuple[list[Row], list[Row]] | None = None
        """The negative and the positive rows, if either could be the ones that were asked for."""

    def run(self) -> Computed:
        plan = self._plan
        rows = self._choose_side([row for row in self._table.rows if self._passes(row)])
        if self._doubt:
            return self._ask_about_signs(*self._doubt)
        if not rows:
            return Computed(
                " ".join([f"No rows in {self._origin} match{self._conditions()}.", *self._caveats()]), [], []
            )
        widgets = []
        if plan.group is not None:
            text, summary = self._grouped(rows)
            widgets.append(summary)
        elif plan.operation in ("max", "min"):
            rows = [(max if plan.operation == "max" else min)(rows, key=self._value)]
            text = (
                f"The {self._extreme} {self._subject}{self._conditions()} "
                f"is **{self._show(self._value(rows[0]))}**: {self._spell(rows[0])}."
            )
        elif plan.operation == "list":
            text = self._listed(rows)
        else:
            text = f"{self._heading()}{self._conditions()}: **{self._figure(rows)}**."
        title = f"{plural(len(rows), 'row')} of {self._origin}"
        widgets.append(TableWidget.of(title, [column.name for column in self._table.columns], rows))
        basis = f"Computed from {plural(len(rows), 'row')} of {len(self._table.rows):,} in {self._origin}."
        return Computed(f"{text}\n\n{' '.join([*self._remarks, basis, *self._caveats()])}", rows, widgets)

    @property
    def _extreme(self) -> str:
        return "largest" if self._plan.operation == "max" else "smallest"

    @property
    def _subject(self) -> str:
        return {"out": "spending", "in": "income"}.get(self._plan.direction) or (
            self._measure.name if self._measure else ""
        )

    def _number(self, row: Row) -> Decimal | None:
        return parse_number(row[self._plan.measure]) if self._plan.measure is not None else None

    def _value(self, row: Row) -> Decimal:
        return (self._number(row) or Decimal(0)) * self._sign

    def _day(self, row: Row) -> date | None:
        return parse_date(row[self._plan.date_column]) if self._plan.date_column is not None else None

    def _passes(self, row: Row) -> bool:
        plan = self._plan
        if any((row[match.column] in match.cells) == match.negated for match in plan.matches):
            return False
        if plan.period and not ((day := self._day(row)) and plan.period.first <= day <= plan.period.last):
            return False
        number = self._number(row) if plan.comparisons else None
        by_size = bool(plan.direction or (self._measure and self._measure.unit))
        return all(
            number is not None and _COMPARE[sign][0](abs(number) if by_size and bound >= 0 else number, bound)
            for sign, bound in plan.comparisons
        )

    def _choose_side(self, rows: list[Row]) -> list[Row]:
        """Leave out rows with no number, and work out what "spent" means where amounts have both signs."""
        plan = self._plan
        if plan.measure is None or (plan.operation in ("count", "list") and not plan.direction):
            return rows
        if unread := [row[plan.measure] for row in rows if row[plan.measure] and self._number(row) is None]:
            self._remarks.append(
                f"Left out: {plural(len(unread), 'row')} with no readable number, such as “{unread[0]}”."
            )
        rows = [row for row in rows if self._number(row) is not None]
        minus, plus = (
            [row for row in rows if self._value(row) < 0],
            [row for row in rows if self._value(row) > 0],
        )
        if minus and plus and plan.operation == "sum":
            parts = [self._show(sum(map(self._value, side), Decimal(0))) for side in (minus, plus, rows)]
            self._remarks.append(
                "Negative amounts come to {}, positive ones to {}, and together {}.".format(*parts)
            )
        return self._of_direction(rows, minus, plus) if plan.direction else rows

    def _of_direction(self, rows: list[Row], minus: list[Row], plus: list[Row]) -> list[Row]:
        """Banks write spending as negative, and cards as positive. Most rows of either are spending."""
        plan = self._plan
        numbers = [number for row in self._whole.rows if (number := self._number(row))]
        negatives = sum(number < 0 for number in numbers)
        if plan.sided or not negatives:
            self._sign = -1 if len(minus) > len(plus) else 1
            return rows
        is_bank = negatives * 2 >= len(numbers)
        wants_negative = is_bank == (plan.direction == "out")
        wanted, other = (minus, plus) if wants_negative else (plus, minus)
        picked = any(not match.negated for match in plan.matches)
        if picked and not (minus and plus) and (wanted or not is_bank):
            self._sign = -1 if minus else 1
            return rows
        self._sign = -1 if wants_negative else 1
        if not is_bank and other and (plan.direction == "in" or negatives * 3 >= len(numbers)):
            self._doubt = (minus, plus)
        if not is_bank:
            self._remarks.append("Most amounts are positive, so those were taken as the spending.")
        with_refunds = picked and plan.operation == "sum" and plan.direction == "out"
        return rows if with_refunds and sum(map(self._value, rows)) > 0 else wanted

    def _ask_about_signs(self, minus: list[Row], plus: list[Row]) -> Computed:
        totals = [self._show(abs(sum(map(self._value, side), Decimal(0)))) for side in (minus, plus)]
        text = (
            f"{self._origin} does not say which sign means {self._subject}. Which is it? "
            f"The negative amounts{self._conditions()} come to **{totals[0]}**, "
            f"and the positive ones to **{totals[1]}**."
        )
        names = [column.name for column in self._table.columns]
        sides = {"Negative amounts": minus, "Positive amounts": plus}
        widgets = [TableWidget.of(title, names, rows) for title, rows in sides.items() if rows]
        return Computed(" ".join([text, *self._caveats()]), [*minus, *plus], widgets)

    def _conditions(self) -> str:
        plan = self._plan
        parts = [
            f"{'without' if match.negated else 'for'} {self._table.columns[match.column].name} "
            f"“{'” or “'.join(match.labels)}”"
            for match in plan.matches
        ]
        parts += [f"{_COMPARE[sign][1]} {self._show(bound)}" for sign, bound in plan.comparisons]
        return "".join(f" {part}" for part in [*parts, *([str(plan.period)] if plan.period else [])])

    def _caveats(self) -> list[str]:
        plan = self._plan
        used = [plan.measure, plan.date_column if plan.period or isinstance(plan.group, str) else None]
        return [caveat for n in used if n is not None and (caveat := self._table.columns[n].caveat)]

    def _heading(self) -> str:
        names = {"average": "Average", "median": "Median"}
        return (
            "Number of rows"
            if self._plan.operation == "count"
            else f"{names.get(self._plan.operation or '', 'Total')} {self._subject}"
        )

    def _aggregate(self, rows: list[Row]) -> Decimal:
        numbers = [self._value(row) for row in rows]
        match self._plan.operation:
            case "count":
                return Decimal(len(rows))
            case "median":
                return median(numbers)
        return sum(numbers, Decimal(0)) / (len(rows) if self._plan.operation == "average" else 1)

    def _show(self, value: Decimal) -> str:
        unit = self._measure.unit if self._measure else ""
        cents = not unit and int(value.as_tuple().exponent) == -2
        return f"{value:,}" if cents else format_number(value, unit)

    def _figure(self, rows: list[Row]) -> str:
        return f"{len(rows):,}" if self._plan.operation == "count" else self._show(self._aggregate(rows))

    def _spell(self, row: Row) -> str:
        cells = zip(self._table.columns, row, strict=True)
        return ", ".join(
            f"{column.name} {cell}" for column, cell in cells if cell and column is not self._measure
        )

    def _grouped(self, rows: list[Row]) -> tuple[str, TableWidget]:
        plan, group = self._plan, self._plan.group
        name = self._table.columns[group].name if isinstance(group, int) else str(group)
        groups: dict[str, list[Row]] = {}
        for row in (
            rows if isinstance(group, int) else sorted(rows, key=lambda row: self._day(row) or date.max)
        ):
            day = None if isinstance(group, int) else self._day(row)
            key = (
                row[group]
                if isinstance(group, int)
                else f"{day:%B %Y}"
                if day and group == "month"
                else str(day.year)
                if day
                else ""
            )
            groups.setdefault(key or "(blank)", []).append(row)
        ranked = sorted(groups, key=lambda key: self._aggregate(groups[key]), reverse=plan.operation != "min")
        lines = [
            [key, self._figure(groups[key]), str(len(groups[key]))]
            for key in (ranked if isinstance(group, int) else groups)
        ]
        title = f"{self._heading()} by {name}{self._conditions()}"
        widget = TableWidget.of(title, [name.capitalize(), self._heading(), "Rows"], lines)
        if plan.operation in ("max", "min"):
            return (
                f"The {name} with the {self._extreme} total {self._subject}{self._conditions()} is "
                f"**{ranked[0]}**, at **{self._figure(groups[ranked[0]])}**.",
                widget,
            )
        if plan.operation == "average" and not isinstance(group, int):
            each = sum(map(self._value, rows), Decimal(0)) / len(groups)
            self._remarks.append(
                f"Those are averages of single rows; the total per {name} averages **{self._show(each)}**."
            )
        return f"{title}:\n\n" + _bullets([f"{key}: **{figure}**" for key, figure, _ in lines]), widget

    def _listed(self, rows: list[Row]) -> str:
        filtered = {match.column for match in self._plan.matches}
        asked = [n for n in self._plan.mentioned if n not in filtered]
        shown = asked if asked and len(rows) == 1 else range(len(self._table.columns))
        lines = [
            ", ".join(f"{self._table.columns[n].name}: {row[n] or '(blank)'}" for n in shown) for row in rows
        ]
        return (
            f"{lines[0]} ({self._conditions().strip()})."
            if len(rows) == 1 and filtered
            else f"Rows{self._conditions()}:\n\n{_bullets(lines)}"
        )


def _bullets(lines: list[str]) -> str:
    more = [f"and {len(lines) - _MOST_LINES:,} more, in the table below"] * (len(lines) > _MOST_LINES)
    return "\n".join(f"- {line}" for line in [*lines[:_MOST_LINES], *more])
