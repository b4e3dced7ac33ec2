"""What a workflow asks for when it starts."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mindloft.core.text import clean
from mindloft.drives.workflows import Input
from mindloft.ui.kit.controls import button, column, discard, frame, icon_button, line_edit, row
from mindloft.ui.kit.fields import browse_button


class InputList(QWidget):
    changed = Signal()

    def __init__(self, inputs: Sequence[Input]) -> None:
        super().__init__()
        self._edits: dict[QWidget, tuple[QLineEdit, QLineEdit]] = {}
        self._rows = column(gap=0.5)
        add = button("Add an input", lambda: self._add(Input("")).setFocus(), icon="plus")
        self.setLayout(column(self._rows, row(add, None)))
        for given in inputs:
            self._add(given)

    @property
    def inputs(self) -> tuple[Input, ...]:
        """A name of several words is joined, as a reference needs it."""
        return tuple(
            Input(re.sub(r"[\s-]+", "_", name.text().strip(" {}‹›")), clean(example.text()).strip())
            for name, example in self._edits.values()
            if name.text().strip() or example.text().strip()
        )

    def _add(self, given: Input) -> QLineEdit:
        name, example = (
            line_edit("Input name", "Its name, such as file"),
            line_edit("Input example", "Its usual value, if any"),
        )
        for edit, text in ((name, given.name), (example, given.example)):
            edit.setText(text)
            edit.textChanged.connect(self.changed)
        remove = icon_button("x", "Remove input", lambda: self._remove(line))
        line = frame("", row(name, example, browse_button(example), remove, gap=0.5, grow=1))
        self._edits[line] = (name, example)
        self._rows.addWidget(line)
        return name

    def _remove(self, line: QWidget) -> None:
        del self._edits[line]
        discard(line)
        self.changed.emit()
