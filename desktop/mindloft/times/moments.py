"""The moments that a form names, on a wall clock: when a thing starts and ends, and where it moves to."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from mindloft.core.clock import local_time, timestamp_of
from mindloft.core.phrases import Phrase
from mindloft.times.days import anchor_of, days_of, every_day
from mindloft.times.form import Clock, Form, Span, TimeError
from mindloft.times.vocabulary import PARTS, Part

MOST_DAYS = 366
_USUAL = timedelta(hours=9)
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)
_SMALL_HOURS = timedelta(hours=5)
_LATELY = timedelta(days=60)

Window = tuple[datetime, datetime]


@dataclass(frozen=True)
class Habit:
    """How a time with no am or pm is taken."""

    first_morning_hour: int
    """An earlier one is in the afternoon."""
    last_sure_hour: int = 0
    """Up to this it is the morning, even if today's has passed."""


REMINDING, WAKING, MEETING = Habit(7), Habit(4, last_sure_hour=8), Habit(8)


@dataclass(frozen=True)
class Stretch:
    """One that lasts all day runs from midnight to midnight."""

    start: datetime
    end: datetime | None = None
    all_day: bool = False


def wall_clock(moment: float, zone: str = "") -> datetime:
    return local_time(moment, ZoneInfo(zone) if zone else None)


def moment_of(wall: datetime, zone: str = "") -> float:
    return timestamp_of(wall, ZoneInfo(zone) if zone else None)


def shifted(wall: datetime, by: Span, zone: str = "") -> datetime:
    """Its seconds count as they pass, even where the clocks change."""
    try:
        return wall_clock(moment_of(wall + by.on_calendar, zone) + by.seconds, zone)
    except (OverflowError, ValueError, OSError):
        raise TimeError(Phrase("That is not a date that can be scheduled.")) from None


def midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def one_by_one(form: Form) -> list[Form]:
    """A form for each time of day, and for each weekday of one that does not repeat."""
    clocks: list[tuple[Clock, ...]] = [(clock,) for clock in form.clocks]
    weekdays = [form.weekdays] if form.every or not form.weekdays else [(day,) for day in form.weekdays]
    return [replace(form, clocks=clock, weekdays=days) for days in weekdays for clock in clocks or [()]]


def start_of(form: Form, now: datetime, habit: Habit = REMINDING) -> datetime:
    """It is in the past only if the words fix a day that is, or count back from a time that is near."""
    if not form.has_day and not form.has_clock:
        return shifted(now, form.shift or Span(), form.zone)
    shift = form.shift or Span()
    if shift.has_days and not form.has_day:  # In "in 2 days at 8", the shift gives the day.
        day = shifted(now, shift, form.zone).date()
        return midnight(day) + time_of_day(form, habit)
    # At ten past one, "30 minutes after 1pm" is still to come.
    since = now - timedelta(seconds=shift.seconds) if 0 < shift.seconds < _DAY.total_seconds() else now
    return shifted(_anchor(form, since, habit), shift, form.zone)


def time_of_day(form: Form, habit: Habit, passed: timedelta | None = None) -> timedelta:
    """``passed`` is how much is gone of the day, if that may be today."""
    if not form.clocks:
        return _in_part(form) if form.part else _USUAL
    clock = form.clocks[0]
    is_late = form.part == "night" or (form.part == "evening" and not clock.options[0])
    if is_late and clock.options[0] < _SMALL_HOURS:
        return clock.options[0] + _DAY
    if clock.half_known and form.part not in ("afternoon", "evening"):
        return clock.since_midnight
    morning, afternoon = replace(clock, half_known=False).options
    if form.part:
        is_morning = PARTS[form.part].end <= 12 or (form.part == "lunch" and morning > timedelta(hours=10))
        return morning if is_morning and morning >= _HOUR else afternoon
    if form.until and form.until.clocks and (end := _known_end(form.until)) is not None:
        return afternoon if afternoon < end else morning
    if morning < timedelta(hours=habit.first_morning_hour):
        return afternoon
    is_sure = morning < timedelta(hours=habit.last_sure_hour + 1) and not form.has_day
    return afternoon if passed is not None and morning <= passed < afternoon and not is_sure else morning


def stretch_of(form: Form, now: datetime) -> Stretch:
    """For an event. With no time of day, it lasts all day."""
    is_timed = form.has_clock or form.is_now or bool(form.shift and not form.shift.has_days)
    if form.all_day or not is_timed:
        first, last = days_of(form, now.date())
        if form.length and form.length.has_days and not form.every:
            last = first + form.length.on_calendar - _DAY
        if form.all_day or not form.length or form.length.has_days:
            return Stretch(midnight(first), midnight(last) + _DAY, all_day=True)
    start = start_of(form, now, MEETING).replace(microsecond=0)
    return Stretch(start, end_of(form, start, now))


def end_of(form: Form, start: datetime, now: datetime) -> datetime | None:
    """Of one time, however often it repeats. None if the words do not say."""
    if form.length and not (form.every and form.length.has_days):
        return shifted(start, form.length, form.zone)
    until = form.until
    if not until or (form.every and not until.has_clock):
        return None
    day = (
        days_of(until, now.date(), near=start.date())[1] if until.has_day and not form.every else start.date()
    )
    if not until.has_clock:
        return datetime.combine(day, start.time())
    if day > start.date() or not until.clocks or until.part:
        options = [time_of_day(until, MEETING)]
    else:
        options = until.clocks[0].options
    ends = [midnight(day) + option for option in (*options, options[0] + _DAY)]
    return next((end for end in ends if end > start), ends[-1])


def windows_of(form: Form, now: datetime) -> list[Window]:
    """The stretches to look in, one for each day. "This week" and "the next 3 days" start today."""
    today = now.date()
    if form.reach and not form.reach.has_days:
        other = shifted(now, form.reach)
        return [(min(now, other), max(now, other))]
    if not form.has_day and not form.has_clock and not (form.shift and form.shift.has_days):
        start = start_of(form, now)
        return [(start, end_of(form, start, now) or start + timedelta(minutes=1))]
    if form.clocks and form.until and form.until.has_day:
        start = start_of(form, now, MEETING)
        return [(start, end_of(form, start, now) or start)]
    first, last = days_of(form, today, near=today - _LATELY if form.month else today)
    if (form.unit and not form.step and first < today <= last) or (form.reach and first > today):
        first = today
    if form.side == "before" and not form.has_clock:
        first, last = today, first - _DAY
    elif form.side and not form.has_clock:
        first, last = last + _DAY, last + timedelta(31)
    if not 0 <= (last - first).days < MOST_DAYS or not 1971 <= first.year < 2200:
        raise TimeError(f"Name up to {MOST_DAYS} days at a time, in the years 1971 to 2199.")
    days = [day for day in every_day(first, last) if len(form.weekdays) < 2 or day.weekday() in form.weekdays]
    return [_window_on(day, form, now) for day in days]


def moved(form: Form, old: datetime, now: datetime, habit: Habit = REMINDING) -> datetime:
    """A time alone keeps the day, a day alone keeps the time, and "next week" keeps the weekday too."""
    if form.shift and form.from_old and not form.has_day:
        later = shifted(old, form.shift, form.zone)
        return moved(replace(form, shift=None), later, now, habit) if form.has_clock else later
    if not form.has_start:
        return old
    is_day = form.has_day or bool(form.shift and form.shift.has_days)
    if not is_day and (form.shift or form.is_now):
        return start_of(form, now, habit)
    day = _new_day(form, old.date(), now.date()) if is_day else old.date()
    if not form.has_clock:
        return datetime.combine(day, old.time())
    if form.part or form.until or not form.clocks:
        wall = midnight(day) + time_of_day(form, habit)
    else:
        wall = _nearest_half(form.clocks[0], day, old, now)
    return shifted(wall, Span(seconds=form.shift.seconds), form.zone) if form.shift else wall


def _anchor(form: Form, now: datetime, habit: Habit) -> datetime:
    today, passed = now.date(), now - midnight(now.date())
    first, last = anchor_of(form, today)
    if last > first:
        first = _within(form, (first, last), today)
    may_be_today = first == today and not form.every and not form.weekdays
    wall = midnight(first) + time_of_day(form, habit, passed if may_be_today else None)
    if wall > now:
        return wall
    if form.recurs_by_itself:
        day = anchor_of(form, today, near=today + _DAY)[0] if form.has_day else today + _DAY
        return midnight(day) + time_of_day(form, habit)
    if first == today and not form.clocks and not form.shift and _is_under_way(form, passed):
        return now.replace(minute=0, second=0, microsecond=0) + _HOUR
    return wall


def _is_under_way(form: Form, passed: timedelta) -> bool:
    """Whether some is left of the day or the part of it, whose usual hour has passed."""
    end = PARTS[form.part].end if form.part else 24
    return passed < timedelta(hours=end - 1)


def _within(form: Form, period: tuple[date, date], like: date) -> date:
    """The day of a longer period that is most like ``like``."""
    first, last = period
    if form.unit == "week" and not form.weekdays:
        return first + timedelta(like.weekday())
    if form.unit == "month" and not form.weekdays:
        return first.replace(day=min(like.day, last.day))
    return like if first <= like <= last else first


def _new_day(form: Form, old: date, today: date) -> date:
    first, last = days_of(replace(form, until=None), today, near=today + _DAY if form.weekdays else today)
    if last == first:
        return first
    if form.step > 0 and first <= old <= last and not form.weekdays:  # It is in next week already.
        return _new_day(replace(form, step=form.step + 1), old, today)
    return _within(form, (first, last), old)


def _nearest_half(clock: Clock, day: date, old: datetime, now: datetime) -> datetime:
    choices = [midnight(day) + option for option in clock.options]
    like = datetime.combine(day, old.time())
    return min([wall for wall in choices if wall > now] or choices, key=lambda wall: abs(wall - like))


def _known_end(until: Form) -> timedelta | None:
    is_known = until.clocks[0].half_known or until.part
    return time_of_day(until, MEETING) if is_known and not until.has_day else None


def _part(form: Form) -> Part:
    part = PARTS[form.part]
    if form.edge < 0:
        return Part(part.start, part.usual - 2, part.usual)
    return Part(part.usual, part.usual + 2, part.end) if form.edge else part


def _in_part(form: Form) -> timedelta:
    part = _part(form)
    hours = {"before": part.start - 0.5, "after": part.end}.get(form.side, part.usual)
    return timedelta(hours=hours)


def _window_on(day: date, form: Form, now: datetime) -> Window:
    start, end = dawn, dusk = midnight(day), midnight(day) + _DAY
    if form.clocks:
        start = dawn + time_of_day(form, MEETING, now - dawn if day == now.date() else None)
        end = start if form.side else end_of(form, start, now) or start + _HOUR
    elif form.part:
        start, end = dawn + timedelta(hours=_part(form).start), dawn + timedelta(hours=_part(form).end)
    elif form.edge > 0 and day == now.date():
        start = now
    if form.side and form.has_clock:
        return (dawn, start) if form.side == "before" else (end, dusk)
    return start, end
