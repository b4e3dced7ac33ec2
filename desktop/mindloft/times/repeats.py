"""Repeats, as RFC 5545 rules. Only the kinds that can be put into words are made or accepted."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import islice
from typing import TYPE_CHECKING, cast

from mindloft.times.days import anchor_of, days_of
from mindloft.times.form import LAST, MONTHS, WEEKDAYS, Every, Form, Span, TimeError
from mindloft.times.moments import Habit, end_of, midnight, shifted, start_of, time_of_day

if TYPE_CHECKING:
    from dateutil.rrule import rrule

MOST_INTERVAL = 1000
_FREQUENCIES = {"minute": "MINUTELY", "hour": "HOURLY", "day": "DAILY"}
_FREQUENCIES |= {"week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_CODES = [name[:2].upper() for name in WEEKDAYS]
_SHORTEST_MONTH = 28
_UNTIL = "%Y%m%dT%H%M%S"
_PLACES = {1: "first", 2: "second", 3: "third", 4: "fourth", LAST: "last"}
_WORKING_DAYS = (0, 1, 2, 3, 4)


@dataclass(frozen=True)
class Repeat:
    every: Every
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    nth: int = 0
    month: int = 0
    day: int = 0
    """In a month that is too short for it, the last day stands in."""
    until: datetime | None = None

    @property
    def rule(self) -> str:
        parts = {"FREQ": _FREQUENCIES[self.every], "INTERVAL": self.interval if self.interval > 1 else ""}
        parts["BYMONTH"] = self.month or ""
        parts["BYDAY"] = ",".join(f"{self.nth or ''}{_CODES[day]}" for day in self.weekdays)
        parts["BYMONTHDAY"] = self.day or ""
        if self.day > _SHORTEST_MONTH:
            parts["BYMONTHDAY"] = ",".join(map(str, range(_SHORTEST_MONTH, self.day + 1)))
            parts["BYSETPOS"] = LAST
        parts["UNTIL"] = self.until.strftime(_UNTIL) if self.until else ""
        return ";".join(f"{name}={value}" for name, value in parts.items() if value)

    @classmethod
    def from_rule(cls, rule: str) -> "Repeat":
        """Raises TimeError for any other kind, some of which would take for ever to compute."""
        try:
            parts = dict(part.split("=") for part in rule.split(";"))
            every = next(name for name, frequency in _FREQUENCIES.items() if frequency == parts["FREQ"])
            days = parts["BYDAY"].split(",") if "BYDAY" in parts else []
            repeat = cls(
                cast("Every", every),
                int(parts.get("INTERVAL", 1)),
                tuple(_CODES.index(day[-2:]) for day in days),
                int(days[0][:-2] or 0) if days else 0,
                int(parts.get("BYMONTH", 0)),
                int(parts.get("BYMONTHDAY", "0").rpartition(",")[2]),
                datetime.strptime(parts["UNTIL"], _UNTIL) if "UNTIL" in parts else None,
            )
        except (ValueError, KeyError, StopIteration):
            repeat = None
        if not repeat or not repeat.is_sound or sorted(repeat.rule.split(";")) != _parts_of(rule):
            raise TimeError(f"“{rule}” is not a repeat that Mindloft can follow.")
        return repeat

    @property
    def is_sound(self) -> bool:
        by_month = self.every in ("month", "year")
        return (
            1 <= self.interval <= MOST_INTERVAL
            and self.month in (range(13) if self.every == "year" else (0,))
            and self.day in (range(LAST, 32) if by_month and not self.weekdays else (0,))
            and self.nth in (_PLACES if by_month and self.weekdays else (0,))
            and (not self.weekdays or by_month or self.every == "week")
        )

    @property
    def counts_elapsed_time(self) -> bool:
        return self.every in ("minute", "hour")

    def after(self, start: datetime, wall: datetime) -> datetime | None:
        """The first time later than ``wall``, of a series that began at ``start``."""
        if wall > start and self.every not in ("month", "year"):  # Or every time since would be gone through.
            period = timedelta(**{f"{self.every}s": self.interval})
            start += period * ((wall - start) // period)
        return self.times(start).after(wall)

    def times(self, start: datetime) -> "rrule":
        from dateutil.rrule import rrulestr

        return cast("rrule", rrulestr(self.rule, dtstart=start))

    def on(self, start: datetime) -> "Repeat":
        """With whatever it left unsaid taken from its first time."""
        if self.every == "week":
            return replace(self, weekdays=self.weekdays or (start.weekday(),))
        if self.every not in ("month", "year"):
            return self
        month = (self.month or start.month) if self.every == "year" else 0
        return replace(self, month=month, day=0 if self.weekdays else self.day or start.day)

    def days_later(self, days: int) -> "Repeat":
        if not days or self.every in ("minute", "hour", "day"):
            return self
        if self.every == "week":
            return replace(self, weekdays=tuple(sorted((day + days) % 7 for day in self.weekdays)))
        if self.every == "year" and not self.nth:
            return replace(self, month=0, day=0)
        day = self.day + days if self.day != LAST else days
        if self.nth or not (1 <= day <= _SHORTEST_MONTH or day == 0):
            raise TimeError("Months differ in length. Name the day, as in “every month on the 28th”.")
        return replace(self, day=day or LAST)

    def spell(self) -> str:
        """In the notation, without its time of day or its end."""
        period = f"every {self.every}" if self.interval == 1 else f"every {self.interval} {self.every}s"
        days = " and ".join(WEEKDAYS[day].capitalize() for day in self.weekdays)
        if self.every == "week":
            if self.interval == 1:
                return "every weekday" if self.weekdays == _WORKING_DAYS else f"every {days or 'week'}"
            return f"{period} on {days}" if days else period
        month = MONTHS[self.month - 1].capitalize() if self.month else ""
        if self.nth or self.day == LAST:
            place = f"{period} on the {_PLACES[self.nth or LAST]} {days or 'day'}"
            return f"{place} of {month}" if month else place
        if not self.day:
            return period
        return f"{period} on {self.day} {month}" if month else f"{period} on the {_ordinal(self.day)}"


def series_of(form: Form, now: datetime, habit: Habit) -> tuple[datetime, Repeat]:
    """The first time of a form that repeats, and its rule."""
    if not 1 <= form.interval <= MOST_INTERVAL:
        raise TimeError(f"A schedule can repeat at intervals of 1 to {MOST_INTERVAL:,}.")
    if form.every in ("minute", "hour"):
        start, repeat = _by_the_clock(form, now, habit)
    else:
        start, repeat = _by_the_calendar(form, now, habit)
    until = _last_time(form, start, repeat, now)
    if until and until < start:
        raise TimeError("That would end before it starts.")
    return start, replace(repeat, until=until)


def _by_the_clock(form: Form, now: datetime, habit: Habit) -> tuple[datetime, Repeat]:
    if len(form.weekdays) > 1:
        raise TimeError("What repeats within a day cannot keep to certain days.")
    repeat, plain = Repeat(form.every, form.interval), replace(form, reach=None)
    if plain.has_start and not plain.is_now:
        return start_of(plain, now, habit), repeat
    period = Span(seconds=form.interval * (60 if form.every == "minute" else 3600))
    return shifted(now, period, form.zone).replace(microsecond=0), repeat


def _by_the_calendar(form: Form, now: datetime, habit: Habit) -> tuple[datetime, Repeat]:
    today, clock = now.date(), time_of_day(form, habit)
    by_month = form.every in ("month", "year")
    names_a_start = bool(form.unit or form.year or form.toward or form.feast) or (
        (form.month and form.every != "year") or (form.day and not by_month)
    )
    begin = (
        anchor_of(replace(form, weekdays=form.weekdays[: form.toward != 0]), today)[0]
        if names_a_start
        else today
    )
    shift = form.shift or Span()
    if shift.has_days and not form.has_day:  # As in "every day, starting in a week".
        begin, shift = begin + shift.on_calendar, Span()
    weekdays = tuple(sorted(form.weekdays))
    if form.every == "day" and weekdays:  # It names the day on which to start.
        begin, weekdays = anchor_of(form, today)[0], ()
    nth = (form.nth or 1) if by_month and weekdays else 0
    day = LAST if form.edge > 0 and not form.part else form.day
    month = form.month if form.every == "year" else 0
    repeat = Repeat(form.every, 1, weekdays, nth, month, day if by_month and not weekdays else 0)
    dawn = midnight(begin) + clock % timedelta(1)
    repeat = repeat.on(dawn)
    first = (
        repeat.after(dawn, max(now - timedelta(clock.days), dawn - timedelta(seconds=1)))
        if repeat.is_sound
        else None
    )
    if not first:
        raise TimeError("That is not a repeat that can be scheduled.")
    start = first + timedelta(clock.days) + shift.whole
    repeat = replace(repeat, interval=form.interval).days_later((start.date() - first.date()).days).on(start)
    return (start if start > now else repeat.after(start, now) or start), repeat


def _last_time(form: Form, start: datetime, repeat: Repeat, now: datetime) -> datetime | None:
    if form.count:
        last = [*islice(repeat.times(start), form.count)][-1]
        return last if repeat.counts_elapsed_time else datetime.combine(last.date(), time(23, 59, 59))
    if (span := form.reach or form.length) and (span.has_days or repeat.counts_elapsed_time):
        if span.has_days:
            end = start + span.whole
            return (end if repeat.counts_elapsed_time else midnight(end.date())) - timedelta(seconds=1)
        return (start if form.has_clock else now + timedelta(seconds=1)).replace(microsecond=0) + span.whole
    until = form.until
    if until and until.has_clock and repeat.counts_elapsed_time:
        return end_of(replace(form, every=""), start, now)
    until = until.until or until if until else None
    if until and until.has_day:
        return datetime.combine(days_of(until, now.date(), near=start.date())[1], time(23, 59, 59))
    return None


def _parts_of(rule: str) -> list[str]:
    return sorted(part for part in rule.split(";") if part != "INTERVAL=1")


def _ordinal(day: int) -> str:
    return f"{day}{'th' if day in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
