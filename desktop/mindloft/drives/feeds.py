"""The newest headlines of an RSS or Atom feed."""

import asyncio
import html
import io
import re
from dataclasses import dataclass

from mindloft.agents.feeds import FeedKeys
from mindloft.core.errors import ToolError
from mindloft.core.text import clean, shorten
from mindloft.specialists.http import Outgoing, checked_url, host_of, send, with_keys

_WAIT_S = 15.0
_LONGEST = 140


@dataclass(frozen=True)
class Headline:
    title: str
    source: str

    def __str__(self) -> str:
        return f"{self.title} ({self.source})" if self.source else self.title


async def fetch_feed(feed: str, feed_keys: FeedKeys) -> list[Headline]:
    url, keys = await feed_keys.reveal(feed)
    try:
        async with asyncio.timeout(_WAIT_S):
            page = await send(with_keys(Outgoing("GET", checked_url(url)), keys))
            headlines = (
                await asyncio.to_thread(parse_feed, page.data, page.charset) if page.status == 200 else None
            )
    except TimeoutError:
        raise ToolError(f"{host_of(url)} took too long.") from None
    if headlines is None:
        raise ToolError(f"{host_of(url)} gave no feed (status {page.status}).")
    return headlines


def parse_feed(data: bytes, charset: str = "") -> list[Headline] | None:
    """The newest first; None for what is no feed. An item with no title goes by its first words."""
    import feedparser

    headers = {"content-type": f"application/xml; charset={charset}"} if charset else {}
    # As a stream, since the parser would take bytes for an address or a file's name.
    feed = feedparser.parse(io.BytesIO(data), response_headers=headers)
    if not feed.get("version") and not feed.entries:
        return None
    entries = sorted(
        feed.entries,
        key=lambda entry: entry.get("published_parsed") or dict.get(entry, "updated_parsed") or (),
        reverse=True,
    )
    titles = (_plain(entry.get("title") or entry.get("summary", "")) for entry in entries)
    return [Headline(title, _plain(feed.feed.get("title", ""))) for title in titles if title]


def _plain(text: str) -> str:
    return shorten(clean(html.unescape(re.sub(r"<[^<>]*>", "", text))), _LONGEST)
