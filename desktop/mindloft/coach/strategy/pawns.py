"""The shape of the pawns: which are weak or free to run, and where they can strike."""

import chess

WINGS = (*["queenside"] * 3, *["centre"] * 2, *["kingside"] * 3)
"""By file."""


def rank_for(colour: chess.Color, square: chess.Square) -> int:
    """From 1 to 8, counted from that side's own edge."""
    return chess.square_rank(square) + 1 if colour else 8 - chess.square_rank(square)


def step_of(colour: chess.Color) -> int:
    return 8 if colour else -8


def file_name(square: chess.Square) -> str:
    return f"{chess.FILE_NAMES[chess.square_file(square)]}-file"


def on_file(board: chess.Board, colour: chess.Color, square: chess.Square) -> chess.SquareSet:
    return board.pieces(chess.PAWN, colour) & chess.BB_FILES[chess.square_file(square)]


def beside(board: chess.Board, colour: chess.Color, square: chess.Square) -> list[chess.Square]:
    """That side's pawns on the two neighbouring files."""
    file = chess.square_file(square)
    return [pawn for pawn in board.pieces(chess.PAWN, colour) if abs(chess.square_file(pawn) - file) == 1]


def guards(board: chess.Board, colour: chess.Color, square: chess.Square) -> chess.SquareSet:
    """That side's pawns that cover a square."""
    return board.attackers(colour, square) & board.pawns


def is_fixed(board: chess.Board, pawn: chess.Square) -> bool:
    colour = bool(board.color_at(pawn))
    return pawn + step_of(colour) in board.pieces(chess.PAWN, not colour)


def is_passed(board: chess.Board, pawn: chess.Square) -> bool:
    colour = bool(board.color_at(pawn))
    rivals = [*on_file(board, not colour, pawn), *beside(board, not colour, pawn)]
    return all(rank_for(colour, rival) <= rank_for(colour, pawn) for rival in rivals)


def is_isolated(board: chess.Board, pawn: chess.Square) -> bool:
    return not beside(board, bool(board.color_at(pawn)), pawn)


def is_doubled(board: chess.Board, pawn: chess.Square) -> bool:
    return len(on_file(board, bool(board.color_at(pawn)), pawn)) > 1


def is_backward(board: chess.Board, pawn: chess.Square) -> bool:
    """Left behind by its neighbours on a half-open file, with an enemy pawn covering its next square."""
    colour = bool(board.color_at(pawn))
    neighbours = beside(board, colour, pawn)
    return (
        bool(neighbours)
        and all(rank_for(colour, other) > rank_for(colour, pawn) for other in neighbours)
        and not on_file(board, not colour, pawn)
        and bool(guards(board, not colour, pawn + step_of(colour)))
    )


def struck_from(board: chess.Board, colour: chess.Color, square: chess.Square) -> chess.SquareSet:
    """The enemy pawns that a pawn of this side would attack from a square."""
    return board.pieces(chess.PAWN, not colour) & chess.BB_PAWN_ATTACKS[colour][square]


def breaks(board: chess.Board, colour: chess.Color) -> list[tuple[chess.Move, chess.Square]]:
    """Each advance that strikes at an enemy pawn which has left home, with that pawn. Central ones first.

    A piece in the way does not count, since it can step aside.
    """
    found = []
    for pawn in board.pieces(chess.PAWN, colour):
        square = pawn
        for _ in range(2 if rank_for(colour, pawn) == 2 else 1):
            square += step_of(colour)
            if board.piece_type_at(square) == chess.PAWN:
                break
            targets = struck_from(board, colour, square)
            found += [(chess.Move(pawn, square), hit) for hit in targets if rank_for(not colour, hit) > 2]
    return sorted(found, key=lambda pair: abs(chess.square_file(pair[1]) - 3.5))


def majority(board: chess.Board, colour: chess.Color) -> str:
    """The wing on which a side has more pawns, if there is one."""
    queenside = chess.BB_FILE_A | chess.BB_FILE_B | chess.BB_FILE_C | chess.BB_FILE_D
    for wing, files in (("queenside", queenside), ("kingside", chess.BB_ALL & ~queenside)):
        own, other = (len(board.pieces(chess.PAWN, side) & files) for side in (colour, not colour))
        if own > other > 0:
            return wing
    return ""
