"""Threats made and met, found by letting a side move twice."""

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.evidence import THREAT
from mindloft.coach.explaining.point import Point
from mindloft.coach.lines import WINNING, Line
from mindloft.coach.preferences import Skill

_NEAR_PLIES, _NEAR_MATE = 5, 3


def spell_threat(board: chess.Board, again: Line | None, standing: int, skill: Skill) -> str:
    """What the side that is not to move threatens, as in "Nxf7, winning a pawn". Empty if it is nothing.

    ``again`` is its line if it moved now, and ``standing`` its score as things are.
    """
    waiting = pieces.passed(board)
    if not again or not waiting or (again.centipawns - standing < THREAT and again.mate != 1):
        return ""
    if again.centipawns <= -WINNING:  # A side that is lost even with a free move threatens nothing.
        return ""
    waiting.clear_stack()
    point = Point(waiting, again, skill, again.centipawns - standing)
    if again.mate > 0:
        if again.mate == 1:
            return point.san
        return f"{point.san}, leading to mate" if again.mate <= _NEAR_MATE else ""
    if not point.gain or point.gain.plies > _NEAR_PLIES:
        return ""
    if (chief := point.chief) and not chief.ply and chief.name not in ("hangingPiece", "sacrifice"):
        return f"{point.san}, which {chief.words}"
    return f"{point.course.spelled(point.gain.plies)}, winning {point.gain.words}"


def threat_made(point: Point, again: Line | None, skill: Skill) -> str:
    """Unless the move's own reasons have said it already."""
    course = point.course
    if not again or again.mate == 1 or not course.stays or course.boards[0].is_check():
        return ""
    target, later = again.moves[0].to_square, course.boards[1]
    if target in pieces.enemies_attacked(later, course.moves[0].to_square) and pieces.is_loose(later, target):
        return ""
    return spell_threat(later, again, course.line.centipawns, skill)


def threat_met(point: Point, danger: Line | None, skill: Skill) -> str:
    """One that a quiet move takes the sting out of, where no piece was simply attacked."""
    course = point.course
    (board, later), move = course.boards[:2], course.moves[0]
    if not danger or danger.mate == 1 or board.is_capture(move) or later.is_check():
        return ""
    blow = danger.moves[0]
    plain = board.color_at(blow.to_square) == board.turn and pieces.is_loose(board, blow.to_square)
    if plain or blow in course.moves[1:4]:
        return ""
    return spell_threat(board, danger, -course.line.centipawns, skill)
