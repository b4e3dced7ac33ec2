"""An outcome as a reply: the figure under words that say what it is, with its chart and its rows."""

from dataclasses import dataclass
from decimal import Decimal

from sqlglot import exp

from mindloft.core.language import tr
from mindloft.core.text import literal, plural
from mindloft.core.widgets import MOST_ROWS, ChartWidget, TableWidget, Widget
from mindloft.memory.tables.computing import Outcome
from mindloft.memory.tables.remarks import remarks_on
from mindloft.memory.tables.syntax import aggregates, clause, leaves, number_in
from mindloft.memory.tables.values import parse_number
from mindloft.memory.tables.views import Field, View
from mindloft.memory.tables.wording import Wording

_MOST_LINES = 24
_FEWEST_CHARTED = 3


@dataclass(frozen=True)
class Telling:
    wording: Wording
    outcome: Outcome

    @property
    def view(self) -> View:
        return self.wording.compiler.view

    @property
    def has_unknown_word(self) -> bool:
        """Whether some text in the query is nowhere in the table."""
        return any(not match.names for match in self.wording.compiler.terms.values())

    def finds_none(self, *, is_last_try: bool) -> bool:
        """For an empty result: whether it is the answer, and no sign of a bad query."""
        if self.view.is_statement:
            where = clause(self.outcome.query, "where")
            narrowing = [node for node in where.find_all(exp.Column) if node.name != "date"] if where else []
            return is_last_try or len(narrowing) < 2
        is_count = [type(item) for item in self.outcome.query.expressions] == [exp.Count]
        return is_last_try and is_count and not self.has_unknown_word

    def text(self) -> str:
        return f"{self._answer()}\n\n{literal(' '.join(remarks_on(self.wording, self.outcome)))}"

    def widgets(self) -> list[Widget]:
        query, result = self.outcome.query, self.outcome.result
        widgets: list[Widget] = [chart] if (chart := self._chart()) else []
        if clause(query, "group") and len(result) > _MOST_LINES:
            names = [self.wording.term(item) for item in query.expressions]
            widgets.append(TableWidget.of(self._heading, names, list(map(self._spelled, result))))
        return [*widgets, self._rows_behind()]

    def _chart(self) -> ChartWidget | None:
        """For one figure over time."""
        query = self.outcome.query
        group, (key, *figures) = clause(query, "group"), query.expressions
        if (
            not group
            or clause(query, "order")
            or self.wording.compiler.field(group).kind not in ("month", "date")
        ):
            return None
        points = [row for row in self.outcome.result[:MOST_ROWS] if None not in row]
        if len(points) < _FEWEST_CHARTED or [type(item) for item in figures] not in (
            [exp.Sum],
            [exp.Avg],
            [exp.Count],
        ):
            return None
        labels = tuple(self.wording.value(key, row[0]) for row in points)
        return ChartWidget(self._heading, labels, tuple(float(row[1] or 0) for row in points))

    def _rows_behind(self) -> TableWidget:
        view, rows = self.view, self.outcome.rows
        fields = [view.fields[name] for name in view.listed]

        def shown(field: Field, cell: str | None) -> str:
            return f"{Decimal(cell):.2f}" if cell and view.is_statement and field.places else cell or ""

        title = f"{plural(self.outcome.used if len(rows) > MOST_ROWS else len(rows), 'row')} of {view.name}"
        names = [_capital(field.label) for field in fields]
        return TableWidget.of(title, names, [list(map(shown, fields, row)) for row in rows])

    @property
    def _heading(self) -> str:
        query = self.outcome.query
        if self._lists_payments:
            return _capital(self.wording.heading_of_payments(query))
        items = query.expressions[:1] if query.meta.get("figure_is_aside") else None
        return _capital(self.wording.heading(query, items))

    @property
    def _lists_payments(self) -> bool:
        query = self.outcome.query
        return self.view.is_statement and bool(query.args.get("from_")) and not aggregates(query)

    def _spelled(self, row: list[str | None]) -> list[str]:
        return [
            self.wording.value(item, cell)
            for item, cell in zip(self.outcome.query.expressions, row, strict=True)
        ]

    def _answer(self) -> str:
        outcome, query = self.outcome, self.outcome.query
        if outcome.is_empty:
            return f"{literal(self._heading)}: {tr('no rows match')}."
        if outcome.operands:
            return self._arithmetic()
        lines = list(map(self._line, outcome.result))
        has_figures = any(parse_number(cell or "") is not None for cell in outcome.result[0])
        if not has_figures:  # A name need not be repeated, but two payments of 5 are not one.
            lines = list(dict.fromkeys(lines))
        if len(lines) == 1:
            return f"{literal(self._heading)}: {lines[0]}."
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = ["and more, in the table below"]
        bullets = "\n".join(f"- {line}" for line in lines)
        closing = self._sum_of_groups() if clause(query, "group") else ""
        return f"{literal(self._heading)}:\n\n{bullets}\n\n{closing}".rstrip()

    def _line(self, row: list[str | None]) -> str:
        query = self.outcome.query
        cells = [literal(cell) or "(blank)" for cell in self._spelled(row)]
        if query.meta.get("figure_is_aside"):
            return f"**{cells[0]}** ({cells[1]})"
        if len(cells) > 1 and (clause(query, "group") or self._lists_payments):
            filled = [cell for cell, value in zip(cells, row, strict=True) if value is not None] or cells
            named = cells[:-1] if clause(query, "group") else filled[:-1]
            return f"{', '.join(named)}: **{filled[-1]}**"
        return ", ".join(f"**{cell}**" for cell in cells)

    def _arithmetic(self) -> str:
        (item, *_), result = self.outcome.query.expressions, self.outcome.result[0][0]
        operands = []
        for select, value in zip(leaves(self.outcome.query), self.outcome.operands, strict=True):
            spelled = self.wording.value(select.expressions[0], value)
            operands.append(f"- {literal(_capital(self.wording.heading(select)))}: {literal(spelled)}")
        name = (
            tr("Difference") if item.find(exp.Sub) else tr("Share") if item.find(exp.Div) else tr("Together")
        )
        return "\n".join([f"{name}: **{self.wording.value(item, result)}**.\n", *operands])

    def _sum_of_groups(self) -> str:
        query, result = self.outcome.query, self.outcome.result
        key, *figures = query.expressions
        is_whole = not number_in(query, "limit") and len(result) <= MOST_ROWS
        if not is_whole or [type(item) for item in figures] != [exp.Sum]:
            return ""
        values = [Decimal(row[1] or 0) for row in result]
        total = self.wording.value(figures[0], f"{sum(values):f}")
        if len(values) != 2 or values[0] == values[1]:
            return f"{tr('Together')}: **{total}**."
        if query.meta.get("groups_are_aside"):
            total = f"**{total}**"
        higher = literal(_capital(self.wording.value(key, result[values.index(max(values))][0])))
        gap = self.wording.value(figures[0], f"{abs(values[0] - values[1]):f}")
        comparison = tr("{name} is higher by {amount}.", name=higher, amount=gap)
        return f"{comparison} {tr('Together')}: {total}."


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
