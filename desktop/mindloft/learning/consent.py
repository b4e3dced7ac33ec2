"""Whether agents may reflect, and how long they may think by themselves each day."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import date

from msgspec import Struct

from mindloft.store.settings import Setting, Settings

MOST_MINUTES = 120


class Reflecting(Struct, frozen=True):
    allowed: bool = False
    minutes: int = 5


REFLECTING = Setting("reflecting", Reflecting, Reflecting())
SPENT: Setting[tuple[str, float]] = Setting("reflected", tuple[str, float], ("", 0.0))
"""A day, and the seconds used on it."""


@dataclass(frozen=True)
class DailyBudget:
    """One for all agents, for reflecting and for looking at what is new."""

    settings: Settings

    @property
    def seconds_left(self) -> float:
        return max(self.settings.get(REFLECTING).minutes * 60 - self._spent(), 0)

    @asynccontextmanager
    async def spending(self) -> AsyncIterator[None]:
        """What is done inside is cut short when the day's time is up."""
        started = time.monotonic()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self.seconds_left):
                    yield
        finally:
            await self.settings.put(
                SPENT, (date.today().isoformat(), self._spent() + time.monotonic() - started)
            )

    def _spent(self) -> float:
        day, seconds = self.settings.get(SPENT)
        return seconds if day == date.today().isoformat() else 0.0
