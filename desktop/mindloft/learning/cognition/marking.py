"""Marking answers by rule. No model has a say."""

import re
from contextlib import suppress

import chess

from mindloft.coach.explaining.explanation import Explanation
from mindloft.coach.reading.messages import FEN, MOVE
from mindloft.coach.reading.moves import parse_move
from mindloft.core.errors import InputError
from mindloft.core.text import SPELLED_NUMBERS
from mindloft.learning.cognition.paper import Probe
from mindloft.memory.words import stems

_NUMBERS = {word: str(number) for word, number in (SPELLED_NUMBERS | {"no": 0, "none": 0}).items()}
_PLACED = re.compile(
    r"\b(pawn|knight|bishop|rook|queen|king) (?:is )?(?:on|at) ([a-h][1-8])\b", re.IGNORECASE
)


def _numbers(text: str) -> list[str]:
    """Not those of squares, or those that number moves."""
    found = re.findall(
        rf"(?<![\w/])(?<!move )(?:\d+(?![\w/]|\.+ ?{MOVE})|(?:{'|'.join(_NUMBERS)})\b)",
        text.replace("Move ", "move "),
        re.IGNORECASE,
    )
    return [_NUMBERS.get(each.lower(), each) for each in found]


def mark(probe: Probe, answer: str) -> float:
    """An answer that lists many figures or squares earns nothing for having the right one among them."""
    answer, expected = FEN.sub(" ", answer), probe.expected
    if wanted := _numbers(expected):
        said = [each for each in _numbers(answer) if each in wanted or each not in _numbers(probe.question)]
        if probe.captures and said and int(wanted[0]):
            return max(1 - abs(int(wanted[0]) - int(said[-1])) / int(wanted[0]), 0)
        return float(said[: len(wanted)] == wanted and len(set(said)) <= len(wanted) + 2)
    if re.fullmatch(MOVE, expected):
        moves = [each.rstrip("+#") for each in re.findall(rf"(?<!\w){MOVE}", answer)]
        return float(moves[:1] == [expected.rstrip("+#")])
    return float(set(stems(expected)) - {"and", "or"} <= set(stems(answer)))


def move_in(board: chess.Board, answer: str) -> chess.Move | None:
    """The first that the answer names. None if that is illegal."""
    named = re.search(rf"(?<!\w){MOVE}", FEN.sub(" ", answer))
    with suppress(InputError):
        return parse_move(board, named[0]) if named else None
    return None


def grade(truth: Explanation, answer: str) -> int:
    """From 0 to 4 on the paper's scale. No rule can tell an exemplary explanation.

    It sees only a piece that is put on a wrong square, a tactic that is not there, and whether the move, its
    point and the line's last move are named.
    """
    boards = [truth.board.copy()]
    for move in truth.line.moves:
        boards.append(boards[-1].copy())
        boards[-1].push(move)
    misplaced = any(
        all(
            each.piece_type_at(chess.parse_square(square.lower())) != chess.PIECE_NAMES.index(kind.lower())
            for each in boards
        )
        for kind, square in _PLACED.findall(answer)
    )
    tactics = {
        each.lower() for each in re.findall(r"\b(fork|pin|skewer)(?:s|n?ed|n?ing)?\b", answer, re.IGNORECASE)
    }
    named = chess.square_name(truth.line.moves[0].to_square) in answer
    if misplaced or tactics - set(truth.motifs) or not named:
        return int(named)
    point = bool(re.search(r"mat(e|ing)" if truth.line.mate > 0 else r"\bwin", answer, re.IGNORECASE))
    return 2 + point + (point and chess.square_name(truth.line.moves[-1].to_square) in answer)
