"""The tools for a reminder that is ringing, and for a timer that is running."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.language import tr
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool, together
from mindloft.drives.inbox import Item
from mindloft.drives.recurrence import first_moment
from mindloft.drives.reminder_names import Reminder
from mindloft.drives.reminder_times import spell_when
from mindloft.drives.reminders import USUAL_SNOOZE_S, Reminders
from mindloft.drives.when import move, schedules_of
from mindloft.memory.picking import Candidate, word_fits
from mindloft.times.form import Form, Span
from mindloft.times.reader import WAIT_S, TimeReader

Which = Annotated[str, about("Its name, if there are several")]


class Snooze(Parameters):
    """Have whatever is ringing come again later."""

    when: Annotated[str, about("Such as 5 minutes, or until 8; empty for 10 minutes")] = ""


class Stop(Parameters):
    """Stop whatever alarm, timer or reminder is ringing."""


class Control(Parameters):
    """Pause, resume or restart a timer."""

    action: Literal["pause", "resume", "restart"]
    about: Which = ""


@dataclass(frozen=True)
class Ringing:
    reminders: Reminders
    times: TimeReader

    def tools(self) -> list[Tool]:
        changing = partial(declare, group="reminders", effect="organise", timeout_s=WAIT_S)
        return [
            changing("snooze", Snooze, self.snooze, examples="Snooze. Five more minutes."),
            changing("stop_ringing", Stop, self.stop, examples="Stop, silence or dismiss the alarm."),
            changing("control_timer", Control, self.control, examples="Pause, resume or reset the timer."),
        ]

    async def named(self, words: str) -> list[Item]:
        items = await self.reminders.inbox.ringing()
        return [
            fit.item
            for fit in word_fits(words, [Candidate(item, item.title, (), item.rings) for item in items])
        ]

    async def stop(self, given: Stop, context: RunContext) -> Result:
        if not (items := await self.reminders.inbox.ringing()):
            raise ToolError(Phrase("Nothing is ringing."))
        return await self.silence(items)

    async def silence(self, items: Sequence[Item]) -> Result:
        for item in items:
            await self.reminders.inbox.silence(item.id)
        stopped = [Phrase("I stopped “{text}”.", text=item.title) for item in items]
        return together([Result(str(words), answer=literal(words.translated())) for words in stopped])

    async def snooze(self, given: Snooze, context: RunContext) -> Result:
        """With nothing ringing, it puts off the alarm that comes next."""
        usual = Form(length=Span(seconds=USUAL_SNOOZE_S))
        form = await self.times.read(given.when, context) if given.when.strip() else usual
        form = form.until or form
        span = form.length or form.shift or form.longer
        if items := await self.reminders.inbox.ringing():
            wanted = Form(shift=span) if span and not form.has_day and not form.has_clock else form
            now = time.time()
            seconds = round(first_moment(schedules_of(wanted, now)[0]) - now)
            return together(
                [_told(await self.reminders.snooze(item, seconds, context.chat_id)) for item in items]
            )
        alarms = [reminder for reminder in await self.reminders.all() if reminder.bell.kind == "alarm"]
        if not alarms or alarms[0].schedule.rule:
            raise ToolError(Phrase("Nothing is ringing."))
        old, wanted = alarms[0], Form(shift=span, from_old=True) if span else form
        new = await self.reminders.move(old, move(wanted, old.schedule, old.now), context.chat_id)
        return _told(new, Invocation("move_reminder", {"about": new.lasting_label, "when": old.exactly}))

    async def control(self, given: Control, context: RunContext) -> Result:
        timers = [timer for timer in await self.reminders.all() if timer.bell.kind == "timer"]
        rung = [item for item in await self.named(given.about) if item.length_s]
        if rung and given.action == "restart":
            return _told(await self.reminders.snooze(rung[0], rung[0].length_s, context.chat_id))
        if not timers:
            raise ToolError(Phrase("No timer is running."))
        timer = await self._timer(given, timers, context)
        if given.action == "pause":
            timer = await self.reminders.pause(timer, context.chat_id)
            return _told(timer, Invocation("control_timer", {"action": "resume", "about": timer.text}))
        left = timer.bell.length_s if given.action == "restart" else round(timer.due - timer.now)
        return _told(await self.reminders.run(timer, left, context.chat_id))

    async def _timer(self, given: Control, timers: Sequence[Reminder], context: RunContext) -> Reminder:
        """Unnamed, it is the one that can be paused or resumed."""
        able = [timer for timer in timers if timer.armed.is_paused == (given.action == "resume")]
        if len(able) == 1 and not given.about.strip():
            return able[0]
        return await self.reminders.pick(given.about, context.chat_id, "timer")


def _told(reminder: Reminder, *undo: Invocation) -> Result:
    text, when = literal(reminder.text), spell_when(reminder)
    if reminder.armed.is_paused:
        return Result(f"Paused: {reminder.text}", answer=f"“{text}”: **{when}**.", undo=undo)
    answer = tr("“{text}” will ring **{when}**.", text=text, when=when)
    return Result(f"Set for {reminder.absolute}: {reminder.text}", answer=answer, undo=undo)
