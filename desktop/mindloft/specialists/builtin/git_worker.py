"""The worker that clones. It follows no redirect, and connects only to the address that it is given."""

import io
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import urllib3
from dulwich import porcelain
from dulwich.client import default_urllib3_manager
from dulwich.config import ConfigDict

from mindloft.core.errors import ToolError
from mindloft.core.workers.child import Channel, serve


class _Pinned(urllib3.PoolManager):
    """The certificate is still checked against the name."""

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address

    def connection_from_host(
        self,
        host: str | None,
        port: int | None = None,
        scheme: str | None = "http",
        pool_kwargs: dict[str, Any] | None = None,
    ) -> urllib3.HTTPConnectionPool:
        named = {"server_hostname": host} if scheme == "https" else None
        return super().connection_from_host(self._address, port, scheme, named)


def _clone(job: tuple[str, str, str], channel: Channel) -> bool:
    """The user's Git settings are left out, and with them their credentials, filters and rewrites."""
    url, folder, address = job
    manager: Any = default_urllib3_manager(ConfigDict(), base_url=url)
    if address:  # With none, a proxy makes the connection.
        host = urlsplit(url).netloc.encode("idna").decode()
        manager, headers = _Pinned(address), {**manager.headers, "Host": host}
        manager.headers = headers
    manager.request = partial(manager.request, redirect=False)
    try:
        porcelain.clone(
            url, folder, errstream=io.BytesIO(), depth=1, config=ConfigDict(), pool_manager=manager
        ).close()
    except Exception as error:  # dulwich passes on the errors of its HTTP library too
        raise ToolError(f"No public Git repository could be fetched from {url}.") from error
    return True


if __name__ == "__main__":
    serve(tuple[str, str, str], _clone)
