"""Which addresses a tool's request may reach, judged by the one that it really connects to."""

import asyncio
import ipaddress
import socket
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from mindloft.core.errors import ToolError

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_TUNNELLED = ipaddress.ip_network("198.18.0.0/15")
"""Some VPNs answer every look-up from this range, and pass the connection on to the public host."""


def _parsed(text: str) -> Address:
    address = ipaddress.ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address


def written_address(url: str) -> Address | None:
    """None for a name, which only a look-up could place."""
    name = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return _parsed("127.0.0.1" if name.rpartition(".")[2] == "localhost" else name)
    except ValueError:
        try:
            return ipaddress.IPv4Address(socket.inet_aton(name))  # It also reads hexadecimal and short forms.
        except (OSError, ValueError):
            return None


def is_private(address: Address | None) -> bool:
    return address is not None and not address.is_global and address not in _TUNNELLED


def require_reachable(name: str, address: Address, *, public_only: bool) -> None:
    if address.is_link_local:
        raise ToolError(f"{name} is at a link-local address, which tools never call.")
    if public_only and is_private(address):
        raise ToolError(
            f"{name} is on this computer or its network, where a link or a redirect may not lead. "
            "To use it, give its address yourself."
        )


@dataclass
class Sentry:
    """Follows one request's connection through the HTTP library's ``trace`` extension.

    The name is looked up first, so that a refused address is normally not even connected to. The socket's
    own peer is then judged before a byte is sent, since a second look-up can give another answer.
    """

    name: str
    port: int
    public_only: bool
    peer: Address | None = None
    """None behind a proxy, which makes the connection itself."""
    _direct: bool = True

    async def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            self._direct = (info["host"], info["port"]) == (self.name, self.port)
            if self._direct or self.public_only:
                await self._look_up()
        elif event.endswith("connect_tcp.complete") and self._direct:
            stream = info["return_value"]
            self.peer = _parsed(stream.get_extra_info("server_addr")[0])
            try:
                require_reachable(self.name, self.peer, public_only=self.public_only)
            except ToolError:
                await stream.aclose()
                raise

    async def _look_up(self) -> None:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(
                self.name, self.port, type=socket.SOCK_STREAM
            )
        except OSError:  # Connecting will report it, unless a proxy knows the name.
            return
        for *_, place in found:
            require_reachable(self.name, _parsed(str(place[0])), public_only=self.public_only)
