"""What a king's move does: it joins the play, or steps out of harm's way."""

from collections.abc import Iterator

import chess

from mindloft.coach.explaining.material import Course
from mindloft.coach.explaining.piece_moves import serving
from mindloft.coach.explaining.pieces import RAYS, name
from mindloft.coach.strategy import kings, pawns, squares

_REACH, _FEW_PIECES = 3, 3


def _remoteness(square: chess.Square) -> int:
    return min(chess.square_manhattan_distance(square, centre) for centre in chess.SquareSet(chess.BB_CENTER))


def of_king(course: Course) -> Iterator[str]:
    board, move = course.boards[0], course.moves[0]
    goal = course.journey()[-1]
    attackers = (board.occupied_co[not course.colour] & ~board.pawns & ~board.kings).bit_count()
    calm = attackers <= _FEW_PIECES or not board.pieces(chess.QUEEN, not course.colour)
    inward = _remoteness(move.to_square) < _remoteness(move.from_square)
    farther = chess.square_distance(goal, move.from_square) > 1
    joining = _remoteness(goal) < _remoteness(move.from_square) or pawns.rank_for(course.colour, goal) > 3
    if farther and joining and not board.is_check():
        yield f"activates the king, which heads for {chess.square_name(goal)}"
    elif calm and inward and not board.is_check():
        yield "activates the king, bringing it towards the centre"
    if squares.is_endgame(board):
        yield from _approaching(course)
    yield from _sidestepping(course)
    yield from serving(course)
    if not calm and _remoteness(move.to_square) > _remoteness(move.from_square) and not board.is_check():
        yield "tucks the king further from the centre"


def _approaching(course: Course) -> Iterator[str]:
    """The pawns that a king walks towards: passed ones, then the nearest that no enemy pawn guards."""
    later, move = course.boards[1], course.moves[0]
    steps = {pawn: chess.square_distance(move.to_square, pawn) for pawn in chess.SquareSet(later.pawns)}
    nearer = [
        pawn
        for pawn in sorted(steps, key=steps.__getitem__)
        if steps[pawn] < chess.square_distance(move.from_square, pawn)
    ]
    for pawn in [pawn for pawn in nearer if pawns.is_passed(later, pawn)][:1]:
        yield f"brings the king closer to the passed pawn on {chess.square_name(pawn)}"
    for pawn in nearer:
        weak = later.color_at(pawn) == later.turn and not pawns.guards(later, later.turn, pawn)
        if weak and steps[pawn] <= _REACH and not pawns.is_passed(later, pawn):
            yield f"brings the king closer to {name(later, pawn)}, which no pawn guards"
            return


def _sidestepping(course: Course) -> Iterator[str]:
    (board, later), move = course.boards[:2], course.moves[0]
    if board.is_check():
        return
    for piece in chess.SquareSet(board.occupied_co[later.turn]):
        if board.piece_type_at(piece) in RAYS:
            alone = chess.BaseBoard(None)
            alone.set_piece_at(piece, board.piece_at(piece))
            screens = (chess.between(piece, move.from_square) & board.occupied).bit_count()
            lined_up = alone.attacks(piece)
            if move.from_square in lined_up and move.to_square not in lined_up and screens == 1:
                yield f"steps off the line of {name(board, piece)}"
    heavy = (board.rooks | board.queens) & board.occupied_co[later.turn]
    left_home = (
        pawns.rank_for(course.colour, move.from_square) == 1 < pawns.rank_for(course.colour, move.to_square)
    )
    if heavy and left_home and not kings.is_central(board, course.colour):
        yield "takes the king off the back rank, away from checks there"
