"""The rows of each wish, and how its regression does on those that it was not fitted to."""

import random
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.fitting_models import Answer, cross_validate, fit_wishes
from benchmarks.fitting_public import Row
from benchmarks.fitting_vectors import embeddings
from mindloft.core.folders import RESOURCES, Folders
from mindloft.workspace.routing import wishes
from mindloft.workspace.routing.intents import as_wished
from mindloft.workspace.routing.wishes import THRESHOLDS, Wish

_TOPICS: dict[str, tuple[Wish, ...]] = {
    "code": ("only_run", "run", "tests", "rewrite"),
    "media": ("points_back", "looks", "verbatim", "similar", "find_picture"),
    "aloud": ("aloud",),
    "screen": ("screen",),
    "library": ("summary", "listing", "comparing", "arithmetic", "at_files"),
    "person": ("telling", "personal", "about_me", "past_talk"),
    "money": ("statement",),
    "desk": ("desk",),
}
_UNSOUND = {
    "code": ("intents/code",),
    "media": ("aloud", "screen"),
    "aloud": ("intents/speak",),
    "screen": (
        "code", "media", "aloud", "intents/code", "intents/speak", "intents/follow_up", "intents/remember",
        "intents/files", "intents/best_move", "intents/board_fact", "library",
    ),
    "library": (
        "screen", "media", "intents/documents", "intents/follow_up", "intents/files", "intents/calculator",
        "money", "desk",
    ),
    "person": ("intents/remember", "intents/documents", "intents/chat", "intents/follow_up", "money"),
    "money": ("intents/documents", "intents/follow_up", "intents/files", "library", "desk"),
    "desk": ("intents/files", "intents/follow_up"),
}  # fmt: skip
"""The files that cannot count as a no for a topic, since some of their lines would be a yes."""
_CHOICE = re.compile(r"\{(.*?)\}")
_ASKING, _SHORT = ("chat", "documents", "calendar", "calculator", "dates", "todo", "web"), 50
_DRAWS, _FOLDS = 40, 5
_WRITTEN_WEIGHT, _OTHER_WEIGHT = 6.0, 1.0


class Line(NamedTuple):
    source: str
    text: str
    heading: Sequence[str] = ()


def _lines(topic: str) -> list[Line]:
    lines = []
    heading: list[str] = []
    for text in (RESOURCES / "routing" / "wishes" / f"{topic}.txt").read_text("utf-8").splitlines():
        if text.startswith("["):
            heading = text.strip("[]").split()
        elif text:
            lines.append(Line(topic, text.replace("\\n", "\n"), heading))
    return lines


def _wordings(lines: Sequence[Line], requests: Sequence[str]) -> dict[str, Line]:
    """Each wording with its line. If one is both drawn and written out, the written line has it."""
    found: dict[str, Line] = {}
    for line in lines:
        if line.source in _TOPICS and _CHOICE.search(line.text):
            found |= {as_wished(_drawn(line.text, seed, requests)): line for seed in range(_DRAWS)}
    written = [line for line in lines if line.source not in _TOPICS or not _CHOICE.search(line.text)]
    return found | {as_wished(line.text): line for line in written}


def _drawn(text: str, seed: int, requests: Sequence[str]) -> str:
    chance = random.Random(f"{seed} {text}")
    chosen = _CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), text)
    return chosen.replace("REQUEST", chance.choice(requests))


def _answers(intents: Sequence[Row]) -> dict[Wish, list[Answer]]:
    lines = [line for topic in _TOPICS for line in _lines(topic)]
    lines += [Line(f"intents/{row.label}", row.text) for row in intents]
    requests = [row.text.rstrip(".?!") for row in intents if row.label in _ASKING and len(row.text) < _SHORT]
    answers: dict[Wish, list[Answer]] = {}
    for topic, its_wishes in _TOPICS.items():
        wordings = _wordings([line for line in lines if line.source not in _UNSOUND[topic]], requests)
        wordings |= _wordings([line for line in lines if line.source == topic], requests)
        for wish in its_wishes:
            answers[wish] = [
                _answer(wish, text, line, topic)
                for text, line in wordings.items()
                if f"{wish}?" not in line.heading
            ]
    return answers


def _answer(wish: Wish, text: str, line: Line, topic: str) -> Answer:
    """The fold follows from the line, so that its wordings stay together and new lines move no old one."""
    fold = zlib.crc32(line.text.encode()) % _FOLDS
    if text != as_wished(line.text):
        return Answer(text, wish in line.heading, _OTHER_WEIGHT, fold, "drawn")
    if line.source != topic:
        return Answer(text, False, _OTHER_WEIGHT, fold, "other")
    yes = wish in line.heading
    return Answer(text, yes, _WRITTEN_WEIGHT, fold, "yes" if yes else "near")


def _print_figures(wish: Wish, answers: Sequence[Answer], odds: Sequence[float]) -> None:
    def passing(group: str) -> str:
        chances = [chance for answer, chance in zip(answers, odds, strict=True) if answer.group == group]
        return f"{sum(chance > THRESHOLDS[wish] for chance in chances)} of {len(chances)}"

    print(
        f"  {wish}: finds {passing('yes')}; wrongly {passing('near')} on its topic, {passing('other')} others"
    )


def fit(intents: Sequence[Row], cache: Path) -> None:
    answers = _answers(intents)
    texts = {answer.text for rows in answers.values() for answer in rows}
    embedded = embeddings(texts, Folders.from_environment().models, cache)
    for path, vectors in ((wishes.WEIGHTS, embedded), (wishes.WORDS_ONLY_WEIGHTS, None)):
        print(f"{path.name}, cross-validated")
        for wish, rows in answers.items():
            _print_figures(wish, rows, cross_validate(rows, vectors))
        fit_wishes(answers, vectors).save(path)
