"""Keeping a half-edited form over quitting and crashes, and offering to save one that is being left."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from mindloft.core.address_keys import split_command_line, without_address_keys
from mindloft.specialists.added.mcp_settings import is_pasted
from mindloft.store.drafts import Drafts
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Action, button, column, label, row
from mindloft.ui.kit.tasks import launch, watch
from mindloft.ui.kit.theme import GRID

Leaving = Literal["save", "discard", "stay"]
_LOOK_EVERY_MS = 1000
RESTORED = "These are your unsaved changes from last time."


class FormDraft(QObject):
    def __init__(
        self, form: QWidget, drafts: Drafts, key: str, read: Callable[[], object], save: Action | None = None
    ) -> None:
        """``read`` gives what to keep, or None while nothing has changed. Ctrl+S calls ``save``."""
        super().__init__(form)
        self.form, self.save = form, save
        self._drafts, self._key, self._read = drafts, key, read
        self._kept: object = None
        self._ended = False
        self._was_visible = True
        timer = QTimer(self, interval=_LOOK_EVERY_MS)
        timer.timeout.connect(lambda: self.keep() if form.isVisible() or self._was_visible else None)
        timer.start()
        watch(self, drafts.closing, lambda _: self.keep())
        if save:
            within = Qt.ShortcutContext.WindowShortcut
            QShortcut(QKeySequence.StandardKey.Save, form, context=within).activated.connect(lambda: save())

    @property
    def unsaved(self) -> bool:
        return not self._ended and self._read() is not None

    def keep(self) -> None:
        self._was_visible = self.form.isVisible()
        if not self._ended and (value := self._read()) != self._kept:
            self._kept = value
            self._drafts.keep(self._key, value)

    def drop(self) -> None:
        self._kept = None
        self._drafts.keep(self._key, None)

    def end(self) -> None:
        """The form has been saved or given up, and is closing."""
        self.drop()
        self._ended = True


class TypedFields(FormDraft):
    """For a form of fixed fields, which are known by their accessible names. No key or password is kept."""

    def __init__(self, form: QWidget, drafts: Drafts, key: str) -> None:
        super().__init__(form, drafts, key, self._changes)
        self._blank = self._values()
        launch(self._restore(), lambda _: None)

    def _fields(self) -> dict[str, QWidget]:
        return {
            field.accessibleName(): field
            for field in self.form.findChildren(QWidget)
            if field.accessibleName() and not _is_secret(field) and _value(field) is not None
        }

    def _values(self) -> dict[str, str]:
        return {name: _value(field) or "" for name, field in self._fields().items()}

    def _changes(self) -> dict[str, str] | None:
        changed = {
            name: value for name, value in self._values().items() if value != self._blank.get(name, "")
        }
        return {name: _without_keys(value) for name, value in changed.items()} or None

    async def _restore(self) -> None:
        kept = await self._drafts.get(self._key, dict[str, str])
        if not kept or self._changes():
            return
        self._kept = kept
        for name, value in kept.items():  # A choice can bring other fields with it.
            if field := self._fields().get(name):
                _put(field, value)


async def ask_about_leaving(parent: QWidget, what: str) -> Leaving:
    dialog = dialogs.Dialog(parent)
    chosen: list[Leaving] = []

    def choose(leaving: Leaving) -> None:
        chosen.append(leaving)
        dialog.accept()

    save = button("Save", lambda: choose("save"), "primary")
    discard = button("Discard", lambda: choose("discard"), "danger")
    heading = label(f"Save your changes to {what}?", "heading", wrap=True)
    buttons = row(discard, None, button("Keep editing", dialog.reject), save)
    dialog.setLayout(column(heading, buttons, gap=3, pad=(3, 3)))
    dialog.setMinimumWidth(GRID * 52)
    save.setFocus()
    return await dialogs.answer(dialog, lambda: chosen[0]) or "stay"


def _without_keys(text: str) -> str:
    """Pasted settings may hold a key under any name."""
    if is_pasted(text):
        return ""
    return split_command_line(without_address_keys(text))[0]


def _is_secret(field: QWidget) -> bool:
    return isinstance(field, QLineEdit) and field.echoMode() != QLineEdit.EchoMode.Normal


def _value(field: QWidget) -> str | None:
    match field:
        case QLineEdit():
            return field.text()
        case QPlainTextEdit() if not field.isReadOnly():
            return field.toPlainText()
        case QComboBox():
            return field.currentText()
        case QCheckBox():
            return "on" if field.isChecked() else ""
    return None


def _put(field: QWidget, value: str) -> None:
    match field:
        case QLineEdit():
            field.setText(value)
        case QPlainTextEdit():
            field.setPlainText(value)
        case QComboBox() if field.findText(value) >= 0:
            field.setCurrentText(value)
            field.activated.emit(field.currentIndex())
        case QCheckBox():
            field.setChecked(bool(value))
