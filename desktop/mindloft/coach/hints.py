"""Hints for a position, each giving more away than the last."""

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.explanation import Explanation
from mindloft.coach.explaining.point import Point

Hint = tuple[str, list[tuple[chess.Square, chess.Square]]]
"""Its words, and arrows for the board."""

_IDEAS = {
    "fork": "a fork",
    "pin": "a pin",
    "skewer": "a skewer",
    "discoveredAttack": "a discovered attack",
    "doubleCheck": "a double check",
    "hangingPiece": "a piece that is not defended",
    "trappedPiece": "a piece with nowhere to go",
    "deflection": "a defender that can be drawn away",
    "sacrifice": "a sacrifice",
    "promotion": "a way to promote",
}


def hints(told: Explanation) -> list[Hint]:
    board, move = told.board, told.line.moves[0]
    point = Point(board, told.line, "club")
    if told.line.mate > 0:
        idea = f"There is a mate in {told.line.mate}."
    elif point.decisive:
        idea = (
            f"Look for {_IDEAS[point.chief.name]}."
            if point.chief and point.chief.name in _IDEAS
            else "There is material to be won."
        )
    elif board.is_check():
        idea = "You are in check. Compare every way out of it."
    elif any(
        pieces.is_loose(board, each) for each in chess.SquareSet(board.occupied_co[board.turn] & ~board.kings)
    ):
        idea = "Something of yours is under attack."
    else:
        idea = "I see nothing to win yet. Look for a way to improve your position."
    return [
        (idea, []),
        (f"Think about {pieces.name(board, move.from_square)}.", [(move.from_square, move.from_square)]),
        (told.text, [(move.from_square, move.to_square)]),
    ]
