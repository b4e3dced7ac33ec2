"""The arithmetic of hybrid search."""

from heapq import nlargest

from mindloft.memory.index.jobs import Matches


def fuse(matches: Matches) -> dict[int, float]:
    """Add the two kinds of score, each stretched so that its best match has 1. Best first."""
    fused: dict[int, float] = {}
    for scores, floor in (
        (matches.by_meaning, min(matches.by_meaning.values(), default=0)),
        (matches.by_words, 0),
    ):
        spread = max(scores.values(), default=0) - floor or 1
        for key, score in scores.items():
            fused[key] = fused.get(key, 0) + (score - floor) / spread
    return dict(sorted(fused.items(), key=lambda item: -item[1]))


def best_of_both(matches: Matches, by_meaning: int, by_words: int) -> list[int]:
    """So many of each kind. Adding the scores would bury a match in another language, which has no words."""
    keys = [
        *nlargest(by_meaning, matches.by_meaning, key=matches.by_meaning.__getitem__),
        *nlargest(by_words, matches.by_words, key=matches.by_words.__getitem__),
    ]
    return list(dict.fromkeys(keys))
