"""What a sentence of a reply says of the agent, by its words. benchmarks/fitting.py writes the weights."""

import functools
from typing import TYPE_CHECKING, Literal

from mindloft.core.folders import RESOURCES

if TYPE_CHECKING:
    from mindloft.foundation.encoders.linear import Linear

Kind = Literal["claim", "no_access", "other"]

KINDS: tuple[Kind, ...] = ("claim", "no_access", "other")
WEIGHTS = RESOURCES / "routing" / "sentences.npz"
"""The thresholds that keep false alarms few are part of the biases, so the highest score wins."""
_MOST_CHARACTERS = 300


@functools.cache
def _model() -> "Linear":
    from mindloft.foundation.encoders.linear import Linear

    return Linear.load(WEIGHTS)


def kind_of_sentence(sentence: str, suspicion: float = 0.0) -> Kind:
    """A "claim" says that the agent has acted, or will; "no_access", that it cannot reach something.

    ``suspicion`` is added to a claim's log-odds, for what the message that it answers makes likely.
    """
    start = sentence.strip()[:_MOST_CHARACTERS]
    if sum(map(str.isalpha, start)) < 2:  # A list's marker, such as "1." or "b)".
        return "other"
    scores = _model().scores(start)
    if suspicion < 0 or not start.endswith("?"):
        scores[KINDS.index("claim")] += suspicion
    return KINDS[int(scores.argmax())]
