"""Claiming the data folder, and opening the window on it. The commands are imported only if one arrives."""

import asyncio
import gc
import importlib
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec

from mindloft.core import display, frames
from mindloft.core.errors import MindloftError
from mindloft.core.folders import Folders
from mindloft.core.logs import start_log
from mindloft.store.database import Database
from mindloft.store.moving import finish_move
from mindloft.store.ownership import Ownership

if TYPE_CHECKING:
    from mindloft.mind import Mind


QUICK_ASK = "quick"


@contextmanager
def claiming(folders: Folders) -> Iterator[tuple[Ownership, socket.socket | None]]:
    """Gives a connection if another process owns the folder and takes commands."""
    ownership = Ownership(folders.home)
    connection = ownership.claim(
        lambda: print("Waiting for another Mindloft command to finish.", file=sys.stderr, flush=True)
    )
    try:
        start_log(folders.log)
        if not connection:
            if folders.followed() != folders:
                raise MindloftError("The data folder was moved meanwhile. Run the command again.")
            finish_move(folders.home)
        yield ownership, connection
    finally:
        ownership.release()


def open_window(folders: Folders, *, hidden: bool = False, json: bool = False, quick: bool = False) -> int:
    _require_display()
    with claiming(folders) as (ownership, connection):
        if connection and quick:
            return _call_quick_ask(connection)
        if connection:
            from mindloft.cli.running import raise_window

            return raise_window(connection, json=json)
        gc.disable()  # The window's loop would do so anyway, and importing is quicker for it.
        database = Database.begin_opening(folders.database)
        from mindloft.ui.app import run_window

        return run_window(folders, ownership, database, _serve_guest, hidden=hidden or quick, quick=quick)


def _call_quick_ask(connection: socket.socket) -> int:
    """A key press waits for this, so it does without the commands and all that they import."""
    with connection, connection.makefile("rb") as answers:
        connection.sendall(frames.pack((QUICK_ASK, b"{}")))
        report = msgspec.msgpack.decode(frames.read(answers) or b"\x80")
    if report.get("error"):
        raise MindloftError(report["error"])
    return 0


async def _serve_guest(
    mind: "Mind", answer_call: display.AnswerCall, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    await asyncio.to_thread(importlib.import_module, "mindloft.cli.forwarding")
    from mindloft.cli.forwarding import serve_guest

    await serve_guest(mind, answer_call, reader, writer)


def _require_display() -> None:
    if not display.has_display():
        raise MindloftError(display.NO_DISPLAY)
    if not os.environ.get("QT_QPA_PLATFORM") and (missing := display.missing_qt_libraries()):
        raise MindloftError(
            f"The window needs some system libraries. Install them with:\n  {display.install_line(missing)}"
        )
