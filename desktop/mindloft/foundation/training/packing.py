"""Laying samples side by side behind the opening that they share, so that it is computed once a step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

SHARED = 0
Tokens = tuple[list[int], list[int]]
"""A prompt and its answer."""


@dataclass
class Pack:
    tokens: list[int]
    positions: list[int]
    owners: list[int]
    """A token may attend to the earlier ones that are SHARED or have its own owner."""
    predicting: list[int] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)

    def add(self, prompt: list[int], answer: list[int]) -> None:
        shared = self.owners.count(SHARED)
        own = [*prompt[shared:], *answer[:-1]]
        self.tokens += own
        self.positions += range(shared, shared + len(own))
        self.owners += [len(self.tokens)] * len(own)
        self.predicting += range(len(self.tokens) - len(answer), len(self.tokens))
        self.targets += answer


def shared_length(items: Sequence[Sequence[object]]) -> int:
    """Of the opening that they all have."""
    differing = (n for n, column in enumerate(zip(*items, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, items)))


def pack(samples: Sequence[Tokens], most_tokens: int) -> Iterator[Pack]:
    """A sample that is longer than ``most_tokens`` gets a pack to itself."""
    opening = list(samples[0][0][: shared_length([prompt[:-1] for prompt, _ in samples])])

    def empty() -> Pack:
        return Pack(list(opening), list(range(len(opening))), [SHARED] * len(opening))

    current = empty()
    for prompt, answer in samples:
        if current.targets and len(current.tokens) + len(prompt) + len(answer) - len(opening) > most_tokens:
            yield current
            current = empty()
        current.add(prompt, answer)
    yield current
