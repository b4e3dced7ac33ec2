"""Exercises: puzzles from a file in Lichess's format, and positions where the user once went wrong."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import chess

from mindloft.coach.reading.positions import parse_fen
from mindloft.core.encodings import detect_encoding
from mindloft.core.errors import InputError

_STRETCH_BYTES = 4_000_000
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


def read_puzzles(path: Path, fits: Callable[[Puzzle], bool] | None = None) -> list[Puzzle]:
    """Some of a file that may hold millions, plain or as the .zst that Lichess publishes.

    They are its first, or those of the first stretch in which any ``fits``. Empty if none does.
    """
    if not path.is_file():
        raise InputError(f"There is no file at {path}.")
    for number, text in enumerate(_stretches(path)):
        puzzles = parse_puzzles(text)
        if not puzzles and number == 0:
            raise InputError(
                f"{path.name} holds no puzzles. It needs Lichess's columns: PuzzleId, FEN, Moves and so on."
            )
        if fitting := list(filter(fits, puzzles)):
            return fitting
    return []


def _stretches(path: Path) -> Iterator[str]:
    """Whole lines. The file's first, which may name the columns, starts each stretch."""
    import pyarrow

    try:
        with pyarrow.input_stream(path, compression="zstd" if path.suffix == ".zst" else None) as stream:
            block = stream.read(_STRETCH_BYTES)
            decoder = codecs.getincrementaldecoder(detect_encoding(block))("replace")
            text = decoder.decode(block)
            first_line = text.partition("\n")[0]
            header = f"{first_line}\n" if "fen" in first_line.lower() else ""
            while block := stream.read(_STRETCH_BYTES):
                whole, _, rest = text.rpartition("\n")
                yield whole
                text = header + rest[-_STRETCH_BYTES:] + decoder.decode(block)
            yield text
    except (OSError, ValueError):
        raise InputError(f"{path.name} is damaged.") from None


def parse_puzzles(text: str) -> list[Puzzle]:
    columns, found = list(_COLUMNS), []
    separator = max(",;\t|", key=text[:5000].count)
    with suppress(csv.Error):
        for cells in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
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
    return found


def spell_fault(kind: str) -> str:
    """``allowed fork`` as "Allowing a fork"."""
    verb, _, what = kind.partition(" ")
    return (
        f"{'Allowing' if verb == 'allowed' else 'Missing'} {_FAULTS.get(what, f'a {what}')}"
        if what
        else "Letting the position slip"
    )
