"""Trying every move for the shortest mates, which an engine's pruning can pass over."""

import chess

from mindloft.coach.explaining.pieces import after, mate_in_one
from mindloft.coach.lines import MATED, Line


def mate_in_two(board: chess.Board, moves: list[chess.Move]) -> Line | None:
    """The first of ``moves`` after which every reply allows mate."""
    for move in moves:
        later, line = after(board, move), None
        for reply in later.legal_moves:
            if not (mate := mate_in_one(after(later, reply))):
                break
            line = line or Line((move, reply, mate), -MATED - 2, 2, proven=True)
        else:
            if line:
                return line
    return None
