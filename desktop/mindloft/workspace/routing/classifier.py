"""A ridge regression over a message's embedding and words, fitted to the routing examples."""

import asyncio
import math
import re
import tomllib
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from mindloft.core.errors import MindloftError
from mindloft.core.folders import RESOURCES
from mindloft.foundation.encoders.encoders import DEFAULT_EMBEDDER, Encoders

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_RIDGE = 0.3
_MEANING_WEIGHT = 1.0
_OPENING_WORDS = 40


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
        self._weights = features.T @ np.linalg.solve(kernel, targets)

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


class Classifier:
    def __init__(self, encoders: Encoders) -> None:
        self._encoders = encoders
        self._fitted: dict[bool, _Fitted] = {}

    async def score(self, text: str) -> dict[str, float]:
        """Near 1 for the label that fits, and near 0 for the rest. Without the embedder,
        words alone decide.
        """
        if self._encoders.ready:
            with suppress(MindloftError):  # A damaged embedder must not stop a chat.
                return await self._score(text, embedded=True)
        return await self._score(text, embedded=False)

    async def _score(self, text: str, *, embedded: bool) -> dict[str, float]:
        if embedded not in self._fitted:
            examples = routing_examples()
            vectors = (
                await self._encoders.embed_bundled([_spoken(each) for _, each in examples])
                if embedded
                else None
            )
            self._fitted[embedded] = await asyncio.to_thread(_Fitted, examples, vectors)
        vector = await self._encoders.embed(DEFAULT_EMBEDDER, [_spoken(text)]) if embedded else None
        return self._fitted[embedded].score(text, vector)
