"""Reading one move: in English, another language's letters, figurines or UCI. A piece is never taken for a
pawn.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

import chess

from mindloft.core.errors import InputError
from mindloft.core.text import shorten

ENGLISH = "KQRBN"
_LANGUAGES = ("KDTLS", "KDTLP", "RDTFC", "RDTAC", "KHWGS")
"""King, queen, rook, bishop and knight in German, Dutch, French, Spanish or Italian, and Polish."""
_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞–—×:", "KQRBNKQRBN--xx", "♙♟\ufe0e\ufe0f")
_CASTLING = re.compile(r"[0oO]-?[0oO](-?[0oO])?")
_TAIL = re.compile(r"(?:[+#!?‡†]|e\.p\.?){1,12}$")


def language_of(tokens: Iterable[str]) -> str:
    """The letters that a whole game is written in, since R is a rook in one language and a
    king in another.
    """
    used = {each[0] for each in tokens if re.match(r"[A-Z][a-h1-8]?[x:]?[a-h][1-8]", each)}
    fitting = (each for each in (ENGLISH + "P", *_LANGUAGES) if used <= set(each))
    return next(fitting, ENGLISH)[:5]


def parse_move(board: chess.Board, text: str, language: str = ENGLISH) -> chess.Move:
    """Raises InputError, saying whether it is no move at all, an illegal one, or an ambiguous one."""
    token = _TAIL.sub("", text.strip()).translate(str.maketrans(language, ENGLISH)).translate(_FIGURINES)
    if castling := _CASTLING.fullmatch(token):
        token = "O-O-O" if castling[1] else "O-O"
    token = re.sub(r"^P(?=[a-h])|[()/]", "", token)
    try:
        if re.fullmatch(r"[a-h][1-8][a-h][1-8][qrbn]?", token):
            with suppress(ValueError):
                return board.parse_uci(token)
        return board.parse_san(token)
    except chess.AmbiguousMoveError:
        problem = "could be either of two moves"
    except chess.IllegalMoveError:
        problem = f"is not legal for {chess.COLOR_NAMES[board.turn].capitalize()} here"
    except ValueError:
        problem = "is not a move"
    raise InputError(f"“{shorten(text, 30)}” {problem}")


def parse_typed(board: chess.Board, text: str) -> chess.Move:
    """As ``parse_move``, and in lower case too. A null move is refused."""
    text = re.sub(r"^\d+\.+ ?", "", text.strip())
    failures = []
    for each in dict.fromkeys([text, text[:1].upper() + text[1:].lower(), text.lower()]):
        try:
            if move := parse_move(board, each, language_of([each])):
                return move
        except InputError as error:
            failures.append(f"{error}.")
    raise InputError(
        failures[text[:1] in "nrqk" and len(failures) > 1] if failures else "That is not a move."
    )


def numbered(board: chess.Board, written: str) -> str:
    return f"{board.fullmove_number}{'.' if board.turn else '...'} {written}"
