"""Finding the passages that bear on a question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean

from mindloft.core.events import Emit, Score
from mindloft.core.media import spell_place
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.memory.documents.store import Documents, Passage
from mindloft.memory.index.index import Index
from mindloft.memory.ranking import best_of_both
from mindloft.memory.relevance import chance, is_near, log_odds
from mindloft.memory.words import sentence_spans

_BY_MEANING, _BY_WORDS = 10, 4
_MOST_SENTENCES = 12
_PASSAGE_SHARE = 0.25
"""A sentence that leans on its neighbours for its subject gets this much of its score from its passage."""
_MOST_CHARACTERS, _OPENING_CHARACTERS = 720, 160


@dataclass(frozen=True)
class Found:
    passage: Passage
    relevance: float

    @property
    def score(self) -> Score:
        near, document = round(self.relevance, 3), self.passage.document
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
    relevance: float
    opening: str = ""
    """The start of its document, to be read before it."""


@dataclass(frozen=True)
class _Sentence:
    found: Found
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.found.passage.text[self.start : self.end]


class DocumentSearch:
    def __init__(self, documents: Documents, index: Index, encoders: Encoders) -> None:
        self._documents = documents
        self._index = index
        self._encoders = encoders

    async def search(self, query: str, scopes: list[str], count: int, emit: Emit) -> list[Found]:
        """The ``count`` best passages, however weak."""
        return await self.search_with([query], scopes, count, emit)

    async def search_with(
        self, wordings: Sequence[str], scopes: list[str], count: int, emit: Emit
    ) -> list[Found]:
        """The same, for one question in several wordings."""
        wanted, keys = max(_BY_MEANING, count), []
        for query in filter(str.strip, wordings):
            matches = await self._index.search(self._documents, query, scopes, wanted, emit)
            keys += best_of_both(matches, wanted, max(_BY_WORDS, count // 2))
        passages = await self._documents.passages(keys)
        judged = await self._judge(wordings, [passage.searchable for passage in passages])
        return sorted(map(Found, passages, map(chance, judged)), key=lambda found: -found.relevance)[:count]

    async def _judge(self, wordings: Sequence[str], texts: list[str]) -> list[float]:
        by_wording = [await self._encoders.judge(query, texts) for query in wordings]
        return [fmean(judged) for judged in zip(*by_wording, strict=True)]

    async def index_whole(self, document_ids: Sequence[str], emit: Emit) -> None:
        await self._index.catch_up(self._documents, emit, only=await self._documents.keys(document_ids))

    async def condense(self, wordings: Sequence[str], found: Sequence[Found]) -> list[Excerpt]:
        """The sentences that rank near the best, and with the room that is left, those around the best.

        A small model reads less this way, and is less often led astray. The best sentence's excerpt is first.
        """
        lines = [
            _Sentence(match, *span)
            for match in found
            for span in islice(sentence_spans(match.passage.text), _MOST_SENTENCES)
        ]
        texts = [replace(line.found.passage, text=line.text).searchable for line in lines]
        scores = {
            line: chance(own + _PASSAGE_SHARE * (log_odds(line.found.relevance) - own))
            for line, own in zip(lines, await self._judge(wordings, texts), strict=True)
        }
        ranked = sorted(lines, key=lambda line: -scores[line])
        best = ranked[0]
        near = [line for line in ranked if is_near(scores[line], scores[best])]
        around = [line for line in lines if line.found is best.found]
        around.sort(key=lambda line: abs(line.start - best.start))
        kept: dict[int, list[_Sentence]] = {}
        room = _MOST_CHARACTERS
        for line in dict.fromkeys([*near, *around]):
            if room > 0:
                kept.setdefault(line.found.passage.key, []).append(line)
                room -= len(line.text)
        excerpts = [_excerpt(own, scores[own[0]]) for own in kept.values()]
        return [await self._introduced(excerpts[0], excerpts), *excerpts[1:]]

    async def _introduced(self, excerpt: Excerpt, shown: Sequence[Excerpt]) -> Excerpt:
        """A document's title and first line often say whom or what the rest is about."""
        (first,) = await self._documents.pages(excerpt.passage.document.id, 1) or [""]
        opening = [line for line in first[:_OPENING_CHARACTERS].split("\n")[:-1] if line.strip()][:2]
        lacking = [line for line in opening if not any(line.strip() in other.text for other in shown)]
        return replace(excerpt, opening="\n".join(lacking))


def _excerpt(best_first: list[_Sentence], relevance: float) -> Excerpt:
    best = best_first[0]
    text = "\n".join(line.text for line in sorted(best_first, key=lambda line: line.start))
    return Excerpt(best.found.passage, text, best.text, max(relevance, best.found.relevance))
