"""Why a move is played when it wins nothing outright: a threat made or met, or a better position."""

from collections.abc import Iterator

import chess

from mindloft.coach.explaining.endings import ending_ideas
from mindloft.coach.explaining.king_moves import of_king
from mindloft.coach.explaining.material import Course
from mindloft.coach.explaining.pawn_moves import of_pawn
from mindloft.coach.explaining.piece_moves import of_piece, piling_up
from mindloft.coach.explaining.pieces import (
    balance,
    behind,
    captured_square,
    enemies_attacked,
    is_defended,
    is_loose,
    kind,
    mate_in_one,
    name,
    passed,
    side,
    value,
)
from mindloft.coach.explaining.trades import is_exchange, spell_exchange
from mindloft.coach.strategy import pawns


def purposes(course: Course) -> Iterator[str]:
    """Of a line's first move, the most pressing first, each as what it does: "attacks the queen on d8"."""
    (board, later), move = course.boards[:2], course.moves[0]
    yield from ending_ideas(course)
    yield from _forcing(course)
    if board.is_castling(move):
        yield (
            "castles with check" if later.is_check() else "castles, sheltering the king and freeing the rook"
        )
        return
    yield from _taking(course)
    if board.piece_type_at(move.from_square) != chess.PAWN:
        yield from piling_up(course)
    yield from _defending(board, move, later)
    yield from _attacking(board, move, later)
    yield from ideas(course)


def ideas(course: Course) -> Iterator[str]:
    """What the move does for the position in the long run, the most telling first."""
    board, move = course.boards[0], course.moves[0]
    if board.is_castling(move):
        return
    yield from _blockading(board, move)
    finders = {chess.PAWN: of_pawn, chess.KING: of_king}
    yield from finders.get(board.piece_type_at(move.from_square) or 0, of_piece)(course)


def _forcing(course: Course) -> Iterator[str]:
    (board, later), move = course.boards[:2], course.moves[0]
    if later.is_stalemate():
        yield "gives stalemate, which is a draw"
    if later.is_insufficient_material():
        yield "leaves too little material for a mate, which is a draw"
    if board.is_check() and not board.is_capture(move):
        blocking = board.piece_type_at(move.from_square) != chess.KING
        way = "blocks the check" if blocking else "gets out of check"
        yield "is the only legal move" if board.legal_moves.count() == 1 else way
    taken = captured_square(board, move)
    if (
        (waiting := passed(board))
        and mate_in_one(waiting)
        and not mate_in_one(later)
        and not later.is_check()
    ):
        means = "" if taken is None else f" by taking {name(board, taken)}"
        yield f"stops {side(later.turn)}'s threat of mate{means}"
    if course.stays and (again := passed(later)) and (mate := mate_in_one(again)):
        yield f"threatens mate on {chess.square_name(mate.to_square)}"


def _taking(course: Course) -> Iterator[str]:
    board, move = course.boards[0], course.moves[0]
    if (taken := captured_square(board, move)) is None:
        return
    if course.retaken:
        yield f"takes back on {chess.square_name(taken)}"
    else:
        yield spell_exchange(course) if is_exchange(course) else f"takes {name(board, taken)}"


def _blockading(board: chess.Board, move: chess.Move) -> Iterator[str]:
    for pawn in board.pieces(chess.PAWN, not board.turn):
        if pawn + pawns.step_of(not board.turn) == move.to_square and pawns.is_passed(board, pawn):
            yield f"blocks the passed pawn on {chess.square_name(pawn)}"


def _defending(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    own = sorted(
        chess.SquareSet(board.occupied_co[board.turn] & ~board.kings), key=lambda each: -value(board, each)
    )
    for square in (each for each in own if is_loose(board, each)):
        if square == move.from_square and not is_loose(later, move.to_square) and not board.is_capture(move):
            yield f"rescues the {kind(board, square)}, which was under attack"
        elif square != move.from_square and not is_loose(later, square):
            yield from _saving(board, move, later, square)
    for square in (
        own if board.piece_type_at(move.from_square) == chess.KING or not board.is_capture(move) else ()
    ):
        if (
            square != move.from_square
            and board.is_pinned(board.turn, square)
            and not later.is_pinned(board.turn, square)
        ):
            yield f"unpins {name(board, square)}"


def _saving(board: chess.Board, move: chess.Move, later: chess.Board, square: chess.Square) -> Iterator[str]:
    """How a piece that stays where it is has been made safe."""
    cut_off = [
        each
        for each in board.attackers(later.turn, square)
        if chess.between(each, square) & chess.BB_SQUARES[move.to_square]
    ]
    guards = later.attackers(board.turn, square) - board.attackers(board.turn, square)
    if cut_off:
        yield f"shields {name(board, square)} from {name(board, cut_off[0])}"
    elif move.to_square in guards:
        yield f"defends {name(board, square)}, which was under attack"
    elif guards:
        yield f"lets {name(later, guards.pop())} defend {name(board, square)}"


def _attacking(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    square = move.to_square
    for target in enemies_attacked(later, square):
        rear = behind(later, square, target)
        if value(later, target) == 99:
            yield "gives check"
        elif (
            rear is not None
            and later.color_at(rear) == later.turn
            and 1 < value(later, target) < value(later, rear) > value(later, square)
        ):
            yield f"pins {name(later, target)} to {name(later, rear)}"
        elif value(later, target) == value(later, square) == 1:
            continue
        elif target not in board.attacks(move.from_square) and is_loose(later, target):
            yield f"attacks {name(later, target)}"
        elif (
            value(later, target) == value(later, square) > 1
            and is_defended(later, square)
            and square in later.attacks(target)
        ):
            ahead = balance(later, board.turn) > 1
            yield f"offers an exchange of {kind(later, target)}s" + (
                ", which suits the side that is ahead" if ahead else ""
            )
