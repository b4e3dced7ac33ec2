"""Turning what a person typed into a full-text query. Their words are never query syntax."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
"""With Korean, which joins nouns to each other. Slow to compile, so that is left until a search."""
_INDIAN = range(0x0900, 0x0E00)
_MOST_WORDS = 32
_PARTICLES = ("에서는", "에서", "에게", "에는", "으로", "부터", "까지", "은", "는", "을", "를", "에")
_DOUBTFUL_PARTICLES = ("이", "가", "의", "와", "과", "도", "로", "만")
"""Many nouns of two syllables end in one of these."""


def all_words(text: str) -> str:
    """An FTS5 query for rows that hold every word, each as a prefix. Empty if FTS5 cannot answer.

    It cannot where there are no words, in scripts that do not put a space after each word, such as Chinese
    and Thai, or in those of India, whose vowel signs it drops.
    """
    if re.search(_UNSPACED, text) or any(map(_is_vowel_sign, text)):
        return ""
    chunks = [chunk.replace('"', '""') for chunk in text.split() if _WORD.search(chunk)]
    return " ".join(f'"{chunk}"*' for chunk in chunks[:_MOST_WORDS])


def substrings(text: str) -> list[str]:
    """What a row must hold, where ``all_words`` gives no query. A Korean noun loses its particle."""
    return [_without_particle(chunk) for chunk in text.split()[:_MOST_WORDS]]


def _is_vowel_sign(character: str) -> bool:
    return ord(character) in _INDIAN and unicodedata.category(character).startswith("M")


def _without_particle(word: str) -> str:
    particles = _PARTICLES + _DOUBTFUL_PARTICLES if len(word) > 2 else _PARTICLES
    return next((word.removesuffix(end) for end in particles if word.endswith(end) and word != end), word)
