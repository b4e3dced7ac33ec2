"""The little of CalDAV (RFC 4791) that syncing needs, over our own guarded HTTP.

The ``caldav`` package makes its own connections, which would pass the offline switch and the log.
"""

import asyncio
import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.sax.saxutils import escape

from mindloft.core.errors import ToolError
from mindloft.foundation.network import Purpose
from mindloft.specialists.addresses import is_private, written_address
from mindloft.specialists.http import Incoming, Outgoing, host_of, send

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_DAV, _CAL = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"
_NAMESPACES = 'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
_ABOUT = (
    "<resourcetype/><displayname/><current-user-principal/><c:calendar-home-set/>"
    "<c:supported-calendar-component-set/>"
)
_WAIT_S = 30.0
_MOST_HOPS = 3


class RefusedError(ToolError):
    """The server does not take the user's name or password."""


class ChangedError(ToolError):
    """The server's version is not the one that the change was made from."""


class RejectedError(ToolError):
    """The server will not take one event. It may take others."""


@dataclass(frozen=True)
class Collection:
    url: str
    name: str


@dataclass(frozen=True)
class Item:
    href: str
    etag: str
    text: str


@dataclass(frozen=True)
class Server:
    """``url`` is the only address that the user gave the password for."""

    url: str
    login: str
    password: str

    async def discover(self) -> list[Collection]:
        """The calendar at the address, or else all of the user's."""
        url = self.url
        for hop in range(_MOST_HOPS + 1):
            found = await self._properties(url, _ABOUT, depth=1, may_fail=not hop)
            if calendars := [_collection(href, own) for href, own in found.items() if _holds_events(own)]:
                return calendars
            steps = (f".//{_CAL}calendar-home-set/{_DAV}href", f".//{_DAV}current-user-principal/{_DAV}href")
            onward = [text for step in steps for own in found.values() if (text := own.findtext(step))]
            url = urljoin(url, onward[0].strip() if onward else "/.well-known/caldav")
        raise ToolError(
            f"{host_of(self.url)} has no calendar for that user. Give the calendar's own address."
        )

    async def etags(self) -> dict[str, str]:
        found = await self._properties(self.url, "<getetag/><resourcetype/>", depth=1)
        files = {href: own for href, own in found.items() if own.find(f".//{_DAV}collection") is None}
        return {_path(href): own.findtext(f".//{_DAV}getetag") or "" for href, own in files.items()}

    async def fetch(self, hrefs: Sequence[str]) -> list[Item]:
        """Those that are no longer there are left out."""
        asked = "".join(f"<href>{escape(quote(href))}</href>" for href in hrefs)
        wanted = "<prop><getetag/><c:calendar-data/></prop>"
        body = f"<c:calendar-multiget {_NAMESPACES}>{wanted}{asked}</c:calendar-multiget>"
        found = _responses(await self._send("REPORT", self.url, {"Depth": "1"}, body.encode()))
        return [
            Item(_path(href), own.findtext(f".//{_DAV}getetag") or "", text)
            for href, own in found.items()
            if (text := own.findtext(f".//{_CAL}calendar-data"))
        ]

    def href_for(self, event_id: str) -> str:
        return f"{_path(self.url).rstrip('/')}/{event_id}.ics"

    async def put(self, href: str, etag: str, data: bytes) -> str:
        """Only over the version with ``etag``, or with none, where there is nothing. Returns the new one."""
        condition = {"If-Match": etag} if etag else {"If-None-Match": "*"}
        headers = {"Content-Type": "text/calendar; charset=utf-8", **condition}
        return _accepted(await self._send("PUT", urljoin(self.url, quote(href)), headers, data)).etag

    async def delete(self, href: str, etag: str) -> None:
        if not etag:
            raise ChangedError("Its version is not known.")
        reply = await self._send("DELETE", urljoin(self.url, quote(href)), {"If-Match": etag})
        if reply.status != 404:
            _accepted(reply)

    async def _properties(
        self, url: str, names: str, depth: int, *, may_fail: bool = False
    ) -> dict[str, "Element"]:
        body = f"<propfind {_NAMESPACES}><prop>{names}</prop></propfind>".encode()
        reply = await self._send("PROPFIND", url, {"Depth": str(depth)}, body)
        return {} if may_fail and reply.status != 207 else _responses(reply)

    async def _send(self, method: str, url: str, headers: dict[str, str], data: bytes = b"") -> Incoming:
        self.require_trusted(url)
        login = base64.b64encode(f"{self.login}:{self.password}".encode()).decode()
        headers = {
            "Authorization": f"Basic {login}",
            "Content-Type": "application/xml; charset=utf-8",
            **headers,
        }
        try:
            async with asyncio.timeout(_WAIT_S):
                request = Outgoing(method, url, headers, {"content": data}, (self.password,))
                reply = await send(request, purpose=Purpose.CALENDAR)
        except TimeoutError:
            raise ToolError(f"{host_of(url)} took too long.") from None
        if reply.status == 401:
            raise RefusedError(f"{host_of(url)} refused the user name or password.")
        return reply

    def require_trusted(self, url: str) -> None:
        """A large service keeps its calendars on a sister host, such as p12-caldav.example.com."""
        given, asked = urlsplit(self.url), urlsplit(url)
        name = asked.hostname or ""
        if asked.scheme != "https" and not (is_private(written_address(url)) or name.endswith(".local")):
            raise ToolError(f"{host_of(url)} would get the password unencrypted. Use its https address.")
        is_sister = asked.scheme == "https" and name.endswith(f"-{given.hostname}")
        is_sister = (
            is_sister
            and (given.hostname or "").startswith("caldav.")
            and (given.hostname or "").count(".") > 1
        )
        if host_of(url) != host_of(self.url) and not is_sister:
            raise ToolError(
                f"{host_of(self.url)} points to {host_of(url)}. To use that, give its address yourself."
            )


def _path(url: str) -> str:
    return unquote(urlsplit(url).path)


def _accepted(reply: Incoming) -> Incoming:
    if reply.status in (404, 412):
        raise ChangedError("It was changed on the server.")
    if 400 <= reply.status < 500 and reply.status not in (408, 429):
        raise RejectedError(f"{host_of(reply.url)} would not take it (status {reply.status}).")
    if reply.status >= 300:
        raise ToolError(f"{host_of(reply.url)} could not take it just now (status {reply.status}).")
    return reply


def _responses(reply: Incoming) -> dict[str, "Element"]:
    """A listing that is cut short must not pass for a shorter one, or events would seem to be gone."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(reply.data) if reply.status == 207 and reply.whole else None
    except (ElementTree.ParseError, DefusedXmlException):
        root = None
    if root is None or root.tag != f"{_DAV}multistatus":
        raise ToolError(f"{host_of(reply.url)} did not answer as a CalDAV server (status {reply.status}).")
    responses = root.iterfind(f"{_DAV}response")
    return {urljoin(reply.url, (own.findtext(f"{_DAV}href") or "").strip()): own for own in responses}


def _holds_events(own: "Element") -> bool:
    parts = {part.get("name") for part in own.iterfind(f".//{_CAL}comp")}
    return own.find(f".//{_DAV}resourcetype/{_CAL}calendar") is not None and (not parts or "VEVENT" in parts)


def _collection(url: str, own: "Element") -> Collection:
    return Collection(url, own.findtext(f".//{_DAV}displayname") or _path(url).strip("/").rpartition("/")[2])
