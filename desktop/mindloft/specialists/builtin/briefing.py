"""The daily briefing. Code gathers and words all of it, so no model can misplace an appointment."""

import asyncio
import html
import io
import re
from dataclasses import dataclass
from datetime import date

from mindloft.agents.profiles import Agents
from mindloft.core.address_keys import Keys
from mindloft.core.declaring import Parameters, declare
from mindloft.core.errors import MindloftError, ToolError
from mindloft.core.text import clean, literal, shorten
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.specialists.builtin import todos
from mindloft.specialists.builtin.agenda import Agenda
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
    agenda: Agenda
    todos: todos.Todos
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

    async def run(self, given: Brief, context: RunContext) -> Result:
        agent = await self.agenda.own_agent(context)
        feeds = agent.feeds if agent else ()
        today = date.today()
        calendars = await self.agenda.events([today], context)
        problems = calendars.problems
        sections = {
            "Calendar": [str(event) for event in calendars.events],
            "Reminders": [f"{when:%H:%M} {text}" for when, text in await self.agenda.reminders([today])],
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
