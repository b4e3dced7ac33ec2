"""When a reminder comes, in the user's language. Nothing reads these words back."""

from datetime import date, datetime, timedelta

from mindloft.agents.triggers import Schedule
from mindloft.core.language import current, tr
from mindloft.core.phrases import Phrase, spell_day, spell_list, spell_weekday
from mindloft.drives.reminder_names import Reminder

_MONDAY = date(2024, 1, 1)
_WORKING_DAYS = (0, 1, 2, 3, 4)


def spell_when(reminder: Reminder) -> str:
    if current() == "en":
        return reminder.when
    moment = _moment(datetime.fromtimestamp(reminder.due), datetime.fromtimestamp(reminder.now).date())
    if not reminder.schedule.every:
        return moment
    return tr("{repeat}, next {moment}", repeat=_repeat(reminder.schedule), moment=moment)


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


def _repeat(schedule: Schedule) -> str:
    count = schedule.interval
    if schedule.weekdays == _WORKING_DAYS and count == 1:
        return tr("every weekday")
    single, several = {
        "minute": (Phrase("every minute"), Phrase("every {count} minutes", count=count)),
        "hour": (Phrase("every hour"), Phrase("every {count} hours", count=count)),
        "day": (Phrase("every day"), Phrase("every {count} days", count=count)),
        "week": (Phrase("every week"), Phrase("every {count} weeks", count=count)),
        "month": (Phrase("every month"), Phrase("every {count} months", count=count)),
        "year": (Phrase("every year"), Phrase("every {count} years", count=count)),
    }[schedule.every]
    period = (single if count == 1 else several).translated()
    days = [spell_weekday(_MONDAY + timedelta(number)) for number in schedule.weekdays]
    return f"{period} ({spell_list(days)})" if days else period
