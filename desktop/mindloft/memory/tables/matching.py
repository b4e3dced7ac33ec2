"""Which cells a word in a query stands for: "amazon" is also AMZN, and "freenow" is FREE NOW."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from mindloft.memory.tables.sql import normal, one_of, quoted
from mindloft.memory.words import STOP_WORDS, stem

_SEPARATORS = re.compile(r"[,;/()\[\]]")
_ORNAMENTS = " @*\"“”'†‡."
_SHORTEST_GLUED, _SHORTEST_CUT, _SHORTEST_MISSPELT = 6, 6, 5
_LONGEST_CLIPPED = 20
_ALIKE = 0.84


@dataclass(frozen=True)
class Match:
    condition: str
    """SQL."""
    names: tuple[str, ...] = ()
    """Of what it found, to tell the user."""
    is_guess: bool = False
    unseen: int = 0
    """For a guess, how many rarer names were not looked at."""


NOTHING = Match("false")


def normal_words(text: str) -> list[str]:
    """As ``sql.normal`` has them."""
    bare = "".join(
        c for c in unicodedata.normalize("NFD", text) if not unicodedata.category(c).startswith("M")
    )
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare).lower())


@dataclass(frozen=True)
class Spelling:
    """A pattern for the words in one piece, and one for each word. Either the first or all the rest match."""

    whole: str
    parts: tuple[str, ...]

    @classmethod
    def of(cls, text: str, cells: Iterable[str]) -> "Spelling | None":
        """The ``cells`` show which abbreviations and spellings there are."""
        if not (own := normal_words(text)):
            return None
        known = {word for cell in cells for word in normal_words(cell)}
        letters = "".join(own)
        is_long = len(letters) >= _SHORTEST_GLUED and not letters[-1].isdigit()
        whole = f" {' ?'.join(letters)}" + ("" if is_long and letters not in known else "( ?s)? ")
        if any(map(str.isdigit, letters)):
            whole = f" {' '.join(own)} "
        telling = [word for word in own if word not in STOP_WORDS] or own
        if _SHORTEST_GLUED <= len(letters) <= _LONGEST_CLIPPED:  # Banks save room by dropping vowels.
            clipped = re.compile(letters[0] + re.sub("[aeiou]", r"\g<0>?", letters[1:]))
            whole += "".join(
                f"| {word} " for word in sorted(known) if len(word) > 5 and clipped.fullmatch(word)
            )
        if len(telling) == 2 and ("&" in text or len(own) == 3):  # Johnson and Johnson is also J&J.
            whole += f"| {telling[0][0]} {telling[1][0]} "
        is_ordered = sum(map(str.isdigit, telling)) > 1  # A score of 2:0 is not one of 0:2.
        return cls(
            whole, () if is_ordered else tuple(f" ({'|'.join(_spellings(word, known))}) " for word in telling)
        )

    def is_in(self, cell: str) -> bool:
        text = _normal(cell)
        return bool(
            re.search(self.whole, text) or (self.parts and all(re.search(part, text) for part in self.parts))
        )

    def is_partly_in(self, cell: str) -> bool:
        text = _normal(cell)
        return any(re.search(part, text) for part in self.parts)

    def condition(self, expression: str) -> str:
        whole, *parts = (
            f"regexp_matches({normal(expression)}, {quoted(own)})" for own in (self.whole, *self.parts)
        )
        return f"({whole} OR ({' AND '.join(parts) or 'false'}))"


def _normal(cell: str) -> str:
    return f" {' '.join(normal_words(cell))} "


def _spellings(word: str, known: Collection[str]) -> list[str]:
    if not word.isalpha():
        return [word]
    without_vowels = word[0] + re.sub("[aeiou]", "", word[1:])
    found = [
        other
        for other in known
        if stem(other) == stem(word)
        or (other == without_vowels and len(other) > 3)
        or (len(other) >= _SHORTEST_CUT and word.startswith(other))
    ]
    if not found and len(word) >= _SHORTEST_MISSPELT:
        found = get_close_matches(word, known, 1, _ALIKE)
    return sorted({word, *found})


def match_cells(text: str, expression: str, cells: Collection[str], *, loose: bool) -> Match:
    """Unless ``loose``, a cell that is the text, or lists it, wins over those that only have its words."""
    if loose and text.endswith("…"):
        start = text[:-1].lower()
        starting = (cell for cell in cells if cell.lower().startswith(start))
        return Match(f"starts_with(lower({expression}), {quoted(start)})", tuple(starting))
    wanted = text.strip(_ORNAMENTS).casefold()
    exact = f"lower({expression}) = lower({quoted(text)})"
    listing = [
        cell
        for cell in cells
        if wanted in (part.strip(_ORNAMENTS).casefold() for part in (cell, *_SEPARATORS.split(cell)))
    ]
    spelling = Spelling.of(text, cells)
    if not spelling or (listing and not loose):
        return Match(f"({exact} OR {one_of(expression, listing)})", tuple(listing))
    return Match(spelling.condition(expression), tuple(filter(spelling.is_in, cells)))
