"""Exercises: puzzles from a file in Lichess's format, and positions where the user once went wrong."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chess

from mindloft.coach.reading.positions import parse_fen
from mindloft.core.encodings import decode
from mindloft.core.errors import InputError

MOST_PUZZLES = 20_000
_MOST_BYTES = 6_000_000
_COLUMNS = ("puzzleid", "fen", "moves", "rating", "ratingdeviation", "popularity", "nbplays", "themes")

_FAULTS = {
    "mate": "mate",
    "material": "the win of material",
    "hangingPiece": "the capture of an undefended piece",
    "discoveredAttack": "a discovered attack",
    "trappedPiece": "the trapping of a piece",
    "doubleCheck": "a double check",
    "stalemate": "stalemate",
}


@dataclass(frozen=True)
class Puzzle:
    fen: str
    moves: tuple[str, ...]
    """The opponent's comes first."""
    rating: int
    themes: tuple[str, ...]

    def set_up(self) -> tuple[chess.Board, list[chess.Move]]:
        """The position that the user faces, and the solution."""
        board = parse_fen(self.fen)
        try:
            solution = [board.push_uci(each) for each in self.moves][1:]
        except ValueError:
            raise InputError("That puzzle's moves are not legal.") from None
        for _ in solution:
            board.pop()
        return board, solution


def read_puzzles(path: Path) -> list[Puzzle]:
    """The first of a file that may hold millions, plain or as the .zst that Lichess publishes."""
    if not path.is_file():
        raise InputError(f"There is no file at {path}.")
    if path.suffix == ".zst":
        import pyarrow

        try:
            with pyarrow.input_stream(path, compression="zstd") as stream:
                data = stream.read(_MOST_BYTES)
        except (OSError, ValueError):
            raise InputError(f"{path.name} is damaged.") from None
    else:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES)
    if not (
        puzzles := parse_puzzles(decode(data[: data.rfind(b"\n")] if len(data) == _MOST_BYTES else data))
    ):
        raise InputError(
            f"{path.name} holds no puzzles. It needs Lichess's columns: PuzzleId, FEN, Moves and so on."
        )
    return puzzles


def parse_puzzles(text: str) -> list[Puzzle]:
    columns, found = list(_COLUMNS), []
    separator = max(",;\t|", key=text[:5000].count)
    with suppress(csv.Error):
        for cells in islice(
            csv.reader(io.StringIO(text, newline=""), delimiter=separator), MOST_PUZZLES + 10
        ):
            if "fen" in (names := [each.strip().lower() for each in cells]):
                columns = names
            row = dict(zip(columns, map(str.strip, cells), strict=False))
            if row.get("fen", "").count("/") == 7 and re.fullmatch(
                r"(\w{4,5} +\w{4,5} *)+", row.get("moves", "")[:400]
            ):
                rating = re.sub(r"[.,]\d\d?$|\D", "", row.get("rating", ""), flags=re.ASCII)[:4]
                found.append(
                    Puzzle(
                        row["fen"],
                        tuple(row["moves"].split()),
                        int(rating or 1500),
                        tuple(row.get("themes", "").split()),
                    )
                )
    return found[:MOST_PUZZLES]


def spell_fault(kind: str) -> str:
    """``allowed fork`` as "Allowing a fork"."""
    verb, _, what = kind.partition(" ")
    return (
        f"{'Allowing' if verb == 'allowed' else 'Missing'} {_FAULTS.get(what, f'a {what}')}"
        if what
        else "Letting the position slip"
    )
