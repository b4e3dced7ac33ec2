"""A reminder that is due: a banner above every page, and a sound. Neither needs a tray or notifications."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from mindloft.drives.inbox import Item
from mindloft.drives.recurrence import spell_moment
from mindloft.drives.reminder_names import Reminder
from mindloft.drives.reminders import Reminders
from mindloft.ui.kit import dialogs, sounds
from mindloft.ui.kit.controls import ElidedLabel, button, column, fill, frame, glyph, label, row
from mindloft.ui.kit.panels import Banner
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.today.reminders import snooze_menu
from mindloft.ui.window import MainWindow

_MOST_SHOWN = 3
_AGAIN_MS, _MOST_RINGS = 3000, 40
_FRESH_S = 300


class Bell(QObject):
    def __init__(self, window: MainWindow, reminders: Reminders, sound_folder: Path) -> None:
        super().__init__(window)
        self._window = window
        self._reminders = reminders
        self._sound_folder = sound_folder
        self._heard: set[str] = set()
        self._pending: list[Reminder] = []
        self._rings_left = 0
        self._is_asking = False
        self._timer = QTimer(self, interval=_AGAIN_MS)
        self._timer.timeout.connect(self._ring)
        self._errors, self._banners = Banner(), column(gap=0)
        window.notices.addLayout(self._banners)
        window.notices.addWidget(self._errors)
        window.may_quit = self._may_quit
        refresh = Refresher(self._reload, self._errors.show_error)
        for notifier in (reminders.inbox.changed, reminders.timetable.changed):
            watch(self, notifier, refresh)
        refresh()

    async def _reload(self) -> None:
        self._pending = [reminder for reminder in await self._reminders.all() if not reminder.armed.is_paused]
        ringing = await self._reminders.inbox.ringing()
        fill(self._banners, map(self._banner, ringing[:_MOST_SHOWN]))
        new = [item for item in ringing if item.id not in self._heard and time.time() - item.at < _FRESH_S]
        self._heard = {item.id for item in ringing}
        if new:
            self._announce(new)
        elif all(item.rings == "reminder" for item in ringing):
            self._timer.stop()

    def _announce(self, items: Sequence[Item]) -> None:
        """A reminder chimes once. An alarm or a timer goes on for two minutes."""
        self._rings_left = _MOST_RINGS if any(item.rings != "reminder" for item in items) else 1
        self._timer.start()
        self._ring()
        if not self._window.isVisible() or self._window.isMinimized():
            self._window.come_forward()

    def _ring(self) -> None:
        self._rings_left -= 1
        if self._rings_left <= 0:
            self._timer.stop()
        launch(sounds.play(self._sound_folder, "bell"), lambda _: None)

    def _banner(self, item: Item) -> QWidget:
        done = button("Done", lambda: self._errors.attempt(self._reminders.inbox.silence(item.id)), "primary")
        snooze = button("Snooze")
        snooze.clicked.connect(
            lambda: snooze_menu(snooze, partial(self._reminders.snooze, item), self._errors)
        )
        when = label(spell_moment(item.at, time.time()).removeprefix("on "), "muted")
        words = ElidedLabel(item.title, "strong")
        return frame("note", row(glyph("alarm", "accent"), words, when, snooze, done, pad=(2, 1), grow=1))

    def _may_quit(self) -> bool:
        if self._pending and not self._is_asking:
            launch(self._ask_about_quitting(), self._errors.show_error)
        return not self._pending

    async def _ask_about_quitting(self) -> None:
        first, others = self._pending[0], len(self._pending) - 1
        words = f"“{first.text}” is due {spell_moment(first.due, time.time())}"
        words += f", and {others} more later." if others else "."
        self._is_asking = True
        self._window.come_forward()
        try:
            consequence = f"{words} Nothing rings while Mindloft is closed: it comes when you next open it."
            if await dialogs.confirm(self._window, "Quit with a reminder pending?", consequence, "Quit"):
                self._window.closed.emit()
        finally:
            self._is_asking = False
