"""Sequences that were set aside in memory, so that turning to another prompt and back reads nothing again.

They hold what no snapshot does: a draft, a table's description, the transcript from which a tool is chosen.
None is ever written to disk.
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
        self._room = min(_MOST_BYTES, hardware.total_memory() * _SHARE_OF_MEMORY) if model.can_rewind else 0

    def park(self) -> None:
        """Keep a copy of the live sequence. The oldest make room."""
        context = self._context
        if (size := context.state_size()) > self._room:
            return
        others = [parked for parked in self._parked if parked.tokens != context.tokens[: len(parked.tokens)]]
        del others[_MOST_PARKED - 1 :]
        while size + sum(len(parked.state) for parked in others) > self._room:
            others.pop()
        self._parked = others
        self._parked.insert(0, Parked(list(context.tokens), context.state()))

    def take(self, prompt: Sequence[int], cached: int) -> Parked | None:
        """The one that holds most of the prompt, if that is clearly more than ``cached`` tokens."""
        shares = [tokens.reuse(self._model, parked.tokens, prompt)[1] for parked in self._parked]
        if max(shares, default=0) < cached + WORTH_PARKING // 2:
            return None
        return self._parked.pop(shares.index(max(shares)))

    def empty(self) -> None:
        self._parked = []
