"""Firing schedules when they are due, and looking for files that have arrived."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from mindloft.agents.triggers import Arrival, Coming, Schedule
from mindloft.core.errors import locate
from mindloft.drives.arrivals import Arrivals
from mindloft.drives.firing import Firing
from mindloft.drives.lookout import Lookout
from mindloft.drives.recurrence import wall_clock
from mindloft.drives.timetable import Armed, Timetable

log = logging.getLogger(__name__)

LONGEST_WAIT_S = 30.0
"""Timers stand still while a laptop sleeps, so the clock is read this often."""
LOOK_EVERY_S = 3.0


class Clock:
    def __init__(self, timetable: Timetable, firing: Firing, arrivals: Arrivals, lookout: Lookout) -> None:
        self._timetable = timetable
        self._firing = firing
        self._arrivals = arrivals
        self._lookout = lookout
        self._wake = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self.now: Callable[[], float] = time.time
        for notifier in (timetable.changed, firing.ended):
            notifier.listen(lambda _: self._wake.set())

    @property
    def running(self) -> bool:
        return self._task is not None

    def start(self) -> None:
        self._task = self._task or asyncio.create_task(self._run())

    async def stop(self) -> None:
        if task := self._task:
            self._task = None
            task.cancel()
            await asyncio.wait([task])
        await self._firing.settle(cancel=True)

    async def tick(self) -> float | None:
        """Fire whatever is due. Returns how long to wait, or None if nothing can come due by itself."""
        waits = []
        for armed in await self._timetable.armed():
            cause = armed.trigger.cause
            if isinstance(cause, Arrival):
                await self._arrivals.look(armed, cause)
                waits.append(LOOK_EVERY_S)
            elif isinstance(cause, Coming):
                await self._lookout.look(armed, cause, self.now())
                waits.append(LONGEST_WAIT_S)
            elif isinstance(cause, Schedule) and (due := (await self._ring(armed, cause)).due):
                waits.append(
                    min(max(due - self.now(), 0.5), LONGEST_WAIT_S) if due > self.now() else LONGEST_WAIT_S
                )
        return min(waits, default=None)

    async def snooze(self, armed: Armed, seconds: float) -> None:
        until = max(armed.due or 0, self.now()) + seconds
        await self._timetable.keep(
            replace(armed, progress=structs.replace(armed.progress, snoozed_until=until))
        )

    async def _ring(self, armed: Armed, schedule: Schedule) -> Armed:
        """However many times were missed, or passed while it was still at work, it fires once."""
        now, upcoming = self.now(), armed.next_time
        wall = wall_clock(schedule, now)
        if (
            not upcoming
            or upcoming > wall
            or armed.progress.snoozed_until > now
            or self._firing.is_busy(armed.trigger)
        ):
            return armed
        armed = replace(armed, progress=structs.replace(armed.progress, done_until=wall))
        await self._firing.fire(armed, advanced=True)
        return armed

    async def _run(self) -> None:
        started = False
        while True:
            self._wake.clear()
            wait: float | None = LONGEST_WAIT_S
            try:
                if not started:
                    started = True
                    await self._firing.happened("started")
                wait = await self.tick()
            except Exception as error:  # noqa: BLE001 - a full disk must not end every schedule for good
                log.warning("Triggers could not be fired: %s", locate(error))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), wait)
