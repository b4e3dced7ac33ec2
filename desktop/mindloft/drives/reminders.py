"""Reminders: the tools that keep them, and the documented sentences that call those with no model."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from mindloft.agents.triggers import Say, Schedule, Trigger
from mindloft.agents.validation import LONGEST_NAME
from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.language import tr
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal, shorten
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import ChoicesWidget
from mindloft.drives import login, recurrence
from mindloft.drives.reminder_names import Reminder, pick_reminder
from mindloft.drives.reminder_times import spell_when
from mindloft.drives.timetable import Armed, Progress, Timetable
from mindloft.drives.when import is_when, mentions_time, read_move, read_when

GROUP = "reminders"
AT_LOGIN = "Start Mindloft at login"

_FIXED = {AT_LOGIN.lower(): "start_at_login", "what are my reminders": "list_reminders"}
_LONGEST_SENTENCE = 300
_LONGEST_WHEN_WORDS = 14
_OPEN_ENDS = ("about", "after", "before", "by", "for", "from", "last", "of", "till", "to", "until")
"""A time after one of these completes the errand, as in "book a table for Friday"."""

Which = Annotated[str, about("Its words, or its time")]
NewTime = Annotated[str, about("Such as 7pm, Friday, or 30 minutes later")]


class Remind(Parameters):
    """Remind the user of something at a time, or again and again."""

    text: str
    when: Annotated[str, about("Such as Friday at 9, in 20 minutes, or every day at 7:30")]


class Show(Parameters):
    """List the user's reminders."""


class Move(Parameters):
    """Change when a reminder comes."""

    about: Which
    when: NewTime


class Rename(Parameters):
    """Change what a reminder says."""

    about: Which
    text: Annotated[str, Meta(pattern=r"\S")]


class Cancel(Parameters):
    """Cancel a reminder."""

    about: Which


class Login(Parameters):
    """Start Mindloft in the tray at each login, so that reminders come on time."""


def reminder_call(message: str) -> Invocation | None:
    """The call for a message that is wholly one of the documented sentences. Any other is the model's."""
    sentence = " ".join(message.split()).rstrip(".?! ")
    if len(sentence) > _LONGEST_SENTENCE or re.search(r"[?!;]|(?<![ap]\.m)\. ", sentence):
        return None
    if tool := _FIXED.get(sentence.lower()):
        return Invocation(tool, {})
    if match := re.fullmatch(r"(?i)cancel the reminder about ((?:(?! and )[^,])+)", sentence):
        return Invocation("cancel_reminder", {"about": match[1]})
    if not sentence.lower().startswith("remind me "):
        return None
    now = time.time()
    for text, when in _splits(sentence.split()[2:]):
        if is_when(when, now):
            arguments = {"text": text[0].upper() + text[1:], "when": when}
            return None if mentions_time(text, now) else Invocation("set_reminder", arguments)
    return None


def _splits(words: list[str]) -> list[tuple[str, str]]:
    """Each way to read "to <text> <when>" or "<when> to <text>", the longest <when> first."""
    if words[0].lower() == "to":
        starts = range(max(2, len(words) - _LONGEST_WHEN_WORDS), len(words))
        pairs = [(words[1:n], words[n:]) for n in starts if words[n - 1].lower() not in _OPEN_ENDS]
    else:
        ends = range(min(len(words) - 2, _LONGEST_WHEN_WORDS), 0, -1)
        pairs = [(words[n + 1 :], words[:n]) for n in ends if words[n].lower() == "to"]
    texts = [(" ".join(text).rstrip(", "), " ".join(when)) for text, when in pairs]
    return [(text, when) for text, when in texts if text]


@dataclass(frozen=True)
class Reminders:
    timetable: Timetable
    home: Path
    is_ticking: Callable[[], bool]
    _latest: dict[str | None, str] = field(default_factory=dict)
    """The id of the reminder that each chat last set or changed."""

    def tools(self) -> list[Tool]:
        return [
            declare(
                "set_reminder",
                Remind,
                self.set,
                GROUP,
                effect="organise",
                composed=("text",),
                examples="Remind me. Set an alarm or a timer. Wake me up. Don't let me forget.",
            ),
            declare(
                "list_reminders",
                Show,
                self.show,
                GROUP,
                effect="none",
                examples="What alarms or timers have I set?",
            ),
            declare(
                "move_reminder",
                Move,
                self.move,
                GROUP,
                effect="organise",
                examples="Make it 7 instead. Push it back, postpone, snooze or reschedule it.",
            ),
            declare(
                "rename_reminder",
                Rename,
                self.rename,
                GROUP,
                effect="organise",
                composed=("text",),
                examples="Reword it. It should say something else.",
            ),
            declare(
                "cancel_reminder",
                Cancel,
                self.cancel,
                GROUP,
                effect="organise",
                examples="Delete or turn off the alarm. Stop reminding me.",
            ),
            declare("start_at_login", Login, self.at_login, GROUP, effect="configure"),
        ]

    async def all(self) -> list[Reminder]:
        now = time.time()
        return [Reminder(armed, now) for armed in await self.timetable.upcoming() if armed.reminder]

    async def texts(self) -> list[str]:
        return [reminder.text for reminder in await self.all()]

    async def due(self, days: Sequence[date]) -> list[tuple[datetime, str]]:
        """When each first comes on each of these days, and what it says."""
        times = [(reminder.time_on(day), reminder.text) for reminder in await self.all() for day in days]
        return sorted((when, text) for when, text in times if when)

    async def set(self, given: Remind, context: RunContext) -> Result:
        now, text = time.time(), " ".join(given.text.split()) or "Reminder"
        trigger = Trigger(shorten(text, LONGEST_NAME), read_when(given.when, now), Say(literal(text)))
        wanted = Armed(context.agent_id, trigger, Progress(trigger.cause), reminder=True)
        for old in await self.all():
            if _is_same(old, Reminder(wanted, now)):
                self._latest[context.chat_id] = old.id
                answer = tr(
                    "That is already set for **{when}**: {text}.",
                    when=spell_when(old),
                    text=literal(old.text),
                )
                return Result(f"Already set for {old.absolute}: {old.text}", answer=answer)
        new = await self._store(wanted, trigger, context)
        answer = tr("I will remind you **{when}**: {text}.", when=spell_when(new), text=literal(text))
        if not self.is_ticking():
            answer += " " + tr("It comes while Mindloft is open, or when it next opens.")
        offer = () if login.starts_at_login() else (ChoicesWidget((AT_LOGIN,)),)
        undo = Invocation("cancel_reminder", {"about": new.lasting_label})
        return Result(f"Set for {new.absolute}: {text}", None, offer, answer, (undo,))

    async def show(self, given: Show, context: RunContext) -> Result:
        reminders = await self.all()
        if not reminders:
            return Result("You have no reminders.", answer=tr("You have no reminders."))
        text = "\n".join(f"{reminder.text}, {reminder.absolute}" for reminder in reminders)
        labels = [f"{reminder.text}, {spell_when(reminder)}" for reminder in reminders]
        return Result(text, answer="\n".join(f"- {literal(label)}" for label in labels))

    async def move(self, given: Move, context: RunContext) -> Result:
        old = await self._pick(given.about, context)
        schedule = read_move(given.when, old.schedule, old.now)
        new = await self._store(old.armed, replace(old.armed.trigger, cause=schedule), context)
        if new.exactly == old.exactly:
            answer = tr(
                "“{text}” is already set for **{when}**.", text=literal(old.text), when=spell_when(old)
            )
            return Result(f"Already set for {old.absolute}: {old.text}", answer=answer)
        when = spell_when(new).removeprefix("on ")
        answer = tr("I moved “{text}” to **{when}**.", text=literal(new.text), when=when)
        undo = Invocation("move_reminder", {"about": new.lasting_label, "when": old.exactly})
        return Result(f"Moved to {new.absolute}: {new.text}", answer=answer, undo=(undo,))

    async def rename(self, given: Rename, context: RunContext) -> Result:
        old, text = await self._pick(given.about, context), " ".join(given.text.split())
        trigger = replace(old.armed.trigger, name=shorten(text, LONGEST_NAME))
        if _says_its_text(old):
            trigger = replace(trigger, response=Say(literal(text)))
        new = await self._store(old.armed, trigger, context)
        answer = tr("The reminder {when} now says “{text}”.", when=spell_when(new), text=literal(new.text))
        undo = Invocation("rename_reminder", {"about": new.lasting_label, "text": old.text})
        return Result(f"Renamed “{old.text}”, {new.absolute}, to: {new.text}", answer=answer, undo=(undo,))

    async def cancel(self, given: Cancel, context: RunContext) -> Result:
        """One that was edited in the Inbox to do more than say its text cannot be set again by a call."""
        old = await self._pick(given.about, context)
        await self.timetable.cancel(old.armed)
        again = Invocation("set_reminder", {"text": old.text, "when": old.exactly})
        return Result(
            f"Cancelled: {old.text}, {old.absolute}",
            answer=tr("I cancelled “{text}”, {when}.", text=literal(old.text), when=spell_when(old)),
            undo=(again,) if _says_its_text(old) else (),
        )

    async def at_login(self, given: Login, context: RunContext) -> Result:
        login.start_at_login(self.home, True)
        words = Phrase("Mindloft will start in the tray when you log in. Settings can switch that off.")
        return Result(str(words), answer=words.translated())

    async def _pick(self, words: str, context: RunContext) -> Reminder:
        latest = self._latest.get(context.chat_id) if context.chat_id else None
        return pick_reminder(words, await self.all(), latest, time.time())

    async def _store(self, armed: Armed, trigger: Trigger, context: RunContext) -> Reminder:
        now, cause, progress = time.time(), trigger.cause, armed.progress
        await self.timetable.remind(armed.agent_id, trigger)
        if cause != progress.cause:
            progress = Progress(cause)
            # One on the 31st may have to start in the past, and must not count that as missed.
            if isinstance(cause, Schedule) and cause.every and recurrence.first_moment(cause) < now:
                progress = Progress(cause, recurrence.wall_clock(cause, now))
                await self.timetable.keep(Armed(armed.agent_id, trigger, progress, reminder=True))
        self._latest[context.chat_id] = trigger.id
        return Reminder(Armed(armed.agent_id, trigger, progress, reminder=True), now)


def _is_same(old: Reminder, new: Reminder) -> bool:
    """Asking twice for "in 20 minutes" gives times a few seconds apart. Two short timers are not the same."""
    close = abs(new.due - old.due) <= (new.due - new.now) / 20
    return close and old.label.casefold() == new.label.casefold()


def _says_its_text(reminder: Reminder) -> bool:
    return reminder.armed.trigger.response == Say(literal(reminder.text))
