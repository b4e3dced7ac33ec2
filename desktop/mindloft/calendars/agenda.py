"""What is on, over all the calendars that someone can see."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from mindloft.agents.profiles import Agents
from mindloft.calendars.files import read_file
from mindloft.calendars.occurrences import DamagedEventError, Occurrence, Origin, occurrences
from mindloft.calendars.store import Calendars
from mindloft.core.errors import MindloftError, explain
from mindloft.core.text import shorten
from mindloft.core.tools import RunContext
from mindloft.specialists.builtin.places import TOO_MANY, Places

_MOST_PROBLEMS = 5

Choose = Callable[[list[str]], list[str]]
"""Given the events' titles, those that are wanted. The others are not even parsed."""


@dataclass(frozen=True)
class Listing:
    events: list[Occurrence]
    problems: list[str]
    """Why some may be missing."""


@dataclass(frozen=True)
class Files:
    """The calendar files that an agent sees, besides the user's calendars."""

    paths: Sequence[Path] = ()
    problems: Sequence[str] = ()


@dataclass(frozen=True)
class _Source:
    ical: str
    title: str
    origin: Origin


@dataclass(frozen=True)
class Agenda:
    calendars: Calendars
    agents: Agents
    places: Places

    async def files_of(self, context: RunContext) -> Files:
        """Its own, unless it works for another, and those in its granted folders."""
        agents = [] if context.above else await self.agents.all()
        own = [Path(path) for agent in agents if agent.id == context.agent_id for path in agent.calendars]
        return await asyncio.to_thread(self._with_granted, own, context)

    async def files_of_all(self) -> Files:
        return Files([Path(path) for agent in await self.agents.all() for path in agent.calendars])

    async def between(self, start: datetime, end: datetime, files: Files, choose: Choose = list) -> Listing:
        return await self._list(start, end, files, choose, only_next=False)

    async def next_of_each(self, start: datetime, end: datetime, files: Files, choose: Choose) -> Listing:
        """Only the first time of each."""
        return await self._list(start, end, files, choose, only_next=True)

    async def _list(
        self,
        start: datetime,
        end: datetime,
        files: Files,
        choose: Choose,
        *,
        only_next: bool,
    ) -> Listing:
        calendars = {calendar.id: calendar for calendar in await self.calendars.all()}
        stored = []
        for event in await self.calendars.between(start.date(), end.date()):
            if not (calendar := calendars.get(event.calendar_id)):  # It was added a moment ago.
                continue
            origin = Origin(
                calendar.name, event.id if calendar.is_writable else "", calendar.kind == "caldav"
            )
            stored.append(_Source(event.ical, event.title, origin))
        paths = [*(Path(own.address) for own in calendars.values() if own.kind == "file"), *files.paths]
        problems = [
            *files.problems,
            *(f"{own.name}: {own.problem}" for own in calendars.values() if own.problem),
        ]

        def work_out() -> Listing:
            sources = [*stored, *_in_files(paths, start.date(), end.date(), problems)]
            wanted, found = set(choose([source.title for source in sources])), []
            for source in (source for source in sources if source.title in wanted):
                try:
                    found += occurrences(source.ical, source.origin, start, end, only_next=only_next)
                except DamagedEventError as error:
                    problems.append(
                        f"“{shorten(source.title, 60)}” in {source.origin.calendar} is left out: {error}."
                    )
            if more := problems[_MOST_PROBLEMS:]:
                problems[_MOST_PROBLEMS:] = [f"{len(more)} more are left out."]
            return Listing(_once_each(found), problems)

        return await asyncio.to_thread(work_out)

    def _with_granted(self, own: list[Path], context: RunContext) -> Files:
        stops: list[Path] = []
        folders = () if "files" in context.tools_off else context.folders
        paths = (path for folder in folders for path in self.places.walk(folder, context, stops))
        granted = [path for path in paths if path.suffix.casefold() == ".ics"]
        return Files([*own, *granted], [f"A calendar may be missing. {TOO_MANY}"] if stops else [])


def _in_files(paths: Sequence[Path], first: date, last: date, problems: list[str]) -> Iterator[_Source]:
    for path in dict.fromkeys(paths):
        try:
            contents = read_file(path)
        except (MindloftError, OSError) as error:
            problems.append(explain(error))
            continue
        problems += contents.left_out
        for entry in contents.entries:
            if entry.first_day <= last and entry.last_day >= first:
                yield _Source(entry.ical, entry.title, Origin(path.name))


def _once_each(events: Sequence[Occurrence]) -> list[Occurrence]:
    """An event may be in a calendar and in a file too. Two that can both be changed are two."""
    changeable = [event for event in events if event.origin.event_id]
    return sorted([*changeable, *(set(events) - set(changeable))])
