"""The daily briefing. Code gathers and words all of it, so no model can misplace an appointment."""

import asyncio
import html
import io
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from mindloft.agents.profiles import Agents
from mindloft.core.address_keys import Keys
from mindloft.core.declaring import Parameters, declare
from mindloft.core.errors import MindloftError, ToolError, explain
from mindloft.core.text import clean, literal, shorten
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.specialists.builtin import todos
from mindloft.specialists.builtin.calendars import appointments
from mindloft.specialists.builtin.places import TOO_MANY, Places
from mindloft.specialists.builtin.web import WEB
from mindloft.specialists.http import Outgoing, checked_url, host_of, send, with_keys
from mindloft.store.settings import Settings

_HEADLINES = 3
_FEED_S = 15.0


class Brief(Parameters):
    """Tell the user what today holds: calendar events, reminders, to-dos and headlines."""


@dataclass(frozen=True)
class Briefing:
    agents: Agents
    places: Places
    todos: todos.Todos
    settings: Settings
    reminders: Callable[[], Awaitable[list[tuple[float, str]]]]
    """When each is next due, and what it says."""

    def tool(self) -> Tool:
        return declare("daily_briefing", Brief, self.run, "reminders", effect="read", timeout_s=60.0)

    async def run(self, given: Brief, context: RunContext) -> Result:
        """An agent's own calendars and feeds are left out when it works for another, which was not given
        them.
        """
        agent = next((each for each in await self.agents.all() if each.id == context.agent_id), None)
        calendars, feeds = (agent.calendars, agent.feeds) if agent and not context.above else ((), ())
        today, problems = date.today(), list[str]()
        due = ((datetime.fromtimestamp(moment), text) for moment, text in await self.reminders())
        sections = {
            "Calendar": await asyncio.to_thread(self._calendar, calendars, today, context, problems),
            "Reminders": [f"{when:%H:%M} {text}" for when, text in due if when.date() <= today],
            "To do": []
            if "todo" in context.tools_off
            else (await self.todos.show(todos.Show(), context)).data,
            "Headlines": await self._news(feeds, context, problems),
            "Could not be read": problems,
        }
        blocks = [f"**{today:%A} {today.day} {today:%B}**"]
        blocks += [
            "\n".join([f"**{title}**\n", *(f"- {literal(each)}" for each in lines)])
            for title, lines in sections.items()
            if lines
        ] or ["There is nothing on your calendars, reminders or to-do list."]
        return Result("\n\n".join(blocks).replace("**", ""), answer="\n\n".join(blocks))

    def _calendar(
        self, named: tuple[str, ...], day: date, context: RunContext, problems: list[str]
    ) -> list[str]:
        folders = () if "files" in context.tools_off else context.folders
        stops: list[Path] = []
        files = (path for folder in folders for path in self.places.walk(folder, context, stops))
        granted = [path for path in files if path.suffix.casefold() == ".ics"]
        if stops:
            problems.append(f"A calendar may be missing. {TOO_MANY}")
        found = set()
        for path in dict.fromkeys([*map(Path, named), *granted]):
            try:
                found |= set(appointments(path, day))
            except (MindloftError, OSError) as error:
                problems.append(explain(error))
        return [
            f"{each.clock or 'All day:'} {each.title}" + f" ({each.place})" * bool(each.place)
            for each in sorted(found)
        ]

    async def _news(self, feeds: tuple[str, ...], context: RunContext, problems: list[str]) -> list[str]:
        if feeds and (not self.settings.get(WEB).enabled or "web" in context.tools_off):
            problems.append("Feeds were left out, because the web is switched off.")
            return []

        async def read(feed: str) -> list[str]:
            try:
                return await _headlines(*await self.agents.feed_keys.reveal(feed))
            except MindloftError as error:
                problems.append(str(error))
                return []

        return [line for lines in await asyncio.gather(*map(read, feeds)) for line in lines]


async def _headlines(url: str, keys: Keys) -> list[str]:
    try:
        async with asyncio.timeout(_FEED_S):
            page = await send(with_keys(Outgoing("GET", checked_url(url)), keys))
            titles = await asyncio.to_thread(parse_feed, page.data) if page.status == 200 else []
    except TimeoutError:
        raise ToolError(f"{host_of(url)} took too long.") from None
    if not titles:
        raise ToolError(f"{host_of(url)} gave no feed (status {page.status}).")
    return titles


def parse_feed(data: bytes) -> list[str]:
    """It is given as a stream, since the parser would take bytes for an address or a file's name."""
    import feedparser

    feed = feedparser.parse(io.BytesIO(data))

    def plain(text: str) -> str:
        return shorten(clean(html.unescape(re.sub(r"<[^<>]*>", "", text))), 140)

    source = plain(feed.feed.get("title", ""))
    return [plain(each.title) + f" ({source})" * bool(source) for each in feed.entries if each.get("title")][
        :_HEADLINES
    ]
