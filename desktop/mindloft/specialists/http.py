"""The one way in which tools use HTTP: bounded, and with credentials held to the host that they are for."""

import base64
import ipaddress
import json
import re
import socket
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, quote_plus, urljoin, urlsplit

from mindloft.core.encodings import decode, detect_encoding
from mindloft.core.errors import ToolError
from mindloft.core.text import clean
from mindloft.foundation.network import Purpose, open_client

if TYPE_CHECKING:
    import httpx2

MOST_BODY_BYTES = 12_000_000
_MOST_REDIRECTS = 5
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


@dataclass(frozen=True)
class Incoming:
    status: int
    url: str
    media_type: str
    data: bytes
    text: str
    """With any secret that the server echoed taken out."""
    whole: bool


def checked_url(url: str) -> str:
    """A web address, with https:// if it named no scheme."""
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
    if "@" in parts.netloc:
        raise ToolError("A web address cannot hold a user name or password. Give the key separately.")
    if (address := _address(url)) and address.is_link_local:
        raise ToolError(f"{parts.hostname} is a link-local address, which tools never call.")
    return url


def host_of(url: str) -> str:
    """With its port, unless that is the usual one."""
    parts = urlsplit(checked_url(url))
    return f"{parts.hostname}" + (f":{parts.port}" if parts.port not in (None, _PORTS[parts.scheme]) else "")


def _address(url: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    name = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address("127.0.0.1" if name.rpartition(".")[2] == "localhost" else name)
    except ValueError:
        try:
            return ipaddress.IPv4Address(socket.inet_aton(name))  # It also reads hexadecimal and short forms.
        except (OSError, ValueError):
            return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_private(url: str) -> bool:
    address = _address(url)
    return address is not None and not address.is_global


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
    if _is_private(url) and not _is_private(request.url):
        raise ToolError(f"{onward}, which is on this computer or its network.")
    return Outgoing(request.method, url, secrets=request.secrets)


async def send(request: Outgoing) -> Incoming:
    """Errors name only the host, since the address may hold a key."""
    for _ in range(_MOST_REDIRECTS + 1):
        host = host_of(request.url)
        async with await open_client(request.url, Purpose.TOOL, None, _READ_S) as client:
            import httpx2

            try:
                async with client.stream(
                    request.method, request.url, headers=request.headers, **request.body
                ) as response:
                    if not response.has_redirect_location:
                        return await _receive(request, response)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                raise ToolError(f"{host} cannot be reached.") from None
            except (httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeError):
                raise ToolError(
                    "An argument or a key holds characters that HTTP cannot carry there."
                ) from None
            except httpx2.HTTPError:
                raise ToolError(f"{host} broke off its answer.") from None
        request = redirected(request, response.status_code, response.headers["Location"])
    raise ToolError(f"{host} redirected more than {_MOST_REDIRECTS} times.")


async def _receive(request: Outgoing, response: "httpx2.Response") -> Incoming:
    data = bytearray()
    async for block in response.aiter_bytes():
        data += block
        if len(data) > MOST_BODY_BYTES:
            break
    body = bytes(data[:MOST_BODY_BYTES])
    try:
        text = body.decode(response.charset_encoding or detect_encoding(body), "replace")
    except LookupError:
        text = decode(body)
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    text = redact(clean(text), request.secrets)
    return Incoming(response.status_code, request.url, media_type, body, text, len(data) == len(body))
