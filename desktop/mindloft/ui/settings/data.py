"""The user's data: where it is, the room it takes, backups, and uninstalling."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft.core.events import Emit
from mindloft.core.folders import Folders
from mindloft.core.text import format_size, plural
from mindloft.store.archive import SUFFIX
from mindloft.store.backups import list_backups
from mindloft.store.moving import check_destination, damaged_copies
from mindloft.ui import interlude
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, fill, frame, label, row, show_menu
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.panels import Activity, card, field
from mindloft.ui.kit.tasks import launch
from mindloft.upkeep.housekeeping import storage_used

_PATTERN = f"Mindloft backups (*{SUFFIX} *.db)"
_UNINSTALL = (
    "This removes the models and helper programs that Mindloft downloaded, and the keys (passwords) that you "
    "gave it for online services. It also takes Mindloft off your menu, and stops it starting at login. "
    "Your own files, and models that you added from elsewhere, are never touched."
)


class DataCard(QWidget):
    def __init__(
        self,
        folders: Folders,
        back_up_to: Callable[[Path], Awaitable[None]],
        close_for: Callable[[interlude.Interlude], None],
    ) -> None:
        super().__init__()
        self._folders = folders
        self._back_up_to = back_up_to
        self._close_for = close_for
        self._activity = Activity()
        self._storage = column(gap=0.5)
        self._latest = label(kind="small", wrap=True)
        self._damaged = frame(
            "",
            field(
                "Damaged copies of your data",
                "Set aside when a backup was restored. They may hold things that you have since deleted.",
                button("Delete…", self._doing(self._delete_damaged), "danger"),
            ),
        )
        self._damaged.hide()
        self._restore_button = button("Restore…", self._offer_backups)
        self.setLayout(
            column(
                card(
                    field(
                        "Data folder",
                        f"{folders.home}, which only you can read.",
                        button("Move…", self._doing(self._move)),
                    ),
                    self._storage,
                ),
                card(
                    field(
                        "Backups",
                        "Everything as one file, to keep somewhere else.",
                        row(button("Back up…", self._doing(self._back_up)), self._restore_button),
                    ),
                    self._latest,
                    self._damaged,
                ),
                card(
                    field(
                        "Uninstall",
                        "Remove what Mindloft downloaded and set up. Your chats can stay.",
                        button("Uninstall…", self._doing(self._uninstall), "danger"),
                    )
                ),
                self._activity,
            )
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._doing(self._measure)()

    def _doing(self, work: Callable[[], Awaitable[None]]) -> Callable[[], object]:
        async def run() -> None:
            await work()

        return lambda: launch(run(), self._activity.banner.show_error)

    async def _measure(self) -> None:
        used, backups = (
            await asyncio.to_thread(storage_used, self._folders),
            list_backups(self._folders.database),
        )
        fill(
            self._storage,
            [
                frame("", row(label(name, "muted"), None, label(format_size(size))))
                for name, size in used.items()
            ],
        )
        kept = (
            f" {plural(len(backups), 'backup')} so far, the latest from {backups[0].when}." if backups else ""
        )
        self._latest.setText(f"Mindloft also backs up by itself each hour, into the data folder.{kept}")
        self._damaged.setVisible(bool(damaged_copies(self._folders.home)))

    async def _delete_damaged(self) -> None:
        copies = damaged_copies(self._folders.home)
        consequence = "Anything newer than the backup that you restored can then no longer be rescued."
        if await dialogs.confirm(
            self, f"Delete {plural(len(copies), 'damaged file')}?", consequence, "Delete"
        ):
            for path in copies:
                path.unlink(missing_ok=True)
            await self._measure()

    async def _move(self) -> None:
        if chosen := await dialogs.choose_paths(self, "Move your data to", folder=True):
            await self.move_to(chosen[0])

    async def move_to(self, folder: Path) -> None:
        held = {each.name for each in folder.iterdir()}
        target = folder if not held or "owner.lock" in held else folder / "Mindloft"
        check_destination(self._folders, target.resolve())
        if await dialogs.confirm(
            self, "Move your data?", f"It goes to {target}. The window closes meanwhile.", "Move"
        ):
            self._close_for(interlude.moving_to(target))

    async def _back_up(self) -> None:
        async def save(target: Path, emit: Emit) -> str:
            await self._back_up_to(target)
            return (
                f"Saved as {target}. Anyone who has this file can read your chats and memories. "
                "Your keys for online services are not in it."
            )

        if target := await dialogs.choose_file(
            self, "Back up everything", _PATTERN, f"Mindloft {date.today()}{SUFFIX}"
        ):
            self._activity.start("Backing up", partial(save, target))

    def _offer_backups(self) -> None:
        async def from_file() -> None:
            if source := await dialogs.choose_file(self, "Restore a backup", _PATTERN):
                await self._restore(source, source.name)

        automatic = [
            (
                each.when,
                "clock-counter-clockwise",
                self._doing(partial(self._restore, each.path, f"the backup of {each.when}")),
            )
            for each in list_backups(self._folders.database)
        ]
        show_menu(self._restore_button, [("From a file…", "file", self._doing(from_file)), None, *automatic])

    async def _restore(self, source: Path, name: str) -> None:
        consequence = "It replaces all your chats, agents and memories. What is there now is backed up first."
        if await dialogs.confirm(self, f"Restore {name}?", consequence, "Restore"):
            self._close_for(interlude.restoring(source))

    async def _uninstall(self) -> None:
        everything = check_box("Also delete my chats, agents, memories and their backups")
        body = frame("", column(label(_UNINSTALL, wrap=True), everything, gap=2))
        dialog = dialogs.question(self, "Uninstall Mindloft?", body, "Uninstall", "danger")
        if (with_data := await dialogs.answer(dialog, everything.isChecked)) is not None:
            self._close_for(interlude.uninstalling(with_data=with_data))
