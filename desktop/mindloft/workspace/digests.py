"""Digests of the granted files that a call names, by which to tell later whether any has changed."""

import asyncio
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from mindloft.core.calls import Arguments
from mindloft.core.errors import ToolError
from mindloft.core.tools import RunContext, Tool
from mindloft.specialists.builtin.places import Places

_LONGEST_NAME = 4096
MOST_BYTES_READ = 64_000_000
"""For one name. Larger files are known by their size and date instead."""


async def file_digests(
    tool: Tool, arguments: Arguments, places: Places, context: RunContext
) -> dict[str, str]:
    """By the names in the arguments. A name may be a folder or a glob; one that fits no file is left out."""

    def read() -> dict[str, str]:
        digests = {}
        for name in _names(tool, arguments):
            try:
                digests[name] = _digest(places.files(name, context))
            except (ToolError, OSError):
                continue
        return digests

    return await asyncio.to_thread(read) if context.folders else {}


def _names(tool: Tool, arguments: Arguments) -> Iterator[str]:
    for parameter, value in arguments.items():
        if parameter in tool.composed:
            continue
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and len(text) <= _LONGEST_NAME:
                yield text


def _digest(paths: list[Path]) -> str:
    facts = {path: path.stat() for path in sorted(paths)}
    small = sum(fact.st_size for fact in facts.values()) <= MOST_BYTES_READ
    whole = hashlib.sha256()
    for path, fact in facts.items():
        whole.update(os.fsencode(path) + f"\0{fact.st_size}\0".encode())
        whole.update(path.read_bytes() if small else f"{fact.st_mtime_ns}\0".encode())
    return whole.hexdigest()
