"""Keys live in the system keyring, or in memory where there is none. They are never written by us."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

T = TypeVar("T")

_SERVICE = "Mindloft"
_UNLOCK_WAIT_S = 60.0


class Secrets:
    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    async def put(self, name: str, secret: str) -> bool:
        """Keep a secret, and return whether it will outlast this run."""
        self._known[name] = secret

        def store(backend: "KeyringBackend") -> bool:
            backend.set_password(_SERVICE, name, secret)
            return True

        return bool(await _with_keyring(store))

    @contextmanager
    def lending(self, secrets: Mapping[str, str]) -> Iterator[None]:
        """Know these for a moment, without storing them."""
        self._known |= secrets
        try:
            yield
        finally:
            for name in secrets:
                self._known.pop(name, None)

    async def get(self, name: str) -> str | None:
        if name not in self._known and (
            found := await _with_keyring(lambda k: k.get_password(_SERVICE, name))
        ):
            self._known[name] = found
        return self._known.get(name)

    async def delete(self, name: str) -> None:
        self._known.pop(name, None)
        await _with_keyring(lambda backend: backend.delete_password(_SERVICE, name))


def system_keyring() -> "KeyringBackend | None":
    """The best real keyring. Those that keep plain files rank below 1, and do not count."""
    import keyring

    chosen = keyring.get_keyring()
    backends: list[KeyringBackend] = getattr(chosen, "backends", [chosen])
    return next((backend for backend in backends if backend.priority >= 1), None)


async def _with_keyring(action: Callable[["KeyringBackend"], T]) -> T | None:
    """Return None if there is no keyring or it fails.

    An unlock prompt may never end, hence a daemon thread.
    """
    outcome: Future[T | None] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            backend = system_keyring()
            outcome.set_result(action(backend) if backend else None)
        except Exception:  # noqa: BLE001 - each backend lets its own platform's errors through
            outcome.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(outcome), _UNLOCK_WAIT_S)
    except TimeoutError:
        return None
