"""Work that can wait. It runs only while no turn does, and gives way to one at once."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from mindloft.core.errors import MindloftError, locate
from mindloft.foundation import hardware

log = logging.getLogger(__name__)

Job = Callable[[], Awaitable[None]]
PAUSE_S, BATTERY_PAUSE_S = 1.0, 15.0


class Idle:
    """An interrupted job is run again from its start, so each must be safe to repeat."""

    def __init__(self) -> None:
        self.enabled = False
        """Off in a command, which ends before there is any idle time."""
        self._jobs: dict[tuple[str, str], Job] = {}
        self._busy = 0
        self._quiet = asyncio.Event()
        self._quiet.set()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def working(self) -> bool:
        return bool(self._tasks)

    def add(self, chat_id: str, kind: str, job: Job) -> None:
        """Queue a job, in place of any of the same kind for that chat."""
        if self.enabled:
            self._jobs[chat_id, kind] = job
            self._resume()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._busy += 1
        self._quiet.clear()
        for task in self._tasks:
            task.cancel()
        try:
            yield
        finally:
            self._busy -= 1
            if not self._busy:
                self._quiet.set()
            self._resume()

    async def drop(self, chat_id: str | None) -> None:
        """Abandon the work for one chat, or with None for all, and wait until none of it is running."""
        with self.paused():
            self._jobs = {key: job for key, job in self._jobs.items() if chat_id not in (None, key[0])}
            await self.settle()

    async def quiet(self) -> None:
        """Wait until no turn is running."""
        await self._quiet.wait()

    async def settle(self) -> None:
        """Wait until nothing is running."""
        while self._tasks:
            await asyncio.wait(self._tasks)

    def _resume(self) -> None:
        if self._jobs and not self._busy and all(task.cancelling() or task.done() for task in self._tasks):
            # It serves every chat, so it must not take on the incognito state of the one that woke it.
            task = asyncio.create_task(self._work(), context=contextvars.Context())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _work(self) -> None:
        await asyncio.sleep(BATTERY_PAUSE_S if hardware.on_battery() else PAUSE_S)
        while self._jobs:
            # Work for no chat, such as preparing a model, can take minutes, and must not hold a chat's up.
            key, job = min(self._jobs.items(), key=lambda queued: not queued[0][0])
            try:
                await job()
            except Exception as error:  # noqa: BLE001 - one job must not end the rest
                expected = isinstance(error, MindloftError)
                log.warning(
                    "Background %s failed: %s", key[1], type(error).__name__ if expected else locate(error)
                )
            if self._jobs.get(key) is job:
                del self._jobs[key]
