"""The queries that a local model can write, as regular expressions. Each is one that the compiler takes."""

import re
from collections.abc import Collection, Iterable

from mindloft.memory.tables.spans import WRITTEN
from mindloft.memory.tables.sql import quoted
from mindloft.memory.tables.syntax import TOGETHER
from mindloft.memory.tables.views import View

NO_QUERY = "NONE"
_TEXT = r"'([^'\n]|''){1,60}'"
_NUMBER = r"-?[0-9]{1,12}(\.[0-9]{1,6})?"
_COUNT = "[1-9][0-9]?"
_SIGN = "(=|!=|<|>|<=|>=)"
_FROM = f" FROM (t|{TOGETHER})"


def _any(options: Iterable[str]) -> str:
    return f"({'|'.join(options)})"


def _several(item: str, most: int) -> str:
    return rf"\({item}(, {item}){{0,{most - 1}}}\)"


def escaped(text: str) -> str:
    """The grammar's engine refuses some of the escapes that ``re.escape`` writes."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def for_statement(extras: dict[str, str], names: Collection[str], figures: Collection[str]) -> str:
    """``extras`` are the fields beyond the usual ones, with their kinds.

    A small model invents conditions, so a shop or category has to be one of the ``names`` that were
    mentioned, and an amount one of the ``figures``. With none, it may have been spelled out.
    """
    texts, numbers = (
        [escaped(name) for name in extras if extras[name] == kind] for kind in ("text", "number")
    )
    money = _any(["spent", "received", "net", "fee", *numbers])
    named = _any(["weekday", *texts])
    day = f"'({WRITTEN})'"
    amount = _any(map(escaped, figures))
    conditions = [
        f"{named} ((=|!=) {_TEXT}|(NOT )?IN {_several(_TEXT, 5)})",
        f"date ({_SIGN} {day}|IN {_several(day, 6)}|BETWEEN {day} AND {day})",
        f"{money} ({_SIGN} {amount}|BETWEEN {amount} AND {amount})" if figures else f"{money} [<>] {_NUMBER}",
        "recurring",
    ]
    if names:
        name = _any(escaped(quoted(name)) for name in names)
        conditions.append(f"(shop|category) ((=|!=) {name}|(NOT )?IN {_several(name, 5)})")
    condition = _any(conditions)
    rows = f"{_FROM}( WHERE {condition}( AND {condition}){{0,3}})?"
    figure = _any([rf"(SUM|AVG|COUNT)\({money}\)", r"COUNT\(\*\)"])
    group = _any([named, "shop", "category", "month", "year", "date"])
    top = f"(DESC|ASC)( LIMIT {_COUNT})?"
    total = rf"\(SELECT SUM\({money}\){rows}\)"
    return _any(
        [
            rf"SELECT {figure}( / COUNT\(DISTINCT (month|date)\))?{rows}",
            rf"SELECT SUM\(spent\), SUM\(received\){rows}",
            f"SELECT {group}, {figure}{rows} GROUP BY {group}( ORDER BY {figure} {top})?",
            f"SELECT date, (shop, {money}|balance){rows}( ORDER BY (date|balance|{money}) {top})?",
            rf"SELECT 100 \* {total} / {total}",
            NO_QUERY,
        ]
    )


def for_listing(view: View, names: Collection[str], figures: Collection[str], *, may_decline: bool) -> str:
    """Here too, conditions are on what was mentioned. Small numbers, times and dates are written freely."""
    text = _any(
        [*(f"'%?{escaped(quoted(name)[1:-1])}%?'" for name in names), f"'({WRITTEN}|[0-9][-0-9:.]{{0,9}})'"]
    )
    number = _any([*map(escaped, figures), "[0-9]", "[1-9]0{1,9}"])
    column = _any(map(escaped, view.fields))
    term = rf"{column}( [-+*/] {column})?"
    figure = _any([r"COUNT\(\*\)", rf"COUNT\(DISTINCT {column}\)", rf"(SUM|AVG|MIN|MAX)\({term}\)"])
    given = _any([text, number])
    simple = _any(
        [
            f"{column} ({_SIGN} {_any([given, column])}|(NOT )?IN {_several(given, 6)}|(NOT )?LIKE {text})",
            f"{column} (BETWEEN {given} AND {given}|IS (NOT )?NULL)",
        ]
    )
    inner_rows = f" FROM t( WHERE {simple}( AND {simple})?)?"
    inner = rf"\(SELECT ({figure}{inner_rows}|{column}{inner_rows}( ORDER BY {column} (DESC|ASC) LIMIT 1)?)\)"
    condition = _any([simple, f"{column} {_SIGN} {inner}( [-+] {_COUNT})?"])
    rows = f"{_FROM}( WHERE {condition}(( AND {condition}){{1,3}}|( OR {simple}){{1,3}})?)?"
    limit = f"( LIMIT {_COUNT}( OFFSET {_COUNT})?)?"
    groups = f"GROUP BY {column}( HAVING {figure} {_SIGN} {number})?( ORDER BY {figure} (DESC|ASC){limit})?"
    return _any(
        [
            rf"SELECT (\*|(DISTINCT )?{term}(, {column}){{0,3}}){rows}( ORDER BY {term} (DESC|ASC))?{limit}",
            f"SELECT {figure}( [-+/] {figure})?{rows}",
            f"SELECT ({column}(, {figure})?|{figure}){rows} {groups}",
            rf"SELECT ({inner} [-+/] {inner}|ABS\({inner} - {inner}\)|100 \* {inner} / {inner})",
            *([NO_QUERY] if may_decline else []),
        ]
    )
