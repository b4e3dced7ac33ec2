"""Days, lengths and repeats in the user's language."""

from datetime import date, timedelta

from mindloft.core.language import current, tr
from mindloft.core.phrases import Phrase, spell_date, spell_day, spell_duration, spell_list, spell_weekday
from mindloft.times.repeats import Repeat

_MONDAY = date(2024, 1, 1)
_WORKING_DAYS = (0, 1, 2, 3, 4)
_FAR_DAYS = 180


def spell_near_day(day: date) -> str:
    """With its year only if it is far off."""
    return spell_day(day, year=abs((day - date.today()).days) >= _FAR_DAYS)


def spell_length(seconds: int) -> str:
    """As "1 hour 5 minutes". Seconds are left out from an hour up."""
    hours, rest = divmod(max(seconds, 0), 3600)
    amounts = {"hour": hours, "minute": rest // 60, "second": 0 if hours else rest % 60}
    words = [spell_duration(count, unit) for unit, count in amounts.items() if count]
    return " ".join(words) or spell_duration(0, "second")


def spell_repeat(repeat: Repeat) -> str:
    words = repeat.spell() if current() == "en" else _translated(repeat)
    return (
        tr("{repeat} until {day}", repeat=words, day=spell_date(repeat.until.date()))
        if repeat.until
        else words
    )


def _translated(repeat: Repeat) -> str:
    count = repeat.interval
    if repeat.weekdays == _WORKING_DAYS and count == 1:
        return tr("every weekday")
    single, several = {
        "minute": (Phrase("every minute"), Phrase("every {count} minutes", count=count)),
        "hour": (Phrase("every hour"), Phrase("every {count} hours", count=count)),
        "day": (Phrase("every day"), Phrase("every {count} days", count=count)),
        "week": (Phrase("every week"), Phrase("every {count} weeks", count=count)),
        "month": (Phrase("every month"), Phrase("every {count} months", count=count)),
        "year": (Phrase("every year"), Phrase("every {count} years", count=count)),
    }[repeat.every]
    period = (single if count == 1 else several).translated()
    days = [spell_weekday(_MONDAY + timedelta(number)) for number in repeat.weekdays]
    return f"{period} ({spell_list(days)})" if days else period
