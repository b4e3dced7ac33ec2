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
from mindloft.specialists.titles import input_title
from mindloft.ui.kit.controls import Choice, form, frame, line_edit, row, text_box
from mindloft.ui.kit.fields import TextEntry, browse_button, text_of

_LONG_TEXTS = ("content", "code", "body")
_PLACES = ("path", "folder", "to")
_MOST_FIELDS = 40


class SchemaForm(QWidget):
    entered = Signal()
    changed = Signal()

    def __init__(
        self,
        schema: Schema,
        values: Arguments,
        *,
        browses: bool = False,
        beside: Callable[[TextEntry], QWidget] | None = None,
    ) -> None:
        """One that ``browses`` is for a tool on this computer's files. ``beside`` adds to each text field."""
        super().__init__()
        self._needed = required(schema)
        self._browses, self._beside = browses, beside
        self._readers: dict[str, Callable[[], Any]] = {}
        controls = {}
        for name, own in sorted(properties(schema).items(), key=lambda pair: pair[0] not in self._needed)[
            :_MOST_FIELDS
        ]:
            title = shorten(input_title(name), 28) + ("" if name in self._needed else " (optional)")
            controls[name if title in controls else title] = self._control(
                name, resolved(own, schema), values.get(name)
            )
        self.setLayout(form(controls))

    def values(self, *, partly: bool = False) -> Arguments:
        """Raises InputError, naming the field that is wrong."""
        given = {name: value for name, read in self._readers.items() if (value := read()) is not None}
        if missing := [input_title(name) for name in self._needed if name not in given and not partly]:
            raise InputError(f"Fill in {', '.join(missing)}.")
        return given

    def _control(self, name: str, schema: Schema, value: Any) -> QWidget:
        kind = kind_of(schema)
        if isinstance(schema.get("enum"), list) and schema["enum"]:
            return self._choice(name, schema["enum"], value)
        if kind == "boolean":
            return self._choice(name, [True, False], value)
        hint = shorten(str(schema.get("description") or HINTS.get(kind, "")), 90)
        text = "" if value is None else value if isinstance(value, str) else as_json(value)
        entry: TextEntry
        if name in _LONG_TEXTS or "\n" in text:
            entry = text_box(name, hint)
            entry.setPlainText(text)
        else:
            entry = line_edit(name, hint)
            entry.setText(text)
            entry.returnPressed.connect(self.entered)
        entry.textChanged.connect(self.changed)
        self._readers[name] = partial(_read, name, entry, schema)
        helpers = [self._beside(entry)] if self._beside else []
        if self._browses and name in _PLACES:
            helpers.append(browse_button(entry))
        return frame("", row(entry, *helpers, gap=0.5, grow=0)) if helpers else entry

    def _choice(self, name: str, options: list[Any], value: Any) -> QWidget:
        choice = Choice(name, lambda _: self.changed.emit())
        words = [
            ("Yes" if option else "No") if isinstance(option, bool) else as_text(option) for option in options
        ]
        choice.offer(
            [("", -1), *zip(words, range(len(words)), strict=True)],
            options.index(value) if value in options else -1,
        )
        self._readers[name] = lambda: options[choice.currentData()] if choice.currentData() >= 0 else None
        return choice


def _read(name: str, entry: TextEntry, schema: Schema) -> Any:
    return read_field(name, text_of(entry), schema) if text_of(entry).strip() else None
