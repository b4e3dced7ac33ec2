"""Length-prefixed MessagePack: the wire format between our processes."""

import asyncio
from typing import BinaryIO

import msgspec

_LENGTH = 4


def pack(value: object) -> bytes:
    body = msgspec.msgpack.encode(value)
    return len(body).to_bytes(_LENGTH, "big") + body


async def receive(reader: asyncio.StreamReader) -> bytes | None:
    """Return the next frame's body, or None once the other side is gone."""
    try:
        return await reader.readexactly(int.from_bytes(await reader.readexactly(_LENGTH), "big"))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None


def read(stream: BinaryIO) -> bytes | None:
    """As ``receive``, for a worker, which has no event loop."""
    size = int.from_bytes(stream.read(_LENGTH), "big")
    body = stream.read(size)
    return body if size and len(body) == size else None
