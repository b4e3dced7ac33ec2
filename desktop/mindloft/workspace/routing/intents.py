"""What a message asks for, by small models whose weights benchmarks/fitting.py writes."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mindloft.core.errors import MindloftError
from mindloft.core.folders import RESOURCES
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.workspace.routing.signs import read_signs, without_quotations
from mindloft.workspace.routing.wishes import Wish, wishes_in

if TYPE_CHECKING:
    from mindloft.foundation.encoders.linear import Linear

LABELS = (
    "chat", "documents", "remember", "reminders", "todo", "calendar", "files", "calculator", "units", "dates",
    "web", "image", "code", "speak", "agents", "cannot", "follow_up", "yes", "no", "best_move", "board_fact",
)  # fmt: skip
WEIGHTS = RESOURCES / "routing" / "intents.npz"
WORDS_ONLY_WEIGHTS = RESOURCES / "routing" / "intents-words.npz"
"""In both files the outputs are the labels, and then the log-odds of ``several`` and of ``acts``."""
LAYERS = RESOURCES / "routing" / "intents.onnx"
"""Some of the embedder's upper layers, tuned to give the same outputs. ``WEIGHTS`` adds them to its own."""

_START_CHARACTERS, _END_CHARACTERS = 240, 160
_SEVERAL, _PERHAPS_SEVERAL = 0.5, 0.3
_PERHAPS_ACTS = 0.25
_MOST_CORRECTIONS, _NEARLY_THE_SAME = 300, 0.6

Labelled = Sequence[tuple[str, str]]
"""Pairs of a label and a message."""


@dataclass(frozen=True)
class Reading:
    odds: dict[str, float]
    """A probability for each label. They sum to 1."""
    several: float
    """The probability that the message holds two or more separate requests."""
    acts: float = 1.0
    """The probability that it asks for something to be done or changed, and is no question or remark."""
    corrected: bool = False
    """Whether the user's correction of a message in nearly the same words decided it."""

    @property
    def label(self) -> str:
        return max(self.odds, key=self.odds.__getitem__)

    @property
    def has_several(self) -> bool:
        return self.several > _SEVERAL

    @property
    def may_have_several(self) -> bool:
        return self.several > _PERHAPS_SEVERAL

    @property
    def may_act(self) -> bool:
        return self.acts > _PERHAPS_ACTS

    def share(self, *labels: str) -> float:
        return sum(odds for label, odds in self.odds.items() if label in labels)


def ends(text: str) -> str:
    """A long message's start and end, where a request stands before or after what was pasted."""
    text = text.strip()
    if len(text) > _START_CHARACTERS + _END_CHARACTERS:
        text = f"{text[:_START_CHARACTERS]} {text[-_END_CHARACTERS:]}"
    return text.encode(errors="replace").decode()


def as_wished(message: str) -> str:
    """The text in which wishes are looked for. It is the one that routing reads, so one embedding serves."""
    return ends(without_quotations(read_signs(message).text))


def spoken(text: str) -> str:
    """The text for the embedder, to which the placeholders would mean something else."""
    return (
        text.replace("POSITION", "this chess position")
        .replace("LINK", "this web page")
        .replace("FILE", "notes.txt")
    )


def reading_of(model: "Linear", text: str, embedding: bytes = b"") -> Reading:
    from mindloft.foundation.encoders.linear import sigmoid, softmax

    scores = model.scores(text, embedding)
    odds = dict(zip(LABELS, softmax(scores[: len(LABELS)]).tolist(), strict=True))
    several, acts = scores[len(LABELS) :]
    return Reading(odds, sigmoid(several), sigmoid(acts))


@functools.cache
def _model(*, embedded: bool) -> "Linear":
    from mindloft.foundation.encoders.linear import Linear

    return Linear.load(WEIGHTS if embedded else WORDS_ONLY_WEIGHTS)


def _wording(text: str) -> set[str]:
    from mindloft.foundation.encoders.linear import tokens, word_grams

    return word_grams([token for token in tokens(text) if token.isalnum()])


class Classifier:
    def __init__(self, encoders: Encoders, corrections: Callable[[], Awaitable[Labelled]]) -> None:
        self._encoders = encoders
        self._fetch_corrections = corrections
        self._fetched: Labelled = ()
        self._corrections: list[tuple[str, set[str]]] = []
        """The label and the wording of each, the newest first."""

    async def read(self, text: str) -> Reading:
        """``text`` comes from ``read_signs``. Nothing is downloaded: without the embedder, words decide."""
        text = ends(text)
        embedding = await self._embedding(text)
        model = await asyncio.to_thread(_model, embedded=bool(embedding))
        reading = reading_of(model, text, embedding)
        if label := await self._corrected(text):
            return Reading(dict.fromkeys(LABELS, 0.0) | {label: 1.0}, reading.several, corrected=True)
        return reading

    async def wishes(self, prose: str) -> frozenset[Wish]:
        """The encoders keep their latest answers, so ``read`` and this embed a message once between them."""
        if not (text := as_wished(prose)):
            return frozenset()
        return await asyncio.to_thread(wishes_in, text, await self._embedding(text))

    async def _embedding(self, text: str) -> bytes:
        if self._encoders.multilingual_ready:
            with suppress(MindloftError):  # A damaged embedder must not stop a chat.
                return await self._encoders.read(spoken(text), LAYERS)
        return b""

    async def _corrected(self, text: str) -> str:
        """The label that the user gave a message in nearly the same words. Empty if they gave none."""
        fetched = (await self._fetch_corrections())[-_MOST_CORRECTIONS:]
        if fetched != self._fetched:
            self._fetched = fetched
            self._corrections = [
                (label, _wording(ends(read_signs(message).text))) for label, message in reversed(fetched)
            ]
        wording = _wording(text)
        best_label, best_overlap = "", 0.0
        for label, theirs in self._corrections:
            overlap = len(wording & theirs) / (len(wording | theirs) or 1)
            if overlap > best_overlap:
                best_label, best_overlap = label, overlap
        return best_label if best_overlap >= _NEARLY_THE_SAME else ""
