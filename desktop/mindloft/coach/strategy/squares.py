"""Where pieces belong: outposts, open files and diagonals, and the bishops that pawns help or hinder."""

from typing import Literal

import chess

from mindloft.coach.explaining.pieces import value
from mindloft.coach.strategy import pawns

_ENDGAME_POINTS = 26
_SHORTEST_DIAGONAL = 5
_CENTRAL_FILES = chess.BB_FILE_C | chess.BB_FILE_D | chess.BB_FILE_E | chess.BB_FILE_F


def is_endgame(board: chess.Board) -> bool:
    officers = chess.SquareSet(board.occupied & ~board.kings & ~board.pawns)
    return sum(value(board, square) for square in officers) <= _ENDGAME_POINTS


def chasers(board: chess.Board, colour: chess.Color, square: chess.Square) -> list[chess.Square]:
    """The enemy pawns that attack a square, or could by advancing."""
    found = []
    for pawn in pawns.beside(board, not colour, square):
        post = chess.square(chess.square_file(pawn), chess.square_rank(square)) + pawns.step_of(colour)
        if pawns.rank_for(colour, pawn) > pawns.rank_for(colour, square):
            way = chess.SquareSet(chess.between(pawn, post) | chess.BB_SQUARES[post])
            if pawn == post or not way & board.pawns:
                found.append(pawn)
    return found


def is_outpost(board: chess.Board, colour: chess.Color, square: chess.Square) -> bool:
    """An advanced square from which no enemy pawn can drive a piece of this side."""
    return (
        4 <= pawns.rank_for(colour, square) <= 6
        and 0 < chess.square_file(square) < 7
        and board.piece_type_at(square) != chess.PAWN
        and len(board.pieces(chess.PAWN, not colour)) > 2
        and not chasers(board, colour, square)
    )


def strong_squares(board: chess.Board, colour: chess.Color) -> list[chess.Square]:
    """The outposts in the enemy's half that a pawn supports."""
    return [
        square
        for square in chess.SQUARES
        if pawns.rank_for(colour, square) > 4
        and pawns.guards(board, colour, square)
        and is_outpost(board, colour, square)
    ]


def openness(
    board: chess.Board, colour: chess.Color, square: chess.Square
) -> Literal["open", "half-open", ""]:
    if pawns.on_file(board, colour, square):
        return ""
    return "half-open" if pawns.on_file(board, not colour, square) else "open"


def diagonal_name(one: chess.Square, other: chess.Square) -> str:
    ends = chess.SquareSet(chess.ray(one, other))
    return f"diagonal from {' to '.join(sorted(map(chess.square_name, (min(ends), max(ends)))))}"


def open_diagonals(board: chess.Board, square: chess.Square) -> list[str]:
    """The long ones along which a piece sees three squares or more, into the enemy's half. Longest first."""
    colour, seen = bool(board.color_at(square)), board.attacks(square)
    found = {}
    for neighbour in chess.SquareSet(chess.BB_KING_ATTACKS[square] & chess.BB_DIAG_ATTACKS[square][0]):
        whole = chess.SquareSet(chess.ray(square, neighbour))
        reach = (seen & whole) - board.occupied_co[colour]
        deep = any(pawns.rank_for(colour, target) > 4 for target in reach)
        if len(whole) >= _SHORTEST_DIAGONAL and len(reach) > 2 and deep:
            found[diagonal_name(square, neighbour)] = len(reach)
    return sorted(found, key=lambda name: -found[name])


def _centre_pawns(board: chess.Board, colour: chess.Color, shade: chess.Bitboard) -> list[chess.Square]:
    """A side's advanced central pawns on squares of one shade, if they are two or more and one is fixed."""
    own = board.pieces(chess.PAWN, colour) & _CENTRAL_FILES & shade
    advanced = [pawn for pawn in own if pawns.rank_for(colour, pawn) > 2]
    return advanced if len(advanced) > 1 and any(pawns.is_fixed(board, pawn) for pawn in advanced) else []


def shade_of(square: chess.Square) -> chess.Bitboard:
    return (
        chess.BB_LIGHT_SQUARES if chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES else chess.BB_DARK_SQUARES
    )


def hindering(board: chess.Board, bishop: chess.Square) -> list[chess.Square]:
    """The pawns that make a bishop bad. One that has got outside them has none."""
    colour = bool(board.color_at(bishop))
    return _centre_pawns(board, colour, shade_of(bishop)) if pawns.rank_for(colour, bishop) < 4 else []


def is_good_bishop(board: chess.Board, bishop: chess.Square) -> bool:
    colour, shade = bool(board.color_at(bishop)), shade_of(bishop)
    return bool(_centre_pawns(board, colour, ~shade & chess.BB_ALL)) and not _centre_pawns(
        board, colour, shade
    )


def undeveloped(board: chess.Board, colour: chess.Color) -> int:
    """Knights and bishops on their side's first rank."""
    home = chess.BB_RANK_1 if colour else chess.BB_RANK_8
    return ((board.knights | board.bishops) & board.occupied_co[colour] & home).bit_count()
