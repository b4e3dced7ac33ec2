"""What pieces are worth, whether they are safe, and what to call them."""

from collections.abc import Iterable, Sequence

import chess

VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9, chess.KING: 99}
RAYS = (chess.BISHOP, chess.ROOK, chess.QUEEN)
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def value(board: chess.Board, square: chess.Square) -> int:
    return VALUES.get(board.piece_type_at(square) or 0, 0)


def balance(board: chess.Board, colour: chess.Color) -> int:
    return sum(
        worth
        * (board.pieces_mask(kind, colour).bit_count() - board.pieces_mask(kind, not colour).bit_count())
        for kind, worth in VALUES.items()
    )


def after(board: chess.Board, move: chess.Move) -> chess.Board:
    (later := board.copy(stack=False)).push(move)
    return later


def captured_square(board: chess.Board, move: chess.Move) -> chess.Square | None:
    if board.is_en_passant(move):
        return chess.square(chess.square_file(move.to_square), chess.square_rank(move.from_square))
    return move.to_square if board.color_at(move.to_square) == (not board.turn) else None


def taken(board: chess.Board, capture: chess.Move) -> chess.Square:
    square = captured_square(board, capture)
    return capture.to_square if square is None else square


def is_defended(board: chess.Board, square: chess.Square) -> bool:
    return board.is_attacked_by(bool(board.color_at(square)), square)


def is_loose(board: chess.Board, square: chess.Square) -> bool:
    """Whether the other side could take it with profit: for nothing, or with something cheaper."""
    attackers = [
        each
        for each in board.attackers(not board.color_at(square), square)
        if square in board.pin(not board.color_at(square), each)
    ]
    cheapest = min((value(board, each) for each in attackers), default=None)
    return cheapest is not None and (not is_defended(board, square) or cheapest < value(board, square))


def enemies_attacked(board: chess.Board, square: chess.Square) -> list[chess.Square]:
    """The most valuable first."""
    others = board.attacks(square) & board.occupied_co[not board.color_at(square)]
    return sorted(others, key=lambda each: -value(board, each))


def behind(board: chess.Board, attacker: chess.Square, front: chess.Square) -> chess.Square | None:
    """The next piece along the line from a ray piece through one that it attacks."""
    if board.piece_type_at(attacker) not in RAYS:
        return None
    through = (each for each in chess.SquareSet(chess.ray(attacker, front) & board.occupied) if each != front)
    return next(
        (
            each
            for each in through
            if chess.between(attacker, each) & board.occupied == chess.BB_SQUARES[front]
        ),
        None,
    )


def mate_in_one(board: chess.Board) -> chess.Move | None:
    return next((move for move in board.legal_moves if board.gives_checkmate(move)), None)


def passed(board: chess.Board) -> chess.Board | None:
    """With the other side to move, to see what it threatens. A side in check cannot pass."""
    return None if board.is_check() else after(board, chess.Move.null())


def side(colour: chess.Color) -> str:
    return chess.COLOR_NAMES[colour].capitalize()


def kind(board: chess.Board, square: chess.Square) -> str:
    return chess.piece_name(board.piece_type_at(square) or chess.PAWN)


def name(board: chess.Board, square: chess.Square) -> str:
    return f"the {kind(board, square)} on {chess.square_name(square)}"


def listed(words: Iterable[str]) -> str:
    *rest, last = words
    return f"{', '.join(rest)} and {last}" if rest else last


def counted(count: int, noun: str) -> str:
    return f"a {noun}" if count == 1 else f"{NUMBERS[count] if count < len(NUMBERS) else count} {noun}s"


def spelled(board: chess.Board, moves: Sequence[chess.Move]) -> str:
    board = board.copy(stack=False)
    return " ".join(board.san_and_push(each) for each in moves)
