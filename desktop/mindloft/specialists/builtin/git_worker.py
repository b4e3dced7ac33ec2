"""The worker that clones. It follows no redirect, and connects only to the address that it is given."""

import io
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import urllib3
from dulwich import porcelain
from dulwich.client import default_urllib3_manager, get_transport_and_path
from dulwich.config import ConfigDict

from mindloft.core.errors import ToolError
from mindloft.core.workers.child import Channel, serve

_POINTER, _LONGEST_POINTER = b"version https://git-lfs.github.com/spec/", 1024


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


def _clone(job: tuple[str, str, str, str], channel: Channel) -> list[str]:
    """The user's Git settings are left out, and with them their credentials, filters and rewrites.

    Returns the files that are only pointers to Git LFS.
    """
    url, page, folder, address = job
    manager: Any = default_urllib3_manager(ConfigDict(), base_url=url)
    if address:  # With none, a proxy makes the connection.
        host = urlsplit(url).netloc.encode("idna").decode()
        manager, headers = _Pinned(address), {**manager.headers, "Host": host}
        manager.headers = headers
    manager.request = partial(manager.request, redirect=False)
    try:
        branch = _branch(url, page, manager) if page else None
        porcelain.clone(
            url,
            folder,
            errstream=io.BytesIO(),
            depth=1,
            branch=branch,
            config=ConfigDict(),
            pool_manager=manager,
        ).close()
    except ToolError:
        raise
    except Exception as error:  # dulwich passes on the errors of its HTTP library too
        raise ToolError(f"No public Git repository could be fetched from {url}.") from error
    return sorted(
        path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if _is_pointer(path)
    )


def _branch(url: str, page: str, manager: Any) -> str:
    """A branch's name may hold slashes, so only the list of them tells where it ends."""
    client, path = get_transport_and_path(url, config=ConfigDict(), pool_manager=manager)
    names = [name.decode(errors="replace").split("/", 2)[-1] for name in client.get_refs(path.encode()).refs]
    if not (fitting := [name for name in names if f"{page}/".startswith(f"{name}/")]):
        raise ToolError(f"{url} has no branch or tag called {page.partition('/')[0]}.")
    return max(fitting, key=len)


def _is_pointer(path: Path) -> bool:
    is_small = path.is_file() and not path.is_symlink() and path.stat().st_size < _LONGEST_POINTER
    return is_small and path.read_bytes().startswith(_POINTER)


if __name__ == "__main__":
    serve(tuple[str, str, str, str], _clone)
