"""The moves and squares that a text mentions, each placed on the board, so that pointing at one
can show it.
"""

import re
from dataclasses import dataclass

import chess

from mindloft.coach.explaining.pieces import after, passed
from mindloft.coach.reading.messages import MOVE

_MENTION = re.compile(rf"(?<![\w/-]){MOVE}")
_BEFORE_A_SQUARE = re.compile(
    r"\b(on|to|of|off|from|at|for|squares?|[a-h][1-8] and|on (?:[a-h][1-8], )*[a-h][1-8],) $"
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    board: chess.Board
    """Before a move; for a square, as the sentence has left it."""
    move: chess.Move | None = None
    square: chess.Square | None = None


def mentions(text: str, root: chess.Board) -> list[Mention]:
    """A move carries the line on if it directly follows another, and otherwise starts again from ``root``."""
    found: list[Mention] = []
    current = root
    for match in _MENTION.finditer(text):
        word, lead = match[0], text[max(match.start() - 40, 0) : match.start()]
        if word in chess.SQUARE_NAMES and _BEFORE_A_SQUARE.search(lead):
            found.append(Mention(*match.span(), current, square=chess.parse_square(word)))
            continue
        follows = found and found[-1].move and text[found[-1].end : match.start()] in (" ", ", ")
        places = [current, root] if follows else [root, current]
        for board in [
            *places,
            *filter(None, map(passed, places[::-1])),
        ]:  # A threat is a second move in a row.
            if move := _legal(board, word):
                found.append(Mention(*match.span(), board, move))
                current = after(board, move)
                break
        else:
            found += (
                [Mention(*match.span(), current, square=chess.parse_square(word))]
                if word in chess.SQUARE_NAMES
                else []
            )
    return found


def _legal(board: chess.Board, word: str) -> chess.Move | None:
    try:
        return board.parse_san(word)
    except ValueError:
        return None
