"""What a reminder is called, and which one some words name."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from mindloft.agents.triggers import Say, Schedule
from mindloft.core.errors import AmbiguousError, ToolError
from mindloft.core.language import speaking
from mindloft.core.phrases import Phrase
from mindloft.core.text import shorten
from mindloft.drives import recurrence
from mindloft.drives.timetable import Armed, Bell
from mindloft.memory.picking import Candidate, Fit, exact_fits, none_fits, word_fits
from mindloft.times.form import Form, TimeError
from mindloft.times.moments import midnight, windows_of
from mindloft.times.notation import find_all, split_off_time
from mindloft.times.spelling import spell_length

_KIND = re.compile(r"\b(reminder|alarm|timer)s?\b", re.IGNORECASE)
_PLACE = re.compile(r"\b(next|last)\b", re.IGNORECASE)
"""Besides a reminder's words and its time, ``about`` may give its kind, and ask for the next or the last."""


@dataclass(frozen=True)
class Reminder:
    """A reminder that has a time to come, as it stands at ``now``."""

    armed: Armed
    now: float

    @property
    def id(self) -> str:
        return self.armed.trigger.id

    @property
    def text(self) -> str:
        """In full, where its name had to be cut short."""
        name, response = self.armed.trigger.name, self.armed.trigger.response
        if name.endswith("…") and isinstance(response, Say):
            return re.sub(r"\\(.)", r"\1", response.text)
        return name

    @property
    def bell(self) -> Bell:
        return self.armed.reminder or Bell()

    @property
    def due(self) -> float:
        """For a timer that is paused, as if it went on now."""
        return self.armed.due or self.now + self.bell.left_s

    @property
    def schedule(self) -> Schedule:
        """Starting at its next time."""
        cause = self.armed.trigger.cause
        assert isinstance(cause, Schedule)
        if cause.rule:
            return recurrence.from_now_on(cause, self.now)
        return recurrence.starting(cause, recurrence.wall_clock(cause, self.due))

    @property
    def when(self) -> str:
        """For people, who would sooner read "tomorrow"."""
        return self._with_repeat(recurrence.spell_moment(self.due, self.now))

    @property
    def absolute(self) -> str:
        """For a model, which may read it on another day."""
        return self._with_repeat(recurrence.spell_absolute(self.due, self.now))

    @property
    def exactly(self) -> str:
        """Words from which ``read_when`` gives this schedule again."""
        schedule = self.schedule
        upcoming = recurrence.next_after(schedule, recurrence.wall_clock(schedule, self.now))
        moment = recurrence.moment_of(schedule, upcoming) if upcoming else self.due
        return self._with_repeat(recurrence.spell_absolute(moment, self.now, seconds=True))

    @property
    def label(self) -> str:
        return f"{self.text}, {self.when}"

    @property
    def lasting_label(self) -> str:
        """One that still names it days later."""
        if self.schedule.rule:
            return f"{self.text}, {recurrence.spell(self.schedule)}"
        return f"{self.text}, {self.exactly}"

    def time_on(self, day: date) -> datetime | None:
        """The first time that it is due on that day. One that is overdue is due today."""
        due = datetime.fromtimestamp(self.due)
        if day == max(due.date(), datetime.fromtimestamp(self.now).date()):
            return due
        if day < due.date():
            return None
        schedule = self.schedule
        eve = recurrence.wall_clock(schedule, midnight(day).timestamp() - 1)
        wall = recurrence.next_after(schedule, eve)
        local = datetime.fromtimestamp(recurrence.moment_of(schedule, wall)) if wall else None
        return local if local and local.date() == day else None

    def is_at(self, form: Form) -> bool:
        """With no day named, its time of day is enough."""
        due = datetime.fromtimestamp(self.due)
        if form.every and not self.schedule.rule:
            return False
        if form.clocks and not form.until and not form.side:
            clock = timedelta(hours=due.hour, minutes=due.minute)
            if not any(clock == option % timedelta(1) for given in form.clocks for option in given.options):
                return False
            form = replace(form, clocks=())
        if not form.has_day and not form.has_clock:
            return not form.shift
        with suppress(TimeError):
            if self._comes_within(form):
                return True
        return form.recurs_by_itself and not form.day and not form.part and due.weekday() in form.weekdays

    def _comes_within(self, form: Form) -> bool:
        due = datetime.fromtimestamp(self.due)
        windows = windows_of(form, datetime.fromtimestamp(self.now) if form.has_day else midnight(due.date()))
        times = ((self.time_on(start.date()), start, end) for start, end in windows)
        return any(wall and start <= wall < end for wall, start, end in times)

    def _with_repeat(self, moment: str) -> str:
        return f"{recurrence.spell(self.schedule)}, next {moment}" if self.schedule.rule else moment


def pick_reminder(about: str, reminders: Sequence[Reminder], latest_id: str | None) -> Reminder:
    """Of several that fit, the one with ``latest_id`` is meant if the words fit it fully. Otherwise it
    raises AmbiguousError, and for none ToolError.
    """
    latest_first = sorted(reminders, key=lambda reminder: reminder.id != latest_id)
    fits = fitting(about, latest_first) or fitting(_KIND.sub("", about), _of_any_kind(about, latest_first))
    for fit in fits:
        if fit.item.id == latest_id and fit.full:
            return fit.item
    labelled = {fit.item.label: fit.item for fit in sorted(fits, key=lambda fit: fit.item.due)}
    if len(labelled) > 1:
        raise AmbiguousError("about", list(labelled))
    if not fits:
        raise nothing_fits(about, reminders)
    return fits[0].item


def nothing_fits(about: str, reminders: Sequence[Reminder]) -> ToolError:
    if not reminders:
        return ToolError(Phrase("You have no reminders."))
    complaint = Phrase("No reminder fits “{words}”.", words=shorten(about, 60))
    error = none_fits(str(complaint), [f"{reminder.text}, {reminder.absolute}" for reminder in reminders])
    error.shown_as = complaint
    return error


def fitting(about: str, reminders: Sequence[Reminder]) -> list[Fit[Reminder]]:
    """By its label, or by any of its kind, its words and its time. ``reminders`` stand as they were set."""
    if exact := exact_fits(about, [_candidate(reminder) for reminder in reminders]):
        return exact
    kinds = {kind.lower() for kind in _KIND.findall(about)}
    candidates = [_candidate(reminder) for reminder in reminders if _is_of(reminder, kinds)]
    words = _KIND.sub("", about)
    form, rest = split_off_time(words)
    timed = [candidate for candidate in candidates if form and candidate.item.is_at(form)]
    if fits := word_fits(words, candidates) or word_fits(rest, timed):
        return fits
    if not (place := _PLACE.search(rest)):
        return []
    fits = word_fits(_PLACE.sub("", rest), timed if form else candidates)
    if place[1].lower() == "next":
        return sorted(fits, key=lambda fit: fit.item.due)[:1]
    return fits[-1:]


def without_words(about: str) -> str:
    """Only the kind and the time that it gives. For a list, too many are better than none."""
    return " ".join([*_KIND.findall(about), *(found.words for found in find_all(about))])


def _of_any_kind(about: str, reminders: Sequence[Reminder]) -> list[Reminder]:
    """Whatever rings at six is "my 6am alarm", but "the alarm" alone is no reminder to pay the rent."""
    rest = _KIND.sub("", about)
    is_named = split_off_time(rest)[0] is not None or not word_fits(rest, [Candidate(None, "", ())])
    return list(reminders) if is_named or "reminder" in about.lower() else []


def _is_of(reminder: Reminder, kinds: set[str]) -> bool:
    named = {kind.lower() for kind in _KIND.findall(reminder.text)}
    return not kinds or bool(kinds & {reminder.bell.kind, *named})


def _candidate(reminder: Reminder) -> Candidate[Reminder]:
    labels = (reminder.label, reminder.lasting_label, f"{reminder.text}, {reminder.absolute}")
    with speaking("en"):
        length = spell_length(reminder.bell.length_s) if reminder.bell.length_s else ""
    return Candidate(reminder, reminder.text, labels, also=length)
