"""Finding memories: vectors and full text, then the reranker, then recency and importance."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindloft.core.events import Emit, Score
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.memory.index.index import Index
from mindloft.memory.index.jobs import Matches
from mindloft.memory.memories import Memories, Memory
from mindloft.memory.periods import Period
from mindloft.memory.ranking import best_of_both, fuse
from mindloft.memory.relevance import FAINT, LIKELY, PLAUSIBLE, chance, is_near, log_odds

_MATCHES = 100
_SEARCH_CANDIDATES, _TURN_CANDIDATES, _BY_WORDS = 24, 16, 4
_FROM_PREVIOUS, _FROM_NEXT = 0.4, 0.25
"""In talk, the answer often follows the line that names the subject, so neighbours share scores."""
_CONTEXT_CHARACTERS = 200
_RECENCY_WEIGHT = _IMPORTANCE_WEIGHT = 0.1
_HALF_LIFE_S = 90 * 86400
_MOST_RECALLED = 6
_DOUBTFUL_FLOORS = (0.0, FAINT, FAINT)
_MOST_OF_A_PERIOD = 40


@dataclass(frozen=True)
class Recalled:
    memory: Memory
    relevance: float

    @property
    def is_plausible(self) -> bool:
        """Worth listing for a search, though perhaps not worth a place in a Thought."""
        return self.relevance > PLAUSIBLE

    @property
    def is_doubtful(self) -> bool:
        """What is always in mind has a relevance of 0, and is not in doubt."""
        return 0 < self.relevance < LIKELY

    @property
    def recency(self) -> float:
        return float(0.5 ** (max(time.time() - self.memory.at, 0) / _HALF_LIFE_S))

    @property
    def total(self) -> float:
        bonus = _RECENCY_WEIGHT * self.recency + _IMPORTANCE_WEIGHT * self.memory.importance
        return chance(log_odds(self.relevance) + bonus)

    @property
    def score(self) -> Score:
        rounded = (round(value, 3) for value in (self.total, self.relevance, self.recency))
        total, relevance, recency = rounded
        return Score(f"memory:{self.memory.id}", total, relevance, recency, self.memory.importance)


def best_first(found: Sequence[Recalled]) -> list[Recalled]:
    return sorted(found, key=lambda hit: -hit.total)


class Recall:
    def __init__(self, memories: Memories, index: Index, encoders: Encoders) -> None:
        self._memories = memories
        self._index = index
        self._encoders = encoders

    async def search(self, query: str, count: int, scopes: list[str] | None, emit: Emit) -> list[Recalled]:
        """The ``count`` best, however weak.

        A superseded fact is listed, but after the one that replaced it.
        """
        found = await self._rank(query, scopes, max(_SEARCH_CANDIDATES, count), emit)
        return (await self._with_successors(found, scopes))[:count]

    async def relevant(
        self, query: str, scopes: list[str], chat_id: str, emit: Emit, *, expected: bool = False
    ) -> list[Recalled]:
        """What is worth putting in a Thought, best first. Often nothing.

        Where a memory is ``expected`` to matter, a few doubtful ones are given too: no small encoder is sure
        that an allergy to shellfish bears on scampi, but the chat model is.
        """
        ranked = await self._rank(query, scopes, _TURN_CANDIDATES, emit)
        ranked = [hit for hit in ranked if hit.memory.chat_id != chat_id]
        current: dict[str, Recalled] = {}
        for hit in await self._with_successors(ranked, scopes):
            if not hit.memory.superseded_by:
                current.setdefault(hit.memory.topic or hit.memory.text, hit)
        found = list(current.values())
        floors = [*(_DOUBTFUL_FLOORS if expected else ()), *[LIKELY] * _MOST_RECALLED][:_MOST_RECALLED]
        return [
            hit
            for hit, floor in zip(found, floors, strict=False)
            if hit.relevance > floor and is_near(hit.relevance, found[0].relevance)
        ]

    async def talk_in(
        self, period: Period, query: str, scopes: list[str], chat_id: str, emit: Emit
    ) -> list[Recalled]:
        """The exchanges of other chats in that time, those that bear most on the query."""
        episodes = await self._memories.between("episode", period.timestamps, scopes, _MOST_OF_A_PERIOD)
        if not (others := [episode for episode in episodes if episode.chat_id != chat_id]):
            return []
        await self._encoders.provide(self._index.embedder, emit)
        return (await self._judge(query, others))[:_MOST_RECALLED]

    async def _judge(self, query: str, memories: Sequence[Memory]) -> list[Recalled]:
        judged = await self._encoders.judge(query, [memory.searchable for memory in memories])
        return best_first(list(map(Recalled, memories, map(chance, judged))))

    async def _rank(self, query: str, scopes: list[str] | None, count: int, emit: Emit) -> list[Recalled]:
        """A few memories are separate facts. Hundreds are more often the lines of conversations."""
        if not query.strip() or not await self._memories.any():
            return []
        matches = await self._index.search(self._memories, query, scopes, max(_MATCHES, count), emit)
        if len(matches.by_meaning) >= _MATCHES:
            return await self._rank_in_context(query, matches, count)
        candidates = await self._memories.in_context(best_of_both(matches, count, _BY_WORDS))
        return await self._judge(query, [memory for _, memory, _ in candidates.values()])

    async def _rank_in_context(self, query: str, matches: Matches, count: int) -> list[Recalled]:
        fused = fuse(matches)
        shares = dict(fused)
        for key, (before, _, after) in (await self._memories.in_context(list(fused))).items():
            for neighbour, share in ((after, _FROM_PREVIOUS), (before, _FROM_NEXT)):
                if neighbour:
                    shares[neighbour.key] = shares.get(neighbour.key, 0) + share * fused[key]
        keys = sorted(shares, key=lambda key: -shares[key])[:count]
        candidates = list((await self._memories.in_context(keys)).values())
        texts = [
            f"{before.text[-_CONTEXT_CHARACTERS:]}\n{memory.searchable}" if before else memory.searchable
            for before, memory, _ in candidates
        ]
        logits = await self._encoders.rerank(query, texts)
        # The index's order stands in for each line's cosine, which mostly measures who is speaking.
        cosine, top = max(matches.by_meaning.values()), shares[keys[0]]
        found = []
        for (_, memory, _), logit in zip(candidates, logits, strict=True):
            judged = self._encoders.profile.log_odds(logit, cosine)
            found.append(Recalled(memory, chance(judged + shares[memory.key] - top)))
        return best_first(found)

    async def _with_successors(self, found: list[Recalled], scopes: list[str] | None) -> list[Recalled]:
        """Put the fact that now stands ahead of any older one that matched, as relevant as it."""
        ordered: dict[str, Recalled] = {}
        for hit in found:
            is_dated = hit.memory.topic or hit.memory.superseded_by
            if is_dated and (newest := await self._memories.newest_for(hit.memory, scopes)):
                ordered.setdefault(newest.id, replace(hit, memory=newest))
            ordered.setdefault(hit.memory.id, hit)
        return list(ordered.values())
