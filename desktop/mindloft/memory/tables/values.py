"""Numbers and dates as people write them.

A whole column is judged together, since one cell can be ambiguous.
"""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise

CURRENCY = (
    r"(?:US|CA|AU|NZ|R|A|C)?\$|[€£¥₹₩₽₺]"
    r"|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|CZK|NZD|BRL|MXN|ZAR|SGD|HKD|CNY|kr|zł)(?![a-z])"
)
_CURRENCY = re.compile(CURRENCY)
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])?(?P<digits>[\d.,]*\d)"
    r"(?P<power>[eE][-+]?\d\d?)?(?P<close>\))?(?P<after>-|[CD][Rr]|%)?"
)
_GROUPED = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:\{group}\d{{2,3}})*\{group}\d{{3}})(?:\{mark}\d+)?")
    for mark, group in (".,", ",.")
}
_NUMERIC_DATE = re.compile(r"(\d{1,4})[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d?)(?:[T, ]+\d\d?:\d\d.*)?")
_NAMED_DATE = re.compile(r"(?=.*[A-Za-z]{3})(?=.*\d)[\w ,./:+-]{6,40}")


def currency(cell: str) -> str:
    return match[0] if (match := _CURRENCY.search(cell)) else ""


def _match_number(cell: str) -> re.Match[str] | None:
    bare = (
        re.sub(r"[\s'’]", "", _CURRENCY.sub("", unicodedata.normalize("NFKC", cell)))
        .replace("−", "-")
        .replace("–", "-")
    )
    match = _NUMBER.fullmatch(bare) if len(bare) < 40 and bare.isascii() else None
    return match if match and bool(match["open"]) == bool(match["close"]) else None


def parse_number(cell: str, decimal_mark: str = ".") -> Decimal | None:
    """Currency signs are ignored. Brackets, a trailing minus and DR all mean negative."""
    match = _match_number(cell)
    if not match or not _GROUPED[decimal_mark].fullmatch(match["digits"]):
        return None
    digits = match["digits"].replace("," if decimal_mark == "." else ".", "").replace(",", ".")
    value = Decimal(digits + (match["power"] or ""))
    return -value if match["open"] or match["sign"] == "-" or match["after"] in ("-", "DR", "Dr") else value


def decimal_mark(cells: Sequence[str], likely: str = ".") -> tuple[str, bool]:
    """The mark under which most cells are numbers, and whether the other would do as well but differ."""
    read = {mark: [parse_number(cell, mark) for cell in cells] for mark in ".,"}
    counts = {mark: sum(value is not None for value in values) for mark, values in read.items()}
    if counts["."] != counts[","]:
        return max(counts, key=lambda mark: counts[mark]), False
    return likely, read["."] != read[","]


def parse_date(cell: str, day_first: bool = True) -> date | None:
    if match := _NUMERIC_DATE.fullmatch(cell):
        first, second, third = map(int, match.groups())
        if len(match[1]) == 4:
            year, month, day = first, second, third
        elif len(match[3]) == 1:
            return None
        else:
            year = third if third > 99 else third + (2000 if third < 70 else 1900)
            day, month = (first, second) if day_first else (second, first)
        try:
            return date(year, month, day)
        except ValueError:
            return None
    return _parse_named_date(cell) if _NAMED_DATE.fullmatch(cell) else None


def _parse_named_date(cell: str) -> date | None:
    """Two different defaults show whether the year or the month was only filled in."""
    from dateutil import parser

    try:
        one, other = (
            parser.parse(cell, default=datetime(n, n - 2000, 1), ignoretz=True) for n in (2001, 2003)
        )
    except (ValueError, OverflowError):
        return None
    return one.date() if one == other else None


def day_order(cells: Sequence[str], likely_day_first: bool) -> tuple[bool, bool]:
    """Whether days come first, and whether that is a guess.

    Dates in a table tend to be close and in order.
    """
    numeric = [cell for cell in cells if _NUMERIC_DATE.fullmatch(cell)]
    read = {order: [day for cell in numeric if (day := parse_date(cell, order))] for order in (True, False)}
    if len(read[True]) != len(read[False]):
        return len(read[True]) > len(read[False]), False
    if read[True] == read[False] or all("." in cell[:3] for cell in numeric):
        return True, False
    reversals = {
        order: min(sum(a > b for a, b in pairwise(days)), sum(a < b for a, b in pairwise(days)))
        for order, days in read.items()
    }
    return likely_day_first if reversals[True] == reversals[False] else reversals[True] < reversals[
        False
    ], True


def format_number(value: Decimal, unit: str) -> str:
    places = 2 if unit and unit != "%" else min(max(-int(value.normalize().as_tuple().exponent), 0), 4)
    text = f"{abs(value):,.{places}f}"
    text = f"{text}%" if unit == "%" else f"{text} {unit}" if unit[-1:].isalpha() else unit + text
    return f"-{text}" if value < 0 else text
