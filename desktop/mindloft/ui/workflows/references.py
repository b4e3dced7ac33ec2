"""Putting an input or an earlier result into a field, from a menu.

A reference is stored in braces, and shown in the angle quotation marks that plans use too.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from mindloft.drives.goals import REFERENCE
from mindloft.ui.kit.controls import button, show_menu
from mindloft.ui.kit.fields import TextEntry

_SHOWN = re.compile(r"‹([a-z_]\w*)›", re.IGNORECASE)


@dataclass(frozen=True)
class Reference:
    words: str
    name: Callable[[], str]
    """Called when it is picked, since a step's result gets its name only then."""


def shown(value: Any) -> Any:
    return _converted(value, partial(REFERENCE.sub, r"‹\1›"))


def stored(value: Any) -> Any:
    return _converted(value, partial(_SHOWN.sub, r"{\1}"))


def _converted(value: Any, convert: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _converted(inner, convert) for key, inner in value.items()}
    if isinstance(value, list):
        return [_converted(inner, convert) for inner in value]
    return convert(value) if isinstance(value, str) else value


def insert_button(
    offered: Callable[[], Sequence[Reference]], entry: TextEntry, *, alone: bool = False
) -> QWidget:
    """A field that takes one reference ``alone`` has its text replaced."""

    def insert(reference: Reference) -> None:
        if alone:
            entry.clear()
        (entry.insert if isinstance(entry, QLineEdit) else entry.insertPlainText)(f"‹{reference.name()}›")
        entry.setFocus()

    def offer() -> None:
        entries = [
            (reference.words, "arrow-bend-down-right", partial(insert, reference)) for reference in offered()
        ]
        show_menu(
            control, entries or [("Nothing yet: add an input, or an earlier step", "info", entry.setFocus)]
        )

    control = button("Insert…", offer)
    control.setAccessibleName(f"Insert into {entry.accessibleName()}")
    return control
