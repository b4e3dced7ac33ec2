"""Finding tools by meaning, so that a prompt holds a few however many are installed."""

import hashlib
import math
import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from mindloft.core.calls import ToolSpec
from mindloft.core.events import Emit, Progress
from mindloft.core.schemas import properties
from mindloft.core.tools import Tool
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.memory.words import content_words
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list

_WORDS_WEIGHT = 0.3
_BATCH = 64


@dataclass(frozen=True)
class Match:
    name: str
    score: float
    """The cosine, plus a share for the message's rarer words that the tool has too."""


def _wording(spec: ToolSpec | Tool) -> str:
    def spaced(name: str) -> str:
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_.-]+", " ", name).lower()

    about = f"{spec.description} {spec.examples}".strip() if isinstance(spec, Tool) else spec.description
    return f"{spaced(spec.name)}: {about} ({', '.join(map(spaced, list(properties(spec.parameters))[:8]))})"


@lru_cache(4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(content_words(text))


class Finder(Repository):
    def __init__(self, database: Database, encoders: Encoders) -> None:
        super().__init__(database)
        self._encoders = encoders
        self._vectors: dict[str, bytes] = {}

    async def rank(
        self, query: str, specs: Sequence[ToolSpec | Tool], emit: Emit, *, keep: bool = True
    ) -> list[Match]:
        """Best first. Until the embedder has been downloaded, words alone decide.

        ``keep`` stores the tools' vectors, which suits installed tools and not a client's.
        """
        texts = [_wording(each) for each in specs]
        scores = _shared_words(query, texts)
        if specs and self._encoders.ready:
            import numpy as np

            vectors = np.frombuffer(await self._embed(texts, emit, keep), np.float32).reshape(len(texts), -1)
            cosines = vectors @ np.frombuffer(
                await self._encoders.embed(DEFAULT_EMBEDDER, [query]), np.float32
            )
            scores = [
                float(cosine) + _WORDS_WEIGHT * share for cosine, share in zip(cosines, scores, strict=True)
            ]
        return sorted(map(Match, (each.name for each in specs), scores), key=lambda each: -each.score)

    async def _embed(self, texts: list[str], emit: Emit, keep: bool) -> bytes:
        keys = {hashlib.sha256(each.encode()).hexdigest(): each for each in texts}
        if unknown := [key for key in keys if key not in self._vectors]:
            self._vectors |= await self._stored(unknown)
        unknown = [key for key in unknown if key not in self._vectors]
        for start in range(0, len(unknown), _BATCH):
            emit(Progress("Indexing the tools", start / len(unknown) if start else None))
            batch = unknown[start : start + _BATCH]
            data = await self._encoders.embed(DEFAULT_EMBEDDER, [keys[key] for key in batch])
            size = len(data) // len(batch)
            fresh = {key: data[n * size : (n + 1) * size] for n, key in enumerate(batch)}
            self._vectors |= fresh
            if keep:
                await self._store(fresh)
        by_text = {text: self._vectors[key] for key, text in keys.items()}
        return b"".join(by_text[each] for each in texts)

    @transaction
    def _stored(self, db: sqlite3.Connection, keys: list[str]) -> dict[str, bytes]:
        return dict(
            db.execute(f"SELECT digest, vector FROM tool_vectors WHERE digest {IN_LIST}", (as_list(keys),))
        )

    @transaction
    def _store(self, db: sqlite3.Connection, vectors: dict[str, bytes]) -> None:
        db.executemany("REPLACE INTO tool_vectors VALUES (?, ?)", vectors.items())


def _shared_words(query: str, texts: list[str]) -> list[float]:
    """For each text, the share of the query's words that it has, with rare words counting for more."""
    asked = {word for word in content_words(query) if not word.isdigit()}
    found = [_words(each) & asked for each in texts]
    counts = Counter(word for each in found for word in each)
    weights = {word: math.log(2 + len(texts) / max(counts[word], 1)) for word in asked}
    return [sum(weights[word] for word in each) / (sum(weights.values()) or 1) for each in found]
