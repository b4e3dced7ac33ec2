"""Finding memories: vectors and full text, then the reranker, then recency and importance."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from mindloft.core.events import Emit, Score
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.memory.index.index import Index
from mindloft.memory.memories import Memories, Memory, is_first_person
from mindloft.memory.periods import Period, find_period
from mindloft.memory.ranking import fuse, relevance

_MATCHES = 100
_SEARCH_CANDIDATES, _TURN_CANDIDATES = 30, 12
_FROM_PREVIOUS, _FROM_NEXT = 0.4, 0.25
"""In talk, the answer often follows the line that names the subject, so neighbours share scores."""
_RECENCY_WEIGHT = _IMPORTANCE_WEIGHT = 0.03
_HALF_LIFE_S = 90 * 86400
_RELEVANT_LOGIT, _PLAUSIBLE_LOGIT = -5.0, -7.0
_PERSONAL_COSINE = 0.3
"""The reranker misses that "I am vegetarian" bears on "suggest me a dinner"; the vectors catch it."""
_MOST_RECALLED = 6
_ABOUT_TALK = re.compile(
    r"\b(we|our|i|you)\b.*\b(talk|discuss|decid|decision|agree|sa(y|id)|t(ell|old)|ask|chat|mention"
    r"|convers|speak|spoke|plan)",
    re.IGNORECASE,
)
_ABOUT_ME = re.compile(r"\b(know|remember|tell me)\b.{0,20}\babout (me|myself)\b|\bwho am i\b", re.IGNORECASE)


@dataclass(frozen=True)
class Recalled:
    memory: Memory
    logit: float
    cosine: float = 0.0

    @property
    def is_plausible(self) -> bool:
        """Worth listing for a search, though perhaps not worth a place in a Thought."""
        return self.logit > _PLAUSIBLE_LOGIT or self.cosine > _PERSONAL_COSINE

    @property
    def score(self) -> Score:
        near, memory = relevance(self.logit), self.memory
        recency = 0.5 ** (max(time.time() - memory.at, 0) / _HALF_LIFE_S)
        total = near + _RECENCY_WEIGHT * recency + _IMPORTANCE_WEIGHT * memory.importance
        return Score(
            f"memory:{memory.id}", round(total, 3), round(near, 3), round(recency, 3), memory.importance
        )


def asked_period(text: str) -> Period | None:
    """The time that a question about past conversations refers to."""
    asking = "?" in text or re.match(r"(what|remind|summar|recap)", text, re.IGNORECASE)
    return find_period(text, date.today()) if asking and _ABOUT_TALK.search(text) else None


class Recall:
    def __init__(self, memories: Memories, index: Index, encoders: Encoders) -> None:
        self._memories = memories
        self._index = index
        self._encoders = encoders

    async def search(self, query: str, count: int, scopes: list[str] | None, emit: Emit) -> list[Recalled]:
        """The ``count`` best, however weak.

        A superseded fact is listed, but after the one that replaced it.
        """
        found = await self._rank(query, scopes, max(_SEARCH_CANDIDATES, count), emit, conversational=True)
        return (await self._with_successors(found, scopes))[:count]

    async def relevant(self, query: str, scopes: list[str], chat_id: str, emit: Emit) -> list[Recalled]:
        """What is worth putting in a Thought, best first. Often nothing."""
        if period := asked_period(query):
            episodes = await self._memories.between("episode", period.timestamps, scopes, 40)
            if found := await self._judge(
                query, [each for each in episodes if each.chat_id != chat_id], emit
            ):
                return found[:_MOST_RECALLED]
        if _ABOUT_ME.search(query):
            facts = await self._memories.between("user", (0, float("inf")), scopes, 30)
            return [each for each in await self._judge(query, facts, emit) if not each.memory.superseded_by][
                :10
            ]
        personal = is_first_person(query)
        found = [
            each
            for each in await self._rank(query, scopes, _TURN_CANDIDATES, emit, conversational=False)
            if each.memory.chat_id != chat_id
            and (
                each.logit > _RELEVANT_LOGIT
                or (personal and each.memory.kind == "user" and each.cosine > _PERSONAL_COSINE)
            )
        ]
        current: dict[str, Recalled] = {}
        for each in await self._with_successors(found, scopes):
            if not each.memory.superseded_by:
                current.setdefault(each.memory.topic or each.memory.text, each)
        return list(current.values())[:_MOST_RECALLED]

    async def _judge(self, query: str, memories: Sequence[Memory], emit: Emit) -> list[Recalled]:
        if memories:
            await self._encoders.provide(self._index.embedder, emit)
        logits = await self._encoders.rerank(query, [memory.searchable for memory in memories])
        return sorted(map(Recalled, memories, logits), key=lambda each: -each.score.total)

    async def _rank(
        self, query: str, scopes: list[str] | None, count: int, emit: Emit, *, conversational: bool
    ) -> list[Recalled]:
        if not query.strip() or not await self._memories.any():
            return []
        matches = await self._index.search(self._memories, query, scopes, max(_MATCHES, count), emit)
        fused = fuse(matches)
        shares = dict(fused)
        for key, (before, _, after) in (
            await self._memories.in_context(list(fused)) if conversational else {}
        ).items():
            for neighbour, share in ((after, _FROM_PREVIOUS), (before, _FROM_NEXT)):
                if neighbour:
                    shares[neighbour.key] = shares.get(neighbour.key, 0) + share * fused[key]
        candidates = list(
            (await self._memories.in_context(sorted(shares, key=lambda key: -shares[key])[:count])).values()
        )
        following = [(before, each) for before, each, _ in candidates if before and conversational]
        texts = [each.searchable for _, each, _ in candidates] + [
            f"{a.text[-200:]}\n{b.searchable}" for a, b in following
        ]
        logits = await self._encoders.rerank(query, texts)
        in_context = {
            each.key: logit for (_, each), logit in zip(following, logits[len(candidates) :], strict=True)
        }
        found = [
            Recalled(each, (logit + in_context.get(each.key, logit)) / 2, matches.by_meaning.get(each.key, 0))
            for (_, each, _), logit in zip(candidates, logits, strict=False)
        ]
        return sorted(found, key=lambda each: -each.score.total)

    async def _with_successors(self, found: list[Recalled], scopes: list[str] | None) -> list[Recalled]:
        """Put the newest fact on a topic ahead of any older one that matched, as relevant as it."""
        ordered: dict[str, Recalled] = {}
        for each in found:
            if each.memory.topic and (newest := await self._memories.newest_on(each.memory.topic, scopes)):
                ordered.setdefault(newest.id, replace(each, memory=newest))
            ordered.setdefault(each.memory.id, each)
        return list(ordered.values())
