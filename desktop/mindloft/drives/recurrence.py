"""When a schedule is next due. All of it is reckoned on a wall clock, which is what people mean by "at 9".

A time that the clock skips in spring is passed, and so is due. One that it shows twice in autumn is due once.
"""

import time
from datetime import datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from mindloft.agents.triggers import Schedule

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ELAPSED = "UTC"
"""The zone of a schedule that counts time as it passes, such as "in 20 minutes"."""
_PLAINLY_NEXT_DAYS = 300


def wall_clock(schedule: Schedule, moment: float) -> datetime:
    if hasattr(time, "tzset"):
        time.tzset()  # The laptop may have travelled.
    return datetime.fromtimestamp(moment, ZoneInfo(schedule.zone) if schedule.zone else None).replace(
        tzinfo=None
    )


def moment_of(schedule: Schedule, wall: datetime) -> float:
    return wall.replace(tzinfo=ZoneInfo(schedule.zone) if schedule.zone else None).timestamp()


def starting(schedule: Schedule, wall: datetime) -> Schedule:
    return replace(schedule, start=wall.isoformat(timespec="seconds" if wall.second else "minutes"))


def first_moment(schedule: Schedule) -> float:
    return moment_of(schedule, datetime.fromisoformat(schedule.start))


def in_zone(schedule: Schedule, zone: str) -> Schedule:
    """Starting at the same moment, on another wall clock."""
    moved = replace(schedule, zone=zone)
    return starting(moved, wall_clock(moved, first_moment(schedule)))


def next_after(schedule: Schedule, wall: datetime | None) -> datetime | None:
    """The first time later than ``wall``, or with None the very first."""
    start, every = datetime.fromisoformat(schedule.start), schedule.every
    wall = wall or start - timedelta(seconds=1)
    if every == "week" and schedule.weekdays:
        monday = start.date() - timedelta(start.weekday())
        days = (datetime.combine(max(start, wall).date() + timedelta(n), start.time()) for n in count())
        return next(
            each
            for each in days
            if each > wall
            and each.weekday() in schedule.weekdays
            and (each.date() - monday).days // 7 % schedule.interval == 0
        )
    if start > wall or not every:
        return start if start > wall else None
    if every in ("month", "year"):
        from dateutil.relativedelta import relativedelta

        months = schedule.interval * (12 if every == "year" else 1)
        return next(each for n in count() if (each := start + relativedelta(months=n * months)) > wall)
    step = timedelta(**{f"{every}s": schedule.interval})
    return start + step * ((wall - start) // step + 1)


def from_now_on(schedule: Schedule, now: float) -> Schedule:
    """Starting at its next time, so that switching one on does not count the past as missed."""
    upcoming = next_after(schedule, wall_clock(schedule, now))
    clipped = (
        schedule.every in ("month", "year")
        and upcoming
        and upcoming.day != datetime.fromisoformat(schedule.start).day
    )
    return starting(schedule, upcoming) if upcoming and not clipped else schedule


def spell_moment(moment: float, now: float) -> str:
    when, today = datetime.fromtimestamp(moment), datetime.fromtimestamp(now).date()
    near = {0: "today", 1: "tomorrow", -1: "yesterday"}.get((when.date() - today).days)
    return (
        f"{near or f'on {when:%A} {when.day} {when:%B}' + f' {when.year}' * (when.year != today.year)} "
        f"at {when:%H:%M}"
    )


def spell_absolute(moment: float, now: float, *, seconds: bool = False) -> str:
    """As "Saturday 9 January at 09:00", with the year unless that is plainly the next such date."""
    when = datetime.fromtimestamp(moment)
    ahead = (when.date() - datetime.fromtimestamp(now).date()).days
    year = "" if 0 <= ahead < _PLAINLY_NEXT_DAYS and not seconds else f" {when.year}"
    clock = f"{when:%H:%M:%S}" if seconds else f"{when:%H:%M}"
    return f"{when:%A} {when.day} {when:%B}{year} at {clock}"


def spell(schedule: Schedule) -> str:
    """In words that ``read_when`` reads back."""
    start, every = datetime.fromisoformat(schedule.start), schedule.every
    period = f"every {every}" if schedule.interval == 1 else f"every {schedule.interval} {every}s"
    if every in ("minute", "hour"):
        return period
    if schedule.zone == ELAPSED and not every:
        start = datetime.fromtimestamp(moment_of(schedule, start))
    place = schedule.zone.rpartition("/")[2].replace("_", " ")
    clock = f"at {start:%H:%M}" + f" {place} time" * bool(place and (every or schedule.zone != ELAPSED))
    days = " and ".join(WEEKDAYS[each].capitalize() for each in schedule.weekdays or (start.weekday(),))
    days = "weekday" if schedule.weekdays == (0, 1, 2, 3, 4) else days
    ordinal = "th" if start.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(start.day % 10, "th")
    return {
        "": f"on {start.day} {start:%B %Y} {clock}",
        "day": f"{period} {clock}",
        "week": f"every {days} {clock}" if schedule.interval == 1 else f"{period} on {days} {clock}",
        "month": f"{period} on the {start.day}{ordinal} {clock}",
        "year": f"{period} on {start.day} {start:%B} {clock}",
    }[every]
