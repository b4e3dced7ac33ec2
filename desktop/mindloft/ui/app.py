"""Starting and ending the window's process."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QDialog

from mindloft.core.display import AnswerCall
from mindloft.core.errors import DamagedError, MindloftError, MissingDataError, explain, locate
from mindloft.core.folders import RESOURCES, Folders
from mindloft.core.logs import start_log
from mindloft.mind import Mind, open_mind
from mindloft.store.backups import latest_sound
from mindloft.store.database import Database
from mindloft.store.ownership import Ownership
from mindloft.ui.assembly import open_window, prepare_models
from mindloft.ui.kit.controls import button, column, discard, label, row
from mindloft.ui.kit.loop import EventLoop
from mindloft.ui.kit.theme import GRID, THEME, theme

if TYPE_CHECKING:
    from mindloft.ui.interlude import Interlude

log = logging.getLogger(__name__)

ServeGuest = Callable[[Mind, AnswerCall, asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


def run_window(
    folders: Folders,
    ownership: Ownership,
    database: Database,
    serve_guest: ServeGuest,
    *,
    hidden: bool = False,
    quick: bool = False,
) -> int:
    app = QApplication(["mindloft"])
    app.setApplicationName("Mindloft")
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "mindloft.svg")))
    app.setQuitOnLastWindowClosed(False)  # We still have to save and to stop the workers.
    sys.excepthook = lambda _, error, __: log.error("In the window: %s", locate(error))
    run = _Run(folders, ownership, serve_guest, hidden)
    run.quick = quick
    with closing(EventLoop()) as loop:
        asyncio.set_event_loop(loop)
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):
                loop.add_signal_handler(number, run.closed.set)
        return int(loop.run_until_complete(run.run(database)))


class _Run:
    """The window, opened as often as an interlude closes it."""

    def __init__(self, folders: Folders, ownership: Ownership, serve_guest: ServeGuest, hidden: bool) -> None:
        self._folders = folders
        self._ownership = ownership
        self._serve_guest = serve_guest
        self._hidden = hidden
        self.quick = False
        """Whether Quick ask is to open as soon as it can."""
        self.closed = asyncio.Event()

    async def run(self, begun: Database | None) -> int:
        note = ""
        try:
            while interlude := await self._open(note, begun):
                begun = None
                note, done = await self._attend_to(interlude)
                if done and interlude.final:
                    await self._tell("Mindloft has been uninstalled", note)
                    break
        except Exception as error:  # noqa: BLE001 - the user gets a message, never a traceback
            self._ownership.release()
            print(message := explain(error), file=sys.stderr, flush=True)
            await self._tell("Mindloft cannot start", message)
            return 1
        finally:
            self._ownership.release()
        return 0

    async def _open(self, note: str, begun: Database | None) -> "Interlude | None":
        self.closed.clear()
        try:
            async with open_mind(self._folders, begun=begun) as mind:
                if name := os.environ.get("MINDLOFT_MODEL"):
                    mind.pool.override(await mind.pool.resolve(name))
                async with open_window(
                    mind, hidden=self._hidden, note=note, on_close=self.closed.set
                ) as window:
                    async with self._ownership.serving(partial(self._serve_guest, mind, window.answer_call)):
                        prepare_models(mind, window, load=not self._hidden)
                        if self.quick:
                            self.quick = False
                            window.answer_call(quick=True)
                        await self.closed.wait()
                    return window.interlude
        except DamagedError as error:
            if not (backup := await asyncio.to_thread(latest_sound, self._folders.database)):
                raise
            offer = f"{note} The latest sound backup is from {backup.when}. What came after it would be lost."
            if isinstance(error, MissingDataError):
                title = "Your data is missing"
            else:
                title, offer = "Your data is damaged", f"{offer} The damaged file is kept either way."
            if not await self._tell(title, offer.strip(), "Restore that backup"):
                raise
            from mindloft.ui.interlude import restoring

            return restoring(backup.path)

    async def _attend_to(self, interlude: "Interlude") -> tuple[str, bool]:
        """Returns what to say, and whether it worked."""
        waiting, self._hidden = _dialog(f"{interlude.doing}…", "This can take a minute."), False
        waiting.show()
        try:
            outcome = await interlude.run(self._folders), True
        except (MindloftError, OSError) as error:
            outcome = explain(error), False
        finally:
            discard(waiting)
        if (folders := self._folders.followed()) != self._folders:
            old, self._folders, self._ownership = self._ownership, folders, Ownership(folders.home)
            if self._ownership.claim(lambda: None):
                raise MindloftError(f"Another Mindloft has already opened {folders.home}.")
            old.release()
            start_log(folders.log)
        self.closed.clear()
        return outcome

    async def _tell(self, title: str, message: str, offer: str = "") -> bool:
        """Returns whether the ``offer`` was taken."""
        if QApplication.platformName() == "offscreen" or self.closed.is_set():
            return False
        dialog = _dialog(title, message, "Quit", offer)
        dialog.finished.connect(lambda: self.closed.set())
        dialog.show()
        await self.closed.wait()
        return dialog.result() == QDialog.DialogCode.Accepted


def _dialog(title: str, message: str, leave: str = "", offer: str = "") -> QDialog:
    if not theme().colours:
        theme().apply(THEME.default)
    dialog = QDialog()
    dialog.setWindowTitle("Mindloft")
    dialog.setMinimumWidth(GRID * 60)
    choices = ((leave, dialog.reject, "" if offer else "primary"), (offer, dialog.accept, "primary"))
    buttons = row(None, *(button(*each) for each in choices if each[0]))
    dialog.setLayout(column(label(title, "heading"), label(message, wrap=True), buttons, gap=2, pad=(3, 3)))
    return dialog
