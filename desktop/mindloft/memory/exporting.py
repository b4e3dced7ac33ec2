"""Memories and records as JSON."""

from pathlib import Path

import msgspec

from mindloft.core.clock import local_iso
from mindloft.core.folders import writing
from mindloft.memory.memories import Memories, Memory
from mindloft.memory.tables.store import Tables


def describe(memory: Memory) -> dict[str, object]:
    owner_kind, _, owner = memory.scope.partition(":")
    return {
        "id": memory.id,
        "text": memory.text,
        "kind": memory.kind,
        "at": local_iso(memory.at),
        "source": memory.source,
        "agent": owner if owner_kind == "agent" else None,
        "project": owner if owner_kind == "project" else None,
        "pinned": memory.pinned,
        "superseded_by": memory.superseded_by,
    }


async def export_memories(memories: Memories, tables: Tables, path: Path | None) -> dict[str, object]:
    data = {
        "format": "mindloft-memory",
        "version": 1,
        "memories": [describe(each) for each in await memories.listed()],
        "records": [each.table for each in await tables.records()],
    }
    if path:
        with writing(path) as file:
            file.write(msgspec.json.format(msgspec.json.encode(data)).decode() + "\n")
    return data
