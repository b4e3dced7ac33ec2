"""What a text stands for in a cell."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

from mindloft.memory.readers.plain import likely_mark
from mindloft.memory.tables.values import currency, parse_date, parse_number

_UNFIT_FOR_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ISO_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d")
_CODE = re.compile(r"^[0+]\d|\d{16}|\d[ '’]\d|[eE]|[()]|-$")
"""A phone, account or part number, whose spelling a number would lose."""


class Percentage(Decimal):
    """As a fraction of one."""


Value = str | Decimal | date


def typed(text: str) -> Value:
    if _ISO_DATE.fullmatch(text):
        return parse_date(text) or text
    if _CODE.search(text) or (number := parse_number(text)) is None:
        return text
    return Percentage(number / 100) if text.strip().endswith("%") else number


def fit_for_xml(text: str) -> str:
    return _UNFIT_FOR_XML.sub("\ufffd", text)


def with_points(rows: Iterable[Sequence[str]], separator: str) -> list[list[str]]:
    """A CSV file's cells, with any decimal commas that its separator points to made into points."""

    def respelled(cell: str) -> str:
        number = None if _CODE.search(cell) or "%" in cell else parse_number(cell, likely_mark(separator))
        return cell if number is None else f"{currency(cell)}{number:f}"

    return [list(map(respelled, row)) for row in rows]
