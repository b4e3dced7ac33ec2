"""Linear models over a text's hashed words and letters, and over its embedding where there is one.

Fitted weights depend on every detail of ``features``: after changing it, run benchmarks/fitting.py.
"""

import math
import re
import unicodedata
import zlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

BUCKETS = 2**15
_PLACEHOLDERS = ("POSITION", "LINK", "FILE")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TOKEN = re.compile(r"[^\W\d_]+|\S|\n")
_ACCENT = re.compile("[\u0300-\u036f]")
_LETTER_RUNS = (3, 4, 5)
_LENGTH_WEIGHT = 0.3


def tokens(text: str) -> list[str]:
    """Words in lower case and without accents, marks of punctuation, and 0 for any number."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    found = _TOKEN.findall(_NUMBER.sub("0", plain))
    return [token if token in _PLACEHOLDERS else token.lower() for token in found]


def word_grams(words: list[str]) -> set[str]:
    """The words and their pairs. The first word is marked, since it often gives the intent."""
    return {*words, *map(" ".join, pairwise(["<start>", *words]))}


def _letter_grams(words: list[str]) -> set[str]:
    grams: set[str] = set()
    for word in words:
        padded = f"<{word}>"
        for size in _LETTER_RUNS:
            grams.update(f"#{padded[start : start + size]}" for start in range(len(padded) - size + 1))
    return grams


def _bucket(gram: str) -> int:
    return zlib.crc32(gram.encode(errors="replace")) % BUCKETS


def features(text: str) -> dict[int, float]:
    """Values by bucket. The words make a vector of about unit length, and so do the letters."""
    words = tokens(text)
    values: dict[int, float] = defaultdict(float)
    for grams in (word_grams(words), _letter_grams(words)):
        for gram in sorted(grams):
            values[_bucket(gram)] += 1 / math.sqrt(len(grams))
    values[_bucket(f"<length {round(2 * math.log2(len(words) + 1))}>")] += _LENGTH_WEIGHT
    return values


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), scores.dtype)


def sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


@dataclass(frozen=True)
class Linear:
    """Each array has a column for each output."""

    outputs: list[str]
    words: NDArray[np.int8]
    """A row for each bucket, in steps of ``step``."""
    step: Floats
    meaning: Floats
    """A row for each of the embedding's first dimensions; none if words alone decide."""
    bias: Floats

    @classmethod
    def load(cls, path: Path) -> "Linear":
        with np.load(path) as saved:
            return cls(
                saved["outputs"].tolist(), *(saved[key] for key in ("words", "step", "meaning", "bias"))
            )

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **vars(self))

    def scores(self, text: str, embedding: bytes = b"") -> Floats:
        found = features(text)
        values = np.array(list(found.values()), np.float32)
        by_words = values @ self.words[list(found)] * self.step
        by_meaning = np.frombuffer(embedding, np.float32)[: len(self.meaning)] @ self.meaning
        scores: Floats = by_words + by_meaning + self.bias
        return scores
