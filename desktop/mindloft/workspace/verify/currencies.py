"""Giving an amount back its currency. Writing German, a small model turns $110 into 110 Euro."""

import re
from collections.abc import Iterator

from mindloft.workspace.verify.figures import holds_figure

_SPELLINGS = {"$": r"\$|USD|d[oó]ll?ar(?:es|[sio])?", "€": r"€|EUR|euros?", "£": r"£|GBP"}
_CURRENCY = rf"(?<![^\W\d])(?P<currency>{'|'.join(_SPELLINGS.values())})(?![^\W\d])"
_FIGURE = r"(?P<figure>\d{1,3}(?:[ \u00a0\u202f]\d{3}){1,4}(?:,\d+)?|\d(?:[\d.,]{0,20}\d)?)"
_AMOUNTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (rf"{_CURRENCY}\s?{_FIGURE}", rf"{_FIGURE}\s?{_CURRENCY}")
]


def in_their_currency(answer: str, read: str) -> str:
    """Changes an amount only if what was read gives that figure in one currency, and it is another."""
    known = [(amount["figure"], _sign(amount)) for amount in _amounts(read)]
    by_position = {amount.span("currency"): amount for amount in _amounts(answer)}
    for (start, end), amount in sorted(by_position.items(), reverse=True):
        signs = {sign for figure, sign in known if holds_figure(figure, amount["figure"])}
        if len(signs) == 1 and _sign(amount) not in signs:
            answer = answer[:start] + signs.pop() + answer[end:]
    return answer


def _amounts(text: str) -> Iterator[re.Match[str]]:
    for pattern in _AMOUNTS:
        yield from pattern.finditer(text)


def _sign(amount: re.Match[str]) -> str:
    written = amount["currency"]
    return next(sign for sign, forms in _SPELLINGS.items() if re.fullmatch(forms, written, re.IGNORECASE))
