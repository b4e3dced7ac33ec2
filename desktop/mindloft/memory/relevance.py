"""The one scale on which passages and memories are judged: the chance that a text bears on a query.

A search profile is fitted so that a text which does, and the best match for a message that nothing bears on,
are equally likely at 0.5.
"""

import math

FAINT = 0.3
"""Enough where something else says that an answer is there, as when the user points at their files."""
PLAUSIBLE = 0.5
LIKELY = 0.75
"""Enough by itself."""
SURE = 0.92
"""The text very probably is the answer."""

_NEAR = 1.4
"""In log-odds. On the working cases, 19 answers in 20 are within this of the best match."""
_EDGE = 1e-9


def chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds(relevance: float) -> float:
    return math.log((relevance + _EDGE) / (1 - relevance + _EDGE))


def is_near(relevance: float, best: float) -> bool:
    return log_odds(relevance) > log_odds(best) - _NEAR
