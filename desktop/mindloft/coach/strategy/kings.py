"""How safe a king is: its pawn cover, the pieces aimed at it, and its back rank."""

import chess

from mindloft.coach.explaining.pieces import listed, name, side
from mindloft.coach.strategy import pawns


def king_of(board: chess.Board, colour: chess.Color) -> chess.Square:
    return board.king(colour) or 0


def is_central(board: chess.Board, colour: chess.Color) -> bool:
    return pawns.WINGS[chess.square_file(king_of(board, colour))] == "centre"


def bare_files(board: chess.Board, colour: chess.Color) -> list[str]:
    """Of the king's file and its neighbours, those with no pawn of its own within two ranks ahead."""
    king = king_of(board, colour)
    cover = {
        chess.square_file(pawn)
        for pawn in board.pieces(chess.PAWN, colour)
        if 0 <= pawns.rank_for(colour, pawn) - pawns.rank_for(colour, king) <= 2
    }
    near = (file for file in range(8) if abs(file - chess.square_file(king)) <= 1)
    return [chess.FILE_NAMES[file] for file in near if file not in cover]


def spell_files(letters: list[str]) -> str:
    return f"the {letters[0]}-file" if len(letters) == 1 else f"the {listed(letters)} files"


def besiegers(board: chess.Board, colour: chess.Color) -> list[chess.Square]:
    """The enemy pieces that attack a square next to this side's king."""
    ring = chess.BB_KING_ATTACKS[king_of(board, colour)]
    officers = chess.SquareSet(board.occupied_co[not colour] & ~board.pawns & ~board.kings)
    return [piece for piece in officers if board.attacks_mask(piece) & ring]


def is_boxed_in(board: chess.Board, colour: chess.Color) -> bool:
    """On its back rank, on a wing, with its own pieces on every square ahead."""
    king = king_of(board, colour)
    ahead = chess.SquareSet(chess.BB_KING_ATTACKS[king] & ~chess.BB_BACKRANKS)
    at_home = pawns.rank_for(colour, king) == 1 and not is_central(board, colour)
    return at_home and ahead.issubset(board.occupied_co[colour])


def peril(board: chess.Board, colour: chess.Color) -> int:
    """A rough count of what is wrong, for setting one king beside the other."""
    stuck = is_central(board, colour) and not board.has_castling_rights(colour)
    count = len(bare_files(board, colour)) + len(besiegers(board, colour)) + (2 if stuck else 0)
    return count if board.pieces(chess.QUEEN, not colour) else count // 3


def describe(board: chess.Board, colour: chess.Color) -> list[str]:
    king, bare, near = king_of(board, colour), bare_files(board, colour), besiegers(board, colour)
    cover = f"has no pawn cover on {spell_files(bare)}" if bare else "has its pawn cover"
    sentences = [f"{side(colour)}'s king on {chess.square_name(king)} {cover}."]
    if board.turn == colour and board.is_check():
        sentences.append("It is in check.")
    if is_central(board, colour) and board.pieces(chess.QUEEN, not colour):
        castling = "may still castle" if board.has_castling_rights(colour) else "can no longer castle"
        sentences.append(f"It is in the centre, and {castling}.")
    if near:
        sentences.append(f"The squares next to it are hit by {listed(name(board, piece) for piece in near)}.")
    else:
        sentences.append("No enemy piece reaches the squares next to it.")
    if is_boxed_in(board, colour) and (board.rooks | board.queens) & board.occupied_co[not colour]:
        sentences.append("It has no escape square off the back rank.")
    return sentences
