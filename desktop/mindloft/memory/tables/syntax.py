"""The model's SQL as a tree. It is never run as written: ``compiling.py`` writes what the engine gets."""

import re
from collections.abc import Collection, Iterator

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from mindloft.memory.tables.engine import QueryError
from mindloft.memory.words import words

TOGETHER = "all_files"
"""In place of ``t``, where the user asks for several files to be added up."""
LONGEST = 700
_CLAUSES = {"expressions", "from_", "where", "group", "having", "order", "limit", "offset", "distinct"}
_SYMBOLS = str.maketrans({"#": " no ", "%": " percent "})

Node = exp.Expr


def parse(text: str) -> exp.Select:
    """A model on a server is held to no grammar, and may fence its answer."""
    text = text.strip().removeprefix("```sql").strip("`; \n")
    try:
        query = sqlglot.parse_one(text) if len(text) <= LONGEST else None
    except (SqlglotError, RecursionError):
        query = None
    if not isinstance(query, exp.Select) or not query.expressions or not leaves(query):
        raise QueryError("That is not one SELECT from t.")
    for select in query.find_all(exp.Select):
        if any(value for clause, value in select.args.items() if clause not in _CLAUSES):
            raise QueryError("Use no joins and no WITH.")
    for alias in list(query.find_all(exp.Alias)):
        alias.replace(alias.this)
    for column in query.find_all(exp.Column):
        column.set("this", exp.to_identifier(column.name.lower()))
    return query


def as_written(query: exp.Select) -> str:
    """In the grammar's spelling, since a model will be shown it as its own."""
    return re.sub(r"NOT (\w+) (IN \()", r"\1 NOT \2", query.sql().replace(" <> ", " != "))


def leaves(query: exp.Select) -> list[exp.Select]:
    """Itself, or the queries that it does arithmetic on."""
    if query.args.get("from_"):
        return [query]
    return [inner for inner in query.find_all(exp.Select, bfs=False) if inner.parent_select is query]


def clause(select: exp.Select, name: str) -> Node | None:
    """The condition of a WHERE or HAVING, or the first term of a GROUP BY or ORDER BY."""
    found = select.args.get(name)
    if not isinstance(found, exp.Expr):
        return None
    first: Node = found.this or found.expressions[0]
    return first


def remove_condition(condition: Node) -> None:
    """Only if it is one that every row has to meet."""
    parent = condition.parent
    if isinstance(parent, exp.And):
        parent.replace(parent.expression if parent.this is condition else parent.this)
    elif isinstance(parent, exp.Where):
        parent.pop()


def number_in(select: exp.Select, name: str) -> int | None:
    """That of LIMIT or OFFSET."""
    found = select.args.get(name)
    if found and not found.expression.is_int:
        raise QueryError(f"{name.upper()} takes a whole number.")
    return int(found.expression.name) if found else None


def own_nodes(select: exp.Select, *kinds: type[Node]) -> Iterator[Node]:
    """Without those of the queries inside it."""
    return (node for node in select.find_all(*kinds, bfs=False) if node.parent_select is select)


def aggregates(select: exp.Select) -> bool:
    return bool(select.args.get("group")) or any(own_nodes(select, exp.AggFunc))


def compared_texts(node: Node) -> tuple[str, list[str]] | None:
    """The column and the texts, if the node asks whether the one is among the others."""
    if not isinstance(node, exp.EQ | exp.NEQ | exp.Like | exp.ILike | exp.In) or not isinstance(
        node.this, exp.Column
    ):
        return None
    others = node.expressions or [node.expression]
    if not all(isinstance(other, exp.Literal) for other in others):
        return None
    return node.this.name, [_searched(other.name) if is_loose(node) else other.name for other in others]


def _searched(pattern: str) -> str:
    """LIKE finds whole words, but for a letter or two with % after them, which a cell has to start with."""
    return f"{pattern[:-1]}…" if re.fullmatch(r"\w\w?%", pattern) else pattern.replace("%", " ").strip()


def is_loose(node: Node) -> bool:
    return isinstance(node, exp.Like | exp.ILike)


def is_negated(node: Node) -> bool:
    return isinstance(node, exp.NEQ) or bool(node.args.get("negate"))


def column_name(label: str, taken: Collection[str]) -> str:
    name = "_".join(words(label.translate(_SYMBOLS))[:5])[:40] or "column"
    if name[0].isdigit():
        name = f"n{name}"
    if not _can_name_a_column(name):
        name = f"{name}_" if _can_name_a_column(f"{name}_") else "column_"
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return next(own for own in (name, *numbered) if own not in taken)


def _can_name_a_column(name: str) -> bool:
    try:
        query = sqlglot.parse_one(
            f"SELECT {name}, SUM({name}) FROM t WHERE {name} = 1 GROUP BY {name} ORDER BY {name}"
        )
    except SqlglotError:
        return False
    return sum(column.name == name for column in query.find_all(exp.Column)) == 5
