"""The one amount that a bill or a receipt comes to."""

import re
from dataclasses import dataclass
from decimal import Decimal

from mindloft.memory.tables import values
from mindloft.memory.words import sentences

_DIGITS = r"\d(?:[\d.,']*\d)?"
_PRICED = re.compile(
    rf"\(?-?(?:{values.CURRENCY}) ?-?{_DIGITS}\)?"
    rf"|(?<![\w.,])-?{_DIGITS} ?(?:{values.CURRENCY}|(?:euros?|dollars?|pounds?)\b)"
)
_LABELS = (
    r"grand total|total due|amount due|balance due|total amount|amount payable",
    r"(?<!sub)(?<!sub )total|summe|gesamt\w*",
    r"amount|betrag",
)
_NAMED = {"euro": "€", "EUR": "€", "dollar": "$", "USD": "$", "pound": "£", "GBP": "£"}


@dataclass(frozen=True)
class Amount:
    value: Decimal
    unit: str
    page: int
    quote: str


def find_amount(pages: list[str]) -> Amount | None:
    """The figure after the last and strongest label such as "Total", or else the only priced figure."""
    lines = [(number, line) for number, page in enumerate(pages, 1) for line in sentences(page)]
    for label in _LABELS:
        pattern = re.compile(
            rf"\b(?i:{label})\b(?:[^\d(]|\([^)]*[a-z][^)]*\)){{0,20}}?({_PRICED.pattern}"
            rf"|{_DIGITS}(?![\d%])(?! [a-z]))"
        )
        found = [_read(match[1], number, line) for number, line in lines for match in pattern.finditer(line)]
        if found and found[-1]:
            return found[-1]
    priced = [_read(match[0], number, line) for number, line in lines for match in _PRICED.finditer(line)]
    return priced[0] if len({each.value for each in priced if each}) == 1 else None


def _read(text: str, page: int, line: str) -> Amount | None:
    word = re.search(r"euro|dollar|pound", text)
    unit = word[0] if word else values.currency(text)
    figure = text[: word.start()] if word else text
    figure = figure if figure.count("(") == figure.count(")") else figure.strip("()")
    value = values.parse_number(
        figure, values.decimal_mark([figure], "," if re.search(r"\.\d{3}\b", figure) else ".")[0]
    )
    return None if value is None else Amount(value, _NAMED.get(unit, unit), page, line)
