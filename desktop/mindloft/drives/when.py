"""Reading a time or a repeating schedule from English, such as "on Friday at 9" or "every
weekday at 7:30".
"""

import re
from datetime import datetime, timedelta

from msgspec.structs import replace

from mindloft.agents.triggers import Schedule
from mindloft.core.errors import InputError
from mindloft.core.phrases import Phrase
from mindloft.core.text import shorten
from mindloft.drives.recurrence import (
    ELAPSED,
    first_moment,
    from_now_on,
    in_zone,
    moment_of,
    next_after,
    starting,
    wall_clock,
)
from mindloft.drives.time_words import DURATION, Duration, TimeWords

_OFFSET = re.compile(rf"({DURATION}) (before|after) (?!now\b)(.+)", re.IGNORECASE)
_SHIFT = re.compile(rf"(?:by |in )?({DURATION}) (later|earlier)\W*", re.IGNORECASE)
_BARE_HOUR = re.compile(r"\d\d?(\.\d\d)?")
_NEXT = ", next "
"""Between a repeat and its first time, as the reminder tools print them."""
_LONGEST = 200
_DAY_S = 86_400


class PassedError(InputError):
    """The time was understood, and is in the past."""

    def __init__(self) -> None:
        super().__init__(Phrase("That time has already passed."))


def find_when(text: str, now: float) -> tuple[Schedule, str] | None:
    """The schedule that a text gives, and the rest of it. Raises InputError for one that cannot be, or is
    past.
    """
    words = TimeWords.read(text, now)
    return (_in_future(_schedule(words, now), now), words.rest) if words.found else None


def read_when(text: str, now: float) -> Schedule:
    """For a text that is to be nothing but a schedule. Raises InputError, naming what was not understood."""
    text = _tidy(text)
    if re.fullmatch(DURATION, text, re.IGNORECASE):  # A timer's length.
        text = f"in {text}"
    if (shift := _SHIFT.fullmatch(text)) and shift[2].lower() == "later":
        text = f"in {shift[1]}"
    repeat, _, first = text.partition(_NEXT)
    if first and TimeWords.read(repeat, now).every:
        return _first_at(read_when(repeat, now), first_moment(read_when(first, now)))
    if match := _OFFSET.fullmatch(text):
        duration, after = Duration.read(match[1]), match[2].lower() == "after"
        # At ten past one, "30 minutes after 1pm" is still to come.
        grace = duration.seconds if after and duration.seconds < _DAY_S else 0
        event = _schedule(_whole(match[3], now), now, grace)
        return _in_future(_shifted(event, duration if after else -duration), now)
    return _in_future(_schedule(_whole(text, now), now), now)


def is_when(text: str, now: float) -> bool:
    """Whether every word of the text is part of one time, be it past or to come."""
    offset = _OFFSET.fullmatch(text)
    try:
        words = TimeWords.read(offset[3] if offset else text, now)
    except InputError:
        return False
    return words.found and not words.rest.strip(" ,")


def mentions_time(text: str, now: float) -> bool:
    try:
        return bool(re.search(rf"\b{DURATION}\b", text, re.IGNORECASE)) or TimeWords.read(text, now).found
    except InputError:
        return True


def read_move(text: str, old: Schedule, now: float) -> Schedule:
    """A time alone keeps the day, and a day alone the time; both keep the repeat, as does "an hour later".

    Anything more takes the place of ``old``, which must start at its next time.
    """
    text = _tidy(text)
    local = in_zone(old, "") if old.zone == ELAPSED or not old.every else old
    if match := _SHIFT.fullmatch(text):
        duration = Duration.read(match[1])
        moved = _shifted(local, duration if match[2].lower() == "later" else -duration)
    elif _NEXT in text or _OFFSET.fullmatch(text):
        return read_when(text, now)
    else:
        words = _whole(text, now)
        if words.every or words.has_day == words.has_clock:
            return read_when(text, now)
        moved = _on_day(local, words, now) if words.has_day else _at_clock(local, words, now)
    return _in_future(in_zone(moved, ELAPSED) if old.every in ("minute", "hour") else moved, now)


def _tidy(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > _LONGEST:
        raise InputError(f"A time can have at most {_LONGEST} characters.")
    return text


def _whole(text: str, now: float) -> TimeWords:
    words = TimeWords.read(f"at {text}" if _BARE_HOUR.fullmatch(text) else text, now)
    if not words.found or re.sub(r"(?i)\b(at|on|and|for|from|starting)\b|\W", "", words.rest):
        raise InputError(
            Phrase(
                "I cannot read “{words}” as a time. Try “Friday at 9” or “every day at 7:30”.",
                words=shorten(words.rest, 60),
            )
        )
    return words


def _schedule(words: TimeWords, now: float, grace_s: float = 0) -> Schedule:
    """It is past only if the words fix a day that is. Otherwise it starts at the first time that fits,
    counting from ``grace_s`` ago.
    """
    if not 1 <= words.interval <= 1000:
        raise InputError("A schedule can repeat at intervals of 1 to 1,000.")
    span = words.span
    if words.every in ("minute", "hour"):
        span = span or timedelta(**{f"{words.every}s": words.interval})
    if span is not None:
        elapsed = Schedule("", words.every, words.interval, zone=ELAPSED)
        return replace(elapsed, start=(wall_clock(elapsed, now) + span).isoformat(timespec="seconds"))
    first = datetime.combine(words.day or words.now.date(), words.time_of_day())
    step = "week" if words.weekdays else words.every or ("" if words.day else "day")
    seeking = Schedule(first.isoformat(), step, 1, tuple(words.weekdays))
    start = next_after(seeking, words.now - timedelta(seconds=grace_s)) or first
    weekdays = tuple(words.weekdays) if words.every == "week" else ()
    return starting(Schedule("", words.every, words.interval, weekdays, words.zone), start)


def _in_future(schedule: Schedule, now: float) -> Schedule:
    if schedule.every:
        return schedule if first_moment(schedule) > now else from_now_on(schedule, now)
    if first_moment(schedule) < int(now) or (first_moment(schedule) <= now and schedule.zone != ELAPSED):
        raise PassedError
    return schedule


def _first_at(repeat: Schedule, moment: float) -> Schedule:
    """One on the 31st that is next due on the 30th goes on being on the 31st."""
    wall, usual = wall_clock(repeat, moment), datetime.fromisoformat(repeat.start)
    if repeat.every in ("month", "year") and wall.day != usual.day:
        return repeat
    return starting(repeat, wall)


def _shifted(schedule: Schedule, by: Duration) -> Schedule:
    start = datetime.fromisoformat(schedule.start)
    moved = start + by.on_calendar
    if not 2000 <= moved.year < 2200:
        raise InputError(Phrase("That is not a date that can be scheduled."))
    if schedule.every:
        moved += timedelta(seconds=by.seconds)
    else:
        moved = wall_clock(schedule, moment_of(schedule, moved) + by.seconds)
    if schedule.every == "month" and not by.months and moved.month != start.month:
        raise InputError("Months differ in length. Name the day, as in “every month on the 28th”.")
    days = (moved.date() - start.date()).days
    weekdays = tuple(sorted((day + days) % 7 for day in schedule.weekdays))
    return starting(replace(schedule, weekdays=weekdays), moved)


def _at_clock(old: Schedule, words: TimeWords, now: float) -> Schedule:
    """With no am or pm, it is in the half of the day that is nearest the old time and has not passed."""
    start = datetime.fromisoformat(old.start)
    schedule = replace(old, zone=words.zone or old.zone)
    choices = [datetime.combine(start.date(), clock) for clock in words.possible_clocks()]
    possible = [wall for wall in choices if old.every or moment_of(schedule, wall) > now] or choices
    return starting(schedule, min(possible, key=lambda wall: abs(wall - start)))


def _on_day(old: Schedule, words: TimeWords, now: float) -> Schedule:
    words.clock, words.half_known = datetime.fromisoformat(old.start).time(), True
    start = datetime.fromisoformat(_schedule(words, now).start)
    if old.every == "week" and words.weekdays:
        old = replace(old, weekdays=tuple(words.weekdays))
    elif old.every == "week" and start.weekday() not in old.weekdays:
        old = replace(old, weekdays=(start.weekday(),))
    return starting(old, start)
