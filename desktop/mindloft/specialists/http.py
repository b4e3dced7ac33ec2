"""The one way in which tools use HTTP: bounded, and with credentials held to the host that they are for."""

import asyncio
import base64
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, quote_plus, unquote_plus, urldefrag, urljoin, urlsplit

from mindloft.core.address_keys import LOGIN, keys_for
from mindloft.core.encodings import decode, decode_html
from mindloft.core.errors import ToolError
from mindloft.core.text import clean
from mindloft.foundation.network import Purpose, open_client
from mindloft.specialists.addresses import Sentry, is_private, require_reachable, written_address

if TYPE_CHECKING:
    import httpx2

MOST_BODY_BYTES = 12_000_000
_MOST_REDIRECTS = 5
_LONGEST_REFRESH_S = 10
"""A page that moves on later than this is meant to be read."""
_READ_S = 300.0
"""Each tool's own time-out is the shorter."""
_PORTS = {"http": 80, "https": 443}
_SHORTEST_SECRET = 4


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: Mapping[str, Any] = field(default_factory=dict)
    """As httpx takes it: ``json``, ``data``, ``files`` or ``content``."""
    secrets: tuple[str, ...] = ()
    public_only: bool = False
    """Whether this computer and its network are out of bounds."""


@dataclass(frozen=True)
class Incoming:
    status: int
    url: str
    media_type: str
    data: bytes
    text: str
    """With any secret that the server echoed taken out."""
    whole: bool
    peer: str = ""
    """The IP address that answered; empty behind a proxy."""
    etag: str = ""
    charset: str = ""


def checked_url(url: str, *, with_login: bool = False) -> str:
    """A web address, with https:// if it named no scheme. ``with_login`` is for one that is being added."""
    url = url.strip()
    if not re.match(r"[a-z][a-z0-9+.-]*:(?!\d)", url, re.IGNORECASE):
        url = f"https://{url}"
    try:
        parts = urlsplit(url)
        usable = (
            parts.scheme in _PORTS
            and parts.hostname
            and parts.port != 0
            and not re.search(r"[\s\\]", parts.netloc)
        )
    except ValueError:
        usable = False
    if not usable:
        raise ToolError(f"“{url}” is not a web address.")
    if "@" in parts.netloc and not with_login:
        raise ToolError("A web address cannot hold a user name or password. Give the key separately.")
    if address := written_address(url):
        require_reachable(str(parts.hostname), address, public_only=False)
    return url


def host_of(url: str) -> str:
    """With its port, unless that is the usual one."""
    parts = urlsplit(checked_url(url))
    return f"{parts.hostname}" + (f":{parts.port}" if parts.port not in (None, _PORTS[parts.scheme]) else "")


def fetching(url: str, *, doubted: bool) -> Outgoing:
    """A name that outside text chose must not hide a private host. An IP address shows what it is."""
    return Outgoing("GET", url, public_only=doubted and not is_private(written_address(url)))


def with_keys(request: Outgoing, keys: Mapping[str, str]) -> Outgoing:
    """Put back what ``split_address`` took from an address at this host."""
    own = keys_for(request.url, keys)
    secrets = (*request.secrets, *own.values(), *map(unquote_plus, own.values()))
    url, headers = request.url, dict(request.headers)
    if login := own.pop(LOGIN, ""):
        headers.setdefault("Authorization", f"Basic {base64.b64encode(login.encode()).decode()}")
    if own:
        parts = urlsplit(url)
        pairs = [parts.query, *(f"{name}={key}" for name, key in own.items())]
        url = parts._replace(query="&".join(filter(None, pairs))).geturl()
    return replace(request, url=url, headers=headers, secrets=secrets)


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        parts = [each for each in (secret, secret.partition(":")[2]) if len(each) >= _SHORTEST_SECRET]
        spellings = {
            spelled
            for part in parts
            for spelled in (
                *(
                    part,
                    quote(part, safe=""),
                    quote_plus(part),
                    json.dumps(part)[1:-1],
                    part.replace("/", "\\/"),
                ),
                base64.b64encode(part.encode()).decode(),
            )
        }
        for spelled in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelled, "[secret]")
    return text


def redirected(request: Outgoing, status: int, location: str) -> Outgoing:
    """The request that follows a redirect. Another host gets no header, body or secret of ours."""
    url = checked_url(urljoin(request.url, location))
    if status == 303 or (status in (301, 302) and request.method == "POST"):
        request = replace(request, method="GET", body={})
    downgraded = request.url.lower().startswith("https") and not url.lower().startswith("https")
    if host_of(url) == host_of(request.url) and not downgraded:
        return replace(request, url=url)
    onward = f"{host_of(request.url)} redirected to {host_of(url)}"
    if request.method not in ("GET", "HEAD") or redact(url, request.secrets) != url:
        raise ToolError(f"{onward}, which is not given your data or key.")
    to_private = is_private(written_address(url))
    same_name = urlsplit(url).hostname == urlsplit(request.url).hostname
    stays_inside = same_name or (to_private and is_private(written_address(request.url)))
    public_only = request.public_only or not stays_inside
    if public_only and to_private:
        raise ToolError(f"{onward}, which is on this computer or its network.")
    return Outgoing(request.method, url, secrets=request.secrets, public_only=public_only)


async def send(request: Outgoing, *, browsing: bool = False, purpose: Purpose = Purpose.TOOL) -> Incoming:
    """Errors name only the host, since the address may hold a key.

    ``browsing`` keeps cookies until the last redirect, and takes a page's refresh for one more redirect.
    """
    from http.cookiejar import CookieJar

    cookies = CookieJar()
    for _ in range(_MOST_REDIRECTS + 1):
        host = host_of(request.url)
        async with await open_client(request.url, purpose, None, _READ_S) as client:
            import httpx2

            if browsing:
                client.cookies = cookies
            try:
                url = httpx2.URL(request.url)
                sentry = Sentry(url.raw_host.decode(), url.port or _PORTS[url.scheme], request.public_only)
                async with client.stream(
                    request.method,
                    url,
                    headers=request.headers,
                    extensions={"trace": sentry.trace},
                    **request.body,
                ) as response:
                    if response.has_redirect_location:
                        location = response.headers["Location"]
                    else:
                        page = await _receive(request, response)
                        location = await asyncio.to_thread(_refresh_of, page) if browsing else ""
                        if not location:
                            return replace(page, peer=str(sentry.peer or ""))
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                raise ToolError(f"{host} cannot be reached.") from None
            except (httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeError):
                raise ToolError(
                    "An argument or a key holds characters that HTTP cannot carry there."
                ) from None
            except httpx2.HTTPError:
                raise ToolError(f"{host} broke off its answer.") from None
        if sentry.peer and not is_private(sentry.peer):  # Not even its own name may lead inside now.
            request = replace(request, public_only=True)
        request = redirected(request, response.status_code, location)
    raise ToolError(f"{host} redirected more than {_MOST_REDIRECTS} times.")


def is_html(media_type: str) -> bool:
    return "html" in media_type or not media_type


def _refresh_of(page: Incoming) -> str:
    """The other web address that a page sends its reader on to at once, if any."""
    from w3lib.html import get_meta_refresh

    if page.status != 200 or not is_html(page.media_type):
        return ""
    delay, url = get_meta_refresh(page.text, page.url)
    if delay is None or url is None or delay > _LONGEST_REFRESH_S or urlsplit(url).scheme not in _PORTS:
        return ""
    return "" if urldefrag(url).url.rstrip("/") == urldefrag(page.url).url.rstrip("/") else url


async def _receive(request: Outgoing, response: "httpx2.Response") -> Incoming:
    data = bytearray()
    async for block in response.aiter_bytes():
        data += block
        if len(data) > MOST_BODY_BYTES:
            break
    body = bytes(data[:MOST_BODY_BYTES])
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    charset = response.charset_encoding
    text = decode_html(body, charset) if is_html(media_type) else decode(body, charset)
    text = redact(clean(text), request.secrets)
    page = Incoming(response.status_code, request.url, media_type, body, text, len(data) == len(body))
    return replace(page, etag=response.headers.get("ETag", ""), charset=charset or "")
