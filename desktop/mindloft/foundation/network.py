"""The one way out: every connection is admitted and logged here, and every HTTP client is made here."""

import asyncio
import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import Enum
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mindloft import __version__
from mindloft.core.errors import DownloadError, InputError, ModelUnavailableError, StorageError, ToolError
from mindloft.store.connections import OFFLINE, Connections
from mindloft.store.settings import Settings

if TYPE_CHECKING:
    import httpx2


_guards: list[tuple[Settings, Connections]] = []
"""The switch is the whole process's, and one process owns one data folder."""
_incognito = ContextVar("incognito", default=False)


class Purpose(Enum):
    """Each has its words for the log, and the error that its callers expect."""

    CALENDAR = ("your calendar", ToolError)
    DOWNLOAD = ("a download", DownloadError)
    GAMES = ("your chess games", DownloadError)
    MODEL = ("a model on a server", ModelUnavailableError)
    TOOL = ("a tool", ToolError)


@contextmanager
def guarded(settings: Settings, log: Connections) -> Iterator[None]:
    _guards.append((settings, log))
    try:
        yield
    finally:
        _guards.remove((settings, log))


@contextmanager
def logged_for(*, private: bool) -> Iterator[None]:
    """Say whether the connections made here, and by tasks started here, are an incognito chat's."""
    token = _incognito.set(private)
    try:
        yield
    finally:
        _incognito.reset(token)


def is_forbidden() -> bool:
    return any(settings.get(OFFLINE) for settings, _ in _guards)


async def admit(host: str, purpose: Purpose, *, exempt: bool = False) -> None:
    """Call this before connecting. Raises if network use is forbidden."""
    (words, error), allowed = purpose.value, exempt or not is_forbidden()
    for _, log in _guards:
        if _incognito.get():
            log.note_unsaved(host, words, allowed)
        else:
            with suppress(StorageError):
                await log.note(host, words, allowed)
    if not allowed:
        raise error(
            f"Network use is switched off, so {host} was not contacted. "
            "Allow it in Settings, under Your data, or with: mindloft offline off"
        )


def host_and_port(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


async def open_client(
    url: str,
    purpose: Purpose,
    key: str | None,
    read_s: float,
    *,
    redirects: bool = False,
    local: bool = False,
) -> "httpx2.AsyncClient":
    """A client for ``url``. On loopback it ignores proxy settings.

    ``local`` says that it is for a model which runs on this computer, and so is no network use.
    """
    await admit(host_and_port(url), purpose, exempt=local)
    # The import and the certificates would stall the window.
    return await asyncio.to_thread(
        new_client, url, purpose, key, read_s, redirects=redirects, local=local, is_admitted=True
    )


def new_client(
    url: str,
    purpose: Purpose,
    key: str | None,
    read_s: float,
    *,
    redirects: bool = False,
    local: bool = False,
    is_admitted: bool = False,
) -> "httpx2.AsyncClient":
    """It admits each host as it comes to it."""
    import httpx2

    admitted = {host_and_port(url)} if is_admitted else set()

    async def before(request: "httpx2.Request") -> None:
        if (host := host_and_port(str(request.url))) not in admitted or (is_forbidden() and not local):
            await admit(host, purpose, exempt=local)
            admitted.add(host)

    headers = {"User-Agent": f"mindloft/{__version__}"} | ({"Authorization": f"Bearer {key}"} if key else {})
    try:
        return httpx2.AsyncClient(
            headers=headers,
            timeout=httpx2.Timeout(read_s, connect=10),
            trust_env=not is_loopback(url),
            follow_redirects=redirects,
            event_hooks={"request": [before]},
        )
    except (ImportError, ValueError) as error:
        raise InputError(
            "The proxy settings name a proxy that Mindloft cannot use; use an HTTP one."
        ) from error
