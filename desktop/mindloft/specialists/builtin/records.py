"""A table's text cut into records as they are spelled, so that it can be put together again unchanged."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from mindloft.core.calls import as_json, as_text
from mindloft.core.errors import ToolError
from mindloft.memory.readers.plain import DECLARED_SEPARATOR, split_csv

_BETWEEN_ITEMS = re.compile(r"[ \t\r\n,:]*")


@dataclass(frozen=True)
class CsvRecords:
    text: str
    """With line feeds, and one at the end."""
    grid: list[list[str]]
    separator: str

    @classmethod
    def read(cls, text: str) -> "CsvRecords":
        text = re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"
        return cls(text, *split_csv(text))

    @property
    def opening(self) -> str:
        """Excel's ``sep=;`` line, which is no record."""
        declared = DECLARED_SEPARATOR.match(self.text)
        return declared[0] if declared else ""

    def spelled(self) -> list[str]:
        """Each record of the grid, without its line end. Raises ToolError if the last one never ends."""
        lines = self.text.removeprefix(self.opening).split("\n")[:-1]
        heights = (1 + sum(cell.count("\n") for cell in row) for row in self.grid)
        starts = list(accumulate(heights, initial=0))
        if starts[-1] != len(lines):
            line = starts[-2] + self.opening.count("\n") + 1
            raise ToolError(f"A quotation mark in the row at line {line} is never closed.")
        return ["\n".join(lines[start:end]) for start, end in pairwise(starts)]

    def joined(self, records: Sequence[str]) -> str:
        return self.opening + "".join(f"{record}\n" for record in records)

    def fields(self, record: str) -> list[str]:
        """With their quotes and padding."""
        separator = re.escape(self.separator)
        field = rf'((?: *+"(?:[^"]|"")*+")?[^{separator}]*){separator}'
        return re.findall(field, record + self.separator)

    def arranged(self, slots: Sequence[int], chosen: Sequence[int]) -> str:
        """The ``chosen`` records take one another's places, in this order. The others in ``slots`` go."""
        return self.joined(rearranged(self.spelled(), slots, chosen))


def rearranged(parts: Sequence[str], slots: Sequence[int], chosen: Sequence[int]) -> list[str]:
    """Parts that are in no slot stay where they are."""
    filling = dict(zip(sorted(chosen), chosen, strict=True))
    emptied = set(slots) - set(chosen)
    return [parts[filling.get(number, number)] for number in range(len(parts)) if number not in emptied]


@dataclass(frozen=True)
class JsonRecords:
    """A list of objects, alone or as the one list in an object."""

    text: str
    grid: list[list[str]]
    """The names, and then a row for each object."""
    key: str | None

    @classmethod
    def read(cls, text: str) -> "JsonRecords | None":
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            return None
        lists = [name for name in data if isinstance(data[name], list)] if isinstance(data, dict) else []
        key = lists[0] if len(lists) == 1 else None
        items = data if key is None else data[key]
        if not items or not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            return None
        names = list(dict.fromkeys(name for item in items for name in item))
        rows = [["" if item.get(name) is None else as_text(item[name]) for name in names] for item in items]
        return cls(text, [names, *rows], key)

    def arranged(self, slots: Sequence[int], chosen: Sequence[int]) -> str:
        """As for CSV. The numbers are the grid's, so the first object is 1."""
        spans = self._spans()
        records = ["", *(self.text[start:end] for start, end in spans)]
        return _refilled(self.text, spans, rearranged(records, slots, chosen)[1:])

    def with_only(self, names: Sequence[str]) -> str:
        spans = self._spans()
        return _refilled(self.text, spans, [_with_only(self.text[start:end], names) for start, end in spans])

    def with_member(self, name: str, values: Mapping[int, str]) -> str:
        """``values`` are numbers as JSON spells them, by row of the grid."""
        spans = self._spans()
        records = [self.text[start:end] for start, end in spans]
        for number, value in values.items():
            records[number - 1] = _with_member(records[number - 1], f"{as_json(name)}: {value or 'null'}")
        return _refilled(self.text, spans, records)

    def _spans(self) -> list[tuple[int, int]]:
        outer = _items(self.text, len(self.text) - len(self.text.lstrip()))
        if self.key is None:
            return outer
        starts = {
            json.loads(self.text[slice(*name)]): value[0]
            for name, value in zip(outer[::2], outer[1::2], strict=True)
        }
        return _items(self.text, starts[self.key])


def _items(text: str, opening: int) -> list[tuple[int, int]]:
    """Where the items of an array lie in valid JSON, or the names and values of an object in turn."""
    decoder = json.JSONDecoder()
    spans: list[tuple[int, int]] = []
    end = opening + 1
    while (gap := _BETWEEN_ITEMS.match(text, end)) and text[gap.end()] not in "]}":
        end = decoder.raw_decode(text, gap.end())[1]
        spans.append((gap.end(), end))
    return spans


def _refilled(text: str, spans: Sequence[tuple[int, int]], parts: Sequence[str]) -> str:
    """There may be fewer parts than spans."""
    if not spans:
        return text
    gaps = ["", *(text[before[1] : after[0]] for before, after in pairwise(spans))]
    return text[: spans[0][0]] + "".join(map(str.__add__, gaps, parts)) + text[spans[-1][1] :]


def _with_only(record: str, names: Sequence[str]) -> str:
    items = _items(record, 0)
    spans, kept = [], []
    for name, value in zip(items[::2], items[1::2], strict=True):
        spans.append((name[0], value[1]))
        if json.loads(record[slice(*name)]) in names:
            kept.append(record[name[0] : value[1]])
    return _refilled(record, spans, kept)


def _with_member(record: str, member: str) -> str:
    items = _items(record, 0)
    indent = record[1 : items[0][0]] or " "
    end = items[-1][1]
    return f"{record[:end]},{indent}{member}{record[end:]}"
