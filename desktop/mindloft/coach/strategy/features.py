"""A side's lasting strengths and weaknesses, each in words that follow "White has"."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

from mindloft.coach.explaining.pieces import NUMBERS, listed
from mindloft.coach.strategy import kings, pawns, squares

_DEVELOPMENT_LEAD, _OPENING_MOVES = 2, 16


@dataclass(frozen=True)
class Feature:
    colour: chess.Color
    kind: str
    place: str
    """With the colour and the kind, it tells this feature from others as the pieces move on."""
    words: str
    good: bool

    @property
    def key(self) -> tuple[chess.Color, str, str]:
        return self.colour, self.kind, self.place

    def favours(self, colour: chess.Color) -> bool:
        return self.good == (self.colour == colour)


def features(board: chess.Board) -> list[Feature]:
    """Of both sides, the weightiest kinds first."""
    finders = (of_king, of_pawns, of_pieces, of_squares)
    return [found for finder in finders for colour in chess.COLORS for found in finder(board, colour)]


def of_king(board: chess.Board, colour: chess.Color) -> Iterator[Feature]:
    if not board.pieces(chess.QUEEN, not colour):
        return
    if kings.is_central(board, colour):
        if not board.has_castling_rights(colour):
            yield Feature(colour, "uncastled", "", "a king in the centre that can no longer castle", False)
    elif bare := kings.bare_files(board, colour):
        words = f"a king with no pawn cover on {kings.spell_files(bare)}"
        yield Feature(colour, "bare king", str(len(bare)), words, False)
    if len(near := kings.besiegers(board, colour)) > 2:
        words = f"{NUMBERS[min(len(near), 10)]} pieces aimed at the enemy king"
        yield Feature(not colour, "attack", "", words, True)


def of_pawns(board: chess.Board, colour: chess.Color) -> Iterator[Feature]:
    for pawn in board.pieces(chess.PAWN, colour):
        where, file = chess.square_name(pawn), pawns.file_name(pawn)
        if pawns.is_doubled(board, pawn):
            if pawn == min(pawns.on_file(board, colour, pawn)):
                alone = "isolated, " if pawns.is_isolated(board, pawn) else ""
                yield Feature(colour, "doubled", file, f"{alone}doubled pawns on the {file}", False)
        elif pawns.is_passed(board, pawn):
            guarded = "protected " if pawns.guards(board, colour, pawn) else ""
            yield Feature(colour, "passed", file, f"a {guarded}passed pawn on {where}", True)
        elif pawns.is_isolated(board, pawn):
            yield Feature(colour, "isolated", file, f"an isolated pawn on {where}", False)
        elif pawns.is_backward(board, pawn):
            yield Feature(colour, "backward", file, f"a backward pawn on {where}", False)


def of_pieces(board: chess.Board, colour: chess.Color) -> Iterator[Feature]:
    bishops = board.pieces(chess.BISHOP, colour)
    for rook in board.pieces(chess.ROOK, colour):
        if pawns.rank_for(colour, rook) == 7:
            words = f"a rook on {chess.square_name(rook)}, its seventh rank"
            yield Feature(colour, "seventh", "", words, True)
    for knight in board.pieces(chess.KNIGHT, colour) & chess.SquareSet(squares.strong_squares(board, colour)):
        where = chess.square_name(knight)
        yield Feature(colour, "outpost", where, f"a knight on the outpost on {where}", True)
    if len(bishops) > 1 > len(board.pieces(chess.BISHOP, not colour)) - 1:
        yield Feature(colour, "pair", "", "the bishop pair", True)
    for bishop in bishops:
        if fence := squares.hindering(board, bishop):
            behind = listed(map(chess.square_name, fence))
            words = f"a bad bishop on {chess.square_name(bishop)} (its pawns on {behind} stand on its colour)"
            yield Feature(colour, "bad bishop", "", words, False)
    lead = squares.undeveloped(board, not colour) - squares.undeveloped(board, colour)
    if lead >= _DEVELOPMENT_LEAD and board.fullmove_number < _OPENING_MOVES and board.queens:
        yield Feature(colour, "development", "", "a lead in development", True)


def of_squares(board: chess.Board, colour: chess.Color) -> Iterator[Feature]:
    """A hole matters only while the other side has a knight or a bishop to put there."""
    if (board.knights | board.bishops) & board.occupied_co[not colour]:
        for hole in squares.strong_squares(board, not colour):
            where = chess.square_name(hole)
            yield Feature(colour, "hole", where, f"a weak square on {where}", False)
