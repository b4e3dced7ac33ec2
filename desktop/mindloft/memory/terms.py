"""The terms that word search matches. In some scripts, what stands between spaces is not one word."""

import functools
from itertools import pairwise
from typing import TYPE_CHECKING

from mindloft.memory.words import STOP_WORDS, stem, words

if TYPE_CHECKING:
    import regex

VERSION = 2
"""Raise it when any text would give other terms. Every index is then built anew."""

_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"


@functools.cache
def _runs() -> "regex.Pattern[str]":
    import regex

    return regex.compile(
        rf"(?P<ideographs>[{_IDEOGRAPHS}]+)|(?P<hangul>\p{{Hangul}}+)|(?P<unspaced>[{_UNSPACED}]+)"
        rf"|[^{_IDEOGRAPHS}{_UNSPACED}\p{{Hangul}}]+"
    )


def terms(text: str) -> list[str]:
    """Folded words, or overlapping pairs of characters where it would take a dictionary to find the words.

    A Chinese or Japanese character is also a term by itself. So is the first syllable of a Korean word,
    which may be the whole noun before its particle.
    """
    found: list[str] = []
    for word in words(text):
        if word.isascii():
            found.append(word)
            continue
        for run in _runs().finditer(word):
            pairs = [first + second for first, second in pairwise(run[0])]
            if run["ideographs"]:
                found += [*run[0], *pairs]
            elif run["hangul"]:
                found += [run[0][0], *pairs]
            elif run["unspaced"] and pairs:
                found += pairs
            else:
                found.append(run[0])
    return found


def content_terms(text: str) -> set[str]:
    return {stem(term) for term in terms(text) if term not in STOP_WORDS}
