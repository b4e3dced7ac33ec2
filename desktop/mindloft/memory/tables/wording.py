"""Saying in words just what a query computes, and spelling its values."""

import calendar
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, localcontext

from sqlglot import exp

from mindloft.core.language import current, tr
from mindloft.core.phrases import spell_date
from mindloft.memory.tables.compiling import COMPARISONS, FUNCTIONS, OPERATORS, Compiler
from mindloft.memory.tables.spans import Span, month_alone
from mindloft.memory.tables.syntax import Node, clause, compared_texts, is_negated, number_in
from mindloft.memory.tables.values import parse_number
from mindloft.memory.tables.views import Field

_SYMBOLS = {
    "*": "×",
    "-": "−",
    "/": "÷",
    "+": "+",
    "!=": "≠",
    ">=": "≥",
    "<=": "≤",
    "=": "=",
    ">": ">",
    "<": "<",
}
_WITHOUT_CENTS = ("JPY", "¥", "KRW", "₩", "%")
_MOST_PLACES = 4


@dataclass(frozen=True)
class Wording:
    compiler: Compiler

    def heading(self, select: exp.Select, items: list[Node] | None = None) -> str:
        """As "total spent for “tesco” in September 2026"."""
        group = clause(select, "group")
        items = items or [item for item in select.expressions if item != group] or select.expressions
        parts = [", ".join(map(self.term, items))]
        if group and group not in items and group.name != "shop":
            parts.append(tr("by {column}", column=self.term(group)))
        return " ".join([*parts, *self._conditions(select)]) + self._ranking(select)

    def heading_of_payments(self, select: exp.Select) -> str:
        """For single rows of a statement, as "the latest payment for “tesco”"."""
        order, limit = clause(select, "order"), number_in(select, "limit")
        names = {item.name for item in select.expressions}
        subject = tr("money in") if names & {"spent", "received"} == {"received"} else tr("payments")
        words = " ".join([tr("balance") if "balance" in names else subject, *self._conditions(select)])
        if not order or not limit:
            return words
        if order.this.name == "date":
            which = tr("the latest") if order.args.get("desc") else tr("the earliest")
        else:
            which = tr("the largest") if order.args.get("desc") else tr("the smallest")
        return f"{words}, {which}" + (f" {limit}" if limit > 1 else "")

    def _conditions(self, select: exp.Select) -> list[str]:
        return [self.condition(own) for name in ("where", "having") if (own := clause(select, name))]

    def _ranking(self, select: exp.Select) -> str:
        order, limit, offset = (
            clause(select, "order"),
            number_in(select, "limit"),
            number_in(select, "offset"),
        )
        if not limit:
            return ""
        is_falling = bool(order and order.args.get("desc"))
        if not order or order.this.name == "row":
            which = tr("the last") if is_falling else tr("the first")
        else:
            key = self.term(order.this)
            which = tr("highest by {key}", key=key) if is_falling else tr("lowest by {key}", key=key)
        places = f"{(offset or 0) + 1}–{(offset or 0) + limit}" if limit > 1 else (offset or 0) + 1
        return f", {which}" + (f" (no. {places})" if limit > 1 or offset else "")

    def term(self, node: Node) -> str:
        if isinstance(node, exp.Column):
            return self.compiler.field(node).label
        if isinstance(node, exp.Subquery):
            return f"({self.heading(node.this)})"
        if isinstance(node, exp.Paren):
            return f"({self.term(node.this)})"
        if isinstance(node, exp.Count):
            if isinstance(node.this, exp.Distinct):
                return tr("number of different {what}", what=self.term(node.this.expressions[0]))
            return tr("number of payments") if self.compiler.view.is_statement else tr("number of rows")
        if type(node) in FUNCTIONS:
            what = self.term(node.this)
            return {
                "sum": tr("total {what}", what=what),
                "avg": tr("average {what}", what=what),
                "median": f"median {what}",
                "max": tr("highest {what}", what=what),
                "min": tr("lowest {what}", what=what),
                "abs": what,
            }[FUNCTIONS[type(node)]]
        if isinstance(node, exp.Div) and (distinct := node.expression.find(exp.Distinct)):
            return tr("{what} per {unit}", what=self.term(node.this), unit=self.term(distinct.expressions[0]))
        if type(node) in OPERATORS:
            return f"{self.term(node.this)} {_SYMBOLS[OPERATORS[type(node)]]} {self.term(node.expression)}"
        return tr("“{text}”", text=node.name) if node.is_string else node.sql()

    def condition(self, node: Node, *, negated: bool = False) -> str:
        if isinstance(node, exp.And | exp.Or):
            also = " " if self.compiler.view.is_statement else ", "
            joint = also if isinstance(node, exp.And) else f" {tr('or')} "
            both = joint.join(map(self.condition, (node.this, node.expression)))
            return f"except {both}" if negated else both
        if isinstance(node, exp.Not | exp.Paren):
            return self.condition(node.this, negated=negated != isinstance(node, exp.Not))
        if compared := compared_texts(node):
            return self._among(node, compared[1], negated=negated != is_negated(node))
        if isinstance(node, exp.Is):
            return f"{'with' if negated != is_negated(node) else 'with no'} {self.term(node.this)}"
        return f"except {self._bound(node)}" if negated else self._bound(node)

    def _among(self, node: Node, texts: list[str], *, negated: bool) -> str:
        field, either = self.compiler.field(node.this), f" {tr('or')} "
        if field.kind in ("date", "month"):
            if (
                len(texts) == 1
                and not negated
                and (self.compiler.view.is_statement or not month_alone(texts[0]))
            ):
                return _during(self.compiler.span(texts[0]))
            what = either.join(map(self.days, texts))
            return tr("without {what}", what=what) if negated else tr("in {period}", period=what)
        what = either.join(text if field.kind == "number" else tr("“{text}”", text=text) for text in texts)
        if not (self.compiler.view.is_statement and node.this.name in ("shop", "category")):
            what = f"{field.label} {what}"
        return tr("without {what}", what=what) if negated else tr("for {what}", what=what)

    def days(self, text: str) -> str:
        if not self.compiler.view.is_statement and month_alone(text):
            return text
        return spell_span(self.compiler.span(text))

    def _bound(self, node: Node) -> str:
        if isinstance(node, exp.Column):
            return tr("for charges that recur")
        if isinstance(node, exp.Between):
            low, high = node.args["low"], node.args["high"]
            if self.compiler.is_dated(node.this, low):
                return _during(self.compiler.span_between(node))
            return tr("with {what}", what=f"{self.term(node.this)} {self.term(low)} – {self.term(high)}")
        other, sign = node.expression, COMPARISONS[type(node)]
        if self.compiler.is_dated(node.this, other):
            day = self.days(other.name)
            dated = {
                "<": tr("before {day}", day=day),
                "<=": tr("up to {day}", day=day),
                ">": tr("after {day}", day=day),
            }
            return dated.get(sign) or tr("since {day}", day=day)
        inner = other.find(exp.Select)
        if node.this.name == "row" and inner and inner.expressions[0].name == "row":
            return f"{_place(other, sign)} the row {' '.join(self._conditions(inner))}{self._ranking(inner)}"
        return tr("with {what}", what=f"{self.term(node.this)} {_SYMBOLS[sign]} {self.term(other)}")

    def value(self, node: Node, cell: str | None) -> str:
        """A result of ``node``."""
        if cell is None:
            return ""
        field = self._field_of(node)
        is_plain = isinstance(node, exp.Column | exp.Max | exp.Min)
        if field and is_plain and field.kind != "number":
            return spell_cell(field, cell)
        if (number := parse_number(cell)) is None:
            return cell
        if _is_percentage(node):
            return spell_number(number, "%", 1, 1)
        if not field or field.kind != "number":
            return spell_number(number, "", 0, 2)
        if is_plain and not field.unit and not field.places and abs(number) < 10_000:
            return cell  # It may be a year.
        is_rounded = bool(field.places) or bool(node.find(exp.Avg, exp.Div))
        return spell_number(number, field.unit, field.places, 2 if is_rounded else _MOST_PLACES)

    def _field_of(self, node: Node) -> Field | None:
        """The one whose unit a value has."""
        if isinstance(node, exp.Column):
            return self.compiler.field(node)
        if isinstance(node, exp.Subquery):
            return self._field_of(node.this.expressions[0])
        if isinstance(node, exp.Mul | exp.Div):
            left, right = self._field_of(node.this), self._field_of(node.expression)
            if isinstance(node, exp.Div):
                return None if right and left and right.unit == left.unit else left
            return right if right and (right.unit or right.places) else left
        return None if isinstance(node, exp.Count | exp.Literal) else self._field_of(node.this)


def _place(other: Node, sign: str) -> str:
    if isinstance(other, exp.Add | exp.Sub):
        distance = "just" if other.expression.name == "1" else f"{other.expression.name} rows"
        step = f"{distance} {'after' if isinstance(other, exp.Add) else 'before'}"
        return step if sign == "=" else f"{_SYMBOLS[sign]} {step}"
    return {"=": "in", "!=": "outside", "<": "before", "<=": "up to", ">": "after", ">=": "from"}[sign]


def _during(span: Span) -> str:
    first, *last = _ends(span)
    if last:
        return tr("from {first} to {last}", first=first, last=last[0])
    return tr("on {day}", day=first) if span[0] == span[1] else tr("in {period}", period=first)


def _is_percentage(node: Node) -> bool:
    return isinstance(node, exp.Div) and isinstance(node.this, exp.Mul) and node.this.this.name == "100"


def spell_number(value: Decimal, unit: str, fewest: int, most: int) -> str:
    """A figure too small for its places keeps its digits."""
    with localcontext(prec=80):
        rounded = value.quantize(Decimal(10) ** -most, ROUND_HALF_UP) or value
        if unit in _WITHOUT_CENTS:
            fewest = 0
        elif unit and rounded % 1:
            fewest = 2
        places = max(-int(rounded.normalize().as_tuple().exponent), fewest)
        text = f"{abs(rounded):,.{places}f}"
    text = f"{text}%" if unit == "%" else f"{text} {unit}" if unit[-1:].isalpha() else unit + text
    return f"-{text}" if value < 0 else text


def spell_cell(field: Field, cell: str) -> str:
    try:
        day = date.fromisoformat(cell) if field.kind in ("date", "month") else None
    except ValueError:
        day = None
    if not day:
        return cell
    return _spell_month(day) if field.kind == "month" else spell_date(day)


def _spell_month(day: date) -> str:
    if current() == "en":
        return f"{day:%B} {day.year}"
    from babel.dates import format_date

    return format_date(day, "LLLL y", current())


def spell_span(span: Span) -> str:
    return " – ".join(_ends(span))


def _ends(span: Span) -> list[str]:
    """As months, if it is made of whole ones."""
    first, last = span
    is_whole = first.day == 1 and last.day == calendar.monthrange(last.year, last.month)[1]
    return list(dict.fromkeys(map(_spell_month if is_whole else spell_date, span)))
