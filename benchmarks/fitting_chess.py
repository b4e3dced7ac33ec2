"""The weights that choose a chess tool and a side, and how they do on lines that they were not fitted to."""

import random
from collections.abc import Sequence
from pathlib import Path

from benchmarks.fitting_models import Example, fit_choices
from benchmarks.fitting_public import Row
from benchmarks.fitting_vectors import embeddings
from mindloft.coach.talk import questions
from mindloft.coach.talk.questions import OTHER, SIDES, masked
from mindloft.core.folders import RESOURCES, Folders

_SIDED = ("best", "try", "instead", "compare", "threat", "plan", "king", "structure", "loose", "mate")
_COULD_BE_CHESS = ("best_move", "board_fact", "follow_up", "yes", "no")
_BORROWED, _BORROWED_WEIGHT = 900, 0.4
"""Routing's own lines stand for all that people say beside a board which is not about it."""


def _written() -> list[Example]:
    examples, heading = [], [OTHER]
    for line in (RESOURCES / "routing" / "chess" / "questions.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]").split()
        elif line:
            labels = (*heading, SIDES[0])[:2] if heading[0] in _SIDED else tuple(heading)
            examples.append(Example(masked(line), labels, 1.0))
    return examples


def fit(intents: Sequence[Row], cache: Path) -> None:
    written = _written()
    unrelated = [row.text for row in intents if row.label not in _COULD_BE_CHESS and "chess" not in row.text]
    borrowed = random.Random(0).sample(unrelated, _BORROWED)
    examples = [*written, *(Example(masked(text), (OTHER,), _BORROWED_WEIGHT) for text in borrowed)]
    embedded = embeddings({example.text for example in examples}, Folders.from_environment().models, cache)
    for path, vectors in ((questions.WEIGHTS, embedded), (questions.WORDS_ONLY_WEIGHTS, None)):
        model, guesses = fit_choices(examples, vectors, SIDES)
        right = [guess == example.labels[0] for guess, example in zip(guesses, examples, strict=True)]
        own, others = sum(right[: len(written)]), sum(right[len(written) :])
        print(f"{path.name}, cross-validated: {own} of {len(written)}; left alone, {others} of {_BORROWED}")
        model.save(path)
