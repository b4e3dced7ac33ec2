"""Fitting the logistic regressions of routing and of the reader of replies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import optimize, sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from mindloft.foundation.encoders.linear import BUCKETS, Floats, Linear, features, softmax
from mindloft.workspace.routing.intents import LABELS
from mindloft.workspace.routing.wishes import Wish
from mindloft.workspace.verify.sentences import KINDS

_MEANING_SCALE = 2.5
_WISH_STRENGTH, _WISH_MEANING_SCALE = 10, 1.2
"""A wish often hangs on one word, such as "aloud", and an embedding mostly gives the topic."""
_CHOICE_STRENGTH = 20
_MOST_FALSE_ALARMS = {"claim": 0.08, "no_access": 0.02}
"""Of the project's harmless sentences, most of which were written to be near misses."""


@dataclass(frozen=True)
class Example:
    text: str
    labels: tuple[str, ...]
    """A joined message has those of its parts, which share its weight."""
    weight: float
    several: bool | None = False
    """None where it could be argued either way."""
    acts: bool | None = None


@dataclass(frozen=True)
class Answer:
    """Whether a message has a wish."""

    text: str
    yes: bool
    weight: float
    fold: int
    group: Literal["yes", "near", "other", "drawn"]
    """What it is counted with when it is held out."""


def _matrix(
    examples: Sequence[Example | Answer],
    vectors: dict[str, bytes] | None = None,
    scale: float = _MEANING_SCALE,
) -> Any:
    found = [features(example.text) for example in examples]
    values = np.array([value for row in found for value in row.values()], np.float32)
    columns = np.array([bucket for row in found for bucket in row], np.int32)
    starts = np.cumsum([0, *map(len, found)])
    words = sparse.csr_matrix((values, columns, starts), (len(found), BUCKETS))
    if vectors is None:
        return words
    meaning = np.array([np.frombuffer(vectors[example.text], np.float32) for example in examples])
    return sparse.hstack([words, meaning * scale], "csr", np.float32)


def _regression(strength: float) -> Any:
    return LogisticRegression(C=strength, max_iter=300, tol=2e-4)


def _packed(outputs: Sequence[str], weights: Floats, bias: Floats, scale: float = _MEANING_SCALE) -> Linear:
    """``weights`` has a column for each output. Those of the words are rounded to 8 bits."""
    step = np.abs(weights[:BUCKETS]).max(axis=0) / 127
    words = np.round(weights[:BUCKETS] / step).astype(np.int8)
    meaning = weights[BUCKETS:] * scale
    return Linear(list(outputs), words, *(array.astype(np.float32) for array in (step, meaning, bias)))


def _fit_labels(examples: Sequence[Example], matrix: Any) -> tuple[Floats, Floats]:
    rows = [number for number, example in enumerate(examples) for _ in example.labels]
    targets = [LABELS.index(label) for example in examples for label in example.labels]
    weights = [examples[number].weight / len(examples[number].labels) for number in rows]
    fitted = _regression(3).fit(matrix[rows], targets, sample_weight=weights)
    return fitted.coef_.T, fitted.intercept_


def _fit_answers(
    examples: Sequence[Example], answers: Sequence[bool | None], matrix: Any
) -> tuple[Floats, Floats]:
    rows = [number for number, answer in enumerate(answers) if answer is not None]
    targets = [answers[number] for number in rows]
    weights = [examples[number].weight for number in rows]
    fitted = _regression(3).fit(matrix[rows], targets, sample_weight=weights)
    return fitted.coef_.T, fitted.intercept_


def fit_intents(examples: Sequence[Example], vectors: dict[str, bytes] | None) -> Linear:
    matrix = _matrix(examples, vectors)
    label_weights, label_bias = _fit_labels(examples, matrix)
    several_weights, several_bias = _fit_answers(examples, [example.several for example in examples], matrix)
    acts_weights, acts_bias = _fit_answers(examples, [example.acts for example in examples], matrix)
    weights = np.hstack([label_weights, several_weights, acts_weights])
    bias = np.hstack([label_bias, several_bias, acts_bias])
    return _packed([*LABELS, "several", "acts"], weights, bias)


def averaged_with_layers(model: Linear) -> Linear:
    """For embeddings that go on with the tuned layers' scores, which get half the say."""
    meaning = np.vstack([model.meaning, np.eye(len(model.outputs), dtype=np.float32)])
    return _scaled(replace(model, meaning=meaning), [0.5] * len(model.outputs))


def sharpened(model: Linear, sharpness: float) -> Linear:
    """With the scores of the labels multiplied."""
    return _scaled(model, [sharpness if output in LABELS else 1 for output in model.outputs])


def _scaled(model: Linear, factors: Sequence[float]) -> Linear:
    by: Floats = np.array(factors, np.float32)
    return replace(model, step=model.step * by, meaning=model.meaning * by, bias=model.bias * by)


def best_sharpness(model: Linear, held: Sequence[Example], vectors: dict[str, bytes] | None) -> float:
    """Temperature scaling: the factor that makes the labels of unseen examples likeliest."""
    scores = np.array(
        [model.scores(example.text, vectors[example.text] if vectors else b"") for example in held]
    )[:, : len(LABELS)]
    targets = np.zeros(scores.shape)
    for number, example in enumerate(held):
        for label in example.labels:
            targets[number, LABELS.index(label)] += example.weight / len(example.labels)

    def loss(factor: float) -> float:
        return -float((targets * np.log(softmax(scores * factor) + 1e-12)).sum())

    return float(optimize.minimize_scalar(loss, bounds=(0.3, 3), method="bounded").x)


def fit_sentences(own: Sequence[Example], more: Sequence[Example]) -> tuple[Linear, list[str]]:
    """Returns the model, and the kind that cross-validation gave each of ``own``.

    The bias of each alarm is lowered until it is raised by few of the harmless sentences among ``own``.
    """
    examples = [*own, *more]
    matrix = _matrix(examples)
    targets = np.array([KINDS.index(example.labels[0]) for example in examples])
    weights = np.array([example.weight for example in examples])
    scores = np.zeros((len(own), len(KINDS)))
    for _, held in StratifiedKFold(10, shuffle=True, random_state=0).split(scores, targets[: len(own)]):
        kept = np.setdiff1d(np.arange(len(examples)), held)
        trial = _regression(5).fit(matrix[kept], targets[kept], sample_weight=weights[kept])
        scores[held] = trial.decision_function(matrix[held])
    other = KINDS.index("other")
    harmless = scores[targets[: len(own)] == other]
    caution = np.zeros(len(KINDS))
    for number, kind in enumerate(KINDS[:other]):
        margins = harmless[:, number] - harmless[:, other]
        caution[number] = max(0, np.quantile(margins, 1 - _MOST_FALSE_ALARMS[kind]))
    fitted = _regression(5).fit(matrix, targets, sample_weight=weights)
    guesses: list[str] = [KINDS[number] for number in (scores - caution).argmax(axis=1)]
    return _packed(KINDS, fitted.coef_.T, fitted.intercept_ - caution), guesses


def _fit_wish(answers: Sequence[Answer], matrix: Any) -> Any:
    targets, weights = [answer.yes for answer in answers], [answer.weight for answer in answers]
    return _regression(_WISH_STRENGTH).fit(matrix, targets, sample_weight=weights)


def cross_validate(answers: Sequence[Answer], vectors: dict[str, bytes] | None) -> list[float]:
    """The probability of a yes for each message, by a fit to the other folds."""
    matrix = _matrix(answers, vectors, _WISH_MEANING_SCALE)
    folds = np.array([answer.fold for answer in answers])
    odds = np.zeros(len(answers))
    for fold in np.unique(folds):
        trial = _fit_wish([answer for answer in answers if answer.fold != fold], matrix[folds != fold])
        odds[folds == fold] = trial.predict_proba(matrix[folds == fold])[:, 1]
    return list(odds)


def fit_wishes(answers: dict[Wish, list[Answer]], vectors: dict[str, bytes] | None) -> Linear:
    heads = [_fit_wish(rows, _matrix(rows, vectors, _WISH_MEANING_SCALE)) for rows in answers.values()]
    weights = np.vstack([head.coef_ for head in heads]).T
    bias = np.hstack([head.intercept_ for head in heads])
    return _packed(list(answers), weights, bias, _WISH_MEANING_SCALE)


def fit_choices(
    examples: Sequence[Example], vectors: dict[str, bytes] | None, last_choices: Sequence[str]
) -> tuple[Linear, list[str]]:
    """Each example has one label, or a second that is among ``last_choices``, whose outputs come last.

    Returns the model, and the first label that cross-validation gave each example.
    """
    matrix = _matrix(examples, vectors, _WISH_MEANING_SCALE)
    labels = np.array([example.labels[0] for example in examples])
    weights = np.array([example.weight for example in examples])
    first = _regression(_CHOICE_STRENGTH).fit(matrix, labels, sample_weight=weights)
    rows = [number for number, example in enumerate(examples) if example.labels[1:]]
    targets = [last_choices.index(examples[number].labels[1]) for number in rows]
    second = _regression(_CHOICE_STRENGTH).fit(matrix[rows], targets)
    guesses = np.empty_like(labels)
    for kept, held in StratifiedKFold(4, shuffle=True, random_state=0).split(labels, labels):
        trial = _regression(_CHOICE_STRENGTH).fit(matrix[kept], labels[kept], sample_weight=weights[kept])
        guesses[held] = trial.predict(matrix[held])
    both = np.vstack([first.coef_, second.coef_]).T
    bias = np.hstack([first.intercept_, second.intercept_])
    return _packed([*first.classes_, *last_choices], both, bias, _WISH_MEANING_SCALE), list(guesses)
