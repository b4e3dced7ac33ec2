"""What a pawn's move does for the position."""

from collections.abc import Iterator

import chess

from mindloft.coach.explaining.material import Course
from mindloft.coach.explaining.pieces import name
from mindloft.coach.strategy import kings, pawns, squares

_CENTRE = chess.SquareSet(chess.BB_CENTER)


def of_pawn(course: Course) -> Iterator[str]:
    """The most telling first."""
    (board, later), move = course.boards[:2], course.moves[0]
    square = move.to_square
    if move.promotion:
        yield f"promotes the pawn to a {chess.piece_name(move.promotion)}"
        return
    if pawns.is_passed(later, square):
        yield "advances a passed pawn" if pawns.is_passed(board, move.from_square) else "makes a passed pawn"
    if not board.is_capture(move):
        yield from _striking(course)
    if square in _CENTRE and move.from_square not in _CENTRE and not board.is_capture(move):
        yield "puts a pawn in the centre"
    yield from _freeing(course)
    yield from _preparing(course)
    yield from _restraining(course)
    if pawns.rank_for(course.colour, square) > 3 and not board.is_capture(move):
        yield from _advancing(course)


def _held_by(board: chess.Board, pawn: chess.Square) -> list[chess.Square]:
    """The pawns and minor pieces that lean on a pawn."""
    own = board.occupied_co[bool(board.color_at(pawn))] & (board.pawns | board.knights | board.bishops)
    return list(board.attacks(pawn) & own)


def _contested(board: chess.Board, pawn: chess.Square) -> list[chess.Square]:
    """The empty squares that only this pawn keeps from an enemy piece."""
    owner = bool(board.color_at(pawn))
    return [
        square
        for square in board.attacks(pawn) - board.occupied
        if len(pawns.guards(board, owner, square)) == 1 and board.attackers(not owner, square) - board.pawns
    ]


def _striking(course: Course) -> Iterator[str]:
    later = course.boards[1]
    targets = pawns.struck_from(later, course.colour, course.moves[0].to_square)
    for target in sorted(targets, key=lambda pawn: (not _held_by(later, pawn), not _contested(later, pawn)))[
        :1
    ]:
        if held := _held_by(later, target):
            yield f"undermines {name(later, held[0])} by striking at its support, {name(later, target)}"
        elif wanted := _contested(later, target):
            where = chess.square_name(wanted[0])
            yield f"is a pawn break against {name(later, target)}, to undermine its hold on {where}"
        elif chess.square_distance(target, kings.king_of(later, later.turn)) <= 2 and later.queens:
            yield f"is a pawn break against {name(later, target)}, to undermine the king's cover"
        else:
            yield f"is a pawn break against {name(later, target)}"


def _freeing(course: Course) -> Iterator[str]:
    (board, later), start = course.boards[:2], course.moves[0].from_square
    for bishop in later.pieces(chess.BISHOP, course.colour):
        shut_in = not board.attacks(bishop) - board.occupied_co[course.colour]
        if start in board.attacks(bishop) and (
            shut_in or len(later.attacks(bishop) - board.attacks(bishop)) > 2
        ):
            yield f"opens a line for {name(later, bishop)}"
        elif start in board.attacks(bishop) and pawns.rank_for(course.colour, bishop) > 2:
            yield f"gives {name(later, bishop)} a retreat on {chess.square_name(start)}"
    ring = chess.SquareSet(chess.BB_KING_ATTACKS[kings.king_of(board, course.colour)])
    heavy = (board.rooks | board.queens) & board.occupied_co[later.turn]
    boxed_in = heavy and kings.is_boxed_in(board, course.colour)
    if boxed_in and start in ring and not later.is_attacked_by(later.turn, start):
        yield f"gives the king an escape square on {chess.square_name(start)}"


def _preparing(course: Course) -> Iterator[str]:
    """A break that the line goes on to make, with this pawn or under its guard."""
    later, square = course.boards[1], course.moves[0].to_square
    for board, move in course.own_moves(6):
        pushed = board.piece_type_at(move.from_square) == chess.PAWN and not board.is_capture(move)
        helped = move.from_square == square or move.to_square in later.attacks(square)
        targets = pawns.struck_from(later, course.colour, move.to_square)
        if pushed and helped and targets:
            target, where = targets.pop(), chess.square_name(move.to_square)
            held = _held_by(later, target)
            aim = f"to undermine {name(later, held[0])}" if held else f"against {name(later, target)}"
            yield f"prepares a pawn break on {where}, {aim}"
            return


def _restraining(course: Course) -> Iterator[str]:
    (board, later), square = course.boards[:2], course.moves[0].to_square
    colour, covered = course.colour, later.attacks(square)
    for friend in covered & later.pieces(chess.PAWN, colour) & _CENTRE:
        if not pawns.guards(board, colour, friend):
            yield f"supports {name(later, friend)}"
    for piece in later.pieces(chess.KNIGHT, not colour) | later.pieces(chess.BISHOP, not colour):
        for denied in covered & later.attacks(piece) & ~later.occupied:
            if not pawns.guards(board, colour, denied):
                yield f"keeps {name(later, piece)} off {chess.square_name(denied)}"
    for advance, _ in pawns.breaks(board, not colour):
        if advance.to_square in covered and not pawns.guards(board, colour, advance.to_square):
            yield f"restrains the pawn break on {chess.square_name(advance.to_square)}"
    if squares.is_endgame(later) and pawns.is_fixed(later, square):
        yield f"blocks {name(later, square + pawns.step_of(colour))}"


def _advancing(course: Course) -> Iterator[str]:
    later, square = course.boards[1], course.moves[0].to_square
    wing = pawns.WINGS[chess.square_file(square)]
    own, other = (
        pawns.WINGS[chess.square_file(kings.king_of(later, side))] for side in (course.colour, later.turn)
    )
    if wing == other != "centre" and own != wing and later.pieces(chess.QUEEN, course.colour):
        yield f"storms the {wing}, where the enemy king lives"
    elif pawns.majority(later, course.colour) == wing:
        yield f"sets the {wing} pawn majority moving"
    elif not pawns.is_passed(later, square):
        yield f"gains space {'in' if wing == 'centre' else 'on'} the {wing}"
