"""Finding the sentences that a request is after: the likeliest by meaning, each then judged by the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import quantiles

from mindloft.core.prompts import opening
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER, MULTILINGUAL
from mindloft.foundation.scheduler import Caller, Scheduler
from mindloft.teams.briefs import Brief

NO_BAR = -1.0
LIKELY, SURE = 0.0, 1.0
"""Log-odds."""
_ALL_JUDGED, _JUDGED_PERCENT = 60, 55


@dataclass(frozen=True)
class Sifter:
    request: str
    brief: Brief
    encoders: Encoders
    scheduler: Scheduler

    async def likeness(self, texts: Sequence[str]) -> list[float]:
        """By both embedders where both are here, since each misses wordings that the other knows."""
        import numpy as np

        probes, total = [self.request, *self.brief.samples], np.zeros(len(texts))
        embedders = (
            [DEFAULT_EMBEDDER, MULTILINGUAL] if self.encoders.multilingual_ready else [DEFAULT_EMBEDDER]
        )
        for embedder in embedders:
            made = await self.encoders.embed(embedder, [*probes, *texts])
            vectors = np.frombuffer(made, np.float32).reshape(len(probes) + len(texts), -1)
            total += (vectors[len(probes) :] @ vectors[: len(probes)].T).mean(axis=1)
        return list(map(float, total / len(embedders)))

    async def bar(self, sample: Sequence[str]) -> float:
        """The likeness from which a sentence is worth the second or so that judging it takes."""
        if len(sample) <= _ALL_JUDGED:
            return NO_BAR
        return quantiles(await self.likeness(sample), n=100)[-_JUDGED_PERCENT]

    async def judge(self, sentence: str, notes: Sequence[str], caller: Caller) -> float:
        """The log-odds that it is a finding. A small model judges better when the question comes last."""
        question = " ".join([self.brief.question or f"Is it what this asks for: {self.request}", *notes])
        asked = f"Sentence: {sentence}\nQuestion: {question}"
        return await self.scheduler.weigh(caller, opening("teams.judge"), asked)
