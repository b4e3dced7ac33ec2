"""How a game stands, in words."""

import chess

from mindloft.coach.explaining.pieces import balance, listed, name, side
from mindloft.coach.lines import WINNING, Line, spell_score
from mindloft.core.text import plural

_BETTER, _SLIGHTLY_BETTER = 100, 50
_SURE_MATE = 4
"""An engine's longer mates are real, but a shorter one may exist."""


def status(board: chess.Board) -> str:
    if board.is_checkmate():
        return f"It is checkmate, and {side(not board.turn)} has won."
    if board.is_stalemate():
        return f"It is stalemate, a draw: {side(board.turn)} has no legal move, and is not in check."
    if board.is_insufficient_material():
        return "It is a draw: neither side has enough material to mate."
    if checkers := board.checkers():
        return (
            f"{side(board.turn)} is to move, and is in check from "
            f"{listed(name(board, piece) for piece in checkers)}, but it is not checkmate."
        )
    return f"{side(board.turn)} is to move, and is not in check."


def material(board: chess.Board) -> str:
    if lead := balance(board, chess.WHITE):
        return f"{side(lead > 0)} is ahead by {plural(abs(lead), 'point')} of material."
    return "Material is level."


def mate_length(line: Line) -> str:
    moves = abs(line.mate)
    return f"mate in {moves}" if line.proven or moves <= _SURE_MATE else f"mate in at most {moves}"


def verdict(line: Line, turn: chess.Color) -> str:
    """With no capital and no full stop. ``turn`` is the side that starts the line."""
    leader, size = side((line.centipawns > 0) == turn), abs(line.centipawns)
    if line.mate:
        return f"{leader} can force {mate_length(line)}"
    if line.proven:
        return f"{leader} is winning, by the tablebase" if size else "it is a draw, by the tablebase"
    score = spell_score(line, turn)
    for least, words in ((WINNING, "winning"), (_BETTER, "better"), (_SLIGHTLY_BETTER, "slightly better")):
        if size >= least:
            return f"{leader} is {words} ({score})"
    return f"the position is about level ({score})"


def as_sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
