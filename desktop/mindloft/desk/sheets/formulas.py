"""Formulas that name a table's columns, as in =[Price] * [Count]. No other text ever becomes one."""

import re
from collections.abc import Callable

from mindloft.core.errors import ToolError
from mindloft.core.text import shorten

_OVER_A_COLUMN = ("SUM", "AVERAGE", "MIN", "MAX", "MEDIAN", "COUNT", "COUNTA")
FUNCTIONS = (
    *_OVER_A_COLUMN,
    *("ROUND", "ROUNDDOWN", "ROUNDUP", "INT", "ABS", "MOD", "SQRT", "IF", "IFERROR", "AND", "OR", "NOT"),
    *("UPPER", "LOWER", "PROPER", "TRIM", "LEFT", "RIGHT", "MID", "LEN", "YEAR", "MONTH", "DAY", "TODAY"),
)
"""None of them reaches outside the workbook."""
_TOKEN = re.compile(
    rf"(?P<figure>{'|'.join(_OVER_A_COLUMN)})\( *\[(?P<whole>[^\[\]]+)\] *\)"
    r"|\[(?P<column>[^\[\]]+)\]"
    r"""|"[^"]*"|'(?P<quoted>[^'"]*)'"""
    rf"|(?:{'|'.join(FUNCTIONS)})\(|\$?[A-Z]{{1,2}}\$?[1-9]\d{{0,6}}(?![\w(])"
    r"|\d+(?:\.\d+)?|<>|[-+*/^%&=<>(),: ]"
)
_LONGEST = 1000


def is_formula(text: str) -> bool:
    return text.startswith("=")


def columns_in(formula: str) -> list[str]:
    return [
        token["whole"] or token["column"] for token in _tokens(formula) if token["whole"] or token["column"]
    ]


def for_excel(formula: str, cell_of: Callable[[str], str], range_of: Callable[[str], str]) -> str:
    """A function of one column alone takes all of it. Any other column stands for its cell in the row."""

    def spelled(token: re.Match[str]) -> str:
        if token["figure"]:
            return f"{token['figure']}({range_of(token['whole'])})"
        if token["quoted"] is not None:
            return f'"{token["quoted"]}"'
        return cell_of(token["column"]) if token["column"] else token[0].strip()

    return "".join(map(spelled, _tokens(formula)))


def _tokens(formula: str) -> list[re.Match[str]]:
    tokens, position, depth = [], 1, 0
    while (
        position < min(len(formula), _LONGEST) and depth >= 0 and (token := _TOKEN.match(formula, position))
    ):
        tokens.append(token)
        position = token.end()
        depth += 1 if token[0].endswith("(") else -1 if token[0] == ")" else 0
    if not tokens or position < len(formula) or depth:
        raise ToolError(f"“{shorten(formula, 80)}” is not a formula such as =ROUND([Price] * [Count], 2).")
    return tokens
