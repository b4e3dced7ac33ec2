"""The dialog in which calendars are added, synced and removed."""

import time

from PySide6.QtWidgets import QLineEdit, QWidget

from mindloft.calendars.connecting import Added, Login
from mindloft.calendars.diary import Diary
from mindloft.calendars.store import LOCAL, Calendar
from mindloft.core.errors import InputError
from mindloft.core.text import plural
from mindloft.drives.recurrence import spell_moment
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Action,
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    icon_button,
    label,
    line_edit,
    row,
    show_menu,
)
from mindloft.ui.kit.panels import Activity, scrolling
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.kit.theme import GRID
from mindloft.ui.today.parts import edit_fields

_KINDS = {
    "local": "On this computer",
    "file": "A file, only read",
    "subscription": "A subscription, only read",
    "caldav": "CalDAV",
}
_LONGEST_PASSWORD = 500


async def manage_calendars(parent: QWidget, diary: Diary) -> None:
    await dialogs.answer(_Dialog(parent, diary), lambda: None)


class _Dialog(dialogs.Dialog):
    def __init__(self, parent: QWidget, diary: Diary) -> None:
        super().__init__(parent)
        self.resize(GRID * 76, GRID * 56)
        self._diary, self._rows, self._activity = diary, column(gap=1.5), Activity()
        self._banner = self._activity.banner
        adding = row(
            button("Add a file…", lambda: self._banner.attempt(self._add_file())),
            button("Subscribe…", lambda: self._banner.attempt(self._subscribe())),
            button("Connect by CalDAV…", lambda: self._banner.attempt(self._connect())),
            None,
            button("Close", self.accept),
        )
        listed = scrolling(frame("", column(self._rows, None)))
        self.setLayout(
            column(label("Calendars", "heading"), listed, self._activity, adding, gap=2, pad=(3, 3))
        )
        refresh = Refresher(self._reload, self._banner.show_error)
        watch(self, diary.calendars.changed, refresh)
        refresh()

    async def _reload(self) -> None:
        calendars, usual = await self._diary.calendars.all(), await self._diary.calendars.find("")
        waiting = [
            len(await self._diary.calendars.of_calendar(calendar.id, waiting=True)) for calendar in calendars
        ]
        fill(
            self._rows,
            [
                self._row(own, count, is_usual=own == usual)
                for own, count in zip(calendars, waiting, strict=True)
            ],
        )

    def _row(self, calendar: Calendar, waiting: int, *, is_usual: bool) -> QWidget:
        facts = [_KINDS[calendar.kind]]
        if calendar.synced_at:
            facts.append(f"synced {spell_moment(calendar.synced_at, time.time())}")
        if waiting:
            facts.append(f"{plural(waiting, 'change')} waiting")
        if is_usual:
            facts.append("new events go here")
        lines = [label(" · ".join(facts), "small", wrap=True)]
        if calendar.problem:
            lines.append(label(calendar.problem, "danger", wrap=True))
        entries = self._actions(calendar, waiting, is_usual=is_usual)
        menu: QWidget = icon_button(
            "dots-three", f"More for {calendar.name}", lambda: show_menu(menu, entries)
        )
        menu.setEnabled(bool(entries))
        return frame("", row(column(ElidedLabel(calendar.name, "strong"), *lines, gap=0), menu, grow=0))

    def _actions(self, calendar: Calendar, waiting: int, *, is_usual: bool) -> list[tuple[str, str, Action]]:
        diary, attempt = self._diary, self._banner.attempt
        entries: list[tuple[str, str, Action]] = []
        if calendar.is_writable and not is_usual:
            entries.append(
                ("Put new events here", "check", lambda: attempt(diary.calendars.make_default(calendar)))
            )
        if calendar.is_remote:
            entries.append(
                (
                    "Sync now",
                    "arrows-clockwise",
                    lambda: self._activity.start("Syncing", lambda _: diary.syncer.sync(calendar)),
                )
            )
        if calendar.kind == "caldav":
            entries.append(("Enter the password…", "key", lambda: attempt(self._enter_password(calendar))))
        if calendar.id != LOCAL:
            entries.append(("Remove", "trash", lambda: attempt(self._remove(calendar, waiting))))
        return entries

    async def _add_file(self) -> None:
        if path := await dialogs.choose_file(self, "Add a calendar", "Calendars (*.ics *.ICS *.ical)"):
            self._warn(await self._diary.connector.add(str(path)))

    async def _subscribe(self) -> None:
        address = line_edit("Address", "https://… or webcal://…")

        async def save() -> None:
            text = address.text().strip()
            self._warn(await self._diary.connector.add(text if "://" in text else f"https://{text}"))

        await edit_fields(self, "Subscribe to a calendar", {"Address": address}, save)

    async def _connect(self) -> None:
        address, user, password = (
            line_edit("Server", "https://…"),
            line_edit("User name"),
            line_edit("Password"),
        )
        password.setEchoMode(QLineEdit.EchoMode.Password)

        async def save() -> None:
            if not all(entry.text().strip() for entry in (address, user, password)):
                raise InputError("Give the server's address, your user name and your password.")
            self._warn(
                await self._diary.connector.add(address.text(), Login(user.text().strip(), password.text()))
            )

        about = label(
            "iCloud and Fastmail want an app password. It is kept in the system keyring.", "small", wrap=True
        )
        await edit_fields(
            self,
            "Connect by CalDAV",
            {"Server": address, "User name": user, "Password": password},
            save,
            about,
        )

    async def _enter_password(self, calendar: Calendar) -> None:
        title = f"The password of {calendar.login}"
        if password := await dialogs.ask_text(self, title, "", "Save", _LONGEST_PASSWORD, secret=True):
            self._warn(Added([], await self._diary.connector.set_password(calendar, password)))

    async def _remove(self, calendar: Calendar, waiting: int) -> None:
        consequence = "Its events leave Mindloft, and stay where they came from."
        if waiting:
            consequence += f" {plural(waiting, 'change')} that never reached its server will be lost."
        if await dialogs.confirm(self, f"Remove {calendar.name}?", consequence, "Remove"):
            await self._diary.connector.remove(calendar, anyway=True)

    def _warn(self, added: Added) -> None:
        if added.warnings:
            self._banner.show_note(" ".join(added.warnings[:3]))
