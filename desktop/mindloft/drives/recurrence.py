"""When a schedule is next due. All of it is reckoned on a wall clock, which is what people mean by "at 9".

A time that the clock skips in spring is passed, and so is due. One that it shows twice in autumn is due once.
"""

import dataclasses
import functools
import time
from datetime import datetime, timedelta

from msgspec.structs import replace

from mindloft.agents.triggers import Schedule
from mindloft.times import moments
from mindloft.times.repeats import Repeat

ELAPSED = "UTC"
"""The zone of a schedule that counts time as it passes, such as "in 20 minutes"."""
_PLAINLY_NEXT_DAYS = 300


def repeat_of(schedule: Schedule) -> Repeat | None:
    return _read_rule(schedule.rule) if schedule.rule else None


@functools.lru_cache(1024)
def _read_rule(rule: str) -> Repeat:
    return Repeat.from_rule(rule)


def wall_clock(schedule: Schedule, moment: float) -> datetime:
    if hasattr(time, "tzset"):
        time.tzset()  # The laptop may have travelled.
    return moments.wall_clock(moment, schedule.zone)


def moment_of(schedule: Schedule, wall: datetime) -> float:
    return moments.moment_of(wall, schedule.zone)


def starting(schedule: Schedule, wall: datetime) -> Schedule:
    return replace(schedule, start=wall.isoformat(timespec="seconds" if wall.second else "minutes"))


def first_moment(schedule: Schedule) -> float:
    return moment_of(schedule, datetime.fromisoformat(schedule.start))


def in_zone(schedule: Schedule, zone: str) -> Schedule:
    """Starting and ending at the same moments, on another wall clock."""
    moved, repeat = replace(schedule, zone=zone), repeat_of(schedule)
    if repeat and repeat.until:
        until = wall_clock(moved, moment_of(schedule, repeat.until))
        moved = replace(moved, rule=dataclasses.replace(repeat, until=until).rule)
    return starting(moved, wall_clock(moved, first_moment(schedule)))


def next_after(schedule: Schedule, wall: datetime | None) -> datetime | None:
    """The first time later than ``wall``, or with None the very first."""
    start = datetime.fromisoformat(schedule.start)
    wall = wall or start - timedelta(seconds=1)
    if repeat := repeat_of(schedule):
        return repeat.after(start, wall)
    return start if start > wall else None


def from_now_on(schedule: Schedule, now: float) -> Schedule:
    """Starting at its next time, so that switching one on does not count the past as missed."""
    upcoming = next_after(schedule, wall_clock(schedule, now))
    return starting(schedule, upcoming) if upcoming else schedule


def spell_moment(moment: float, now: float) -> str:
    when, today = datetime.fromtimestamp(moment), datetime.fromtimestamp(now).date()
    near = {0: "today", 1: "tomorrow", -1: "yesterday"}.get((when.date() - today).days)
    year = f" {when.year}" if when.year != today.year else ""
    return f"{near or f'on {when:%A} {when.day} {when:%B}{year}'} at {when:%H:%M}"


def spell_absolute(moment: float, now: float, *, seconds: bool = False) -> str:
    """As "Saturday 9 January at 09:00", with the year unless that is plainly the next such date."""
    when = datetime.fromtimestamp(moment)
    ahead = (when.date() - datetime.fromtimestamp(now).date()).days
    year = "" if 0 <= ahead < _PLAINLY_NEXT_DAYS and not seconds else f" {when.year}"
    clock = f"{when:%H:%M:%S}" if seconds else f"{when:%H:%M}"
    return f"{when:%A} {when.day} {when:%B}{year} at {clock}"


def spell(schedule: Schedule) -> str:
    """In words that ``read_when`` reads back."""
    if schedule.zone == ELAPSED:
        schedule = in_zone(schedule, "") if _counts_elapsed_time(schedule) else schedule
    start, repeat = datetime.fromisoformat(schedule.start), repeat_of(schedule)
    place = schedule.zone.rpartition("/")[2].replace("_", " ")
    clock = f"at {start:%H:%M} {place} time" if place else f"at {start:%H:%M}"
    if not repeat:
        return f"on {start.day} {start:%B %Y} {clock}"
    until = f" until {repeat.until.day} {repeat.until:%B %Y}" if repeat.until else ""
    if repeat.counts_elapsed_time:
        return f"{repeat.spell()}{until} at {repeat.until:%H:%M:%S}" if repeat.until else repeat.spell()
    return f"{repeat.on(start).spell()} {clock}{until}"


def _counts_elapsed_time(schedule: Schedule) -> bool:
    repeat = repeat_of(schedule)
    return not repeat or repeat.counts_elapsed_time
