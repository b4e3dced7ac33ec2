"""What is on, day by day: the events of an agent's calendars, and reminders."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import MindloftError, ToolError, explain
from mindloft.core.language import speaking, tr
from mindloft.core.phrases import spell_day
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.specialists.builtin.calendars import Appointment, appointments
from mindloft.specialists.builtin.dates import read_day, read_days
from mindloft.specialists.builtin.places import TOO_MANY, Places

MOST_DAYS = 31
_NO_CALENDAR = "There is no calendar. Add an .ics file to this agent on the Agents page."
_STEPS = {"next": 1, "last": -1}


class Read(Parameters):
    """List the events in the user's calendar, and the reminders, for a day or a few days."""

    day: Annotated[str, about("Such as today, Friday, 14 March, next week or weekend")]


@dataclass(frozen=True)
class Calendars:
    count: int
    events: list[Appointment]
    problems: list[str]


def read_span(text: str) -> list[date]:
    """The days that the words name. This week, weekend or month is what is left of it."""
    today, words = date.today(), " ".join(text.lower().split()) or "today"
    if match := re.fullmatch(r"(?:(?:(next|last)|this|the) )?(weekend|week|month)", words):
        step = _STEPS.get(match[1], 0)
        first, last = _period(match[2], step, today)
        if not step:
            first = max(first, today)
    elif match := re.fullmatch(r"(?:the )?next (\d\d?) days", words):
        first, last = today, today + timedelta(int(match[1]) - 1)
    elif match := re.fullmatch(r"(\w+) next week|next week,? (?:on )?(\w+)", words):
        first = last = read_day(match[1] or match[2], _period("week", 1, today)[0])
    elif match := re.fullmatch(r"(?:from )?(.+) (?:to|until) (.+)", words):
        first, last = read_days(match[1], match[2])
    else:
        whole_day = re.sub(r"\b(this )?(morning|afternoon|evening|night)$", "", words)
        first = last = read_day(whole_day or "today")
    if not 0 <= (last - first).days < MOST_DAYS or not 1971 <= first.year < 2200:
        raise ToolError(f"The calendar is read 1 to {MOST_DAYS} days at a time, in the years 1971 to 2199.")
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def _period(unit: str, step: int, today: date) -> tuple[date, date]:
    if unit == "month":
        from dateutil.relativedelta import relativedelta

        return today + relativedelta(months=step, day=1), today + relativedelta(months=step, day=31)
    monday = today + timedelta(7 * step - today.weekday())
    return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)


def _spelled(day: date) -> str:
    return spell_day(day, year=abs((day - date.today()).days) >= 180)


def _entries(
    days: Sequence[date], calendars: Calendars, reminders: Sequence[tuple[datetime, str]]
) -> tuple[dict[str, list[str]], list[str]]:
    """The lines of each day that has any, and the notes to go below them, in the current language."""
    lines: dict[date, list[str]] = {day: [] for day in days}
    for event in calendars.events:
        lines[event.day].append(event.translated())
    for when, text in reminders:
        day = when.date() if when.date() in lines else date.today()  # It is overdue.
        lines.setdefault(day, []).append(tr("{time} Reminder: {text}", time=f"{when:%H:%M}", text=text))
    busy = {_spelled(day): entries for day, entries in lines.items() if entries}
    notes = [*calendars.problems] if calendars.count else [*calendars.problems, tr(_NO_CALENDAR)]
    if not busy:
        first, last = _spelled(days[0]), _spelled(days[-1])
        span = tr("from {first} to {last}", first=first, last=last) if days[1:] else tr("on {day}", day=first)
        if calendars.count and not calendars.problems:
            notes.append(tr("You have no events or reminders {span}.", span=span))
        else:
            notes.append(tr("You have no reminders {span}.", span=span))
    return busy, notes


@dataclass(frozen=True)
class Agenda:
    agents: Agents
    places: Places
    reminders: Callable[[Sequence[date]], Awaitable[list[tuple[datetime, str]]]]
    """When each comes on those days, and what it says."""

    def tool(self) -> Tool:
        return declare(
            "read_calendar",
            Read,
            self.read,
            "reminders",
            effect="read",
            composed=("day",),
            timeout_s=60.0,
            examples="What is on tomorrow? Am I free or busy on Friday? My meetings and appointments.",
        )

    async def own_agent(self, context: RunContext) -> Agent | None:
        """None when it works for another, which was not given its calendars and feeds."""
        agents = [] if context.above else await self.agents.all()
        return next((agent for agent in agents if agent.id == context.agent_id), None)

    async def events(self, days: Sequence[date], context: RunContext) -> Calendars:
        """From the agent's own calendars, and from any in its granted folders."""
        agent = await self.own_agent(context)
        return await asyncio.to_thread(self._events, agent.calendars if agent else (), days, context)

    async def read(self, given: Read, context: RunContext) -> Result:
        days = read_span(given.day)
        calendars = await self.events(days, context)
        reminders = await self.reminders(days)
        with speaking("en"):
            english, english_notes = _entries(days, calendars, reminders)
        busy, notes = _entries(days, calendars, reminders)
        plain = [f"{day}: {'; '.join(entries)}" for day, entries in english.items()]
        blocks = [
            "\n".join([f"**{day}**\n", *(f"- {literal(entry)}" for entry in entries)])
            for day, entries in busy.items()
        ]
        return Result(
            "\n".join([*plain, *english_notes]), answer="\n\n".join([*blocks, *map(literal, notes)])
        )

    def _events(self, named: tuple[str, ...], days: Sequence[date], context: RunContext) -> Calendars:
        folders = () if "files" in context.tools_off else context.folders
        stops: list[Path] = []
        files = (path for folder in folders for path in self.places.walk(folder, context, stops))
        granted = [path for path in files if path.suffix.casefold() == ".ics"]
        problems = [f"A calendar may be missing. {TOO_MANY}"] if stops else []
        paths = dict.fromkeys([*map(Path, named), *granted])
        found: set[Appointment] = set()
        for path in paths:
            try:
                found.update(appointments(path, *days))
            except (MindloftError, OSError) as error:
                problems.append(explain(error))
        return Calendars(len(paths), sorted(found), problems)
