"""When a reminder comes, in the user's language. Nothing reads these words back."""

from datetime import date, datetime

from mindloft.core.language import current, tr
from mindloft.core.phrases import spell_day
from mindloft.drives.recurrence import repeat_of
from mindloft.drives.reminder_names import Reminder
from mindloft.times.spelling import spell_length, spell_repeat


def spell_when(reminder: Reminder) -> str:
    if reminder.bell.kind == "timer" and not reminder.schedule.rule:
        left = spell_length(round(reminder.due - reminder.now))
        return (
            tr("paused with {length} left", length=left)
            if reminder.armed.is_paused
            else tr("in {length}", length=left)
        )
    if current() == "en":
        return reminder.when
    moment = _moment(datetime.fromtimestamp(reminder.due), datetime.fromtimestamp(reminder.now).date())
    if repeat := repeat_of(reminder.schedule):
        return tr("{repeat}, next {moment}", repeat=spell_repeat(repeat), moment=moment)
    return moment


def _moment(due: datetime, today: date) -> str:
    clock = f"{due:%H:%M}"
    match (due.date() - today).days:
        case 0:
            return tr("today at {time}", time=clock)
        case 1:
            return tr("tomorrow at {time}", time=clock)
        case -1:
            return tr("yesterday at {time}", time=clock)
    return tr("on {day} at {time}", day=spell_day(due.date(), year=due.year != today.year), time=clock)
