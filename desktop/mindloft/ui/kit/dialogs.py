"""Dialogs that can be awaited. ``exec`` would break the event loop, so they are opened instead."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from mindloft.ui.kit.controls import button, column, label, line_edit, row
from mindloft.ui.kit.focus import move_focus
from mindloft.ui.kit.theme import GRID

T = TypeVar("T")


class Dialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Mindloft")

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)


async def answer(dialog: QDialog, read: Callable[[], T]) -> T | None:
    """Show a dialog, and return what ``read`` finds in it, or None if it was dismissed."""
    closed = asyncio.Event()
    dialog.finished.connect(lambda: closed.set())
    dialog.open()
    try:
        await closed.wait()
        return read() if dialog.result() == QDialog.DialogCode.Accepted else None
    finally:
        dialog.hide()
        dialog.deleteLater()


def question(parent: QWidget, title: str, body: QWidget, verb: str, kind: str) -> QDialog:
    dialog = Dialog(parent)
    dialog.setMinimumWidth(GRID * 52)
    cancel, accept = button("Cancel", dialog.reject), button(verb, dialog.accept, kind)
    dialog.setLayout(
        column(label(title, "heading", wrap=True), body, row(None, cancel, accept), gap=2, pad=(3, 3))
    )
    cancel.setAutoDefault(True)
    accept.setAutoDefault(True)
    (accept if kind == "primary" else cancel).setDefault(True)
    return dialog


async def confirm(parent: QWidget, title: str, consequence: str, verb: str) -> bool:
    return bool(
        await answer(question(parent, title, label(consequence, wrap=True), verb, "danger"), lambda: True)
    )


async def ask_text(
    parent: QWidget, title: str, text: str, verb: str, longest: int, *, secret: bool = False
) -> str | None:
    edit = line_edit(title)
    edit.setEchoMode(QLineEdit.EchoMode.Password if secret else QLineEdit.EchoMode.Normal)
    edit.setMaxLength(longest)
    edit.setText(text)
    edit.selectAll()
    return await answer(question(parent, title, edit, verb, "primary"), edit.text)


async def choose_file(parent: QWidget, title: str, pattern: str, save_as: str = "") -> Path | None:
    dialog = QFileDialog(parent.window(), title, str(Path.home()), pattern)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix.lstrip("."))
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return await answer(dialog, lambda: Path(dialog.selectedFiles()[0]))


async def choose_paths(parent: QWidget, title: str, *, folder: bool = False) -> list[Path]:
    dialog = QFileDialog(parent.window(), title, str(Path.home()))
    dialog.setFileMode(QFileDialog.FileMode.Directory if folder else QFileDialog.FileMode.ExistingFiles)
    return await answer(dialog, lambda: list(map(Path, dialog.selectedFiles()))) or []
