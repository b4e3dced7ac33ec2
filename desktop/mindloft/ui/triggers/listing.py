"""An agent's triggers, as its form lists them."""

import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.agents.triggers import (
    HAPPENINGS,
    AppEvent,
    Arrival,
    Ask,
    Cause,
    Coming,
    Phrase,
    Schedule,
    Trigger,
)
from mindloft.core.text import plural, shorten
from mindloft.drives import recurrence
from mindloft.ui.kit.controls import ElidedLabel, button, column, fill, frame, icon_button, label, row
from mindloft.ui.kit.dialogs import confirm
from mindloft.ui.kit.tasks import ShowError, launch
from mindloft.ui.triggers.dialog import TriggerEditor


def spell_cause(cause: Cause) -> str:
    match cause:
        case Phrase(examples, by_meaning):
            return f"When I say “{shorten(examples[0], 60)}”" + ", or the like" * bool(
                by_meaning or examples[1:]
            )
        case Schedule():
            return (words := recurrence.spell(cause))[0].upper() + words[1:]
        case Arrival(folder, pattern):
            return f"When {'a file' if pattern == '*' else pattern} arrives in {Path(folder).name}"
        case Coming(minutes, words):
            return f"{plural(minutes, 'minute')} before " + (
                f"an event with “{words}”" if words else "any event"
            )
        case AppEvent(happening):
            return f"When {HAPPENINGS[happening]}"


class TriggerList(QWidget):
    changed = Signal()

    def __init__(
        self,
        triggers: Sequence[Trigger],
        editor: TriggerEditor,
        show_error: ShowError,
        *,
        confirms: bool = False,
    ) -> None:
        """It ``confirms`` a removal where no Save button follows."""
        super().__init__()
        self._confirms = confirms
        self.triggers = tuple(triggers)
        self._editor = editor
        self._show_error = show_error
        self._rows = column()
        add = button("Add a trigger", lambda: self._edit(Trigger("", Phrase(()), Ask(""))), icon="plus")
        self.setLayout(column(self._rows, row(add, None)))
        fill(self._rows, map(self._row, self.triggers))

    def _row(self, trigger: Trigger) -> QWidget:
        switch = QCheckBox()
        switch.setAccessibleName(f"Switch on {trigger.name}")
        switch.setChecked(trigger.enabled)
        switch.clicked.connect(lambda on: self._switch(trigger, on))
        words = column(
            ElidedLabel(trigger.name), label(spell_cause(trigger.cause), "small", wrap=True), gap=0
        )
        edit = icon_button("pencil-simple", f"Edit {trigger.name}", lambda: self._edit(trigger))
        remove = icon_button(
            "trash", f"Remove {trigger.name}", lambda: launch(self._remove(trigger), self._show_error)
        )
        return frame("", row(switch, words, edit, remove, gap=0.5, grow=1))

    def _switch(self, trigger: Trigger, on: bool) -> None:
        """One that runs by itself is shown first, since that is where its permissions are settled."""
        cause = trigger.cause
        cause = recurrence.from_now_on(cause, time.time()) if on and isinstance(cause, Schedule) else cause
        if on and not isinstance(cause, Phrase):
            self._edit(replace(trigger, cause=cause, enabled=True))
        else:
            self._put(trigger, replace(trigger, enabled=on))

    def _edit(self, trigger: Trigger) -> None:
        async def run() -> None:
            if edited := await self._editor.edit(self, trigger):
                self._put(trigger, edited)
            else:
                fill(self._rows, map(self._row, self.triggers))

        launch(run(), self._show_error)

    async def _remove(self, trigger: Trigger) -> None:
        question = (f"Remove “{trigger.name}”?", "It will not go off again.", "Remove")
        if not self._confirms or await confirm(self, *question):
            self._put(trigger, None)

    def _put(self, old: Trigger, new: Trigger | None) -> None:
        by_id: dict[str, Trigger | None] = {each.id: each for each in self.triggers}
        self.triggers = tuple(filter(None, (by_id | {old.id: new}).values()))
        fill(self._rows, map(self._row, self.triggers))
        self.changed.emit()
