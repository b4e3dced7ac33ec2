"""A typed table.

Cells are text: numbers as plain decimals, dates as ISO, and whatever would not parse as it was.
"""

from typing import Literal

from msgspec import Struct

ColumnType = Literal["text", "number", "date"]


class Column(Struct, frozen=True):
    name: str
    type: ColumnType = "text"
    unit: str = ""
    caveat: str = ""
    """How an ambiguous spelling was read. It is told to the user whenever the column is used."""


class Table(Struct):
    name: str
    columns: list[Column]
    rows: list[list[str]]
    page: int = 1
