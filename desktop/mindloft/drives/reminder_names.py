"""What a reminder is called, and which one some words name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from mindloft.agents.triggers import Say, Schedule
from mindloft.core.errors import AmbiguousError, InputError, ToolError
from mindloft.core.phrases import Phrase
from mindloft.core.text import shorten
from mindloft.drives import recurrence
from mindloft.drives.time_words import TimeWords
from mindloft.drives.timetable import Armed
from mindloft.memory.picking import Candidate, Fit, exact_fits, none_fits, word_fits

_HOURS = {"morning": range(12), "afternoon": range(12, 18), "evening": range(17, 24), "night": range(17, 24)}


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
    def due(self) -> float:
        return self.armed.due or 0

    @property
    def schedule(self) -> Schedule:
        """Starting at its next time."""
        cause = self.armed.trigger.cause
        assert isinstance(cause, Schedule)
        if cause.every:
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
        if self.schedule.every:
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
        eve = recurrence.wall_clock(schedule, datetime.combine(day, time()).timestamp() - 1)
        wall = recurrence.next_after(schedule, eve)
        local = datetime.fromtimestamp(recurrence.moment_of(schedule, wall)) if wall else None
        return local if local and local.date() == day else None

    def is_at(self, words: TimeWords) -> bool:
        due, schedule = datetime.fromtimestamp(self.due), self.schedule
        if words.span is not None or words.every not in ("", schedule.every):
            return False
        if words.weekdays:
            if not {due.weekday(), *schedule.weekdays} & set(words.weekdays):
                return False
            if words.day and due.date() < words.day:
                return False
        elif words.day and not self.time_on(words.day):
            return False
        if words.clock:
            return due.time().replace(second=0, microsecond=0) in words.possible_clocks()
        return not words.part or due.hour in _HOURS[words.part]

    def _with_repeat(self, moment: str) -> str:
        return f"{recurrence.spell(self.schedule)}, next {moment}" if self.schedule.every else moment


def pick_reminder(about: str, reminders: Sequence[Reminder], latest_id: str | None, now: float) -> Reminder:
    """By its label, its words, its time, or words and time together.

    Of several, the one with ``latest_id`` is meant if the words fit it fully. Otherwise it raises
    AmbiguousError, and for none ToolError.
    """
    latest_first = sorted(reminders, key=lambda reminder: reminder.id != latest_id)
    candidates = [_candidate(reminder) for reminder in latest_first]
    fits = exact_fits(about, candidates) or [*word_fits(about, candidates), *_timed(about, candidates, now)]
    for fit in fits:
        if fit.item.id == latest_id and fit.full:
            return fit.item
    labelled = {fit.item.label: fit.item for fit in sorted(fits, key=lambda fit: fit.item.due)}
    if len(labelled) > 1:
        raise AmbiguousError("about", list(labelled))
    if not fits:
        if not reminders:
            raise ToolError(Phrase("You have no reminders."))
        complaint = Phrase("No reminder fits “{words}”.", words=shorten(about, 60))
        error = none_fits(str(complaint), [f"{reminder.text}, {reminder.absolute}" for reminder in reminders])
        error.shown_as = complaint
        raise error
    return fits[0].item


def _candidate(reminder: Reminder) -> Candidate[Reminder]:
    labels = (reminder.label, reminder.lasting_label, f"{reminder.text}, {reminder.absolute}")
    return Candidate(reminder, reminder.text, labels)


def _timed(about: str, candidates: Sequence[Candidate[Reminder]], now: float) -> list[Fit[Reminder]]:
    try:
        words = TimeWords.read(about, now)
    except InputError:
        return []
    if not words.found:
        return []
    then = [candidate for candidate in candidates if candidate.item.is_at(words)]
    # Whatever rings at six is "my 6am alarm".
    return word_fits(words.rest, then) or word_fits(re.sub(r"(?i)\b(alarm|timer)\b", "", words.rest), then)
