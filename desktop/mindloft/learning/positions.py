"""Chess positions of our own, from seeded games, with questions whose answers are read off the board."""

import random
from collections.abc import AsyncIterator
from dataclasses import dataclass

import chess

from mindloft.coach.engine import Engine

_SCOUTING_NODES = 20_000
_KEENNESS = 4
"""How much likelier a capture is than another move."""
_LONGEST_MATE = 3


@dataclass(frozen=True)
class Fact:
    question: str
    answer: str
    """A square, a number or a move."""
    sentence: str


def random_game(chance: random.Random, plies: int) -> chess.Board:
    """It has not ended, and so may be a little shorter than asked."""
    board = chess.Board()
    for _ in range(plies):
        moves = list(board.legal_moves)
        board.push(chance.choices(moves, [_KEENNESS if board.is_capture(each) else 1 for each in moves])[0])
        if board.is_game_over():
            board.pop()
    return board


def spelled(board: chess.Board) -> str:
    return board.root().variation_san(board.move_stack)


def place_fact(board: chess.Board, chance: random.Random) -> Fact:
    pieces = board.piece_map()
    alone = [square for square, piece in pieces.items() if list(pieces.values()).count(piece) == 1]
    piece = pieces[square := chance.choice(alone)]
    name, place = (
        f"{chess.COLOR_NAMES[piece.color]} {chess.piece_name(piece.piece_type)}",
        chess.square_name(square),
    )
    return Fact(f"In the position {board.fen()}, where is the {name}?", place, f"The {name} is on {place}.")


def capture_fact(board: chess.Board, chance: random.Random) -> Fact:
    count = spelled(board).count("x")
    return Fact(
        f"How many captures are there in this game? {spelled(board)}", str(count), f"Captures: {count}."
    )


def count_fact(board: chess.Board, chance: random.Random) -> Fact:
    colour, kind = chance.choice(chess.COLORS), chance.choice((chess.PAWN, chess.KNIGHT, chess.BISHOP))
    side, name = chess.COLOR_NAMES[colour].title(), chess.piece_name(kind)
    count = len(board.pieces(kind, colour))
    return Fact(
        f"How many {name}s does {side} have after {spelled(board)}?", str(count), f"{side} has {count}."
    )


def move_fact(board: chess.Board, chance: random.Random) -> Fact:
    ply = chance.randrange(2, len(board.move_stack))
    played = [each for each in spelled(board).split() if not each.endswith(".")][ply]
    side, number = ("White", "Black")[ply % 2], ply // 2 + 1
    question = f"What did {side} play on move {number} of this game? {spelled(board)}"
    return Fact(question, played, f"{side} played {played}.")


async def mates(
    engine: Engine, chance: random.Random
) -> AsyncIterator[tuple[chess.Board, tuple[chess.Move, ...]]]:
    """Endless positions with a forced mate, each with its line. The lengths take turns."""
    wanted = 1
    while True:
        board = chess.Board(random_game(chance, chance.randrange(30, 70)).fen())
        (line,) = await engine.analyse(board, nodes=_SCOUTING_NODES)
        if line.mate == wanted and len(line.moves) == 2 * wanted - 1:
            yield board, line.moves
            wanted = wanted % _LONGEST_MATE + 1
