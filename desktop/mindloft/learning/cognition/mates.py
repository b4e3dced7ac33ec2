"""Forced mates, proved by trying every move. No engine has a say, so they can be the key to its answers."""

import chess

LONGEST = 3
"""Moves. A longer proof would take minutes."""


def forces_mate(board: chess.Board, move: chess.Move, within: int) -> bool:
    """Whether that move mates in so many moves, itself included, against any defence."""
    board.push(move)
    try:
        if within == 1 or board.is_game_over():
            return board.is_checkmate()
        return all(_is_mated_after(board, reply, within - 1) for reply in list(board.legal_moves))
    finally:
        board.pop()


def mating_move(board: chess.Board, within: int) -> chess.Move | None:
    checks = [move for move in board.legal_moves if board.gives_check(move)]
    quiet = [move for move in board.legal_moves if move not in checks] if within > 1 else []
    return next((move for move in [*checks, *quiet] if forces_mate(board, move, within)), None)


def _is_mated_after(board: chess.Board, reply: chess.Move, within: int) -> bool:
    board.push(reply)
    try:
        return mating_move(board, within) is not None
    finally:
        board.pop()
