"""Marking answers by rule, against keys and the laws of chess. It shares no code with what answers."""

import re
from contextlib import suppress

import chess

from mindloft.learning.cognition import mates
from mindloft.learning.cognition.questions import Probe, Puzzle

_MOVE = r"(?:O-O(?:-O)?|[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=?[QRBN])?)[+#]?"
_FEN = re.compile(r"\w{1,8}(?:/\w{1,8}){7}(?: [wb] \S+ \S+(?: \d+ \d+)?)?")
_SPELLED = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_NUMBERS = {word: str(number) for number, word in enumerate(_SPELLED.split())} | {"no": "0", "none": "0"}
_PLACED = re.compile(
    r"\b(pawn|knight|bishop|rook|queen|king) (?:is )?(?:on|at) ([a-h][1-8])\b", re.IGNORECASE
)
_MATE = re.compile(r"mat(?:e|ing)|#", re.IGNORECASE)


def _numbers(text: str) -> list[str]:
    """Not those of squares, or those that number moves."""
    found = re.findall(
        rf"(?<![\w/])(?<!move )(?:\d+(?![\w/]|\.+ ?{_MOVE})|(?:{'|'.join(_NUMBERS)})\b)",
        text.replace("Move ", "move "),
        re.IGNORECASE,
    )
    return [_NUMBERS.get(number.lower(), number) for number in found]


def _moves(text: str) -> list[str]:
    return re.findall(rf"(?<!\w){_MOVE}(?!\w)", _FEN.sub(" ", text))


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.casefold())}


def mark(probe: Probe, answer: str) -> float:
    """An answer that lists many figures or squares earns nothing for having the right one among them."""
    answer, expected = _FEN.sub(" ", answer), probe.expected
    if wanted := _numbers(expected):
        said = [one for one in _numbers(answer) if one in wanted or one not in _numbers(probe.question)]
        if probe.captures and said and int(wanted[0]):
            return max(1 - abs(int(wanted[0]) - int(said[-1])) / int(wanted[0]), 0)
        return float(said[: len(wanted)] == wanted and len(set(said)) <= len(wanted) + 2)
    if re.fullmatch(_MOVE, expected):
        return float([move.rstrip("+#") for move in _moves(answer)[:1]] == [expected.rstrip("+#")])
    return float(_words(expected) - {"and", "or"} <= _words(answer))


def move_in(board: chess.Board, answer: str) -> chess.Move | None:
    """The first that the answer names. None if that is illegal."""
    with suppress(ValueError):
        return next(map(board.parse_san, _moves(answer)), None)
    return None


def is_best(puzzle: Puzzle, move: chess.Move) -> bool:
    """The key's, or one that is proved to mate as soon."""
    if move == puzzle.line[0]:
        return True
    return puzzle.moves <= mates.LONGEST and mates.forces_mate(puzzle.board.copy(), move, puzzle.moves)


def grade(puzzle: Puzzle, answer: str) -> int:
    """From 0 to 4 on the paper's scale. No rule can tell an exemplary explanation.

    It sees only whether the move is named, a piece is put on a wrong square, mate is spoken of, and the moves
    that are named can be played out to it.
    """
    if chess.square_name(puzzle.line[0].to_square) not in _FEN.sub(" ", answer):
        return 0
    own_line = _line_in(puzzle, answer)
    boards = [*_positions(puzzle.board, puzzle.line), *_positions(puzzle.board, own_line)]
    for kind, square in _PLACED.findall(answer):
        wanted, place = chess.PIECE_NAMES.index(kind.lower()), chess.parse_square(square.lower())
        if all(board.piece_type_at(place) != wanted for board in boards):
            return 1
    if not _MATE.search(answer):
        return 2
    return 4 if boards[-1].is_checkmate() else 3


def _line_in(puzzle: Puzzle, answer: str) -> tuple[chess.Move, ...]:
    """The key's first move, and then each named move that can be played in its turn. A square is no move."""
    board, line = puzzle.board.copy(), [puzzle.line[0]]
    board.push(line[0])
    for written in _moves(_PLACED.sub(" ", answer)):
        with suppress(ValueError):
            if written.rstrip("+#") != puzzle.board.san(line[0]).rstrip("+#") or line[1:]:
                line.append(board.push_san(written))
    return tuple(line)


def _positions(start: chess.Board, line: tuple[chess.Move, ...]) -> list[chess.Board]:
    boards = [start.copy()]
    for move in line:
        boards.append(boards[-1].copy())
        boards[-1].push(move)
    return boards
