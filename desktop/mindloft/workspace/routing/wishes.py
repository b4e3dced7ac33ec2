"""Yes-or-no questions about a message, each a logistic regression that benchmarks/fitting.py writes."""

import functools
from typing import TYPE_CHECKING, Literal

from mindloft.core.folders import RESOURCES

if TYPE_CHECKING:
    from mindloft.foundation.encoders.linear import Linear

Wish = Literal[
    "only_run", "run", "tests", "rewrite",
    "points_back", "looks", "verbatim", "similar", "find_picture",
    "aloud", "screen",
    "summary", "listing", "comparing", "arithmetic", "at_files",
    "telling", "personal", "about_me", "past_talk",
    "statement",
    "desk",
]  # fmt: skip
"""resources/routing/wishes/README.md says what each means."""

THRESHOLDS: dict[Wish, float] = {
    "only_run": 0.8, "run": 0.8, "tests": 0.8, "rewrite": 0.5,
    "points_back": 0.5, "looks": 0.5, "verbatim": 0.7, "similar": 0.7, "find_picture": 0.5,
    "aloud": 0.8, "screen": 0.5,
    "summary": 0.6, "listing": 0.5, "comparing": 0.5, "arithmetic": 0.2, "at_files": 0.5,
    "telling": 0.05, "personal": 0.1, "about_me": 0.5, "past_talk": 0.35,
    "statement": 0.2,
    "desk": 0.25,
}  # fmt: skip
"""High where a wrong yes runs code, speaks or replaces an answer; low where it only shows a model more."""

WEIGHTS = RESOURCES / "routing" / "wishes.npz"
WORDS_ONLY_WEIGHTS = RESOURCES / "routing" / "wishes-words.npz"


@functools.cache
def _model(*, embedded: bool) -> "Linear":
    from mindloft.foundation.encoders.linear import Linear

    return Linear.load(WEIGHTS if embedded else WORDS_ONLY_WEIGHTS)


def wishes_in(text: str, embedding: bytes = b"") -> frozenset[Wish]:
    from mindloft.foundation.encoders.linear import sigmoid

    model = _model(embedded=bool(embedding))
    scores = dict(zip(model.outputs, model.scores(text, embedding), strict=True))
    return frozenset(wish for wish, least in THRESHOLDS.items() if sigmoid(scores[wish]) > least)
