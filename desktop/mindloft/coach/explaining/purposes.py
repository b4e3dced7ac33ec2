"""Why a move is played when it wins nothing outright: a threat made or met, or a better position."""

from collections.abc import Iterator

import chess

from mindloft.coach.explaining.pieces import (
    after,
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
from mindloft.coach.explaining.placement import improvements


def purposes(board: chess.Board, move: chess.Move) -> Iterator[str]:
    """The most pressing first, each as what the move does: "attacks the queen on d8"."""
    later = after(board, move)
    yield from _forcing(board, move, later)
    if board.is_castling(move):
        yield "castles, which shelters the king and brings the rook into play"
        return
    yield from _defending(board, move, later)
    yield from _attacking(board, move, later)
    yield from improvements(board, move, later)


def _forcing(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    if later.is_stalemate():
        yield "gives stalemate, which is a draw"
    if later.is_insufficient_material():
        yield "leaves too little material for a mate, which is a draw"
    if board.is_check():
        blocking = board.piece_type_at(move.from_square) != chess.KING and not board.is_capture(move)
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
    if (again := passed(later)) and (mate := mate_in_one(again)):
        yield f"threatens mate on {chess.square_name(mate.to_square)}"
    if taken is not None:
        retaking = board.move_stack and board.peek().to_square == taken and _was_capture(board)
        even = value(board, taken) == value(board, move.from_square) and is_defended(board, taken)
        yield (
            f"takes back on {chess.square_name(taken)}"
            if retaking
            else f"takes {name(board, taken)}" + ", for an even trade" * even
        )


def _was_capture(board: chess.Board) -> bool:
    before = board.copy(stack=1)
    return before.is_capture(before.pop())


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
        elif target not in board.attacks(move.from_square) and is_loose(later, target):
            yield f"attacks {name(later, target)}"
        elif (
            value(later, target) == value(later, square) > 1
            and is_defended(later, square)
            and square in later.attacks(target)
        ):
            ahead = balance(later, board.turn) > 1
            yield f"offers a trade of {kind(later, target)}s" + ", which suits the side that is ahead" * ahead
