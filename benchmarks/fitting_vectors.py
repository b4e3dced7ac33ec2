"""The embeddings of the rows, kept on disk so that fitting again is quick."""

import asyncio
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from mindloft.core.events import ignore
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import MULTILINGUAL
from mindloft.workspace.routing.intents import spoken

_BATCH = 512


def embeddings(texts: Iterable[str], models: Path, cache: Path) -> dict[str, bytes]:
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache, timeout=60)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
        known = {text for (text,) in database.execute("SELECT text FROM vectors")}
        missing = sorted(set(texts) - known, key=lambda text: (len(text), text))
        asyncio.run(_embed(missing, Encoders(models), database))
        return dict(database.execute("SELECT text, vector FROM vectors"))


async def _embed(texts: list[str], encoders: Encoders, database: sqlite3.Connection) -> None:
    try:
        await encoders.provide_multilingual(ignore)
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            joined = await encoders.embed(MULTILINGUAL, [spoken(text) for text in batch])
            size = len(joined) // len(batch)
            vectors = [joined[offset : offset + size] for offset in range(0, len(joined), size)]
            with database:
                database.executemany("REPLACE INTO vectors VALUES (?, ?)", zip(batch, vectors, strict=True))
    finally:
        await encoders.close()
