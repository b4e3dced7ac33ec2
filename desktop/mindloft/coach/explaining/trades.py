"""Exchanges, and why one suits the side that makes it."""

from collections.abc import Iterator

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.material import Course
from mindloft.coach.strategy import kings, pawns, squares

_FAVOURABLE = 80


def is_exchange(course: Course) -> bool:
    """Whether the first move takes its like, and the line takes back at once."""
    board, (move, *rest) = course.boards[0], course.moves
    even = board.is_capture(move) and pieces.value(board, pieces.taken(board, move)) == pieces.value(
        board, move.from_square
    )
    return even and bool(rest) and rest[0].to_square == move.to_square


def spell_exchange(course: Course) -> str:
    board, move = course.boards[0], course.moves[0]
    target = pieces.taken(board, move)
    own, other = pieces.kind(board, move.from_square), pieces.kind(board, target)
    if own == "pawn":
        ends = (move.from_square, move.to_square)
        opened = [square for square in ends if squares.openness(course.boards[2], course.colour, square)]
        opening = f", which opens the {pawns.file_name(opened[0])}" if opened and board.rooks else ""
        return f"exchanges pawns on {chess.square_name(move.to_square)}{opening}"
    traded = f"trades {own}s" if own == other else f"trades the {own} for {pieces.name(board, target)}"
    return ", ".join([traded, *list(_motives(course, target))[:1]])


def _motives(course: Course, target: chess.Square) -> Iterator[str]:
    board, start, colour = course.boards[0], course.moves[0].from_square, course.colour
    promising = course.line.centipawns >= _FAVOURABLE
    if pieces.balance(board, colour) > 0 and course.line.centipawns > 0:
        yield "which suits the side that is ahead"
    if board.piece_type_at(start) == chess.BISHOP and squares.hindering(board, start):
        yield "getting rid of a bad bishop"
    if board.piece_type_at(target) == chess.KNIGHT and squares.is_outpost(board, not colour, target):
        yield "removing a knight that no pawn could chase"
    if board.piece_type_at(target) == chess.BISHOP and squares.is_good_bishop(board, target):
        yield "removing the opponent's good bishop"
    if target in kings.besiegers(board, colour) and len(kings.besiegers(board, colour)) > 1:
        yield "removing an attacker of the king"
    if promising and squares.is_endgame(course.boards[2]):
        yield "heading for a better ending"
    if pawns.rank_for(not colour, target) > max(4, pawns.rank_for(colour, start)):
        yield "removing an advanced enemy piece"
