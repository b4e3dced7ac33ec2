"""What the sections of Today share."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft.agents.profiles import Agents
from mindloft.calendars.diary import Diary
from mindloft.core.errors import AmbiguousError, InputError
from mindloft.core.tools import RunContext
from mindloft.foundation.idle import Idle
from mindloft.initiative.initiative import Initiative
from mindloft.specialists.builtin.lists import Lists
from mindloft.times.form import Form
from mindloft.times.reader import TimeReader
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, form, label, row
from mindloft.ui.kit.panels import Banner
from mindloft.ui.kit.tasks import Refresher
from mindloft.ui.kit.theme import GRID


@dataclass(frozen=True)
class DayParts:
    diary: Diary
    lists: Lists
    times: TimeReader
    initiative: Initiative
    agents: Agents
    idle: Idle

    async def read_time(self, words: str) -> Form:
        try:
            with self.idle.paused():
                return await self.times.read(words, RunContext((await self.agents.find()).id))
        except AmbiguousError as error:
            raise InputError(f"That could be {' or '.join(error.options)}. Name the month.") from None


class Section(QWidget):
    """It is loaded only while it can be seen, and shows its own errors."""

    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner()
        self.refresh = Refresher(self._reload_if_seen, self.banner.show_error, 0.1)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    async def reload(self) -> None:
        raise NotImplementedError

    async def _reload_if_seen(self) -> None:
        if self.isVisible():
            await self.reload()


async def edit_fields(
    parent: QWidget,
    title: str,
    fields: Mapping[str, QWidget],
    save: Callable[[], Awaitable[object]],
    *more: QWidget,
) -> None:
    """A small form. It stays open, with the reason and all that was typed, until ``save`` succeeds."""
    dialog, banner = dialogs.Dialog(parent), Banner()
    dialog.setMinimumWidth(GRID * 64)

    async def submit() -> None:
        accept.setEnabled(False)
        try:
            await save()
        finally:
            accept.setEnabled(True)
        dialog.accept()

    accept = button("Save", lambda: banner.attempt(submit()), "primary")
    accept.setDefault(True)
    buttons = row(None, button("Cancel", dialog.reject), accept)
    dialog.setLayout(column(label(title, "heading"), form(fields), *more, banner, buttons, gap=2, pad=(3, 3)))
    next(iter(fields.values())).setFocus()
    await dialogs.answer(dialog, lambda: None)
