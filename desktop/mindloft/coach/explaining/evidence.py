"""The searches that an explanation is drawn from."""

from dataclasses import dataclass

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.lines import Line

DECISIVE = 120
THREAT = 100
"""Centipawns that a second move in a row must gain to count as a threat. Any spare move is worth less."""


@dataclass(frozen=True)
class Evidence:
    best: Line
    played: Line
    threat: Line | None = None
    """The mover's line if it could move again: after the played move, or the best if that one is a fault."""
    danger: Line | None = None
    """The other side's line if the mover were to pass."""
    follow_up: Line | None = None
    """After a fault and its answer, the other side's line if it could move again."""
    others: tuple[Line, ...] = ()
    tempting: Line | None = None
    """The line of an obvious capture that the best move is to be set against."""
    accepted: Line | None = None
    """The played move's line if the other side makes the obvious capture, which the engine avoids."""


def obvious_reply(board: chess.Board, line: Line) -> chess.Move | None:
    """A capture that the other side is offered and does not make. The tactic is often in why not."""
    if line.centipawns < DECISIVE or line.mate or not line.moves[1:]:
        return None
    later, square = pieces.after(board, line.moves[0]), line.moves[0].to_square
    takers = list(later.generate_legal_captures(to_mask=chess.BB_SQUARES[square]))
    if takers and line.moves[1] not in takers:
        return min(takers, key=lambda each: pieces.value(later, each.from_square))
    return tempting_move(later, line.moves[1])


def tempting_move(board: chess.Board, best: chess.Move) -> chess.Move | None:
    """The capture that most players would look at first."""
    captures = [
        each for each in board.generate_legal_captures() if each != best and each.to_square != best.to_square
    ]
    looks_good = [
        each
        for each in captures
        if pieces.value(board, each.to_square) > pieces.value(board, each.from_square)
        or not pieces.is_defended(board, pieces.taken(board, each))
    ]
    return max(looks_good, key=lambda each: pieces.value(board, each.to_square), default=None)
