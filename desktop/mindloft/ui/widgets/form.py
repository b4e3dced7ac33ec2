"""A form made from a JSON Schema."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mindloft.core.calls import Arguments, Schema, as_json, as_text
from mindloft.core.errors import InputError
from mindloft.core.schemas import kind_of, properties, required, resolved
from mindloft.core.text import shorten
from mindloft.lui.fields import HINTS, read_field
from mindloft.ui.kit.controls import Choice, form, line_edit, text_box

_LONG_TEXTS = ("content", "code", "body")
_MOST_FIELDS = 40


class SchemaForm(QWidget):
    entered = Signal()

    def __init__(self, schema: Schema, values: Arguments) -> None:
        super().__init__()
        self._needed = required(schema)
        self._readers: dict[str, Callable[[], Any]] = {}
        fields = sorted(properties(schema).items(), key=lambda each: each[0] not in self._needed)[
            :_MOST_FIELDS
        ]
        controls = {
            shorten(name, 28) + " (optional)" * (name not in self._needed): self._control(
                name, resolved(each, schema), values.get(name)
            )
            for name, each in fields
        }
        self.setLayout(form(controls))

    def values(self, *, partly: bool = False) -> Arguments:
        """Raises InputError, naming the field that is wrong."""
        given = {name: value for name, read in self._readers.items() if (value := read()) is not None}
        if missing := [name for name in self._needed if name not in given and not partly]:
            raise InputError(f"Fill in {', '.join(missing)}.")
        return given

    def _control(self, name: str, schema: Schema, value: Any) -> QWidget:
        kind = kind_of(schema)
        options = (
            schema["enum"] if isinstance(schema.get("enum"), list) else [True, False] * (kind == "boolean")
        )
        if options:
            choice = Choice(name, lambda _: None)
            words = [
                ("Yes" if each else "No") if isinstance(each, bool) else as_text(each) for each in options
            ]
            choice.offer(
                [("", -1), *zip(words, range(len(words)), strict=True)],
                options.index(value) if value in options else -1,
            )
            self._readers[name] = lambda: options[choice.currentData()] if choice.currentData() >= 0 else None
            return choice
        hint = shorten(str(schema.get("description") or HINTS.get(kind, "")), 90)
        text = "" if value is None else value if isinstance(value, str) else as_json(value)
        if name in _LONG_TEXTS or "\n" in text:
            box = text_box(name, hint)
            box.setPlainText(text)
            self._readers[name] = partial(_read, name, box.toPlainText, schema)
            return box
        edit = line_edit(name, hint)
        edit.setText(text)
        edit.returnPressed.connect(self.entered)
        self._readers[name] = partial(_read, name, edit.text, schema)
        return edit


def _read(name: str, text: Callable[[], str], schema: Schema) -> Any:
    return read_field(name, text(), schema) if text().strip() else None
