"""What one line leaves on the board that another does not."""

from collections.abc import Sequence

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.material import Course, traded
from mindloft.coach.strategy.features import Feature, features

_STAYS_PLIES = 4
_COMPENSATION = 80
_SACRIFICE_PLIES = 8


def lasting_change(course: Course, rivals: Sequence[Course], favoured: chess.Color, plies: int) -> str:
    """A sentence on the first thing that ``favoured`` gets and keeps in this line, and in no rival."""
    if not (found := _first_change(course, rivals, favoured, plies)):
        return ""
    ply, feature = found
    return f"After {course.spelled(ply)}, {pieces.side(feature.colour)} has {feature.words}."


def _keys(board: chess.Board) -> set[tuple[chess.Color, str, str]]:
    return {feature.key for feature in features(board)}


def _first_change(
    course: Course, rivals: Sequence[Course], favoured: chess.Color, plies: int
) -> tuple[int, Feature] | None:
    usual = _keys(course.boards[0])
    for rival in rivals:
        usual |= _keys(rival.boards[min(plies + 1, len(rival.moves))])
    last = len(course.moves)
    for ply in range(1, min(plies, last - 2) + 1):
        board, move = course.boards[ply - 1], course.moves[ply - 1]
        if ply > 1 and board.turn != favoured and not board.is_capture(move):
            usual |= _keys(course.boards[ply]) - _keys(
                board
            )  # What a side does freely is not the move's doing.
        if course.moves[ply].to_square == move.to_square:
            continue
        kept = _keys(course.boards[ply + 2]) & _keys(course.boards[min(ply + _STAYS_PLIES, last)])
        for feature in features(course.boards[ply]):
            if feature.favours(favoured) and feature.key in kept - usual:
                return ply, feature
    return None


def sacrifice(course: Course) -> list[str]:
    """What a move gives up for good, and what it gets. Empty unless the engine finds it worth the price."""
    board, shown = course.boards[0], course.gains[2 : _SACRIFICE_PLIES + 1]
    if len(shown) < 4 or max(shown) >= 0 or course.moves[1].to_square != course.moves[0].to_square:
        return []
    paid = next((ply for ply in (2, 3, 4) if course.gains[ply] == max(shown)), 0)
    worth_it = 100 * pieces.balance(course.boards[paid], course.colour) + _COMPENSATION
    given = traded(board, course.moves[:paid], not course.colour)
    if not given or course.line.centipawns < max(worth_it, -_COMPENSATION):
        return []
    who = pieces.side(course.colour)
    price = f"After {course.spelled(paid)}, {who} has given up {given}."
    if gets := lasting_change(course, (), course.colour, _SACRIFICE_PLIES):
        return [price, f"In return, a{gets[1:]}"]
    checks = [
        ply for ply in range(1, min(len(course.boards), _SACRIFICE_PLIES), 2) if course.boards[ply].is_check()
    ]
    if len(checks) > 1:
        return [price, f"In return, after {course.spelled(checks[1])}, {who} is hunting the king."]
    return [price, f"In return, {who} gains time: the engine continues {course.spelled(paid + 3)}."]


def is_ruled_out(board: chess.Board, reply: chess.Move) -> bool:
    """Whether a move cannot be made here, or would put the piece where it is lost."""
    if not board.is_legal(reply):
        return True
    return not board.is_capture(reply) and pieces.is_loose(pieces.after(board, reply), reply.to_square)
