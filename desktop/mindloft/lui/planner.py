"""Choosing a layout from the shape of a result. Every figure in a widget is the tool's own."""

import re
from contextlib import suppress
from typing import Any

from mindloft.core.calls import as_text
from mindloft.core.text import shorten
from mindloft.core.text_forms import text_form
from mindloft.core.tools import Result
from mindloft.core.widgets import (
    MOST_ROWS,
    ApprovalWidget,
    CardWidget,
    ChartWidget,
    CheckItem,
    ChecklistWidget,
    ChoicesWidget,
    FileWidget,
    ForgetWidget,
    FormWidget,
    ProgressWidget,
    TableWidget,
    TextWidget,
    Widget,
    read_widget,
)

Record = dict[str, Any]

_MOST_COLUMNS, _MOST_FIELDS, _MOST_CHOICES, _MOST_BARS = 12, 16, 6, 24
_LONGEST_CELL = 200
_NAMING = ("title", "name", "label", "text", "task", "summary")
_TICKS = ("done", "completed", "checked")
_IDENTIFIER = re.compile(r"(?i:(^|[_.])(id|line|year|number|code|zip))$|[a-z]Id$")
_MOMENT = re.compile(r"\d{4}(-\d\d.*)?|\d\d?:\d\d.*")
_WANTS_CHART = re.compile(r"\b(chart|graph|plot|trend)\b", re.IGNORECASE)


def lay_out(result: Result, title: str, request: str = "") -> list[Widget]:
    """A tool's own widgets if it made any. Plain text and single values need none."""
    return list(result.widgets) or _for_data(result.data, title, bool(_WANTS_CHART.search(request)))


def _for_data(data: Any, title: str, wants_chart: bool) -> list[Widget]:
    if isinstance(data, list) and data:
        rows = [_flat(each) if isinstance(each, dict) else {"value": each} for each in data[: MOST_ROWS + 1]]
        return _for_records(rows, title, wants_chart)
    if not isinstance(data, dict) or not data:
        return []
    if isinstance(spec := data.get("widget"), dict):
        return [_harmless(read_widget(spec))]
    if options := _choices(data):
        return [ChoicesWidget(options)]
    if set(data) <= {*_NAMING, "done", "total"} and all(
        type(data.get(key)) is int for key in ("done", "total")
    ):
        with suppress(ValueError):
            return [ProgressWidget(_name(data) or title, data["done"], data["total"])]
    lists = {
        key: each
        for key, each in data.items()
        if isinstance(each, list) and each and isinstance(each[0], dict)
    }
    if len(lists) == 1 and len(data) <= 4:  # A list in an envelope.
        ((name, records),) = lists.items()
        return _for_data(records, name, wants_chart)
    if len(data) > 2 and all(map(_is_number, data.values())) and (wants_chart or len(data) > 4):
        return _for_records([{"name": key, "value": each} for key, each in data.items()], title, True)
    fields = tuple(
        (shorten(key, 40), _cell(each)) for key, each in _flat(data).items() if each not in (None, "", [])
    )
    return [CardWidget(_name(data) or title, fields[:_MOST_FIELDS])]


def _for_records(rows: list[Record], title: str, wants_chart: bool) -> list[Widget]:
    columns = list(dict.fromkeys(key for row in rows[:50] for key in row))[:_MOST_COLUMNS]
    tick = next((key for key in _TICKS if all(isinstance(row.get(key), bool) for row in rows)), None)
    if tick and len(rows) <= _MOST_BARS and all(map(_name, rows)):
        return [ChecklistWidget(title, tuple(CheckItem(_name(row), row[tick]) for row in rows))]
    chart = _chart(rows[:MOST_ROWS], columns, wants_chart)
    cells = [[_cell(row.get(key)) for key in columns] for row in rows]
    return [*chart, TableWidget.of(title, columns, cells, opened=not chart)] if columns else []


def _chart(rows: list[Record], columns: list[str], wanted: bool) -> list[Widget]:
    """Unasked, only a plain series is drawn: one column of labels and one of numbers."""
    measure = next(
        (
            key
            for key in columns
            if not _IDENTIFIER.search(key) and all(_is_number(row.get(key)) for row in rows)
        ),
        None,
    )
    others = sorted(
        (key for key in columns if key != measure), key=lambda key: not isinstance(rows[0].get(key), str)
    )
    if not measure or not others or len(rows) < 2 or not (wanted or (len(columns) == 2 and len(rows) > 2)):
        return []
    labels = tuple(_cell(row.get(others[0])) for row in rows)
    over_time = all(map(_MOMENT.fullmatch, labels))
    if not over_time and len(rows) > _MOST_BARS:
        return []
    with suppress(ValueError, OverflowError):
        return [
            ChartWidget(
                f"{measure} by {others[0]}",
                labels,
                tuple(float(row[measure]) for row in rows),
                "line" if over_time else "bar",
            )
        ]
    return []


def _harmless(widget: Widget) -> Widget:
    """A tool may draw what it likes, but not a button that acts on the user's files, memory or tools."""
    if isinstance(widget, ApprovalWidget):  # Even as text it would ask the user for a yes.
        return TextWidget("The tool sent a request for approval, which only Mindloft may make.")
    if isinstance(widget, ChoicesWidget):
        return ChoicesWidget(widget.options)
    acts = isinstance(widget, FileWidget | ForgetWidget | FormWidget) or (
        isinstance(widget, ChecklistWidget) and widget.todo
    )
    return TextWidget(text_form(widget)) if acts else widget


def _choices(data: Record) -> tuple[str, ...]:
    options = data.get("options") or data.get("choices")
    fits = (
        isinstance(options, list)
        and len(options) <= _MOST_CHOICES
        and all(isinstance(each, str) and 0 < len(each) <= 60 for each in options)
    )
    return tuple(options) if fits and options else ()


def _flat(record: Record) -> Record:
    """One level of nesting becomes dotted names."""
    flat: Record = {}
    for key, value in record.items():
        flat |= (
            {f"{key}.{name}": each for name, each in value.items()}
            if isinstance(value, dict)
            else {key: value}
        )
    return flat


def _name(record: Record) -> str:
    return next((_cell(record[key]) for key in _NAMING if isinstance(record.get(key), str)), "")


def _cell(value: Any) -> str:
    simple = isinstance(value, list) and not any(isinstance(each, dict | list) for each in value)
    return (
        ""
        if value is None
        else shorten(", ".join(map(as_text, value)) if simple else as_text(value), _LONGEST_CELL)
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
