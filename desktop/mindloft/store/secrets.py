"""Keys live in the system keyring, or in memory where there is none. They are never written by us."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from mindloft.core.errors import MindloftError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

T = TypeVar("T")

_SERVICE = "Mindloft"
_UNLOCK_WAIT_S = 60.0
_LOCKED = "The system keyring is locked. Unlock it, and try again."


class KeyringError(MindloftError):
    """There is a keyring, but it is locked or does not answer. What it holds is unknown."""


class Secrets:
    """Reading, keeping and deleting raise KeyringError, and then change nothing."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    async def put(self, name: str, secret: str) -> bool:
        """Keep a secret, and return whether it will outlast this run."""

        def store(backend: "KeyringBackend") -> bool:
            backend.set_password(_SERVICE, name, secret)
            return True

        stored = await _with_keyring(store)
        self._known[name] = secret
        return bool(stored)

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

    async def delete(self, name: str) -> bool:
        """Return whether the keyring held it."""

        def remove(backend: "KeyringBackend") -> bool:
            if backend.get_password(_SERVICE, name) is None:
                return False
            backend.delete_password(_SERVICE, name)
            return True

        removed = await _with_keyring(remove)
        self._known.pop(name, None)
        return bool(removed)


def system_keyring() -> "KeyringBackend | None":
    """The best real keyring. Those that keep plain files rank below 1, and do not count."""
    import keyring

    chosen = keyring.get_keyring()
    backends: list[KeyringBackend] = getattr(chosen, "backends", [chosen])
    return next((backend for backend in backends if backend.priority >= 1), None)


async def _with_keyring(action: Callable[["KeyringBackend"], T]) -> T | None:
    """Return None if there is no keyring.

    An unlock prompt may never end, hence a daemon thread.
    """
    outcome: Future[T | None] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            backend = system_keyring()
            outcome.set_result(action(backend) if backend else None)
        except Exception as error:  # noqa: BLE001 - each backend lets its own platform's errors through
            outcome.set_exception(_failure(error))

    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(outcome), _UNLOCK_WAIT_S)
    except TimeoutError:
        raise KeyringError(_LOCKED) from None


def _failure(error: Exception) -> KeyringError:
    """The backend's own message is left out, since it may quote the secret."""
    from keyring.errors import KeyringLocked

    if isinstance(error, KeyringLocked):
        return KeyringError(_LOCKED)
    return KeyringError(
        f"The system keyring is locked or cannot be reached ({type(error).__name__}). "
        "Unlock or start it, and try again."
    )
