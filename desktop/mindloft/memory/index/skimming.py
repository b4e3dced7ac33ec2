"""Picking, by words alone, the entries that are worth indexing ahead of their turn."""

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest

from mindloft.core.text import fold
from mindloft.memory.index.jobs import Entry
from mindloft.memory.terms import content_terms

_MOST_PICKED = 16
_MOST_WORDS = 12


def likeliest(query: str, entries: Sequence[Entry]) -> list[Entry]:
    """Those that hold most of the query's words, a rare word counting for more. Often none."""
    wanted = sorted(content_terms(query), key=lambda word: (-len(word), word))[:_MOST_WORDS]
    texts = [entry.text.lower() if entry.text.isascii() else fold(entry.text) for entry in entries]
    scores: dict[int, float] = defaultdict(float)
    for word in wanted:
        holders = [number for number, text in enumerate(texts) if word in text]
        for number in holders:
            scores[number] += math.log(1 + len(texts) / len(holders))
    return [entries[number] for number in nlargest(_MOST_PICKED, scores, key=scores.__getitem__)]
