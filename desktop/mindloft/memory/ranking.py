"""The arithmetic of hybrid search."""

from mindloft.memory.index.jobs import Matches

_UNRELATED_LOGIT, _CERTAIN_LOGIT = -12.0, 12.0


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


def relevance(logit: float) -> float:
    """The reranker's verdict from 0 to 1.

    Linear, since a sigmoid would flatten the differences at both ends.
    """
    return min(max((logit - _UNRELATED_LOGIT) / (_CERTAIN_LOGIT - _UNRELATED_LOGIT), 0), 1)
