"""Settling what each text in a query stands for, before the query is run."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sqlglot import exp

from mindloft.memory.tables.matching import NOTHING, Match, Spelling, match_cells
from mindloft.memory.tables.sql import one_of
from mindloft.memory.tables.syntax import Node, compared_texts, is_loose, is_negated
from mindloft.memory.tables.views import Runner, View
from mindloft.memory.words import stems

Terms = dict[tuple[str, str], Match]
"""By the column and the text."""

_MOST_KNOWN, _MOST_OFFERED = 5000, 60


class Guesser(Protocol):
    """A model, which knows that "woolies" is Woolworths and that Aldi sells groceries."""

    async def pick(self, wanted: str, names: Sequence[str]) -> list[str]:
        """The one name that is meant, if any."""

    async def sort(self, kind: str, names: Sequence[str]) -> list[str]:
        """All the names that are of that kind."""


@dataclass(frozen=True)
class _Known:
    shop: str
    category: str
    about: str
    is_spending: bool


async def settle_terms(runner: Runner, view: View, query: exp.Select, guesser: Guesser) -> Terms:
    terms: Terms = {}
    known: list[_Known] | None = None
    for node in list(query.walk()):
        name, texts = compared_texts(node) or ("", [])
        field = view.fields.get(name)
        for text in texts if field and field.kind == "text" else []:
            if (name, text) in terms:
                continue
            if view.is_statement and name in ("shop", "category", "text"):
                known = known or await _known(runner, view)
                terms[name, text] = await _payments(view, name, text, known, _side_of(node), guesser)
            else:
                terms[name, text] = await asyncio.to_thread(_cells, view, node, name, text)
    return terms


def _cells(view: View, node: Node, name: str, text: str) -> Match:
    """A model often has the right word in the wrong column."""
    fields = [view.fields[name], *view.fields.values()]
    matches = (match_cells(text, field.cell, field.cells, loose=is_loose(node)) for field in fields)
    own = next(matches)
    if own.names or not fields[0].cells or is_negated(node) or isinstance(node.parent, exp.Not):
        return own
    return next((match for match in matches if match.names), own)


async def _known(runner: Runner, view: View) -> list[_Known]:
    grouped = (
        f"SELECT text, category, about, amount < 0 AS out, count(*) AS n FROM ({view.relation}) GROUP BY ALL"
    )
    (rows,) = await runner.select(
        view.tables,
        f"SELECT {view.fields['shop'].cell}, category, regexp_replace(about, '\\d{{4,}}', '', 'g'), out "
        f"FROM ({grouped}) GROUP BY ALL ORDER BY sum(n) DESC, 1, 3 LIMIT {_MOST_KNOWN}",
    )
    return [
        _Known(shop or "", category or "", about or "", out != "False") for shop, category, about, out in rows
    ]


def _side_of(node: Node) -> str:
    select = node.parent_select
    names = {column.name for column in select.find_all(exp.Column)} if select else set()
    sides = names & {"spent", "received", "net"}
    return sides.pop() if len(sides) == 1 else "net"


async def _payments(
    view: View, name: str, text: str, known: list[_Known], side: str, guesser: Guesser
) -> Match:
    """By the bank's category, then by the words, and only then by a model's guess."""
    categories = list(dict.fromkeys(own.category for own in known if own.category))
    if same := [category for category in categories if stems(category) == stems(text)]:
        return Match(one_of("category", same), tuple(same))
    spelling = await asyncio.to_thread(Spelling.of, text, [own.about for own in known])
    if not spelling:
        return NOTHING
    if found := _shops([own for own in known if spelling.is_in(own.about)]):
        return Match(spelling.condition("about"), tuple(found))
    shop = view.fields["shop"].cell
    shops, own_words = _shops(known), set(stems(text))
    if within := [own for own in shops if len(stems(own)) > 1 and set(stems(own)) <= own_words]:
        return Match(one_of(shop, within), tuple(within))
    if name == "category" and categories and (picked := await guesser.pick(text, categories[:_MOST_OFFERED])):
        return Match(one_of("category", picked), tuple(picked), is_guess=True)
    offered = _shops([own for own in known if side == "net" or own.is_spending == (side == "spent")]) or shops
    if name == "category":
        picked = await guesser.sort(text, offered[:_MOST_OFFERED])
        return Match(one_of(shop, picked), tuple(picked), True, len(offered[_MOST_OFFERED:]))
    partly = list(filter(spelling.is_partly_in, shops))
    picked = partly if len(partly) == 1 else await guesser.pick(text, (partly or offered)[:_MOST_OFFERED])
    return Match(one_of(shop, picked), tuple(picked), is_guess=True)


def _shops(known: Sequence[_Known]) -> list[str]:
    return list({own.shop.casefold(): own.shop for own in known}.values())
