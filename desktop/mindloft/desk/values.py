"""What a text stands for in a cell."""

import re
from datetime import date
from decimal import Decimal

from mindloft.memory.tables.values import parse_date, parse_number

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
