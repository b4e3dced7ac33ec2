"""Starting and ending the window's process."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QDialog

from mindloft.core.errors import explain, locate
from mindloft.core.folders import RESOURCES, Folders
from mindloft.mind import Mind, open_mind
from mindloft.store.ownership import Ownership
from mindloft.ui.assembly import open_window, prepare_models
from mindloft.ui.kit.controls import button, column, label, row
from mindloft.ui.kit.loop import EventLoop
from mindloft.ui.kit.theme import GRID, THEME, theme

log = logging.getLogger(__name__)

ServeGuest = Callable[[Mind, Callable[[], None], asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


def run_window(
    folders: Folders, ownership: Ownership, serve_guest: ServeGuest, *, hidden: bool = False
) -> int:
    app = QApplication(["mindloft"])
    app.setApplicationName("Mindloft")
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "mindloft.svg")))
    app.setQuitOnLastWindowClosed(False)  # We still have to save and to stop the workers.
    sys.excepthook = lambda _, error, __: log.error("In the window: %s", locate(error))
    closed = asyncio.Event()
    with closing(EventLoop()) as loop:
        asyncio.set_event_loop(loop)
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):
                loop.add_signal_handler(number, closed.set)
        return int(loop.run_until_complete(_run(folders, ownership, serve_guest, closed, hidden)))


async def _run(
    folders: Folders, ownership: Ownership, serve_guest: ServeGuest, closed: asyncio.Event, hidden: bool
) -> int:
    try:
        async with open_mind(folders) as mind:
            if name := os.environ.get("MINDLOFT_MODEL"):
                mind.pool.override(await mind.pool.resolve(name))
            async with open_window(mind, hidden=hidden) as window:
                window.closed.connect(lambda: closed.set())
                async with ownership.serving(partial(serve_guest, mind, window.come_forward)):
                    prepare_models(mind, window, load=not hidden)
                    await closed.wait()
    except Exception as error:  # noqa: BLE001 - the user gets a message, never a traceback
        ownership.release()
        await _report(explain(error), closed)
        return 1
    return 0


async def _report(message: str, closed: asyncio.Event) -> None:
    print(message, file=sys.stderr, flush=True)
    if QApplication.platformName() == "offscreen" or closed.is_set():
        return
    theme().apply(THEME.default)
    dialog = QDialog()
    dialog.setWindowTitle("Mindloft")
    dialog.setMinimumWidth(GRID * 60)
    parts = (label("Mindloft cannot start", "heading"), label(message, wrap=True))
    dialog.setLayout(column(*parts, row(None, button("Quit", dialog.reject, "primary")), gap=2, pad=(3, 3)))
    dialog.finished.connect(lambda: closed.set())
    dialog.show()
    await closed.wait()
