"""The daily briefing. Code gathers and words all of it, so no model can misplace an appointment."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from mindloft.agents.profiles import Agents
from mindloft.calendars.agenda import Agenda
from mindloft.core.declaring import Parameters, declare
from mindloft.core.errors import MindloftError
from mindloft.core.language import speaking, tr
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.drives.feeds import fetch_feed
from mindloft.drives.reminders import Reminders
from mindloft.specialists.builtin.lists import Lists, Task
from mindloft.specialists.builtin.web import WEB
from mindloft.store.settings import Settings
from mindloft.times.moments import midnight

_HEADLINES = 3


class Brief(Parameters):
    """Tell the user what today holds: calendar events, reminders, to-dos and headlines."""


@dataclass(frozen=True)
class Briefing:
    agents: Agents
    agenda: Agenda
    reminders: Reminders
    lists: Lists
    settings: Settings

    def tool(self) -> Tool:
        return declare(
            "daily_briefing",
            Brief,
            self.run,
            "reminders",
            effect="read",
            timeout_s=60.0,
            examples="Brief me. My morning summary. What is my day like, with the news?",
        )

    async def due(self, days: Sequence[date], context: RunContext) -> list[tuple[datetime, str]]:
        """The reminders and the tasks of some days, each with its line for the calendar."""
        reminders = await self.reminders.due(days)
        lines = [
            (when, tr("{time} Reminder: {text}", time=f"{when:%H:%M}", text=text)) for when, text in reminders
        ]
        for task in await self._tasks(context):
            if task.due_at and task.due_at.date() in days:
                lines.append((task.due_at, tr("Due: {text}", text=task.text)))
        return lines

    async def run(self, given: Brief, context: RunContext) -> Result:
        today = date.today()
        files = await self.agenda.files_of(context)
        listing = await self.agenda.between(midnight(today), midnight(today + timedelta(1)), files)
        problems, tasks = listing.problems, await self._tasks(context)
        with speaking("en"):
            events = [f"{event.hours_on(today)} {event.named}" for event in listing.events]
            to_do = [task.described for task in tasks if not task.list or task.due]
        sections = {
            "Calendar": events,
            "Reminders": [f"{when:%H:%M} {text}" for when, text in await self.reminders.due([today])],
            "To do": to_do,
            "Headlines": await self._news(context, problems),
            "Could not be read": problems,
        }
        blocks = [f"**{today:%A} {today.day} {today:%B}**"]
        blocks += [
            "\n".join([f"**{title}**\n", *(f"- {literal(line)}" for line in lines)])
            for title, lines in sections.items()
            if lines
        ] or ["There is nothing on your calendars, reminders or to-do list."]
        return Result("\n\n".join(blocks).replace("**", ""), answer="\n\n".join(blocks))

    async def _tasks(self, context: RunContext) -> list[Task]:
        return (
            []
            if "todo" in context.tools_off
            else [task for task in await self.lists.tasks() if not task.done]
        )

    async def _news(self, context: RunContext, problems: list[str]) -> list[str]:
        """An agent that works for another was not given its feeds."""
        agents = [] if context.above else await self.agents.all()
        feeds = [feed for agent in agents if agent.id == context.agent_id for feed in agent.feeds]
        if feeds and (not self.settings.get(WEB).enabled or "web" in context.tools_off):
            problems.append("Feeds were left out, because the web is switched off.")
            return []

        async def read(feed: str) -> list[str]:
            try:
                return list(map(str, await fetch_feed(feed, self.agents.feed_keys)))[:_HEADLINES]
            except MindloftError as error:
                problems.append(str(error))
                return []

        return [line for lines in await asyncio.gather(*map(read, feeds)) for line in lines]
