"""Length-prefixed MessagePack: the wire format between our processes."""

import asyncio
from typing import BinaryIO

import msgspec

_LENGTH = 4
_MOST_AT_ONCE = 1 << 20


def pack(value: object) -> bytes:
    body = msgspec.msgpack.encode(value)
    return len(body).to_bytes(_LENGTH, "big") + body


class Receiver:
    """A wait that is cancelled loses nothing, even in the middle of a frame."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader = reader
        self._held = bytearray()

    async def receive(self) -> bytes | None:
        """Return the next frame's body, or None once the other side is gone."""
        while len(self._held) < (end := _LENGTH + int.from_bytes(self._held[:_LENGTH], "big")):
            try:
                more = await self._reader.read(_MOST_AT_ONCE)
            except ConnectionError:
                return None
            if not more:
                return None
            self._held += more
        body = bytes(self._held[_LENGTH:end])
        del self._held[:end]
        return body


def read(stream: BinaryIO) -> bytes | None:
    """As ``Receiver``, for a worker, which has no event loop."""
    size = int.from_bytes(stream.read(_LENGTH), "big")
    body = stream.read(size)
    return body if size and len(body) == size else None
