"""The names of openings, from Lichess's TSV files or from pgn-extract's eco.pgn."""

from contextlib import suppress
from pathlib import Path

import chess

from mindloft.coach.reading import pgn
from mindloft.coach.reading.messages import find_position
from mindloft.core.encodings import decode
from mindloft.core.errors import InputError

_DEEPEST = 40


def load_openings(path: Path) -> dict[str, str]:
    """By position, so that a transposition finds its name. It takes a second or two."""
    text = decode(path.read_bytes())
    if path.suffix == ".tsv":
        rows = (line.split("\t") for line in text.splitlines())
        named = [(f"{row[1]} ({row[0]})", row[2]) for row in rows if row[2:] and row[0] != "eco"]
    else:
        named = [
            (_name(each.headers), each.movetext)
            for each in pgn.split_games(text)
            if "Opening" in each.headers
        ]
    found: dict[str, str] = {}
    for name, moves in named:
        with suppress(InputError):
            if given := find_position(" ".join(moves.split())):
                found.setdefault(given.board.epd(), name)
    return found


def _name(headers: dict[str, str]) -> str:
    return (
        f"{': '.join(filter(None, [headers['Opening'], headers.get('Variation')]))} "
        f"({headers.get('ECO', '?')})"
    )


def opening_of(board: chess.Board, names: dict[str, str]) -> str:
    """That of the latest named position on the way here."""
    replay, found = board.root(), ""
    for move in (None, *board.move_stack[:_DEEPEST]):
        if move is not None:
            replay.push(move)
        found = names.get(replay.epd(), found)
    return found
