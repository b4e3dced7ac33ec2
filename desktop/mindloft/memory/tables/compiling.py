"""From a model's query to the engine's. Only what is spelled out here gets through, and texts are quoted."""

from dataclasses import dataclass, replace
from datetime import date

from sqlglot import exp

from mindloft.memory.tables.engine import QueryError
from mindloft.memory.tables.matching import match_cells
from mindloft.memory.tables.spans import Span, month_alone, span_between, span_of
from mindloft.memory.tables.sql import quoted, value_in
from mindloft.memory.tables.syntax import (
    Node,
    aggregates,
    clause,
    compared_texts,
    is_negated,
    number_in,
    own_nodes,
)
from mindloft.memory.tables.terms import Terms
from mindloft.memory.tables.values import parse_number
from mindloft.memory.tables.views import Field, View

OPERATORS: dict[type[Node], str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
COMPARISONS: dict[type[Node], str] = {
    exp.EQ: "=", exp.NEQ: "!=", exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<=",
}  # fmt: skip
FUNCTIONS: dict[type[Node], str] = {
    exp.Sum: "sum", exp.Avg: "avg", exp.Median: "median", exp.Max: "max", exp.Min: "min", exp.Abs: "abs",
}  # fmt: skip


@dataclass(frozen=True)
class Compiler:
    view: View
    terms: Terms
    today: date

    def whole(self, sql: str) -> str:
        return f"WITH t AS NOT MATERIALIZED ({self.view.relation}) {sql}"

    def with_field(self, name: str, cell: str) -> "Compiler":
        fields = {**self.view.fields, name: replace(self.view.fields[name], cell=cell)}
        return replace(self, view=replace(self.view, fields=fields))

    def field(self, node: Node) -> Field:
        if not isinstance(node, exp.Column) or node.name not in self.view.fields:
            raise QueryError(f"There is no column {node.sql()}.")
        return self.view.fields[node.name]

    def select(self, query: exp.Select, items: list[str] | None = None, *, ties: bool = False) -> str:
        """With ``ties``, LIMIT 1 gives all that share the first place."""
        group, order = clause(query, "group"), clause(query, "order")
        shown = items or [self.shown(item) for item in query.expressions]
        if not query.args.get("from_"):
            return f"SELECT {', '.join(shown)}"
        parts = [f"SELECT {', '.join(shown)} FROM t WHERE {self.rows(query)}"]
        if group:
            parts.append(f"GROUP BY {self.shown(group)}")
        if having := clause(query, "having"):
            parts.append(f"HAVING {self.condition(having)}")
        limit, offset = number_in(query, "limit"), number_in(query, "offset")
        keys = self._order(query)
        if ties and order and limit == 1 and not offset:
            parts.append(f"QUALIFY rank() OVER (ORDER BY {keys[0]}) = 1")
            limit = None
        if keys:
            parts.append(f"ORDER BY {', '.join(keys)}")
        return " ".join([*parts, f"LIMIT {'ALL' if limit is None else limit} OFFSET {offset or 0}"])

    def asked(self, query: exp.Select) -> str:
        """The query's own condition."""
        where = clause(query, "where")
        return self.condition(where) if where else "true"

    def rows(self, query: exp.Select) -> str:
        """Those that the result rests on. One with nothing to add or to be ranked by is not among them."""
        needed = [node.this for node in own_nodes(query, exp.AggFunc) if isinstance(node.this, exp.Column)]
        if not aggregates(query) and (order := clause(query, "order")):
            needed = [order.this]
        if self.view.is_statement and not aggregates(query):
            needed += [
                item for item in query.expressions if item.name in ("spent", "received", "fee", "balance")
            ][:1]
        present = " OR ".join(f"{self.value(node)} NOT NULL" for node in needed) or "true"
        return f"NOT void AND ({self.asked(query)}) AND ({present})"

    def _order(self, query: exp.Select) -> list[str]:
        group, order = clause(query, "group"), clause(query, "order")
        if aggregates(query) and not group:
            return []
        usual = "min(row)" if group else "row"
        if group and self.field(group).kind in ("date", "month"):
            usual = f"min({self.value(group)})"
        if not order:
            return [usual]
        key = self.value(order.this)
        if group and not order.find(exp.AggFunc):
            key = f"min({key})"
        if not order.args.get("desc"):
            return [key, usual]
        return [f"{key} DESC", f"{usual} DESC" if self.view.is_statement else usual]

    def shown(self, node: Node) -> str:
        if isinstance(node, exp.Column):
            return self.field(node).cell
        if (
            isinstance(node, exp.Max | exp.Min)
            and isinstance(node.this, exp.Column)
            and self.field(node.this).form
        ):
            return f"arg_{FUNCTIONS[type(node)]}({self.shown(node.this)}, {self.value(node.this)})"
        return self.value(node)

    def value(self, node: Node) -> str:
        if isinstance(node, exp.Column):
            return self.field(node).value
        if isinstance(node, exp.Literal | exp.Neg) and node.is_number:
            return f"({node.to_py():f})" if not node.is_int else f"({node.to_py()})"
        if isinstance(node, exp.Paren):
            return self.value(node.this)
        if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Select):
            return self._subquery(node.this)
        if isinstance(node, exp.Count):
            distinct = node.this.expressions if isinstance(node.this, exp.Distinct) else []
            return f"count(DISTINCT {self.shown(distinct[0])})" if distinct else "count(*)"
        if type(node) in FUNCTIONS:
            inner = self.value(node.this) if isinstance(node, exp.Max | exp.Min) else self._number(node.this)
            return f"{FUNCTIONS[type(node)]}({inner})"
        if type(node) in OPERATORS:
            return f"({self._number(node.this)} {OPERATORS[type(node)]} {self._number(node.expression)})"
        raise QueryError(f"{node.sql()} cannot be used.")

    def _number(self, node: Node) -> str:
        """Text such as "7 districts" is taken for its figure."""
        if isinstance(node, exp.Column) and self.field(node).kind == "text" and not self.field(node).form:
            return value_in("figure", self.shown(node))
        return self.value(node)

    def _subquery(self, inner: exp.Select) -> str:
        """A row that is named by its contents is the first such. Any other value has to be the only one."""
        item = inner.expressions[0]
        if aggregates(inner):
            return f"({self.select(inner, [self.value(item)])})"
        values = self.select(inner, [f"{self.value(item)} AS found"])
        return f"(SELECT {'min(found)' if item.name == 'row' else 'DISTINCT found'} FROM ({values}))"

    def condition(self, node: Node) -> str:
        if isinstance(node, exp.And | exp.Or):
            return f"({self.condition(node.this)} {node.key} {self.condition(node.expression)})"
        if isinstance(node, exp.Paren):
            return self.condition(node.this)
        if isinstance(node, exp.Not):
            return _not(self.condition(node.this))
        if isinstance(node, exp.Column) and self.field(node).kind == "flag":
            return self.value(node)
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            blank = f"NOT regexp_matches(coalesce({self.shown(node.this)}::VARCHAR, ''), '[\\pL\\pN]')"
            return _not(blank) if is_negated(node) else blank
        if compared := compared_texts(node):
            among = f"({' OR '.join(self.is_text(node.this, text) for text in compared[1])})"
            return _not(among) if is_negated(node) else among
        if isinstance(node, exp.Between):
            return self._between(node)
        if type(node) in COMPARISONS:
            return self._comparison(node.this, COMPARISONS[type(node)], node.expression)
        raise QueryError(f"{node.sql()} cannot be used.")

    def is_text(self, column: Node, text: str) -> str:
        field = self.field(column)
        if field.kind in ("date", "month"):
            if not self.view.is_statement and (month := month_alone(text)):
                return f"month({field.value}) = {month}"
            first, last = self.span(text)
            return f"{self._day(field)} BETWEEN '{first}' AND '{last}'"
        if field.kind == "number" and (number := parse_number(text)) is not None:
            return f"{field.value} = {number:f}"
        match = self.terms.get((column.name, text)) or match_cells(
            text, f"{field.cell}::VARCHAR", (), loose=True
        )
        return match.condition

    def span(self, text: str) -> Span:
        return span_of(text, self.view.days, self.today)

    def span_between(self, node: exp.Between) -> Span:
        return span_between(node.args["low"].name, node.args["high"].name, self.view.days, self.today)

    def is_dated(self, column: Node, other: Node) -> bool:
        is_column = isinstance(column, exp.Column)
        return is_column and self.field(column).kind in ("date", "month") and isinstance(other, exp.Literal)

    def _day(self, field: Field) -> str:
        return self.view.fields["date"].value if self.view.is_statement else field.value

    def _between(self, node: exp.Between) -> str:
        low, high = node.args["low"], node.args["high"]
        if self.is_dated(node.this, low):
            first, last = self.span_between(node)
            return f"{self._day(self.field(node.this))} BETWEEN '{first}' AND '{last}'"
        return f"({self._comparison(node.this, '>=', low)} AND {self._comparison(node.this, '<=', high)})"

    def _comparison(self, left: Node, sign: str, right: Node) -> str:
        if self.is_dated(left, right):
            first, last = self.span(right.name)
            return f"{self._day(self.field(left))} {sign} '{last if sign in ('>', '<=') else first}'"
        if right.is_string:
            field = self.field(left)
            form = "figure" if field.kind == "number" else field.form
            return f"{field.value} {sign} {value_in(form, quoted(right.name))}"
        inner = right.this if isinstance(right, exp.Subquery) else None
        if (
            isinstance(inner, exp.Select)
            and sign in ("=", "!=")
            and not isinstance(inner.expressions[0], exp.AggFunc)
        ):
            among = f"{self.shown(left)} IN ({self.select(inner, [self.shown(inner.expressions[0])])})"
            return among if sign == "=" else _not(among)
        return f"{self._number(left) if right.is_number else self.value(left)} {sign} {self.value(right)}"


def _not(condition: str) -> str:
    """A blank cell is not "rent", though to SQL that is unknown."""
    return f"NOT coalesce({condition}, false)"
