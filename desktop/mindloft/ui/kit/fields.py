"""The parts of a form: a field that says in place what is wrong with it, and a list of paths."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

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
    show_menu,
    tooltip,
)
from mindloft.ui.kit.dialogs import choose_paths
from mindloft.ui.kit.tasks import ShowError, launch

TextEntry = QLineEdit | QPlainTextEdit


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


def text_of(entry: TextEntry) -> str:
    return entry.text() if isinstance(entry, QLineEdit) else entry.toPlainText()


def browse_button(entry: TextEntry) -> QWidget:
    """Fills a field with the full path of a file or a folder."""

    async def choose(*, folder: bool) -> None:
        for path in (
            await choose_paths(entry, "Choose a folder" if folder else "Choose a file", folder=folder)
        )[:1]:
            (entry.setText if isinstance(entry, QLineEdit) else entry.setPlainText)(str(path))

    kinds = [
        ("A file…", "file-text", lambda: launch(choose(folder=False), lambda _: None)),
        ("A folder…", "folder", lambda: launch(choose(folder=True), lambda _: None)),
    ]
    control = button("Browse…", lambda: show_menu(control, kinds))
    control.setAccessibleName(f"Browse for {entry.accessibleName()}")
    return control


def lines_of(box: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, box.toPlainText().splitlines())))


class PathList(QWidget):
    changed = Signal()

    def __init__(
        self,
        paths: Sequence[Path],
        choosers: Mapping[str, Callable[[], Awaitable[list[Path]]]],
        show_error: ShowError,
    ) -> None:
        """Each chooser gets a button, by its name."""
        super().__init__()
        self._rows = column(gap=0)

        def choose(chooser: Callable[[], Awaitable[list[Path]]]) -> None:
            async def run() -> None:
                self.show_paths((*self.paths, *await chooser()))

            launch(run(), show_error)

        buttons = [button(name, partial(choose, each), icon="plus") for name, each in choosers.items()]
        self.setLayout(column(self._rows, row(*buttons, None), gap=0.5))
        self.show_paths(paths)

    def show_paths(self, paths: Sequence[Path]) -> None:
        self.paths: tuple[Path, ...] = tuple(dict.fromkeys(paths))
        fill(self._rows, map(self._row, self.paths))
        self.changed.emit()

    def _row(self, path: Path) -> QWidget:
        name = ElidedLabel(path.name or str(path))
        name.setToolTip(tooltip(str(path)))
        remove = icon_button(
            "x", f"Remove {path.name}", lambda: self.show_paths([each for each in self.paths if each != path])
        )
        return frame("", row(glyph("file-text" if path.suffix else "folder"), name, remove, grow=1))
