"""A ridge regression over a message's embedding and words, fitted to the routing examples and to
the user's corrections.
"""

import asyncio
import math
import re
import tomllib
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from mindloft.core.errors import MindloftError
from mindloft.core.folders import RESOURCES
from mindloft.foundation.encoders.encoders import DEFAULT_EMBEDDER, Encoders
from mindloft.workspace.routing.signs import read_signs

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_RIDGE = 0.3
_MEANING_WEIGHT = 1.0
_OPENING_WORDS = 40
_MOST_CORRECTIONS, _NEARLY_THE_SAME = 300, 0.6


def _terms(text: str) -> set[str]:
    """Its words and pairs of words, with the first word marked, since that often gives the intent."""
    tokens = ["^", *re.findall(r"[^\W\d_]+|0|\?", re.sub(r"\d[\d.,]*", "0", text))[:_OPENING_WORDS]]
    tokens = [each if each in ("POSITION", "LINK", "FILE") else each.lower() for each in tokens]
    return {*tokens[1:], *map(" ".join, pairwise(tokens))}


def _spoken(text: str) -> str:
    return (
        text.replace("POSITION", "this chess position")
        .replace("LINK", "this web page")
        .replace("FILE", "notes.txt")
    )


class _Fitted:
    def __init__(self, examples: list[tuple[str, str]], vectors: bytes | None) -> None:
        import numpy as np

        self.labels = list(dict.fromkeys(label for label, _ in examples))
        counts = Counter(term for _, text in examples for term in _terms(text))
        self._columns = {term: column for column, term in enumerate(counts)}
        self._rarity = {term: math.log(len(examples) / count) for term, count in counts.items()}
        self._unseen = math.log(len(examples))
        features = self._features([text for _, text in examples], vectors)
        targets = np.array([[label == each for each in self.labels] for label, _ in examples], np.float32)
        kernel = features @ features.T + _RIDGE * np.eye(len(examples), dtype=np.float32)
        inverse = np.linalg.inv(kernel)
        self._weights = features.T @ (dual := inverse @ targets)
        left_out = targets - dual / inverse.diagonal()[:, None]
        self.right_unseen = int((left_out.argmax(1) == targets.argmax(1)).sum())
        """How many examples it would get right, each left out of the fit in turn."""

    def score(self, text: str, vector: bytes | None) -> dict[str, float]:
        return dict(
            zip(self.labels, map(float, (self._features([text], vector) @ self._weights)[0]), strict=True)
        )

    def _features(self, texts: list[str], vectors: bytes | None) -> "NDArray[np.float32]":
        """The last column is constant, so that what resembles nothing gets the commonest label."""
        import numpy as np

        words = np.zeros((len(texts), len(self._columns) + 1), np.float32)
        for row, text in enumerate(texts):
            terms = _terms(text)
            length = math.hypot(*(self._rarity.get(term, self._unseen) for term in terms)) or 1
            for term in terms & self._columns.keys():
                words[row, self._columns[term]] = self._rarity[term] / length
        words[:, -1] = 1
        if vectors is None:
            return words
        return np.hstack(
            [np.frombuffer(vectors, np.float32).reshape(len(texts), -1) * _MEANING_WEIGHT, words]
        )


def routing_examples() -> list[tuple[str, str]]:
    labelled = tomllib.loads((RESOURCES / "routing" / "examples.toml").read_text("utf-8"))
    return [(label, text) for label, texts in labelled.items() for text in texts]


Labelled = Sequence[tuple[str, str]]


def _best_fit(examples: Labelled, vectors: bytes | None, corrections: Labelled, theirs: bytes) -> _Fitted:
    """Corrections join the fit only if it then gets more right of what it was not fitted to."""
    plain = _Fitted(list(examples), vectors)
    if not corrections:
        return plain
    taught, size = (
        _Fitted([*examples, *corrections], vectors and vectors + theirs),
        len(theirs) // len(corrections),
    )
    right = plain.right_unseen
    for number, (label, text) in enumerate(corrections):
        scores = plain.score(text, theirs[number * size : (number + 1) * size] or None)
        right += max(scores, key=lambda each: scores[each]) == label
    return taught if taught.right_unseen > right else plain


class Classifier:
    def __init__(self, encoders: Encoders, corrections: Callable[[], Awaitable[Labelled]]) -> None:
        self._encoders = encoders
        self._fetch_corrections = corrections
        self._fetched: Labelled = ()
        self._corrections: Labelled = ()
        self._fitted: dict[bool, _Fitted] = {}

    async def corrected(self, text: str) -> str:
        """The label that the user gave a message in nearly the same words. Empty if they gave none."""
        if (fetched := (await self._fetch_corrections())[-_MOST_CORRECTIONS:]) != self._fetched:
            self._fetched, self._fitted = fetched, {}
            self._corrections = [(label, read_signs(each).text) for label, each in fetched]
        terms = _terms(text)
        shares = [
            (len(terms & (own := _terms(each))) / (len(terms | own) or 1), number, label)
            for number, (label, each) in enumerate(self._corrections)
        ]
        return max(shares)[2] if shares and max(shares)[0] >= _NEARLY_THE_SAME else ""

    async def score(self, text: str) -> dict[str, float]:
        """Near 1 for the label that fits, and near 0 for the rest. Without the embedder,
        words alone decide.
        """
        if self._encoders.ready:
            with suppress(MindloftError):  # A damaged embedder must not stop a chat.
                return await self._score(text, embedded=True)
        return await self._score(text, embedded=False)

    async def _score(self, text: str, *, embedded: bool) -> dict[str, float]:
        if not (fitted := self._fitted.get(embedded)):
            examples, corrections, vectors, theirs = routing_examples(), self._corrections, None, b""
            if embedded:
                vectors = await self._encoders.embed_bundled([_spoken(each) for _, each in examples])
            if embedded and corrections:
                theirs = await self._encoders.embed(
                    DEFAULT_EMBEDDER, [_spoken(each) for _, each in corrections]
                )
            fitted = self._fitted[embedded] = await asyncio.to_thread(
                _best_fit, examples, vectors, corrections, theirs
            )
        vector = await self._encoders.embed(DEFAULT_EMBEDDER, [_spoken(text)]) if embedded else None
        return fitted.score(text, vector)
