"""Web search and page reading: off until the user turns them on, and cached only in memory."""

import asyncio
import time
from collections import OrderedDict
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec

from mindloft.core import language
from mindloft.core.calls import Arguments
from mindloft.core.declaring import Parameters, declare
from mindloft.core.errors import ToolError
from mindloft.core.text import shorten
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import CardWidget
from mindloft.specialists.http import Incoming, Outgoing, checked_url, fetching, host_of, is_html, send
from mindloft.store.settings import Setting, Settings

DUCKDUCKGO = "https://html.duckduckgo.com/html/"
_MOST_HITS, _MOST_CARDS = 5, 3
_CACHED_PAGES, _CACHE_S = 20, 900
_MOST_MARKUP = 2_000_000


class WebOptions(msgspec.Struct, frozen=True):
    enabled: bool = False
    engine: str = DUCKDUCKGO
    """Or the search address of a SearXNG instance."""


WEB = Setting("web", WebOptions, WebOptions())


class Search(Parameters):
    """Search the web for current information."""

    query: str


class Read(Parameters):
    """Read the web page at an address."""

    url: str


def parse_hits(markup: str) -> list[dict[str, str]]:
    """The results on a page of DuckDuckGo's or SearXNG's, without the advertisements."""
    from bs4 import BeautifulSoup

    hits = []
    for result in BeautifulSoup(markup, "lxml").select(".result:not(.result--ad)"):
        link, snippet = (
            result.select_one("h2 a[href], h3 a[href]"),
            result.select_one(".result__snippet, .content"),
        )
        if not link:
            continue
        url = str(link["href"])
        url = parse_qs(url.partition("?")[2]).get("uddg", [url])[0]
        if url.startswith(("http://", "https://")):
            text = shorten(snippet.get_text(), 300) if snippet else ""
            hits.append({"title": shorten(link.get_text(), 120), "url": url, "text": text})
    return hits[:_MOST_HITS]


def _page_text(page: Incoming) -> str:
    from mindloft.memory.readers.page_text import page_text

    if is_html(page.media_type):
        return page_text(page.text[:_MOST_MARKUP])
    if not page.media_type.startswith("text/") and not page.media_type.endswith(("json", "xml")):
        raise ToolError(
            f"That address holds {page.media_type}, not a page. Save it and add it as a document."
        )
    return page.text


def _accepted_languages() -> str:
    """SearXNG takes a request with none for a robot's."""
    return f"{language.current()}, *;q=0.5"


class Web:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cache: OrderedDict[str, tuple[float, Incoming]] = OrderedDict()

    def tools(self) -> list[Tool]:
        def engine(_: Arguments) -> str:
            return host_of(self._settings.get(WEB).engine)

        def lacks(_: RunContext) -> str:
            return (
                ""
                if self._settings.get(WEB).enabled
                else "The web is switched off. Turn it on in Automations, under Tools."
            )

        traits: dict[str, Any] = {"effect": "fetch", "lacks": lacks}
        return [
            declare(
                "web_search",
                Search,
                self.search,
                "web",
                host=engine,
                composed=("query",),
                examples="Look it up online. Google it. The latest news, weather or prices.",
                **traits,
            ),
            declare(
                "read_page",
                Read,
                self.read,
                "web",
                host=lambda given: host_of(given["url"]),
                examples="Open this link. What does the site or article say?",
                **traits,
            ),
        ]

    async def search(self, given: Search, context: RunContext) -> Result:
        engine = checked_url(self._settings.get(WEB).engine)
        url = f"{engine}{'&' if urlsplit(engine).query else '?'}{urlencode({'q': given.query})}"
        page = await self._fetch(Outgoing("GET", url, {"Accept-Language": _accepted_languages()}))
        hits = await asyncio.to_thread(parse_hits, page.text[:_MOST_MARKUP])
        cards = tuple(CardWidget(each["title"], (), each["text"], each["url"]) for each in hits[:_MOST_CARDS])
        text = "\n\n".join(f"{each['title']} ({each['url']})\n{each['text']}" for each in hits)
        return (
            Result(text, hits, cards) if hits else Result("No results.", answer="The search found nothing.")
        )

    async def read(self, given: Read, context: RunContext) -> Result:
        page = await self._fetch(fetching(checked_url(given.url), doubted=context.doubted))
        text = await asyncio.to_thread(_page_text, page)
        if not text.strip():
            raise ToolError("That page has no text. It may need a browser to run it.")
        return Result(text, widgets=(CardWidget(shorten(text.partition("\n")[0], 100), link=page.url),))

    async def _fetch(self, request: Outgoing) -> Incoming:
        url = request.url
        if url in self._cache and time.monotonic() - self._cache[url][0] < _CACHE_S:
            return self._cache[url][1]
        page = await send(request, browsing=True)
        if page.status != 200:  # DuckDuckGo turns robots away with 202.
            raise ToolError(f"{host_of(url)} did not give the page (status {page.status}).")
        self._cache[url] = (time.monotonic(), page)
        while len(self._cache) > _CACHED_PAGES:
            self._cache.popitem(last=False)
        return page
