"""The fields for what sets a trigger off."""

import time
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QWidget

from mindloft.agents.triggers import HAPPENINGS, AppEvent, Arrival, Cause, Coming, Happening, Phrase, Schedule
from mindloft.core.errors import InputError
from mindloft.drives import recurrence
from mindloft.drives.when import read_when
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, button, column, frame, label, line_edit, row, text_box
from mindloft.ui.kit.fields import check_box, lines_of, number_box
from mindloft.ui.kit.tasks import launch

_KINDS = {
    Phrase: "I say something",
    Schedule: "A time comes",
    Arrival: "A file arrives",
    Coming: "An event in my calendar is coming",
    AppEvent: "Something happens in Mindloft",
}


class CauseFields(QWidget):
    def __init__(self, cause: Cause) -> None:
        super().__init__()
        self._given = cause
        self.kind = Choice("When this happens", lambda _: self._show())
        self.kind.offer(
            [(words, number) for number, words in enumerate(_KINDS.values())], [*_KINDS].index(type(cause))
        )
        self._examples = text_box("Phrases", "One on each line. Five examples work well.", 4)
        self._by_meaning = check_box("Also other words with the same meaning", checked=True)
        self._when = line_edit("Time", "Friday at 9, or every weekday at 7:30")
        self._reading = label(kind="small", wrap=True)
        self._when.textChanged.connect(self._read_back)
        self._folder, self._pattern = (
            line_edit("Folder", "A folder"),
            line_edit("Which files", "Any file, or such as *.pdf"),
        )
        self._happening = Choice("Event", lambda _: None)
        self._happening.offer(
            [(words.capitalize(), key) for key, words in HAPPENINGS.items()], getattr(cause, "happening", "")
        )
        self._minutes = number_box("Minutes before", getattr(cause, "minutes", Coming().minutes))
        self._title = line_edit("Words in its title", "Any event, or only those with these words")
        self._title.setText(getattr(cause, "words", ""))
        browse = button("Browse…", lambda: launch(self._choose_folder(), self._reading.setText))
        self._panes = [
            frame("", column(self._examples, self._by_meaning)),
            frame("", column(self._when, self._reading, gap=0.5)),
            frame(
                "",
                column(
                    row(self._folder, browse),
                    self._pattern,
                    label("An agent that you ask gets the file attached.", "small"),
                ),
            ),
            frame(
                "", column(row(self._minutes, label("minutes before it starts", "muted"), None), self._title)
            ),
            frame("", column(self._happening)),
        ]
        self.setLayout(column(self.kind, *self._panes))
        match cause:
            case Phrase(examples, by_meaning):
                self._examples.setPlainText("\n".join(examples))
                self._by_meaning.setChecked(by_meaning)
            case Schedule():
                self._when.setText(recurrence.spell(cause))
            case Arrival(folder, pattern):
                self._folder.setText(folder)
                self._pattern.setText(pattern.strip("*") and pattern)
        self._show()

    @property
    def unattended(self) -> bool:
        return self.kind.currentIndex() > 0

    @property
    def chosen(self) -> type:
        return [*_KINDS][self.kind.currentIndex()]

    def cause(self) -> Cause:
        """Raises InputError."""
        kind = self.chosen
        if kind is Phrase:
            return Phrase(lines_of(self._examples), self._by_meaning.isChecked())
        if kind is Schedule:
            return self._schedule()
        if kind is Coming:
            return Coming(self._minutes.value(), self._title.text().strip())
        if kind is AppEvent:
            return AppEvent(cast("Happening", self._happening.currentData()))
        folder = Path(self._folder.text().strip()).expanduser()
        if not folder.is_absolute() or not folder.is_dir():
            raise InputError("Choose a folder that exists.")
        pattern = self._pattern.text().strip() or "*"
        return Arrival(str(folder.resolve()), pattern if "*" in pattern else f"*{pattern}")

    def _schedule(self) -> Schedule:
        if isinstance(self._given, Schedule) and self._when.text() == recurrence.spell(self._given):
            return self._given
        return read_when(self._when.text(), time.time())

    def _read_back(self) -> None:
        try:
            schedule = self._schedule()
        except InputError as error:
            self._reading.setText(str(error))
            return
        upcoming = recurrence.next_after(schedule, recurrence.wall_clock(schedule, time.time()))
        soonest = upcoming and recurrence.spell_moment(recurrence.moment_of(schedule, upcoming), time.time())
        self._reading.setText(f"Next: {soonest}." if soonest else "That time has passed.")

    def _show(self) -> None:
        for number, pane in enumerate(self._panes):
            pane.setVisible(number == self.kind.currentIndex())

    async def _choose_folder(self) -> None:
        for path in await dialogs.choose_paths(self, "Watch a folder", folder=True):
            self._folder.setText(str(path))
