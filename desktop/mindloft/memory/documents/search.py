"""Finding the passages that bear on a question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindloft.core.events import Emit, Score
from mindloft.core.media import spell_place
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.memory.documents.store import Documents, Passage
from mindloft.memory.index.index import Index
from mindloft.memory.ranking import fuse, relevance
from mindloft.memory.words import sentences

_MATCHES = 60
_CANDIDATES = 16
_MOST_SENTENCES = 12
_MOST_BESIDES = 4
_NEAR_THE_BEST = 7.0


@dataclass(frozen=True)
class Found:
    passage: Passage
    logit: float

    @property
    def score(self) -> Score:
        near, document = round(relevance(self.logit), 3), self.passage.document
        return Score(
            f"document:{document.id}", near, near, label=spell_place(document.name, self.passage.page)
        )


@dataclass(frozen=True)
class Excerpt:
    passage: Passage
    text: str
    """The part of it that is worth a model's time."""
    best: str
    """The sentence that bears most on the question."""
    logit: float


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

    async def index_whole(self, document_ids: Sequence[str], emit: Emit) -> None:
        await self._index.catch_up(self._documents, emit, only=await self._documents.keys(document_ids))

    async def condense(self, query: str, found: Sequence[Found]) -> list[Excerpt]:
        """The best passage whole, and of the others only the sentences that rank well by themselves.

        A small model reads less this way, and is less often led astray. The best sentence's excerpt is first.
        """
        lines = [(each, line) for each in found for line in sentences(each.passage.text)[:_MOST_SENTENCES]]
        logits = await self._encoders.rerank(
            query, [replace(each.passage, text=line).searchable for each, line in lines]
        )
        # A sentence that leans on its neighbours for its subject gets credit from its passage.
        scores = [logit + each.logit / 2 for (each, _), logit in zip(lines, logits, strict=True)]
        ranked = sorted(range(len(lines)), key=lambda number: -scores[number])
        besides = [
            n
            for n in ranked
            if lines[n][0] is not found[0] and scores[n] > scores[ranked[0]] - _NEAR_THE_BEST
        ]
        kept = besides[:_MOST_BESIDES]
        excerpts: dict[int, Excerpt] = {}
        for number in ranked:
            each, line = lines[number]
            if each.passage.key not in excerpts and (each is found[0] or number in kept):
                part = " ".join(lines[n][1] for n in sorted(kept) if lines[n][0] is each)
                excerpts[each.passage.key] = Excerpt(
                    each.passage, part or each.passage.text, line, each.logit
                )
        return list(excerpts.values())
