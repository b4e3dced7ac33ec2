"""Firing a trigger when an event in the calendar is about to start."""

import dataclasses
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from mindloft.agents.triggers import Coming, Say
from mindloft.calendars.occurrences import Occurrence
from mindloft.drives.firing import Firing
from mindloft.drives.timetable import Armed
from mindloft.memory.picking import Candidate, word_fits

_GRACE = timedelta(minutes=1)
"""So that one set for the very start is not missed between two looks."""


@dataclass(frozen=True)
class Lookout:
    firing: Firing
    events: Callable[[str, datetime, datetime], Awaitable[list[Occurrence]]]
    """Those that an agent can see between two times."""

    async def look(self, armed: Armed, coming: Coming, now: float) -> None:
        """Once for each event. One that is moved is a new one, and one that has begun is passed over."""
        since = datetime.fromtimestamp(now) - _GRACE
        until = since + _GRACE + timedelta(minutes=coming.minutes, seconds=1)
        near = {
            _key(event): event
            for event in await self.events(armed.agent_id, since, until)
            if event.start >= since and _counts(event, coming.words)
        }
        seen = set(armed.progress.seen or ()) & near.keys()
        for key in sorted(near.keys() - seen, key=lambda key: near[key].start):
            if self.firing.is_busy(armed.trigger) and not isinstance(armed.trigger.response, Say):
                return
            seen.add(key)
            armed = dataclasses.replace(armed, progress=replace(armed.progress, seen=tuple(sorted(seen))))
            await self.firing.fire(armed, advanced=True, event=near[key].label)


def _counts(event: Occurrence, words: str) -> bool:
    if not words.strip():
        return not event.all_day
    return bool(word_fits(words, [Candidate(event, event.title, ())]))


def _key(event: Occurrence) -> str:
    """A digest, so that no title is stored here."""
    return hashlib.sha256(f"{event.title} {event.start}".encode()).hexdigest()[:16]
