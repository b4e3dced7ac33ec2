"""The one place where HTTP clients are made."""

import asyncio
import ipaddress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mindloft import __version__
from mindloft.core.errors import InputError

if TYPE_CHECKING:
    import httpx2


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


async def open_client(
    url: str, key: str | None, read_s: float, *, redirects: bool = False
) -> "httpx2.AsyncClient":
    """A client for ``url``. On loopback it ignores proxy settings."""

    def build() -> "httpx2.AsyncClient":
        import httpx2

        headers = {"User-Agent": f"mindloft/{__version__}"} | (
            {"Authorization": f"Bearer {key}"} if key else {}
        )
        timeout = httpx2.Timeout(read_s, connect=10)
        try:
            return httpx2.AsyncClient(
                headers=headers, timeout=timeout, trust_env=not is_loopback(url), follow_redirects=redirects
            )
        except (ImportError, ValueError) as error:
            raise InputError(
                "The proxy settings name a proxy that Mindloft cannot use; use an HTTP one."
            ) from error

    return await asyncio.to_thread(build)  # The import and the certificates would stall the window.
