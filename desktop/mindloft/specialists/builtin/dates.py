"""Dates and the time."""

import re
from datetime import date, datetime, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.text import plural
from mindloft.core.tools import Result, RunContext
from mindloft.memory.periods import find_zone
from mindloft.memory.tables.values import parse_date

Day = Annotated[str, about("YYYY-MM-DD, or today")]
_NEAR = {"today": 0, "now": 0, "tomorrow": 1, "yesterday": -1}


class Shift(Parameters):
    """Find the date that is some days, weeks, months or years after or before another date."""

    date: Day
    amount: Annotated[int, about("Negative for before or ago")]
    unit: Literal["days", "weeks", "months", "years"]


class Between(Parameters):
    """Count the days between two dates, or until or since a date."""

    start: Day
    end: Day


class Weekday(Parameters):
    """Find the day of the week on which a date falls."""

    date: Day


class Now(Parameters):
    """Get the current date and time, here or in another time zone."""

    timezone: Annotated[str, about("Such as Asia/Tokyo; leave out for here")] = ""


def read_day(text: str) -> date:
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b| of\b|^the ", "", text.strip().lower())
    if words in _NEAR:
        return date.today() + timedelta(_NEAR[words])
    day = parse_date(words)
    if not day:
        raise ToolError(f"“{text}” is not a date. Write it as YYYY-MM-DD.")
    if day != parse_date(words, day_first=False):
        raise ToolError(f"“{text}” reads two ways. Write it as YYYY-MM-DD.")
    return day


def _spelled(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B} {day.year}"


async def shift(given: Shift, context: RunContext) -> Result:
    from dateutil.relativedelta import relativedelta

    start = read_day(given.date)
    try:
        day = start + relativedelta(**{given.unit: given.amount})  # type: ignore[arg-type]
    except (OverflowError, ValueError):
        raise ToolError("That date falls outside the years 1 to 9999.") from None
    span = f"{plural(abs(given.amount), given.unit[:-1])} {'before' if given.amount < 0 else 'after'}"
    return Result(f"{day} ({day:%A})", str(day), answer=f"{span} {_spelled(start)} is **{_spelled(day)}**.")


async def between(given: Between, context: RunContext) -> Result:
    start, end = sorted((read_day(given.start), read_day(given.end)))
    days = (end - start).days
    answer = f"From {_spelled(start)} to {_spelled(end)} is **{plural(days, 'day')}**."
    return Result(f"{days} days", days, answer=answer)


async def weekday(given: Weekday, context: RunContext) -> Result:
    day = read_day(given.date)
    verb = "was" if day < date.today() else "is"
    return Result(f"{day:%A}", answer=f"{day.day} {day:%B} {day.year} {verb} a **{day:%A}**.")


async def now(given: Now, context: RunContext) -> Result:
    here = given.timezone.strip().lower() in ("", "here", "local")
    zone = None if here else find_zone(given.timezone)
    if not here and not zone:
        raise ToolError(f"“{given.timezone}” is not a time zone. Use a name such as Europe/Lisbon.")
    moment = datetime.now(ZoneInfo(zone) if zone else None)
    place = f" in {zone.rpartition('/')[2].replace('_', ' ')}" if zone else ""
    answer = f"It is **{moment:%H:%M}** on {_spelled(moment.date())}{place}."
    return Result(f"{moment:%Y-%m-%d %H:%M} ({moment:%A}){place}", answer=answer)


TOOLS = (
    declare("shift_date", Shift, shift, "dates", effect="none", composed=("date",)),
    declare("days_between", Between, between, "dates", effect="none", composed=("start", "end")),
    declare("weekday", Weekday, weekday, "dates", effect="none", composed=("date",)),
    declare("current_time", Now, now, "dates", effect="none", composed=("timezone",)),
)
