"""Judging what a table's columns hold, and respelling their cells as plain decimals and ISO dates."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache, partial

from mindloft.memory.tables import values
from mindloft.memory.tables.model import Column

_BLANKS = ("", "-", "–", "—", "n/a", "na", "null", "none", "#n/a", "nan")
_NOT_A_QUANTITY = re.compile(r"\b(phone|tel|mobile|zip|postcode|iban)\b", re.IGNORECASE)
_DATE_NAME = re.compile(r"\b(date|datum|day|fecha|data)\b", re.IGNORECASE)
_SERIAL, _SERIAL_START = re.compile(r"[2-7]\d{4}(\.\d+)?"), date(1899, 12, 30)
"""A spreadsheet's own form for a date, which shows when the cell has lost its format."""
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_SAMPLE, _REMEMBERED = 2000, 20_000
_MOSTLY = 0.7

Respell = Callable[[str], str | None]
"""Gives None for a cell that does not parse."""


@dataclass(frozen=True)
class ColumnReader:
    column: Column
    respell: Respell | None = None
    mixes_currencies: bool = False

    def read(self, cell: str) -> str:
        if not self.respell:
            return cell
        return "" if cell.lower() in _BLANKS else self.respell(cell) or cell


def judge_columns(
    names: Sequence[str], data: Sequence[Sequence[str]], likely_mark: str
) -> list[ColumnReader]:
    has_dollars = any("$" in cell for row in data[:50] for cell in row)
    readers = []
    for position, name in enumerate(names):
        present = [row[position] for row in data if row[position].lower() not in _BLANKS]
        reader = None
        if present and not _NOT_A_QUANTITY.search(name):
            reader = _as_dates(name, present, not has_dollars) or _as_numbers(name, present, likely_mark)
        readers.append(reader or ColumnReader(Column(name)))
    return readers


def read_row(readers: Sequence[ColumnReader], row: Sequence[str]) -> list[str]:
    return [reader.read(cell) for reader, cell in zip(readers, row, strict=True)]


def _sample(cells: list[str]) -> list[str]:
    return cells[:: max(len(cells) // _SAMPLE, 1)]


def _as_dates(name: str, present: list[str], likely_day_first: bool) -> ColumnReader | None:
    if _DATE_NAME.search(name) and all(map(_SERIAL.fullmatch, present)):
        return ColumnReader(Column(name, "date"), _from_serial)
    if all(map(_COMPACT.fullmatch, present)) and (len(present) > 2 or _DATE_NAME.search(name)):
        return ColumnReader(Column(name, "date"), _from_compact)
    sample = _sample(present)[:50]
    dates = [cell for cell in sample if values.parse_date(cell) or values.parse_date(cell, False)]
    if len(dates) < _MOSTLY * len(sample):
        return None
    day_first, guessed = values.day_order(present, likely_day_first)
    caveat = f"Dates such as {sample[0]} were read with the {'day' if day_first else 'month'} first."
    respell = lru_cache(_REMEMBERED)(partial(_from_date, day_first))
    return ColumnReader(Column(name, "date", caveat=caveat if guessed else ""), respell)


def _from_serial(cell: str) -> str | None:
    return str(_SERIAL_START + timedelta(int(float(cell)))) if _SERIAL.fullmatch(cell) else None


def _from_compact(cell: str) -> str | None:
    return "-".join(match.groups()) if (match := _COMPACT.fullmatch(cell)) else None


def _from_date(day_first: bool, cell: str) -> str | None:
    return str(day) if (day := values.parse_date(cell, day_first)) else None


def _as_numbers(name: str, present: list[str], likely_mark: str) -> ColumnReader | None:
    sample = _sample(present)
    mark, guessed = values.decimal_mark(sample, likely_mark)
    if sum(values.parse_number(cell, mark) is not None for cell in sample) < _MOSTLY * len(sample):
        return None
    units = Counter(filter(None, map(_unit_of, present)))
    caveat = f"In {name}, “{mark}” was read as the decimal mark." if guessed else ""
    if len(units) > 1:
        caveat = f"{name} mixes {' and '.join(units)}, which were not converted."
    unit = next(iter(units)) if len(units) == 1 else values.currency(name)
    endings = {cell[-2:].upper() for cell in present}
    marks_only_credits = "CR" in endings and "DR" not in endings and len(endings) > 1
    respell = lru_cache(_REMEMBERED)(partial(_from_number, mark, {"", unit, *units}, marks_only_credits))
    return ColumnReader(Column(name, "number", unit, caveat), respell, len(set(units) - {"%"}) > 1)


def _unit_of(cell: str) -> str:
    return "%" if cell.endswith("%") else values.currency(cell)


def _from_number(mark: str, units: set[str], marks_only_credits: bool, cell: str) -> str | None:
    """A card's statement leaves its charges bare, and writes CR after what goes the other way."""
    number = values.parse_number(cell, mark)
    if number is None or _unit_of(cell) not in units:
        return None
    return f"{-number if marks_only_credits and cell[-2:].upper() == 'CR' else number:f}"
