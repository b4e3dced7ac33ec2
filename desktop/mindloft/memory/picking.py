"""Which of a few listed things, such as reminders or to-dos, some words name."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Generic, TypeVar

from mindloft.core.errors import ToolError
from mindloft.core.text import shorten
from mindloft.memory.words import content_words, words

T = TypeVar("T")

_KINDS = content_words("reminder todo task item entry list thing set scheduled")
"""These say what sort of thing is meant, and nothing of which."""
_WEAK = content_words(
    "appointment book booked bought buy buying call called calling check checked done email emailed get "
    "getting go going got made make paid pay paying phone pick picked put ring see send sent take took"
)
"""Many errands share these, so one of them cannot make up for a word that tells errands apart."""
_ALIKE = 0.82
_SHORTEST_MISSPELLED = 4
_MOST_LISTED = 10


@dataclass(frozen=True)
class Candidate(Generic[T]):
    item: T
    text: str
    labels: tuple[str, ...]
    """Each names this one alone."""
    also: str = ""
    """Other words by which it is found, such as an event's place."""


@dataclass(frozen=True)
class Fit(Generic[T]):
    item: T
    full: bool = True
    """Whether it has even the weak words that were asked for."""


def telling_words(text: str) -> set[str]:
    """Without those that any errand might have, unless there are no others."""
    own = content_words(text)
    return own - _WEAK or own


def best_fits(asked: str, candidates: Sequence[Candidate[T]]) -> list[Fit[T]]:
    """The one with that label, or else those with that very text, or else those nearest in their words."""
    return exact_fits(asked, candidates) or word_fits(asked, candidates)


def exact_fits(asked: str, candidates: Sequence[Candidate[T]]) -> list[Fit[T]]:
    """Of several with one label, which nobody could tell apart, the first is meant."""
    for candidate in candidates:
        if asked in candidate.labels:
            return [Fit(candidate.item)]
    wanted = words(asked)
    return [
        Fit(candidate.item)
        for candidate in candidates
        if wanted and any(words(name) == wanted for name in (candidate.text, *candidate.labels))
    ]


def word_fits(asked: str, candidates: Sequence[Candidate[T]], *, all_that_fit: bool = False) -> list[Fit[T]]:
    """A fit has every telling word that was asked for. Words that name nothing, such as "it", fit all."""
    if not words(asked) and asked.strip(" ,.'’"):
        return []
    wanted = (content_words(asked) - _KINDS) | ({"all"} & set(words(asked)))
    telling = wanted - _WEAK or wanted
    scored = []
    for candidate in candidates:
        text = f"{candidate.text} {candidate.also}"
        own = content_words(text) | set(words(text))
        found = {word for word in wanted if any(alike(word, other) for other in own)}
        if telling <= found:
            scored.append(((len(telling & own), len(found)), Fit(candidate.item, found == wanted)))
    best = max((score for score, _ in scored), default=None)
    return [fit for score, fit in scored if score == best or all_that_fit]


def none_fits(complaint: str, there: Sequence[str]) -> ToolError:
    """An error that goes on to say what there is."""
    if not there:
        return ToolError(complaint)
    names = [shorten(name, 120) for name in there[:_MOST_LISTED]]
    if len(there) > _MOST_LISTED:
        names.append(f"and {len(there) - _MOST_LISTED} more")
    return ToolError(f"{complaint} There is: {'; '.join(names)}.")


def alike(one: str, other: str) -> bool:
    """The same word, or the same but for an ending or a slip of the fingers. Figures must be equal."""
    if one == other:
        return True
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < _SHORTEST_MISSPELLED or one[0] != other[0] or not (one + other).isalpha():
        return False
    if longer in (f"{shorter.removesuffix('e')}ing", f"{shorter.removesuffix('e')}ed"):
        return True
    swaps = (one[:n] + one[n + 1] + one[n] + one[n + 2 :] for n in range(len(one) - 1))
    return other in swaps or SequenceMatcher(None, one, other).ratio() >= _ALIKE
