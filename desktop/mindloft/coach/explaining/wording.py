"""The ways in which a fact may be put, and a pattern that holds a local model to them.

Left to itself, a small model calls a blunder a mistake and adds chess of its own, so little of it would pass.
"""

import functools
import re
import tomllib
from collections.abc import Sequence

import msgspec

from mindloft.core.folders import RESOURCES

_A_PLAIN_WORD = re.compile(r"(After|It|The|Better|In|A)\b")


class Words(msgspec.Struct):
    harmless: str
    praise: str
    regret: str
    same: list[list[str]]
    choices: list[list[str]]
    openers: dict[str, list[str]]
    motifs: dict[str, str]


@functools.cache
def words() -> Words:
    return msgspec.convert(tomllib.loads((RESOURCES / "chess" / "words.toml").read_text("utf-8")), Words)


def _escaped(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def _either(options: Sequence[str]) -> str:
    return f"(?:{'|'.join(map(_escaped, options))})"


def _varied(fact: str) -> str:
    choices = {each[0]: each for each in words().choices}
    parts = re.split(rf"\b({'|'.join(sorted(choices, key=len, reverse=True))})\b", fact.removesuffix("."))
    return "".join(
        _either(choices[each]) if number % 2 else _escaped(each) for number, each in enumerate(parts)
    )


def pattern_of(facts: Sequence[str], good: bool | None) -> str:
    """A numbered line for each fact."""
    lines = []
    for number, fact in enumerate(facts, 1):
        mood = "onward" if number > 1 else {True: "praise", False: "regret", None: "neither"}[good]
        continuing = fact[0].lower() + fact[1:] if _A_PLAIN_WORD.match(fact) else fact
        opened = f"|{_either(words().openers[mood])} {_varied(continuing)}" * (not fact.startswith("Even so"))
        lines.append(rf"{number}\) (?:{_varied(fact)}{opened})[.!]")
    return r"\n".join(lines)
