"""The tools that set, list, move, rename and cancel reminders, alarms and timers."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from mindloft.agents.triggers import Schedule
from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.language import tr
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool, together
from mindloft.core.widgets import ChoicesWidget
from mindloft.drives import login, recurrence
from mindloft.drives.reminder_names import Reminder, fitting, nothing_fits, without_words
from mindloft.drives.reminder_sentences import AT_LOGIN
from mindloft.drives.reminder_times import spell_when
from mindloft.drives.reminders import Reminders, bell_for, habit_of, says_its_text
from mindloft.drives.ringing import Ringing
from mindloft.drives.timetable import Kind
from mindloft.drives.when import first_at, move, schedules_of
from mindloft.times.moments import windows_of
from mindloft.times.notation import split_first_time, split_off_time
from mindloft.times.reader import WAIT_S, TimeReader
from mindloft.times.spelling import spell_length

GROUP = "reminders"

Which = Annotated[str, about("Its words, its kind or its time")]
NewTime = Annotated[str, about("Such as 7pm, Friday, or 30 minutes later")]
Those = Annotated[str, about("Such as alarms, tomorrow, or some of their words; empty for all")]
When = Annotated[str, about("Such as Friday at 9, in 20 minutes, or every day at 7:30")]


class Remind(Parameters):
    """Remind the user of something at a time, or again and again."""

    text: str
    when: When


class Alarm(Parameters):
    """Set an alarm, which rings until it is stopped."""

    text: Annotated[str, about("Its name, if it was given one")]
    when: When


class Timer(Parameters):
    """Start a timer."""

    text: Annotated[str, about("Its name, if it was given one")]
    when: Annotated[str, about("How long, such as 10 minutes")]


class Show(Parameters):
    """List the user's reminders, alarms and timers, with the time that is left."""

    about: Those = ""


class Move(Parameters):
    """Change when a reminder, an alarm or a timer comes."""

    about: Which
    when: NewTime


class Rename(Parameters):
    """Change what a reminder says."""

    about: Which
    text: Annotated[str, Meta(pattern=r"\S")]


class Cancel(Parameters):
    """Cancel one reminder, alarm or timer."""

    about: Which


class CancelAll(Parameters):
    """Cancel every reminder, alarm or timer of some sort."""

    about: Those = ""


class Login(Parameters):
    """Start Mindloft in the tray at each login, so that reminders come on time."""


@dataclass(frozen=True)
class ReminderTools:
    reminders: Reminders
    ringing: Ringing
    times: TimeReader
    home: Path
    is_ticking: Callable[[], bool]

    def tools(self) -> list[Tool]:
        changing = partial(declare, group=GROUP, effect="organise", timeout_s=WAIT_S)
        setting = partial(changing, composed=("text",))
        return [
            setting(
                "set_reminder",
                Remind,
                partial(self.set, "reminder"),
                examples="Remind me. Don't let me forget.",
            ),
            setting("set_alarm", Alarm, partial(self.set, "alarm"), examples="Set an alarm. Wake me up."),
            setting("set_timer", Timer, partial(self.set, "timer"), examples="Start a timer or a countdown."),
            declare(
                "list_reminders",
                Show,
                self.show,
                GROUP,
                effect="none",
                examples="What alarms or timers have I set? How long is left?",
            ),
            changing(
                "move_reminder", Move, self.move, examples="Make it 7 instead. Push it back. Add a minute."
            ),
            setting(
                "rename_reminder", Rename, self.rename, examples="Reword it. It should say something else."
            ),
            changing("cancel_reminder", Cancel, self.cancel, examples="Delete the alarm. Stop reminding me."),
            changing("cancel_all_reminders", CancelAll, self.cancel_all, examples="Clear all my alarms."),
            declare("start_at_login", Login, self.at_login, GROUP, effect="configure"),
        ]

    async def set(self, kind: Kind, given: Remind | Alarm | Timer, context: RunContext) -> Result:
        text = " ".join(given.text.split()) or _unnamed(kind)
        words, first = split_first_time(given.when)
        form, now = await self.times.read(words, context), time.time()
        bell, results = bell_for(kind, form), []
        for schedule in schedules_of(form, now, habit_of(bell)):
            added = await self.reminders.add(
                context.agent_id, text, first_at(schedule, first, now), bell, context.chat_id
            )
            results.append(_told_as_set(*added))
        result = together(results)
        if not result.undo:
            return result
        answer = result.answer
        if not self.is_ticking():
            answer += " " + tr("It comes while Mindloft is open, or when it next opens.")
        offer = () if bell.length_s or login.starts_at_login() else (ChoicesWidget((AT_LOGIN,)),)
        return Result(result.text, None, offer, answer, result.undo)

    async def show(self, given: Show, context: RunContext) -> Result:
        reminders = await self.reminders.as_set()
        if not reminders:
            return Result("You have no reminders.", [], answer=tr("You have no reminders."))
        fits = fitting(given.about, reminders) or fitting(without_words(given.about), reminders)
        found = sorted((fit.item for fit in fits), key=lambda reminder: reminder.due)
        if not found:
            words = Phrase("No reminder fits “{words}”.", words=given.about)
            return Result(str(words), [], answer=literal(words.translated()))
        text = "\n".join(f"{reminder.text}, {reminder.absolute}" for reminder in found)
        labels = [f"{reminder.text}, {spell_when(reminder)}" for reminder in found]
        return Result(text, text.splitlines(), answer="\n".join(f"- {literal(label)}" for label in labels))

    async def move(self, given: Move, context: RunContext) -> Result:
        words, first = split_first_time(given.when)
        form = await self.times.read(words, context)
        old = await self.reminders.pick(given.about, context.chat_id)
        schedule = first_at(move(form, old.schedule, old.now, habit_of(old.bell)), first, old.now)
        return await self._moved(old, schedule, context)

    async def rename(self, given: Rename, context: RunContext) -> Result:
        old = await self.reminders.pick(given.about, context.chat_id)
        new = await self.reminders.rename(old, " ".join(given.text.split()), context.chat_id)
        answer = tr("The reminder {when} now says “{text}”.", when=spell_when(new), text=literal(new.text))
        undo = Invocation("rename_reminder", {"about": new.lasting_label, "text": old.text})
        return Result(f"Renamed “{old.text}”, {new.absolute}, to: {new.text}", answer=answer, undo=(undo,))

    async def cancel(self, given: Cancel, context: RunContext) -> Result:
        """What is ringing is stopped, and its repeats are kept."""
        if rung := await self.ringing.named(given.about):
            return await self.ringing.silence(rung[:1])
        old = await self.reminders.pick(given.about, context.chat_id)
        return await self._cancel(old, given.about, context)

    async def cancel_all(self, given: CancelAll, context: RunContext) -> Result:
        reminders = await self.reminders.as_set()
        about = " ".join(word for word in given.about.split() if word.lower() != "all")
        found = [fit.item for fit in fitting(about, reminders)]
        if not found:
            raise nothing_fits(given.about, reminders)
        return together([await self._cancel(reminder, about, context) for reminder in found])

    async def at_login(self, given: Login, context: RunContext) -> Result:
        login.start_at_login(self.home, True)
        words = Phrase("Mindloft will start in the tray when you log in. Settings can switch that off.")
        return Result(str(words), answer=words.translated())

    async def _cancel(self, old: Reminder, named_as: str, context: RunContext) -> Result:
        """One that was edited in Today to do more than say its text cannot be set again by a call."""
        if later := _without_days_named(old, named_as):
            return await self._moved(old, later, context)
        await self.reminders.timetable.cancel(old.armed)
        when = f"{round(old.due - old.now)} seconds" if old.bell.length_s else old.exactly
        again = Invocation(f"set_{old.bell.kind}", {"text": old.text, "when": when})
        return Result(
            f"Cancelled: {old.text}, {old.absolute}",
            answer=tr("I cancelled “{text}”, {when}.", text=literal(old.text), when=spell_when(old)),
            undo=(again,) if says_its_text(old) else (),
        )

    async def _moved(self, old: Reminder, schedule: Schedule, context: RunContext) -> Result:
        new = await self.reminders.move(old, schedule, context.chat_id)
        if new.exactly == old.exactly:
            answer = tr(
                "“{text}” is already set for **{when}**.", text=literal(old.text), when=spell_when(old)
            )
            return Result(f"Already set for {old.absolute}: {old.text}", answer=answer)
        if new.bell.length_s:
            answer = tr("“{text}” now ends **{when}**.", text=literal(new.text), when=spell_when(new))
        else:
            when = spell_when(new).removeprefix("on ")
            answer = tr("I moved “{text}” to **{when}**.", text=literal(new.text), when=when)
        undo = Invocation("move_reminder", {"about": new.lasting_label, "when": old.exactly})
        return Result(f"Moved to {new.absolute}: {new.text}", answer=answer, undo=(undo,))


def _unnamed(kind: Kind) -> str:
    return {"reminder": tr("Reminder"), "alarm": tr("Alarm"), "timer": tr("Timer")}[kind]


def _told_as_set(new: Reminder, is_new: bool) -> Result:
    when, text = spell_when(new), literal(new.text)
    if not is_new:
        answer = tr("That is already set for **{when}**: {text}.", when=when, text=text)
        return Result(f"Already set for {new.absolute}: {new.text}", answer=answer)
    if new.bell.kind == "timer":
        answer = tr("I started “{text}”: **{length}**.", text=text, length=spell_length(new.bell.length_s))
    elif new.bell.kind == "alarm":
        answer = tr("“{text}” will ring **{when}**.", text=text, when=when)
    else:
        answer = tr("I will remind you **{when}**: {text}.", when=when, text=text)
    undo = Invocation("cancel_reminder", {"about": new.lasting_label})
    return Result(f"Set for {new.absolute}: {new.text}", answer=answer, undo=(undo,))


def _without_days_named(reminder: Reminder, about: str) -> Schedule | None:
    """Cancelling "tomorrow's alarm" skips that day of one that repeats. None where all of it is meant."""
    form, labels = split_off_time(about)[0], (reminder.label, f"{reminder.text}, {reminder.absolute}")
    if not reminder.schedule.rule or not form or not form.has_date or form.every or about in labels:
        return None
    windows = windows_of(form, datetime.fromtimestamp(reminder.now))
    if windows[0][0].date() > datetime.fromtimestamp(reminder.due).date():
        raise ToolError(f"“{reminder.text}” repeats, and only its next times can be skipped.")
    later = recurrence.from_now_on(reminder.schedule, windows[-1][1].timestamp() - 1)
    return later if later != reminder.schedule else None
