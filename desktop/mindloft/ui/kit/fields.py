"""The parts of a form: a field that says in place what is wrong with it, and a list of paths."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QPlainTextEdit, QSpinBox, QWidget

from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    caption,
    column,
    fill,
    frame,
    glyph,
    icon_button,
    label,
    row,
    tooltip,
)
from mindloft.ui.kit.tasks import ShowError, launch


class Field(QWidget):
    def __init__(self, name: str, control: QWidget | QLayout, about: str = "") -> None:
        super().__init__()
        self._problem = label(kind="danger", wrap=True)
        self._problem.hide()
        heading = column(
            label(name, "strong"), *[label(about, "small", wrap=True) for _ in filter(None, [about])], gap=0
        )
        self.setLayout(column(heading, control, self._problem, gap=0.5))

    def complain(self, problem: str) -> None:
        self._problem.setText(problem)
        self._problem.setVisible(bool(problem))


def check_box(name: str, text: str = "", *, checked: bool = False) -> QCheckBox:
    box = QCheckBox(caption(text or name))
    box.setAccessibleName(name)
    box.setChecked(checked)
    return box


def number_box(name: str, value: int) -> QSpinBox:
    """Any number can be typed, so that a wrong one gets its reason rather than being cut short."""
    box = QSpinBox(maximum=99_999_999, value=value)
    box.setAccessibleName(name)
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    box.setGroupSeparatorShown(True)
    return box


def lines_of(box: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, box.toPlainText().splitlines())))


class PathList(QWidget):
    changed = Signal()

    def __init__(
        self,
        paths: Sequence[Path],
        choosers: dict[str, Callable[[], Awaitable[list[Path]]]],
        show_error: ShowError,
    ) -> None:
        """Each chooser gets a button, by its name."""
        super().__init__()
        self._rows = column(gap=0)

        def choose(chooser: Callable[[], Awaitable[list[Path]]]) -> None:
            async def run() -> None:
                self._show((*self.paths, *await chooser()))

            launch(run(), show_error)

        buttons = [button(name, partial(choose, each), icon="plus") for name, each in choosers.items()]
        self.setLayout(column(self._rows, row(*buttons, None), gap=0.5))
        self._show(paths)

    def _show(self, paths: Sequence[Path]) -> None:
        self.paths: tuple[Path, ...] = tuple(dict.fromkeys(paths))
        fill(self._rows, map(self._row, self.paths))
        self.changed.emit()

    def _row(self, path: Path) -> QWidget:
        name = ElidedLabel(path.name or str(path))
        name.setToolTip(tooltip(str(path)))
        remove = icon_button(
            "x", f"Remove {path.name}", lambda: self._show([each for each in self.paths if each != path])
        )
        return frame("", row(glyph("file-text" if path.suffix else "folder"), name, remove, grow=1))
