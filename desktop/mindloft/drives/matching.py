"""Which phrase trigger, if any, a message sets off: by its words, or else by its meaning."""

from collections.abc import Sequence
from contextlib import suppress

from mindloft.agents.triggers import Phrase, Trigger
from mindloft.core.errors import MindloftError
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.memory.words import words

_LONGEST_MESSAGE = 400
"""A longer one is a text to work on, whatever phrase it happens to hold."""
_MOST_CACHED = 5000
_LEAST_LIKENESS = (0.6, 0.53, 0.49, 0.47, 0.45)
"""By the number of examples: the fewer there are, the closer a message must be."""


class Matcher:
    def __init__(self, encoders: Encoders) -> None:
        self._encoders = encoders
        self._vectors: dict[tuple[str, ...], bytes] = {}

    async def match(self, message: str, triggers: Sequence[Trigger]) -> Trigger | None:
        """Until the embedder has been downloaded, only the very words count."""
        phrases = [(each, each.cause) for each in triggers if each.enabled and isinstance(each.cause, Phrase)]
        if not phrases or len(message) > _LONGEST_MESSAGE:
            return None
        lengths = [_longest_said(message, phrase) for _, phrase in phrases]
        if max(lengths):
            return phrases[lengths.index(max(lengths))][0]
        meant = [(trigger, phrase) for trigger, phrase in phrases if phrase.by_meaning]
        with suppress(MindloftError):  # A damaged embedder must not stop a chat.
            if meant and self._encoders.ready:
                margins = await self.margins(message, [phrase for _, phrase in meant])
                return meant[margins.index(max(margins))][0] if max(margins) > 0 else None
        return None

    async def margins(self, message: str, phrases: Sequence[Phrase]) -> list[float]:
        """For each, by how much the message is more like the mean of its examples than it has to be."""
        import numpy as np

        said = np.frombuffer(await self._encoders.embed(DEFAULT_EMBEDDER, [message]), np.float32)
        if len(self._vectors) > _MOST_CACHED:
            self._vectors.clear()
        margins = []
        for examples in (each.examples for each in phrases):
            if examples not in self._vectors:
                self._vectors[examples] = await self._encoders.embed(DEFAULT_EMBEDDER, examples)
            centre = np.frombuffer(self._vectors[examples], np.float32).reshape(len(examples), -1).mean(0)
            margins.append(
                float(centre @ said / np.linalg.norm(centre)) - _LEAST_LIKENESS[: len(examples)][-1]
            )
        return margins


def _longest_said(message: str, phrase: Phrase) -> int:
    """An example that stands for a meaning must be most of the message. A plain phrase may be
    anywhere in it.
    """
    said = f" {' '.join(words(message))} "
    found = [len(each) for example in phrase.examples if (each := f" {' '.join(words(example))} ") in said]
    longest = max(found, default=0)
    return longest if not phrase.by_meaning or longest * 2 > len(said) else 0
