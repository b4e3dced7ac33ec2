"""Fit the weights in resources/routing, and print how they do on rows that they were not fitted to.

It takes a quarter of an hour on one core, most of it for tuning the layers.
"""

import argparse
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from benchmarks import fitting_chess, fitting_layers, fitting_public, fitting_wishes
from benchmarks.fitting_joined import after_small_talk, joined, long_messages, with_languages
from benchmarks.fitting_models import (
    Example,
    averaged_with_layers,
    best_sharpness,
    fit_intents,
    fit_sentences,
    sharpened,
)
from benchmarks.fitting_public import Row, acts_by_label, as_read
from benchmarks.fitting_replies import composed_sentences
from benchmarks.fitting_vectors import embeddings
from mindloft.core.folders import RESOURCES, Folders
from mindloft.foundation.encoders.linear import Linear
from mindloft.memory import words
from mindloft.workspace.routing import intents
from mindloft.workspace.routing.intents import LABELS, Reading, reading_of
from mindloft.workspace.verify import sentences

_OWN_WEIGHT, _PUBLIC_WEIGHT = 4.0, 0.7
_JOINED_TO_FIT, _JOINED_HELD, _LONG, _AFTER_SMALL_TALK = 5000, 240, 300, 800
_PLAIN_CHAT = ("chat", "follow_up", "yes", "no", "documents", "code")
_THRESHOLDS = (0.5, 0.7, 0.8, 0.9)

Vectors = dict[str, bytes] | None


def _own_rows(folder: str, labels: Sequence[str]) -> list[Row]:
    """The README in resources/routing/intents explains the files' endings."""
    rows = []
    for label in labels:
        usual = True if label == "follow_up" else acts_by_label(label)
        for ending, acts in ((".txt", usual), (".asking.txt", False), (".either.txt", None)):
            path = RESOURCES / "routing" / folder / f"{label}{ending}"
            lines = path.read_text("utf-8").splitlines() if path.exists() else []
            rows += [Row(label, line.replace("\\n", "\n"), acts=acts) for line in lines if line.strip()]
    return rows


def _is_held(row: Row) -> bool:
    """A tenth of the project's own rows, chosen by their text, so that new rows move none of the old."""
    return zlib.crc32(row.text.encode()) % 10 == 0


def _examples(rows: Sequence[Row], weight: float) -> list[Example]:
    return [Example(row.text, (row.label,), weight, acts=row.acts) for row in rows]


def _readings(model: Linear, rows: Sequence[Row | Example], vectors: Vectors) -> list[Reading]:
    return [reading_of(model, row.text, vectors[row.text] if vectors else b"") for row in rows]


def _print_passing(name: str, readings: Sequence[Reading]) -> None:
    counts = [sum(reading.share(*_PLAIN_CHAT) >= least for reading in readings) for least in _THRESHOLDS]
    several = sum(reading.several >= 0.5 for reading in readings)
    print(f"  {name}, of {len(readings)}: plain chat at {_THRESHOLDS} {counts}; several {several}")


def _print_figures(model: Linear, sets: dict[str, list[Row]], vectors: Vectors) -> None:
    for name, rows in sets.items():
        pairs = list(zip(rows, _readings(model, rows, vectors), strict=True))
        right = sum(row.label == reading.label for row, reading in pairs)
        print(f"  {name}: accuracy {right / len(rows):.1%} of {len(rows)}")
        for kind, acts in (("orders", True), ("questions and remarks", False)):
            if passed := [reading.may_act for row, reading in pairs if row.acts is acts]:
                print(f"    {kind} that may change something: {sum(passed)} of {len(passed)}")
        commands = [reading for row, reading in pairs if row.label not in _PLAIN_CHAT]
        talk = [reading for row, reading in pairs if row.label in _PLAIN_CHAT]
        for kind, readings in (("commands", commands), ("talk", talk)):
            if readings:
                _print_passing(f"  {kind}", readings)


def _fit_routing(data: Path, cache: Path) -> None:
    """Some of the project's own rows are held out to calibrate on. Only the final regressions get them."""
    own = with_languages([row._replace(text=as_read(row.text)) for row in _own_rows("intents", LABELS)])
    held, kept = [row for row in own if _is_held(row)], [row for row in own if not _is_held(row)]
    public = fitting_public.rows_to_fit(data)
    measured = fitting_public.rows_to_measure(data) | fitting_public.requests_for_no_tool(data)
    fitted = [
        *_examples(kept, _OWN_WEIGHT),
        *_examples(public, _PUBLIC_WEIGHT),
        *joined([*kept, *public[::8]], _JOINED_TO_FIT),
        *long_messages(kept, _LONG),
        *after_small_talk([*kept, *public[::8]], _AFTER_SMALL_TALK),
    ]
    held_singly, held_joined = _examples(held, _OWN_WEIGHT), joined(held, _JOINED_HELD)
    unseen = [example.text for example in (*held_singly, *held_joined)]
    unseen += [row.text for rows in measured.values() for row in rows]
    texts, models = [*unseen, *(example.text for example in fitted)], Folders.from_environment().models
    embedded = embeddings(texts, models, cache)
    states = fitting_layers.shared_states(texts, models)
    fitting_layers.tune(fitted, states, intents.LAYERS)
    scored = fitting_layers.with_scores(embedded, states, unseen, intents.LAYERS)

    def fit(examples: Sequence[Example], *, with_embedder: bool) -> Linear:
        if with_embedder:
            return averaged_with_layers(fit_intents(examples, embedded))
        return fit_intents(examples, None)

    for path, vectors in ((intents.WEIGHTS, scored), (intents.WORDS_ONLY_WEIGHTS, None)):
        trial = fit(fitted, with_embedder=bool(vectors))
        sharpness = best_sharpness(trial, held_singly, vectors)
        print(f"{path.name}, before calibration (a factor of {sharpness:.2f}) and without the held rows")
        _print_figures(trial, {"own rows, held": held}, vectors)
        for name, several in (("two requests", True), ("a command beside talk", None)):
            chosen = [example for example in held_joined if example.several is several]
            chosen = [example for example in chosen if set(example.labels) - set(_PLAIN_CHAT)]
            _print_passing(name, _readings(trial, chosen, vectors))
        whole = fit([*fitted, *held_singly, *held_joined], with_embedder=bool(vectors))
        sharpened(whole, sharpness).save(path)
        print(f"{path.name}, as saved")
        _print_figures(Linear.load(path), measured, vectors)


def _ordinary_text() -> list[Row]:
    """Sentences about anything, and their last few words, so that what resembles nothing is no claim."""
    messages = [row.text for row in _own_rows("intents", LABELS) if row.label in ("chat", "documents", "web")]
    whole = [sentence for message in messages for sentence in words.sentences(message)]
    endings = [
        " ".join(sentence.split()[-1 - n % 4 :]).rstrip(".?!") + "." for n, sentence in enumerate(whole)
    ]
    return [Row("other", text[0].upper() + text[1:]) for text in dict.fromkeys([*whole, *endings])]


def _fit_sentences(data: Path) -> None:
    own = _own_rows("sentences", sentences.KINDS)
    more = [*_examples(fitting_public.sentences_to_fit(data), _PUBLIC_WEIGHT), *composed_sentences()]
    more += _examples(_ordinary_text(), _PUBLIC_WEIGHT)
    more += [Example(row.text, ("other",), 1) for row in _own_rows("intents", ["chat"])]  # Everyday words.
    model, guesses = fit_sentences(_examples(own, _OWN_WEIGHT), more)
    model.save(sentences.WEIGHTS)
    print(f"{sentences.WEIGHTS.name}, cross-validated")
    for kind in sentences.KINDS:
        counts = Counter(guess for row, guess in zip(own, guesses, strict=True) if row.label == kind)
        print(f"  {kind}, of {counts.total()}, read as: {dict(counts.most_common())}")
    ordinary = Counter(map(sentences.kind_of_sentence, fitting_public.ordinary_sentences(data)))
    print(f"  sentences of mtrag's answers, read as: {dict(ordinary.most_common())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the public data, which wishes and chess do not need")
    parser.add_argument(
        "--only", choices=["intents", "sentences", "wishes", "chess"], help="fit only these weights"
    )
    cache = platformdirs.user_cache_path("mindloft", False) / "benchmarks" / "fitting.sqlite"
    parser.add_argument("--cache", type=Path, default=cache, help="where embeddings are kept")
    arguments = parser.parse_args()
    if arguments.only not in ("wishes", "chess") and not arguments.data:
        parser.error("--data is required, except with --only wishes or chess")
    if arguments.only in (None, "intents"):
        _fit_routing(arguments.data, arguments.cache)
    if arguments.only in (None, "sentences"):
        _fit_sentences(arguments.data)
    if arguments.only in (None, "wishes"):
        fitting_wishes.fit(_own_rows("intents", LABELS), arguments.cache)
    if arguments.only in (None, "chess"):
        fitting_chess.fit(_own_rows("intents", LABELS), arguments.cache)


if __name__ == "__main__":
    main()
