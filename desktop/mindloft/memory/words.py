"""Sentences and words, found by plain rules."""

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mindloft.core.text import fold

if TYPE_CHECKING:
    import regex

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a about according again all also am an and any are as at be been before but by can could d "
        "did do does during each for from give had has have he her here him his how i if in into is "
        "it its just know let ll m many me much my no not now of on one or our out over please s say "
        "says she should show so some t tell than that the their them then there these they this "
        "those to up us ve very was we were what when where which who whom whose why will with would "
        "you your",
    )
)
_BOUNDARY = re.compile(r"\n|(?<=[。！？])|(?:(?<=[.!?])|(?<=[.!?][\"”’)\]]))[ \t]+(?=[^a-z\s])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|No|Nr|vs|ca?|p|pp|e\.g|i\.e|Fig|Jr|Mt)|^\s*\d+(?:\.\d+)*)\.$"
)
_GERMAN_DATE = re.compile(
    r"(?<=\d\.) (?:Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember)\b"
)
_LONGEST_SENTENCE = 600


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. A line break always ends one, and none is very long."""
    start = 0
    for end in [*(match.start() for match in _BOUNDARY.finditer(text)), len(text)]:
        if text[end : end + 1] == " " and _ABBREVIATION.search(text[max(start, end - 8) : end]):
            continue
        if _GERMAN_DATE.match(text, end):
            continue
        while start < end:
            stop = end
            if end - start > _LONGEST_SENTENCE:
                space = text.rfind(" ", start + _LONGEST_SENTENCE // 2, start + _LONGEST_SENTENCE)
                stop = space if space > 0 else start + _LONGEST_SENTENCE
            piece = text[start:stop]
            if piece.strip():
                yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
            start = stop


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def stem(word: str) -> str:
    """Just enough to match singular with plural."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 4 and word.endswith(("ches", "shes", "xes", "sses")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


@functools.cache
def _word() -> "regex.Pattern[str]":
    """To ``re``, the vowel signs of Hindi or Tamil are no part of a word."""
    import regex

    return regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")


def words(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", text.lower()) if text.isascii() else _word().findall(fold(text))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def content_words(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in STOP_WORDS}
