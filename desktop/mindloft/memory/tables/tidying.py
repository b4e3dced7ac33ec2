"""Making a query fit its table, and show what a person would want beside the bare answer."""

from collections.abc import Collection

from sqlglot import exp

from mindloft.memory.tables.syntax import (
    Node,
    aggregates,
    clause,
    compared_texts,
    leaves,
    number_in,
    own_nodes,
    remove_condition,
)
from mindloft.memory.tables.views import View
from mindloft.memory.words import content_words

_OTHER_SIDE = {"spent": "received", "received": "spent"}


def tidied(query: exp.Select, view: View, asked: Collection[str] = ()) -> exp.Select:
    """``asked`` are the question's words."""
    query = query.copy()
    if view.is_statement:
        for select in leaves(query):
            _fit_statement(select, view)
    if not query.args.get("from_"):
        return query
    if query.is_star:
        query.set("expressions", [exp.column(name) for name in view.listed])
    if query.args.pop("distinct", None) and not aggregates(query) and len(query.expressions) == 1:
        query.group_by(query.expressions[0].copy(), copy=False)
    if view.is_statement:
        _compare_alternatives(query)
    else:
        _name_the_winner(query, view, set(asked))
    group, order = clause(query, "group"), clause(query, "order")
    if group:
        _settle_groups(query, group, order)
    return query


def on_other_side(query: exp.Select) -> exp.Select | None:
    """What came in for what went out, if it asks about one of them for someone in particular."""
    query = query.copy()
    columns = [column for column in query.find_all(exp.Column) if column.name in _OTHER_SIDE]
    if len({column.name for column in columns}) != 1 or not query.args.get("from_"):
        return None
    for column in columns:
        column.replace(exp.column(_OTHER_SIDE[column.name]))
    return query if alternatives(query, "shop") or alternatives(query, "category") else None


def for_any_shop(query: exp.Select) -> exp.Select | None:
    """For a query about fees. Those are charged by the bank, which a model takes for a shop in the rows."""
    query = query.copy()
    if exp.column("fee") not in query.find_all(exp.Column) or not alternatives(query, "shop"):
        return None
    for node in [node for node in own_nodes(query, exp.EQ) if node.this.name == "shop"]:
        remove_condition(node)
    return query


def alternatives(select: exp.Select, name: str) -> list[str]:
    """The texts that a column has to be one of."""
    for node in own_nodes(select, exp.EQ, exp.In):
        column, texts = compared_texts(node) or ("", [])
        if column == name and not isinstance(node.parent, exp.Not):
            return texts
    return []


def _fit_statement(select: exp.Select, view: View) -> None:
    """With no column for them, fees are payments like any other, and the shops stand in for categories."""
    roles = [stored.roles for stored in view.tables]
    if alternatives(select, "shop"):  # All that a named shop charged is wanted, steady or not.
        for node in [node for node in own_nodes(select, exp.Column) if node.name == "recurring"]:
            remove_condition(node)
    fees = [node for node in own_nodes(select, exp.Column) if node.name == "fee"]
    if fees and all(own.fee is None for own in roles):
        for node in fees:
            node.replace(exp.column("spent"))
        select.where(exp.column("category").eq("bank fees"), copy=False)
    if all(own.category is None for own in roles) and not alternatives(select, "category"):
        for node in list(own_nodes(select, exp.Column)):
            if node.name == "category" and isinstance(node.parent, exp.Select | exp.Group):
                node.replace(exp.column("shop"))


def _compare_alternatives(query: exp.Select) -> None:
    """Asked about two months or two shops, people want each figure, and not only the sum or the winner."""
    group = clause(query, "group")
    if group and number_in(query, "limit") == 1 and exp.column("recurring") in query.find_all(exp.Column):
        query.set("limit", None)
    for name, grouped_by in (("shop", "shop"), ("category", "category"), ("date", "month")):
        several = alternatives(query, name)
        if len(several) < 2 or (name == "date" and any(text[0].isdigit() for text in several)):
            continue
        if group and group.name == grouped_by and number_in(query, "limit") == 1:
            query.set("limit", None)
        if not group and [type(item) for item in query.expressions] == [exp.Sum]:
            query.group_by(exp.column(grouped_by), copy=False)
            query.meta["groups_are_aside"] = True
            return


def _name_the_winner(query: exp.Select, view: View, asked: set[str]) -> None:
    """Asked which driver did the fewest laps, a model often selects the laps, and never uses the driver."""
    (item, *others), order = query.expressions, clause(query, "order")
    is_extreme = isinstance(item, exp.Max | exp.Min) and isinstance(item.this, exp.Column)
    is_top = order and order.this == item and number_in(query, "limit") == 1
    if order and others == [order.this] and not aggregates(query):
        query.meta["figure_is_aside"] = True
    if others or clause(query, "group") or not (is_extreme or is_top):
        return
    used = {column.name for column in query.find_all(exp.Column)}
    words = {name: content_words(view.fields[name].label) for name in view.listed}
    spare = asked.difference(*(words.get(name, ()) for name in used))
    if wanted := next(
        (name for name in view.listed if name not in used and words[name] and words[name] <= spare), ""
    ):
        ranked = item.this if is_extreme else item
        if is_extreme:
            query.order_by(exp.Ordered(this=ranked.copy(), desc=isinstance(item, exp.Max)), copy=False)
        query.limit(1, copy=False).set("expressions", [exp.column(wanted), ranked.copy()])
        query.meta["figure_is_aside"] = True


def _settle_groups(query: exp.Select, group: Node, order: Node | None) -> None:
    """The group's name comes first. What the groups are ranked by is shown too."""
    figures = [item for item in query.expressions if item.find(exp.AggFunc)]
    if not figures and order and order.find(exp.AggFunc):
        figures = [order.this.copy()]
        query.meta["figure_is_aside"] = True
    query.set("expressions", [group.copy(), *figures])
