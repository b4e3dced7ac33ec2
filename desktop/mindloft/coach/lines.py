"""An engine's line, and Lichess's scale for judging moves by it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import harmonic_mean, pstdev
from typing import Literal

import chess

Grade = Literal["best", "good", "inaccuracy", "mistake", "blunder"]

FAULTS: tuple[Grade, ...] = ("inaccuracy", "mistake", "blunder")
MATED = -10_000
WINNING = 400
"""Centipawns from which a deeper search seldom takes the verdict back."""
_CEILING = 1000
_LONG_MATE = 5
_EQUAL = 2.0
"""Two searches of one move differ by about this many points of winning chance."""


@dataclass(frozen=True)
class Line:
    moves: tuple[chess.Move, ...]
    centipawns: int
    """For the side that plays its first move, like ``mate``, which is negative when that side is mated."""
    mate: int = 0
    depth: int = 0
    swing: float = 0.0
    """By how many points of winning chance the search's last iterations differed."""
    proven: bool = False
    """Whether a tablebase, or a trial of every move, gave its result."""

    @property
    def chance(self) -> float:
        return win_chance(self.centipawns)

    @property
    def reply(self) -> "Line":
        """The rest of it, for the other side."""
        mate = -self.mate + (self.mate > 0)
        return replace(self, moves=self.moves[1:], centipawns=-self.centipawns, mate=mate)

    def after(self, move: chess.Move) -> "Line":
        """As the line of the move that led to it."""
        mate = -self.mate + (self.mate < 0)
        return replace(self, moves=(move, *self.moves), centipawns=-self.centipawns, mate=mate)


def ending(board: chess.Board, move: chess.Move) -> Line:
    """The line of a move after which there is no legal reply."""
    return Line((move,), -MATED, 1) if board.gives_checkmate(move) else Line((move,), 0)


def win_chance(centipawns: int) -> float:
    return 100 / (1 + math.exp(-0.00368208 * max(-_CEILING, min(centipawns, _CEILING))))


def grade(best: Line, played: Line) -> Grade:
    if played.moves[0] == best.moves[0] or played.mate == 1:
        return "best"
    drop = best.chance - played.chance
    return "blunder" if drop >= 15 else "mistake" if drop >= 10 else "inaccuracy" if drop >= 5 else "good"


def about_equal(one: Line, other: Line) -> bool:
    """A short mate has no equal but another as short."""
    if one.mate != other.mate and any(0 < abs(line.mate) <= _LONG_MATE for line in (one, other)):
        return False
    return abs(one.chance - other.chance) < _EQUAL


def move_accuracy(drop: float) -> float:
    return min(max(103.1668 * math.exp(-0.043544 * max(drop, 0)) - 2.1669, 0), 100)


def game_accuracy(chances: Sequence[float], first: chess.Color) -> dict[chess.Color, float | None]:
    """``chances`` are White's, before the first move and after each. A move counts for more
    where they swing.
    """
    width = min(max(len(chances) // 10, 2), 8)
    result: dict[chess.Color, float | None] = {}
    for colour in chess.COLORS:
        plies = range(0 if colour == first else 1, len(chances) - 1, 2)
        scores = [move_accuracy((chances[n] - chances[n + 1]) * (1 if colour else -1)) for n in plies]
        weights = [min(max(pstdev(chances[max(n + 2 - width, 0) :][:width]), 0.5), 12) for n in plies]
        if not scores:
            result[colour] = None
            continue
        weighted = sum(score * weight for score, weight in zip(scores, weights, strict=True)) / sum(weights)
        result[colour] = round((weighted + harmonic_mean([max(each, 1) for each in scores])) / 2, 1)
    return result


def spell_score(line: Line, turn: chess.Color) -> str:
    """For White, as boards show it: +1.3, or #-2."""
    sign = 1 if turn else -1
    return (
        f"#{line.mate * sign}"
        if line.mate
        else f"{line.centipawns * sign / 100:+.1f}".replace("-0.0", "0.0").replace("+0.0", "0.0")
    )
