"""From a time's form to a schedule, and to a schedule that is moved."""

import dataclasses
from datetime import datetime

from msgspec.structs import replace

from mindloft.agents.triggers import Schedule
from mindloft.core.phrases import Phrase
from mindloft.drives.recurrence import (
    ELAPSED,
    first_moment,
    from_now_on,
    in_zone,
    repeat_of,
    starting,
    wall_clock,
)
from mindloft.times import moments
from mindloft.times.form import Form, TimeError
from mindloft.times.moments import REMINDING, Habit
from mindloft.times.notation import parse, split_first_time
from mindloft.times.repeats import Repeat, series_of


class PassedError(TimeError):
    """The time was understood, and is in the past."""

    def __init__(self) -> None:
        super().__init__(Phrase("That time has already passed."))


def read_when(text: str, now: float) -> Schedule:
    """For a text in the notation that gives one schedule. Raises TimeError."""
    repeat, first = split_first_time(text)
    schedule, *others = schedules_of(parse(repeat), now)
    if others:
        raise TimeError("Give one time here, and make another for the next.")
    return first_at(schedule, first, now)


def first_at(schedule: Schedule, first: str, now: float) -> Schedule:
    """``first`` is what followed ", next", if anything did."""
    return (
        starting(schedule, wall_clock(schedule, first_moment(read_when(first, now)))) if first else schedule
    )


def schedules_of(form: Form, now: float, habit: Habit = REMINDING) -> list[Schedule]:
    """One for each time of day. "8am and 8pm" are two, and can be moved or cancelled apart."""
    if (length := form.length) and not form.every:
        if not form.has_start:  # As a timer has it.
            form = Form(shift=length)
        elif length.has_days:  # As in "at 8am for 7 days".
            form = dataclasses.replace(form, every="day")
    if not form.every and not form.has_start:
        raise TimeError(Phrase("When?"))
    return [_in_future(_schedule(single, now, habit), now) for single in moments.one_by_one(form)]


def move(form: Form, old: Schedule, now: float, habit: Habit = REMINDING) -> Schedule:
    """A time alone keeps the day, and a day alone the time; both keep the repeat, as does "an hour later".

    Anything more takes the place of ``old``, which must start at its next time.
    """
    if form.longer:
        form = Form(shift=form.longer, from_old=True)
    repeat = repeat_of(old)
    is_elapsed = old.zone == ELAPSED and (not repeat or repeat.counts_elapsed_time)
    if not form.from_old and (form.every or form.shift or form.has_day == form.has_clock):
        if form.every and not form.has_clock and form.every not in ("minute", "hour"):
            form = dataclasses.replace(form, clocks=parse(f"{_local_start(old):%H:%M:%S}").clocks)
        return schedules_of(form, now, habit)[0]
    local = in_zone(old, form.zone) if is_elapsed or not repeat or form.zone else old
    before = datetime.fromisoformat(local.start)
    # A time that repeats may be moved to one that has passed today.
    since = datetime.min if repeat and not form.has_day else wall_clock(local, now)
    after = moments.moved(dataclasses.replace(form, zone=local.zone), before, since, habit)
    if repeat := repeat_of(local):
        local = replace(local, rule=_moved_repeat(repeat.on(before), form, before, after).rule)
    moved = starting(local, after)
    stays_elapsed = is_elapsed and (form.from_old or bool(repeat))
    return _in_future(in_zone(moved, ELAPSED) if stays_elapsed else moved, now)


def _local_start(schedule: Schedule) -> datetime:
    return datetime.fromtimestamp(first_moment(schedule))


def _moved_repeat(repeat: Repeat, form: Form, before: datetime, after: datetime) -> Repeat:
    if form.from_old:
        is_by_months = bool(form.shift and form.shift.months)
        return (repeat if is_by_months else repeat.days_later((after.date() - before.date()).days)).on(after)
    if not form.has_day:
        return repeat
    if repeat.every == "week":
        keeps_days = not form.weekdays and after.weekday() in repeat.weekdays
        return repeat if keeps_days else dataclasses.replace(repeat, weekdays=form.weekdays).on(after)
    return dataclasses.replace(repeat, weekdays=(), nth=0, month=0, day=min(form.day, 0)).on(after)


def _schedule(form: Form, now: float, habit: Habit) -> Schedule:
    schedule = Schedule("", zone=form.zone)
    wall = wall_clock(schedule, now)
    if form.every:
        start, repeat = series_of(form, wall, habit)
        schedule = starting(replace(schedule, rule=repeat.rule), start)
        return in_zone(schedule, ELAPSED) if repeat.counts_elapsed_time else schedule
    if form.shift and not (form.shift.has_days or form.has_day or form.has_clock):
        elapsed = Schedule("", zone=ELAPSED)
        return starting(elapsed, wall_clock(elapsed, now + form.shift.seconds))
    start = moments.start_of(form, wall, habit)
    return starting(schedule, start if form.has_clock else start.replace(second=0))


def _in_future(schedule: Schedule, now: float) -> Schedule:
    if not 2000 <= datetime.fromisoformat(schedule.start).year < 2200:
        raise TimeError(Phrase("That is not a date that can be scheduled."))
    if schedule.rule and first_moment(schedule) <= now:
        schedule = from_now_on(schedule, now)
    if first_moment(schedule) < int(now) or (first_moment(schedule) <= now and schedule.zone != ELAPSED):
        raise PassedError
    return schedule
