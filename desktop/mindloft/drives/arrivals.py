"""Noticing files that arrive in a folder, once they have stopped growing."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import structs

from mindloft.agents.triggers import Arrival, Say
from mindloft.core.text import clean
from mindloft.drives.firing import Firing, may_follow
from mindloft.drives.inbox import Inbox
from mindloft.drives.timetable import Armed, Timetable

STILL_S = 2.0
MOST_ROUNDS = 10
"""Of files appearing only while the trigger is at work, after which it is taken to be feeding itself."""
MOST_FILES = 20_000
_UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".tmp")

Stamps = dict[str, tuple[int, int]]


def _stamps(arrival: Arrival) -> Stamps | None:
    """None for a folder that cannot be read, as when its disk is unplugged."""
    try:
        paths = [
            each
            for each in Path(arrival.folder).iterdir()
            if not each.name.startswith((".", "~$"))
            and not each.name.endswith(_UNFINISHED)
            and each.name == clean(each.name)
            and fnmatchcase(each.name.casefold(), arrival.pattern.casefold())
        ]
        return {each.name: (each.stat().st_size, each.stat().st_mtime_ns) for each in paths if each.is_file()}
    except OSError:
        return None


class Arrivals:
    def __init__(
        self,
        timetable: Timetable,
        inbox: Inbox,
        firing: Firing,
        author: Callable[[Path], Awaitable[str | None]],
    ) -> None:
        """``author`` gives the chat in which one of our own tools wrote a file."""
        self._timetable = timetable
        self._inbox = inbox
        self._firing = firing
        self._author = author
        self._growing: dict[str, dict[str, tuple[tuple[int, int], float]]] = {}
        self._round: dict[str, set[str]] = {}
        self._rounds: Counter[str] = Counter()

    async def look(self, armed: Armed, arrival: Arrival) -> None:
        """Files that were there at the first look are not arrivals. One that came while Mindloft was closed
        is.
        """
        key, seen = armed.trigger.id, armed.progress.seen
        if (
            self._firing.is_busy(armed.trigger)
            or (stamps := await asyncio.to_thread(_stamps, arrival)) is None
        ):
            return
        if len(stamps) > MOST_FILES:
            await self._switch_off(armed, f"its folder holds more than {MOST_FILES:,} files")
            return
        kept = tuple(sorted(stamps.keys() if seen is None else stamps.keys() & set(seen)))
        if kept != seen:
            await self._timetable.keep(armed := _having_seen(armed, kept))
        new = {name: stamps[name] for name in stamps.keys() - set(kept)}
        if not isinstance(armed.trigger.response, Say) and self._feeds_itself(key, set(new)):
            await self._switch_off(
                armed, "new files kept appearing whenever it ran, so it may be setting itself off"
            )
            return
        for name in self._still(key, new):
            armed = _having_seen(armed, tuple(sorted((*(armed.progress.seen or ()), name))))
            if await self._take(armed, Path(arrival.folder, name).resolve()):
                return

    async def _take(self, armed: Armed, path: Path) -> bool:
        """Returns whether work has begun, for which the next file must wait."""
        chat_id = await self._author(path)
        item = await self._inbox.latest("chat_id", chat_id) if chat_id else None
        if item and not may_follow(armed.trigger, item.chain):
            await self._timetable.keep(armed)
            return False
        await self._firing.fire(armed, advanced=True, chain=item.chain if item else (), file=path)
        return not isinstance(armed.trigger.response, Say)

    def _still(self, key: str, new: Stamps) -> list[str]:
        now, before = time.monotonic(), self._growing.get(key, {})
        self._growing[key] = {
            name: before[name] if name in before and before[name][0] == stamp else (stamp, now)
            for name, stamp in new.items()
        }
        return sorted(name for name, (_, since) in self._growing[key].items() if now - since >= STILL_S)

    def _feeds_itself(self, key: str, new: set[str]) -> bool:
        """For tools that are not our own, whose files cannot be traced. A round is all that waited at one
        look.
        """
        if not new:
            self._rounds[key] = 0
        elif not new & self._round.get(key, set()):
            self._round[key] = new
            self._rounds[key] += 1
        return self._rounds[key] > MOST_ROUNDS

    async def _switch_off(self, armed: Armed, because: str) -> None:
        self._rounds[armed.trigger.id] = 0
        await self._timetable.cancel(armed)
        await self._firing.complain(armed, f"This trigger was switched off: {because}.")


def _having_seen(armed: Armed, names: tuple[str, ...]) -> Armed:
    return replace(armed, progress=structs.replace(armed.progress, seen=names))
