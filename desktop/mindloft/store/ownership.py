"""One process owns a data folder. Others reach it over a private socket, or wait their turn."""

import asyncio
import hmac
import secrets
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from mindloft.core.folders import make_private_folder
from mindloft.core.locks import FileLock

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

_POLL_S = 0.1
_PATIENCE_S = 1.0


class _Door(msgspec.Struct):
    """How to reach the owner: a socket's path, or on Windows a loopback port."""

    address: str | int
    token: str


class Ownership:
    """The lock on a data folder. The system releases it if the process dies."""

    def __init__(self, home: Path) -> None:
        self._lock = FileLock(make_private_folder(home) / "owner.lock")
        self._door_file = home / "owner.json"

    def claim(self, on_wait: Callable[[], None]) -> socket.socket | None:
        """Return None once we own the folder, or a connection to an owner that takes commands."""
        tell_at: float | None = time.monotonic() + _PATIENCE_S
        while True:
            if self._lock.acquire():
                self._door_file.unlink(missing_ok=True)
                return None
            if connection := self._knock():
                return connection
            if tell_at and time.monotonic() > tell_at:
                tell_at = None
                on_wait()
            time.sleep(_POLL_S)

    def release(self) -> None:
        self._lock.release()

    @asynccontextmanager
    async def serving(self, handle: Handler) -> AsyncIterator[None]:
        """Take connections from this user's other Mindloft processes."""
        token = secrets.token_hex(16)
        guests: set[asyncio.Task[None]] = set()

        async def admit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            try:
                if hmac.compare_digest(await reader.readexactly(len(token)), token.encode()):
                    writer.write(b"+")
                    await handle(reader, writer)
            except (asyncio.IncompleteReadError, ConnectionError):
                pass
            finally:
                writer.close()

        def welcome(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            guest = asyncio.create_task(admit(reader, writer))
            guests.add(guest)
            guest.add_done_callback(guests.discard)

        folder = Path(tempfile.mkdtemp(prefix="mindloft-"))  # Private, and short enough for a socket's path.
        address: str | int
        if sys.platform == "win32":
            server = await asyncio.start_server(welcome, "127.0.0.1", 0)
            address = server.sockets[0].getsockname()[1]
        else:
            address = str(folder / "socket")
            server = await asyncio.start_unix_server(welcome, address)
            Path(address).chmod(0o600)
        try:
            self._door_file.touch(mode=0o600)
            self._door_file.write_bytes(msgspec.json.encode(_Door(address, token)))
            yield
        finally:
            self._door_file.unlink(missing_ok=True)
            server.close()
            for guest in guests:
                guest.cancel()
            await asyncio.gather(*guests, return_exceptions=True)
            shutil.rmtree(folder, ignore_errors=True)

    def _knock(self) -> socket.socket | None:
        try:
            door = msgspec.json.decode(self._door_file.read_bytes(), type=_Door)
        except (OSError, msgspec.DecodeError):
            return None
        connection = socket.socket(socket.AF_INET if isinstance(door.address, int) else socket.AF_UNIX)
        try:
            connection.connect(("127.0.0.1", door.address) if isinstance(door.address, int) else door.address)
            connection.sendall(door.token.encode())
            if connection.recv(1) == b"+":
                return connection
        except OSError:
            pass  # The owner is leaving; its lock will be free in a moment.
        connection.close()
        return None
