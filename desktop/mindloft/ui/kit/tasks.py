"""The one way in which the window starts work and hears of changes."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from PySide6.QtCore import QObject

from mindloft.core.changes import Notifier
from mindloft.core.errors import explain

T = TypeVar("T")
ShowError = Callable[[str], None]

_running: set[asyncio.Task[None]] = set()


def launch(work: Coroutine[Any, Any, object], show_error: ShowError) -> asyncio.Task[None]:
    """Run ``work`` on the event loop. A failure is put into words and handed to ``show_error``."""

    async def run() -> None:
        try:
            await work
        except Exception as error:  # noqa: BLE001 - the user gets a message, never a traceback
            show_error(explain(error))

    task = asyncio.get_event_loop().create_task(run())
    _running.add(task)
    task.add_done_callback(_running.discard)
    task.add_done_callback(lambda _: work.close())  # It may have been cancelled before it began.
    return task


async def cancel_all() -> None:
    while _running:
        for task in _running:
            task.cancel()
        await asyncio.wait(_running)


def watch(owner: QObject, notifier: Notifier[T], listener: Callable[[T], object]) -> None:
    """Listen for as long as ``owner`` exists."""
    leave = notifier.listen(listener)
    owner.destroyed.connect(lambda: leave())


class Refresher:
    """Reloads a view on request, never twice at once, and once more if asked again meanwhile."""

    def __init__(
        self, reload: Callable[[], Coroutine[Any, Any, None]], show_error: ShowError, pause_s: float = 0
    ) -> None:
        """``pause_s`` spaces out reloads while changes keep coming."""
        self._pause_s = pause_s
        self._reload = reload
        self._show_error = show_error
        self._wanted = False
        self._task: asyncio.Task[None] | None = None

    def __call__(self, *_: object) -> None:
        self._wanted = True
        if not self._task or self._task.done():
            self._task = launch(self._run(), self._show_error)

    async def _run(self) -> None:
        while self._wanted:
            self._wanted = False
            await self._reload()
            if self._pause_s:
                await asyncio.sleep(self._pause_s)
