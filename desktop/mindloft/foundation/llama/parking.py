"""Sequences that were set aside in memory, so that turning to another prompt and back reads nothing again.

They hold what no snapshot does: a draft, a table's description, the transcript from which a tool is chosen.
None is ever written to disk.

The copy of a model that forgets serves only a prompt that starts with all of it. So such copies are made on
the way, where later prompts are likely to branch off, and are kept after use.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.foundation import hardware
from mindloft.foundation.llama import native, tokens

_MOST_BYTES, _SHARE_OF_MEMORY = 400_000_000, 1 / 24
_MOST_PARKED = 4
WORTH_PARKING = 24
"""Tokens. Fewer are read again about as quickly as a sequence is copied."""


@dataclass(frozen=True)
class Parked:
    tokens: list[int]
    state: bytearray


class Parking:
    def __init__(self, model: native.Model, context: native.Context) -> None:
        self._model, self._context = model, context
        self._parked: list[Parked] = []
        """The newest first."""
        self._room = min(_MOST_BYTES, hardware.total_memory() * _SHARE_OF_MEMORY)

    def park(self) -> None:
        """Keep a copy of the live sequence. The oldest make room."""
        context = self._context
        if (size := context.state_size()) > self._room:
            return
        others = [parked for parked in self._parked if not self._holds(context.tokens, parked.tokens)]
        del others[_MOST_PARKED - 1 :]
        while size + sum(len(parked.state) for parked in others) > self._room:
            others.pop()
        self._parked = others
        self._parked.insert(0, Parked(list(context.tokens), context.state()))

    def take(self, prompt: Sequence[int], cached: int) -> Parked | None:
        """The one that holds most of the prompt, if that is clearly more than ``cached`` tokens."""
        shares = [self._share(parked, prompt) for parked in self._parked]
        if max(shares, default=0) < cached + WORTH_PARKING // 2:
            return None
        best = self._parked.pop(shares.index(max(shares)))
        if self._model.forgets:
            self._parked.insert(0, best)
        return best

    def most_of(self, prompt: Sequence[int]) -> int:
        """How much of the prompt the best of them holds."""
        return max((self._share(parked, prompt) for parked in self._parked), default=0)

    def empty(self) -> None:
        self._parked = []

    def _holds(self, newer: list[int], older: list[int]) -> bool:
        return older == (newer if self._model.forgets else newer[: len(older)])

    def _share(self, parked: Parked, prompt: Sequence[int]) -> int:
        respelled, shared = tokens.reuse(self._model, parked.tokens, prompt)
        is_usable = not self._model.forgets or len(parked.tokens) == shared < len(respelled)
        return shared if is_usable else 0
