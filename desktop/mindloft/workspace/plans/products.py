"""Goals that multiply one column by another. That is done row by row, which small models seldom plan."""

import re
from itertools import permutations

from mindloft.specialists.builtin.sheet import Sheet
from mindloft.workspace.plans.reading import Reading

_PHRASES = (
    r"{0} ?(?:times|multiplied (?:by|with)|[x×*]) ?(?:the |its |their )?{1}",
    r"multiply(?:ing)? (?:[\w'’]+ ){{0,3}}?{0} (?:by|with|and) (?:the |its |their )?{1}",
)


def factors(reading: Reading, sheets: list[Sheet]) -> tuple[str, ...]:
    """The two columns that the goal multiplies, or none."""
    for sheet in sheets:
        named = [
            each.name for each in sheet.columns if each.type == "number" and reading.says(_said(each.name))
        ]
        for pair in permutations(named, 2):
            if any(reading.says(each.format(*map(_said, pair))) for each in _PHRASES):
                return pair
    return ()


def _said(column: str) -> str:
    return "[ _]".join(map(re.escape, re.split(r"[ _]", column.lower().removesuffix("s")))) + "s?"
