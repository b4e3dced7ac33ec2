"""Finding the passages that bear on a question."""

from dataclasses import dataclass

from mindloft.core.events import Emit, Score
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.memory.documents.store import Documents, Passage
from mindloft.memory.index.index import Index
from mindloft.memory.ranking import fuse, relevance

_MATCHES = 60
_CANDIDATES = 16


@dataclass(frozen=True)
class Found:
    passage: Passage
    logit: float

    @property
    def score(self) -> Score:
        near, document = round(relevance(self.logit), 3), self.passage.document
        return Score(f"document:{document.id}", near, near, label=f"{document.name}, p. {self.passage.page}")


class DocumentSearch:
    def __init__(self, documents: Documents, index: Index, encoders: Encoders) -> None:
        self._documents = documents
        self._index = index
        self._encoders = encoders

    async def search(self, query: str, scopes: list[str], count: int, emit: Emit) -> list[Found]:
        """The ``count`` best passages, however weak."""
        if not query.strip():
            return []
        matches = await self._index.search(self._documents, query, scopes, max(_MATCHES, count), emit)
        passages = await self._documents.passages(list(fuse(matches))[: max(_CANDIDATES, count)])
        logits = await self._encoders.rerank(query, [each.searchable for each in passages])
        return sorted(map(Found, passages, logits), key=lambda each: -each.logit)[:count]
