"""Counting what a goal spends as it spends it, and cutting its work short at a limit."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mindloft.core.events import Asking, Event, Output, Prompted
from mindloft.drives.goals import Goal
from mindloft.workspace.turn import Turn


@asynccontextmanager
async def metered(goal: Goal, turn: Turn) -> AsyncIterator[None]:
    """Raises TimeoutError at the limit on time or on tokens. The clock stands still while the user is asked.

    A prompt is counted when it is known, so one that would pass the limit is not read.
    """
    loop, before = asyncio.get_running_loop(), goal.spent.tokens
    since: float | None = time.monotonic()

    def tally() -> None:
        nonlocal since
        goal.spent.seconds += time.monotonic() - since if since else 0
        since = None if turn.waiting else time.monotonic()

    def follow(event: Event) -> None:
        tally()
        if isinstance(event, Prompted | Output):
            usage = turn.trace.usage
            goal.spent.tokens = before + usage.evaluated_tokens + usage.generated_tokens
        if deadline.expired():
            return
        if goal.spent.tokens >= goal.limits.tokens:
            deadline.reschedule(loop.time())
        elif isinstance(event, Asking):
            deadline.reschedule(
                None if turn.waiting else loop.time() + goal.limits.seconds - goal.spent.seconds
            )

    try:
        async with asyncio.timeout(goal.limits.seconds - goal.spent.seconds) as deadline:
            with turn.events.listening(follow):
                yield
    finally:
        tally()
