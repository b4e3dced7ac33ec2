"""How addresses follow when rows or columns are inserted, deleted or exchanged."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

Axis = Literal["row", "column"]
BROKEN = "#REF!"
_LAST = {"row": 1_048_576, "column": 16_384}
_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[1-9]\d{0,6}"
_AREA = rf"{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}"
_TOKEN = re.compile(
    r'"(?:[^"]|"")*"'
    rf"|(?<![\w.$])(?P<sheet>(?:'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+(?::[\w.]+)?|#REF)!)?(?P<area>{_AREA})(?![\w(\[.!])"
    r"|\[(?:[^\[\]]|\[[^\]]*\])*\]|'(?:[^']|'')+'"
)
"""Texts, tables' columns and names in quotes are matched only so that nothing inside them is."""
_PART = {"row": re.compile(r"\d+"), "column": re.compile("[A-Z]+")}


def letters_of(column: int) -> str:
    from openpyxl.utils import get_column_letter

    return str(get_column_letter(column))


def place_of(address: str) -> tuple[int, int]:
    """Its row and its column."""
    from openpyxl.utils.cell import coordinate_to_tuple

    row, column = coordinate_to_tuple(address.upper())
    return row, column


class Shift(Protocol):
    @property
    def axis(self) -> Axis: ...

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Where a run of rows or columns now lies. It ends before it starts if all of it is gone."""


@dataclass(frozen=True)
class Insertion:
    axis: Axis
    at: int
    body: tuple[int, int] | None = None
    """A table's first and last rows. A range over all of those takes in the new one, as a total should."""

    def span(self, first: int, last: int) -> tuple[int, int]:
        start, end = (number + 1 if number >= self.at else number for number in (first, last))
        if self.body and first < last and first <= self.body[0] and last >= self.body[1]:
            start, end = min(start, self.at), max(end, self.at)
        return start, min(end, _LAST[self.axis])


@dataclass(frozen=True)
class Deletion:
    axis: Axis
    numbers: Sequence[int]
    """In order."""

    def span(self, first: int, last: int) -> tuple[int, int]:
        end = last if last == _LAST[self.axis] else last - bisect_right(self.numbers, last)
        return first - bisect_left(self.numbers, first), end


@dataclass(frozen=True)
class Exchange:
    axis: Axis
    places: Mapping[int, int]

    def span(self, first: int, last: int) -> tuple[int, int]:
        return (self.places.get(first, first),) * 2 if first == last else (first, last)


def extent(area: str, axis: Axis) -> tuple[int, int] | None:
    """None where it takes in every row, or every column."""
    found = _PART[axis].findall(area)
    numbers = [int(part) if axis == "row" else place_of(f"{part}1")[1] for part in found]
    return (min(numbers), max(numbers)) if numbers else None


def shifted_area(area: str, shift: Shift, *, settles: bool = False) -> str:
    """Empty if it is gone; unless it ``settles`` for what has taken its place."""
    if not (old := extent(area, shift.axis)) or old[1] > _LAST[shift.axis]:
        return area
    first, last = shift.span(*old)
    if last < first and not settles:
        return ""
    ends = iter((first, max(first, last)))
    spell = str if shift.axis == "row" else letters_of
    return area if (first, last) == old else _PART[shift.axis].sub(lambda _: spell(next(ends)), area)


def shifted_areas(areas: str, shift: Shift) -> str:
    return " ".join(filter(None, (shifted_area(area, shift) for area in areas.split())))


def shifted_formula(formula: str, home: str, sheet: str, shift: Shift, *, settles: bool = False) -> str:
    """``home`` is the sheet that the formula is on, and ``sheet`` the one that is changed."""

    def follow(token: re.Match[str]) -> str:
        prefix = token["sheet"] or ""
        named = prefix[1:-2].replace("''", "'") if prefix.startswith("'") else prefix[:-1]
        if not token["area"] or (named or home).casefold() != sheet.casefold():
            return token[0]
        return prefix + (shifted_area(token["area"], shift, settles=settles) or BROKEN)

    return _TOKEN.sub(follow, formula)


def own_areas(formula: str) -> list[str]:
    """Those on the formula's own sheet."""
    return [token["area"] for token in _TOKEN.finditer(formula) if token["area"] and not token["sheet"]]
