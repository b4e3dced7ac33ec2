"""Searching a message that is too long to read, as a document is searched.

Nothing is stored, so this serves incognito chats too, and leaves no copy to be forgotten.
"""

import asyncio
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from mindloft.core.errors import DownloadError
from mindloft.core.events import Emit, Progress
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.memory.documents.search import Found
from mindloft.memory.documents.store import Document, Passage, split_passages
from mindloft.memory.index.jobs import Matches
from mindloft.memory.ranking import best_of_both
from mindloft.memory.relevance import LIKELY, chance
from mindloft.memory.scopes import of_chat
from mindloft.memory.terms import content_terms

NAME = "Pasted text"
_MESSAGE = "message:"
_MOST_EMBEDDED = 400
"""Passages, which is about 200,000 characters. Of more, those that share the most words are taken."""
_CANDIDATES = 8
"""By meaning, and as many by words."""


@dataclass(frozen=True)
class Paste:
    document: Document
    text: str

    @classmethod
    def of(cls, message_id: str, chat_id: str, text: str) -> "Paste":
        document = Document(
            _MESSAGE + message_id, "", NAME, of_chat(chat_id), None, chat_id, 0.0, state="ready", pages=1
        )
        return cls(document, text)


def is_paste(document_id: str) -> bool:
    return document_id.startswith(_MESSAGE)


def source_of(document_id: str) -> str:
    """What erasure knows a document's words by. A paste's belong to its message."""
    return document_id if is_paste(document_id) else f"document:{document_id}"


@dataclass(frozen=True)
class PasteSearch:
    encoders: Encoders

    async def search(self, pastes: Sequence[Paste], queries: list[str], emit: Emit) -> list[list[Found]]:
        """For each query, the best passages, best first. With no search model, words alone decide."""
        passages = await asyncio.to_thread(_passages, pastes)
        by_words = await asyncio.to_thread(_by_words, passages, queries)
        with suppress(DownloadError):
            await self.encoders.provide(DEFAULT_EMBEDDER, emit)
        if not passages or not self.encoders.has(DEFAULT_EMBEDDER):
            return [_unranked(passages, scores) for scores in by_words]
        emit(Progress("Searching the pasted text"))
        by_meaning = await self._by_meaning(passages, queries, by_words)
        rankings = []
        for query, meaning, words in zip(queries, by_meaning, by_words, strict=True):
            keys = best_of_both(Matches(meaning, words), _CANDIDATES, _CANDIDATES)
            candidates = [passages[key] for key in keys]
            judged = map(chance, await self.encoders.judge(query, [passage.text for passage in candidates]))
            rankings.append(sorted(map(Found, candidates, judged), key=lambda found: -found.relevance))
        return rankings

    async def _by_meaning(
        self, passages: list[Passage], queries: list[str], by_words: list[dict[int, float]]
    ) -> list[dict[int, float]]:
        import numpy as np

        keys = sorted(range(len(passages)), key=lambda key: -max(scores.get(key, 0) for scores in by_words))
        keys = keys[:_MOST_EMBEDDED]
        texts = [*queries, *(passages[key].text for key in keys)]
        embedded = await self.encoders.embed(self.encoders.profile.comparer, texts)
        vectors = np.frombuffer(embedded, np.float32).reshape(len(texts), -1)
        cosines = vectors[: len(queries)] @ vectors[len(queries) :].T
        return [dict(zip(keys, row, strict=True)) for row in cosines.tolist()]


def _passages(pastes: Sequence[Paste]) -> list[Passage]:
    """Each has its position as its key. One that is repeated is taken once."""
    owners = {text: paste.document for paste in pastes for text in split_passages(paste.text)}
    return [Passage(key, document, 1, text) for key, (text, document) in enumerate(owners.items())]


def _by_words(passages: list[Passage], queries: list[str]) -> list[dict[int, float]]:
    """For each query, the share of its words that each passage has, with rare words counting for more."""
    held = [content_terms(passage.text) for passage in passages]
    counts = Counter(word for words in held for word in words)
    rankings = []
    for query in queries:
        weights = {word: math.log(1 + len(held) / max(counts[word], 1)) for word in content_terms(query)}
        total = sum(weights.values())
        shares = {}
        for key, words in enumerate(held):
            if shared := words & weights.keys():
                shares[key] = sum(weights[word] for word in shared) / total
        rankings.append(shares)
    return rankings


def _unranked(passages: list[Passage], shares: dict[int, float]) -> list[Found]:
    """Words alone never make a passage sure: one that has them all is only likely."""
    keys = sorted(shares, key=lambda key: -shares[key])[:_CANDIDATES]
    return [Found(passages[key], LIKELY * shares[key]) for key in keys]
