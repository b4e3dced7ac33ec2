"""Widgets that the user acts on. Each act goes back to the agent as a perception."""

from collections.abc import Callable
from functools import partial
from itertools import chain, repeat
from pathlib import PurePath

from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.core import widgets as w
from mindloft.core.errors import InputError
from mindloft.core.text import shorten
from mindloft.lui import perception
from mindloft.lui.perception import Perception
from mindloft.ui.kit.controls import ElidedLabel, button, column, frame, glyph, label, row, tooltip
from mindloft.ui.kit.panels import Banner
from mindloft.ui.widgets.form import SchemaForm
from mindloft.ui.widgets.showing import boxed

Perceive = Callable[[Perception], object]
_ONE_ROW = 44


def choices(widget: w.ChoicesWidget, perceive: Perceive) -> QWidget:
    """A button sends exactly the words on it, and the call that they stand for if there is one."""
    options = [shorten(option, 60) for option in widget.options]
    buttons = [
        button(option, partial(perceive, Perception(option, call)))
        for option, call in zip(options, chain(widget.calls, repeat(None)), strict=False)
    ]
    if sum(len(each) + 4 for each in options) <= _ONE_ROW:
        return frame("", row(*buttons, None))
    return frame("", column(*(row(each, None) for each in buttons), gap=0.5))


def form(widget: w.FormWidget, perceive: Perceive) -> QWidget:
    fields, problem = SchemaForm(widget.schema, widget.values), Banner()

    def submit() -> None:
        problem.hide()
        try:
            perceive(perception.submitted(widget, fields.values()))
        except InputError as error:
            problem.show_error(str(error))

    fields.entered.connect(submit)
    return boxed(widget.tool, fields, problem, frame("", row(None, button("Submit", submit, "primary"))))


def checklist(widget: w.ChecklistWidget, perceive: Perceive) -> QWidget:
    def line(item: w.CheckItem) -> QWidget:
        box = QCheckBox()
        box.setAccessibleName(item.text)
        box.setChecked(item.done)
        box.clicked.connect(
            lambda done: perceive(perception.ticked(item.text, done, todo=widget.todo, title=widget.title))
        )
        return frame("", row(box, label(item.text, "muted" * item.done, wrap=True), gap=0.5, grow=1))

    return boxed(widget.title, *map(line, widget.items))


def file(widget: w.FileWidget, perceive: Perceive) -> QWidget:
    name = ElidedLabel(PurePath(widget.path).name, "strong")
    name.setToolTip(tooltip(widget.path))
    parts: list[QWidget] = [label(shorten(widget.note, 20), "badge")] if widget.note else []
    if not widget.is_folder and widget.note not in ("Deleted", "Moved away", "Cloned"):
        parts.append(button("Open", lambda: perceive(perception.opened(widget)), "quiet"))
    if widget.change:
        parts.append(button("Undo", lambda: perceive(perception.undone(widget)), "quiet"))
    icon = glyph("folder" if widget.is_folder else "file-text")
    return frame("card", row(icon, name, *parts, pad=(1.5, 0.75), grow=1))
