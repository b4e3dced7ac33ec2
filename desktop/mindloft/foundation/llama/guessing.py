"""Guessing the next tokens from where the last ones stood earlier, so that one pass can check several.

A guess counts only if the model would have written it anyway. How many to make follows from how often they
have been right in this reply, and from what a batch of each size takes on this computer.
"""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import median_low

import numpy as np

LARGEST_BATCH = 16
_PRIOR_CHANCES = (0.0, 0.15, 0.35, 0.5, 0.65, 0.75, 0.8, 0.85, 0.9)
"""That a guess is right, by how many tokens before it match."""
_LONGEST_MATCH = len(_PRIOR_CHANCES) - 1
_PRIOR_WEIGHT = 3
_PRIOR_COST = 0.25
"""Of each further token in a batch, as a share of one token's. It is low, so that each size gets tried."""
_TIMINGS = 5
_CLEAR_GAIN = 1.1


def look_up(sequence: Sequence[int]) -> tuple[int, list[int]]:
    """The longest end of the sequence that stood in it before: its length, and what followed it last time."""
    tokens = np.asarray(sequence)
    ends, matched = np.arange(len(tokens) - 1), 0
    while matched < min(_LONGEST_MATCH, len(tokens) - 1):
        fitting = ends[(ends >= matched) & (tokens[ends - matched] == tokens[-1 - matched])]
        if not len(fitting):
            break
        ends, matched = fitting, matched + 1
    if not matched:
        return 0, []
    return matched, tokens[ends[-1] + 1 : ends[-1] + LARGEST_BATCH].tolist()


class BatchCosts:
    """What a pass takes, as a multiple of one token's. That is far from linear in the batch's size."""

    def __init__(self) -> None:
        self._single_s: deque[float] = deque(maxlen=_TIMINGS)
        self._multiples: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=_TIMINGS))

    def of(self, size: int) -> float:
        """One timing may have been disturbed, so it takes two to overrule the prior."""
        timed = self._multiples[size]
        return median_low(timed) if len(timed) > 1 else 1 + _PRIOR_COST * (size - 1)

    def note(self, size: int, seconds: float) -> None:
        if size == 1:
            self._single_s.append(seconds)
        elif size <= LARGEST_BATCH and any(self._single_s):
            self._multiples[size].append(max(1, seconds / median_low(filter(None, self._single_s))))

    @contextmanager
    def timing(self, size: int) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.note(size, time.perf_counter() - started)


class Guesser:
    """One reply's. It learns from guesses that it withheld too, and so takes up guessing again."""

    def __init__(self, costs: BatchCosts) -> None:
        self._costs = costs
        self._tried: Counter[int] = Counter()
        self._right: Counter[int] = Counter()
        self._last: tuple[int, int, list[int]] = (0, 0, [])

    def guess(self, sequence: Sequence[int], unread: int, most: int) -> list[int]:
        """The sequence's last ``unread`` tokens go in the same batch."""
        self._learn(sequence)
        matched, following = look_up(sequence)
        self._last = (len(sequence), matched, following)
        best, best_gain, chance, expected = 0, _CLEAR_GAIN, 1.0, 1.0
        for count in range(1, min(len(following), most, LARGEST_BATCH - unread) + 1):
            chance *= self._chance(matched + count - 1)
            expected += chance
            cost = 1 + max(0, self._costs.of(unread + count) - self._costs.of(unread))
            if expected / cost > best_gain:
                best, best_gain = count, expected / cost
        return following[:best]

    def _chance(self, matched: int) -> float:
        matched = min(matched, _LONGEST_MATCH)
        right = self._right[matched] + _PRIOR_CHANCES[matched] * _PRIOR_WEIGHT
        return right / (self._tried[matched] + _PRIOR_WEIGHT)

    def _learn(self, sequence: Sequence[int]) -> None:
        length, matched, following = self._last
        for position, (guessed, written) in enumerate(zip(following, sequence[length:], strict=False)):
            self._tried[min(matched + position, _LONGEST_MATCH)] += 1
            if guessed != written:
                break
            self._right[min(matched + position, _LONGEST_MATCH)] += 1
