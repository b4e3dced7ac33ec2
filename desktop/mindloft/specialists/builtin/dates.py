"""Dates and the time."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.language import speaking, tr
from mindloft.core.phrases import Phrase, spell_date, spell_day, spell_duration, spell_weekday
from mindloft.core.text import fold, literal
from mindloft.core.tools import Result, RunContext
from mindloft.times.days import days_of
from mindloft.times.form import TimeError
from mindloft.times.moments import REMINDING, midnight, time_of_day
from mindloft.times.notation import UnreadError, parse
from mindloft.times.zones import find_zone

Day = Annotated[str, about("Such as today, Friday, 14 March or YYYY-MM-DD")]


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


class ConvertTime(Parameters):
    """Find what a time of day in one place is in another."""

    time: Annotated[str, about("Such as 3pm, or Friday at 15:00")]
    from_place: Annotated[str, about("A city, a country, or here")]
    to_place: Annotated[str, about("A city, a country, or here")]


def read_day(text: str, near: date | None = None, *, backwards: bool = False) -> date:
    """A weekday, or a date with no year, is the first such day from ``near`` on, which is by default today.

    ``backwards`` makes it the last such day up to ``near``.
    """
    try:
        form = parse(text)
        if not (form.has_day or form.is_now or form.shift):
            raise UnreadError(text)
        return days_of(form, date.today(), near=near, backwards=backwards)[0]
    except UnreadError:
        raise ToolError(
            Phrase("“{text}” is not a date. Write it as 14 March, Friday or YYYY-MM-DD.", text=text)
        ) from None
    except TimeError as error:
        raise ToolError(*error.args) from None


def read_days(start: str, end: str) -> tuple[date, date]:
    """A start with no year comes before a fixed end, and an end with no year after the start."""
    if (last := read_day(end)) == read_day(end, backwards=True):
        return read_day(start, last, backwards=True), last
    first = read_day(start)
    return first, read_day(end, max(first, date.today()))


async def shift(given: Shift, context: RunContext) -> Result:
    from dateutil.relativedelta import relativedelta

    start = read_day(given.date)
    try:
        day = start + relativedelta(**{given.unit: given.amount})  # type: ignore[arg-type]
    except (OverflowError, ValueError):
        raise ToolError("That date falls outside the years 1 to 9999.") from None
    answer = tr(
        "{span} before {start} is **{day}**." if given.amount < 0 else "{span} after {start} is **{day}**.",
        span=spell_duration(abs(given.amount), given.unit[:-1]),
        start=spell_day(start),
        day=spell_day(day),
    )
    return Result(f"{day} ({day:%A})", str(day), answer=answer)


async def between(given: Between, context: RunContext) -> Result:
    start, end = sorted(read_days(given.start, given.end))
    days = (end - start).days
    span = spell_duration(days, "day")
    answer = tr("From {start} to {end} is **{span}**.", start=spell_day(start), end=spell_day(end), span=span)
    return Result(f"{days} days", days, answer=answer)


async def weekday(given: Weekday, context: RunContext) -> Result:
    day = read_day(given.date)
    answer = tr(
        "{date} was a **{weekday}**." if day < date.today() else "{date} is a **{weekday}**.",
        date=spell_date(day),
        weekday=spell_weekday(day),
    )
    return Result(f"{day:%A}", answer=answer)


def _zone(place: str) -> ZoneInfo | None:
    """None is the computer's own."""
    if place.strip().lower() in ("", "here", "local"):
        return None
    if zone := find_zone(place):
        return ZoneInfo(zone)
    raise ToolError(
        Phrase(
            "“{place}” is not a time zone, or has several. Name a large city, or such as Europe/Lisbon.",
            place=place,
        )
    )


def _where(place: str, zone: ZoneInfo | None) -> Phrase:
    """The place as it was asked for, and the zone's own city where that is another."""
    if not zone:
        return Phrase("here")
    city, asked = zone.key.rpartition("/")[2].replace("_", " "), " ".join(place.split())
    if "/" in asked or fold(asked) == fold(city):
        return Phrase("in {city}", city=city)
    return Phrase("in {place} ({city} time)", place=asked.title() if asked.islower() else asked, city=city)


def _read_moment(text: str, zone: ZoneInfo | None) -> datetime:
    """With no day, it is today in that zone. With no am or pm, the clock has 24 hours."""
    present = datetime.now(zone)
    try:
        form = parse(text)
        day = days_of(replace(form, until=None), present.date())[0]
    except TimeError as error:
        raise ToolError(*error.args) from None
    if form.is_now:
        return present
    if not form.clocks:
        raise ToolError(f"“{text}” has no time of day. Write it as 3pm or 15:00.")
    clock = time_of_day(form, REMINDING) if form.part else form.clocks[0].since_midnight % timedelta(1)
    return (midnight(day) + clock).replace(tzinfo=zone)


async def now(given: Now, context: RunContext) -> Result:
    zone = _zone(given.timezone)
    moment = datetime.now(zone)
    text, clock, day = f"{moment:%Y-%m-%d %H:%M} ({moment:%A})", f"{moment:%H:%M}", spell_day(moment.date())
    if not zone:
        return Result(text, answer=tr("It is **{time}** on {day}.", time=clock, day=day))
    place = _where(given.timezone, zone)
    answer = tr("It is **{time}** on {day} {place}.", time=clock, day=day, place=place.translated())
    return Result(f"{text} {place}", answer=answer)


def _day_and_place(moment: datetime, place: Phrase) -> str:
    return tr("on {day} {place}", day=spell_day(moment.date(), year=False), place=place.translated())


async def convert_time(given: ConvertTime, context: RunContext) -> Result:
    source, target = _zone(given.from_place), _zone(given.to_place)
    start = _read_moment(given.time, source)
    try:
        end = start.astimezone(target)
    except (OverflowError, ValueError):
        raise ToolError("That date falls outside the years 1 to 9999.") from None
    here, there = _where(given.from_place, source), _where(given.to_place, target)
    with speaking("en"):
        text = f"{start:%H:%M} {_day_and_place(start, here)} is {end:%H:%M} {_day_and_place(end, there)}."
    answer = tr(
        "{start} {here} is **{end}** {there}.",
        start=f"{start:%H:%M}",
        here=literal(_day_and_place(start, here)),
        end=f"{end:%H:%M}",
        there=literal(_day_and_place(end, there)),
    )
    return Result(text, f"{end:%Y-%m-%d %H:%M}", answer=answer)


TOOLS = (
    declare(
        "shift_date",
        Shift,
        shift,
        "dates",
        effect="none",
        composed=("date",),
        examples="What date is it in, from now, ago? Add days to a date. Tomorrow, yesterday.",
    ),
    declare(
        "days_between",
        Between,
        between,
        "dates",
        effect="none",
        composed=("start", "end"),
        examples="How many days, how long until, till or since?",
    ),
    declare("weekday", Weekday, weekday, "dates", effect="none", composed=("date",)),
    declare(
        "current_time",
        Now,
        now,
        "dates",
        effect="none",
        composed=("timezone",),
        examples="What time is it now? Today's date.",
    ),
    declare(
        "convert_time",
        ConvertTime,
        convert_time,
        "dates",
        effect="none",
        composed=("time", "from_place", "to_place"),
        examples="What is 3pm in London in Tokyo? When is that in my time? Time difference.",
    ),
)
