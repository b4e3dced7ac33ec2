"""The coach's own lessons, and finding one by its name. python-chess is not needed for this."""

import functools
import re
import tomllib
from itertools import takewhile
from typing import Literal

import msgspec
from msgspec import Struct

from mindloft.core.folders import RESOURCES

GROUPS = ("openings", "endings", "ideas")
_SUMMARY_CHARACTERS = 160


class LessonLine(Struct, frozen=True):
    name: str
    moves: str
    """In algebraic notation. One that is bad on purpose ends in "?"."""
    says: str

    @property
    def sans(self) -> list[str]:
        return self.moves.replace("?", "").split()


class Lesson(Struct, frozen=True):
    title: str
    text: str
    lines: tuple[LessonLine, ...]
    names: tuple[str, ...] = ()
    """These mean it in any chat."""
    short_names: tuple[str, ...] = ()
    """These mean it only where the talk is of chess."""
    player: Literal["white", "black"] = "white"
    fen: str = ""
    result: Literal["win", "draw", ""] = ""
    """For ``player``, with best play from ``fen``."""

    @property
    def opening_moves(self) -> list[str]:
        """Those that all its lines share, if they start from the usual position."""
        plies = () if self.fen else zip(*(line.sans for line in self.lines), strict=False)
        return [moves[0] for moves in takewhile(lambda moves: len(set(moves)) == 1, plies)]

    @property
    def summary(self) -> str:
        return f"{self.title}. {self.text.strip()[:_SUMMARY_CHARACTERS]}"


@functools.cache
def group(name: str) -> tuple[Lesson, ...]:
    written = tomllib.loads((RESOURCES / "chess" / "lessons" / f"{name}.toml").read_text("utf-8"))
    return msgspec.convert(written["lessons"], tuple[Lesson, ...])


def lessons() -> list[Lesson]:
    return [lesson for name in GROUPS for lesson in group(name)]


def _words(text: str) -> str:
    """Without marks, and with a space at each end, so that "King's-Indian" holds "kings indian"."""
    words = re.findall(r"\w+", re.sub(r"['’]", "", text.casefold()))
    return f" {' '.join(words)} "


def named_in(text: str, *, of_chess: bool) -> Lesson | None:
    """The lesson with the longest name that the text holds."""
    said = _words(text)
    found = {
        name: lesson
        for lesson in reversed(lessons())
        for name in (*lesson.names, *(lesson.short_names if of_chess else ()))
        if _words(name) in said
    }
    return found[max(found, key=len)] if found else None
