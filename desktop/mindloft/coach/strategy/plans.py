"""Each side's plan: what its pieces and pawns keep doing in the engine's best lines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.lines import Line
from mindloft.coach.strategy import kings, pawns, squares
from mindloft.coach.strategy.features import of_pawns

_PLIES, _MOST_STEPS = 14, 3
_CRAMPED_BY = 4


@dataclass(frozen=True)
class Step:
    origin: chess.Square
    """Where the piece stands now."""
    target: chess.Square
    words: str
    weight: int


def plan_of(board: chess.Board, lines: Sequence[Line], colour: chess.Color) -> list[Step]:
    """A step counts for more if it has a purpose, if several lines agree on it, and in the best line."""
    votes: Counter[tuple[chess.Square, chess.Square]] = Counter()
    steps: dict[tuple[chess.Square, chess.Square], Step] = {}
    for rank, line in enumerate(lines):
        for step in _steps(board, line, colour):
            votes[step.origin, step.target] += step.weight * (3 if rank == 0 else 2)
            steps.setdefault((step.origin, step.target), step)
    chosen: dict[chess.Square, Step] = {}
    for key, _ in votes.most_common():
        if all(step.target != key[1] for step in chosen.values()):
            chosen.setdefault(key[0], steps[key])
    return list(chosen.values())[:_MOST_STEPS]


def _steps(start: chess.Board, line: Line, colour: chess.Color) -> Iterator[Step]:
    board = start.copy(stack=False)
    origins = {square: square for square in chess.SquareSet(board.occupied_co[colour])}
    last = None
    for move in line.moves[:_PLIES]:
        later = pieces.after(board, move)
        if board.turn == colour and (origin := origins.pop(move.from_square, None)) is not None:
            if not (board.is_capture(move) and start.piece_type_at(origin) == chess.PAWN):
                origins[move.to_square] = origin
            retaking = last is not None and last.to_square == move.to_square
            forced = retaking or board.is_check() or pieces.is_loose(board, move.from_square)
            if origin != move.to_square and (not forced or move == line.moves[0]):
                yield Step(origin, move.to_square, *_purpose(start, origin, board, move, later))
        board, last = later, move


def _purpose(
    start: chess.Board, origin: chess.Square, board: chess.Board, move: chess.Move, later: chess.Board
) -> tuple[str, int]:
    colour, square, kind = board.turn, move.to_square, start.piece_type_at(origin)
    piece, where = pieces.name(start, origin), chess.square_name(square)
    if board.is_castling(move):
        return f"castle {'kingside' if board.is_kingside_castling(move) else 'queenside'}", 3
    if board.is_capture(move):
        return f"take on {where} with {piece}", 5 if board == start else 1
    if kind == chess.PAWN:
        return _pawn_purpose(later, square, piece)
    if kind == chess.KING:
        return (
            (f"walk the king to {where}", 3) if squares.is_endgame(board) else (f"put the king on {where}", 1)
        )
    if kind == chess.KNIGHT and squares.is_outpost(later, colour, square):
        return f"bring {piece} to the outpost on {where}", 4
    if kind == chess.ROOK and pawns.rank_for(colour, square) == 7:
        return f"get {piece} to the seventh rank, on {where}", 4
    if kind == chess.ROOK and (openness := squares.openness(later, colour, square)):
        return f"bring {piece} to {where}, on the {openness} {pawns.file_name(square)}", 3
    if square in kings.besiegers(later, not colour) and origin not in kings.besiegers(start, not colour):
        return f"bring {piece} to {where}, aiming at the king", 3
    if kind in (chess.KNIGHT, chess.BISHOP) and pawns.rank_for(colour, origin) == 1:
        return f"develop {piece} to {where}", 3
    return f"bring {piece} to {where}", 2


def _pawn_purpose(later: chess.Board, square: chess.Square, pawn: str) -> tuple[str, int]:
    colour, where = not later.turn, chess.square_name(square)
    if pawns.is_passed(later, square):
        return f"run {pawn} to {where}, as a passed pawn", 3
    if pawns.struck_from(later, colour, square):
        return f"push {pawn} to {where}, as a pawn break", 4
    wing = pawns.WINGS[chess.square_file(square)]
    if pawns.rank_for(colour, square) > 3:
        return f"push {pawn} to {where}, for space {'in' if wing == 'centre' else 'on'} the {wing}", 2
    return f"push {pawn} to {where}", 1


def trading_advice(board: chess.Board, colour: chess.Color, standing: int) -> str:
    """``standing`` is the engine's score for this side, which must agree with a lead in material."""
    who, lead = pieces.side(colour), pieces.balance(board, colour)
    if not board.occupied_co[colour] & ~board.pawns & ~board.kings:
        return ""
    if lead > 0 and standing > 0:
        return f"{who} is ahead in material, so trading pieces usually helps, and trading pawns does not."
    if lead < 0 and standing < 0:
        return f"{who} is behind in material, so it usually pays to keep pieces on and to trade pawns."
    weak = [feature for feature in of_pawns(board, colour) if feature.kind in ("isolated", "backward")]
    if weak:
        return f"With {weak[0].words}, {who} usually does better to keep pieces on."
    for bishop in board.pieces(chess.BISHOP, colour):
        if squares.hindering(board, bishop):
            return f"The piece for {who} to trade is the bad bishop on {chess.square_name(bishop)}."
    own, other = (
        sum(pawns.rank_for(side, pawn) - 2 for pawn in board.pieces(chess.PAWN, side))
        for side in (colour, not colour)
    )
    if other - own >= _CRAMPED_BY:
        return f"{who} has less space, so trades usually ease the position."
    return f"Nothing in the material or the pawns makes trades urgent for {who}."
