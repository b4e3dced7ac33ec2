"""Reading the questions that OpenSI-CoSMIC published, from a folder of its CSV files."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import chess

from mindloft.core.errors import InputError
from mindloft.learning.cognition.questions import Paper, Probe, Puzzle
from mindloft.memory.readers.plain import split_csv
from mindloft.specialists.builtin.reading_files import read_text

T = TypeVar("T")

_FILES = {
    "fen_perception": "perception",
    "perception_20": "perception",
    "capture_analysis_8": "perception",
    "memory": "memory",
    "memory_update": "memory",
    "memory_2": "attention",
}
"""It has no file for attention. ``memory_2`` asks about parts of a game's moves, which is the paper's
first kind.
"""
_PUZZLES, _STORE = "puzzle_data_updated", "__update__store__"
_TITLE_LINES = 10


def read_paper(folder: Path, count: int) -> Paper:
    """Up to ``count`` questions on each faculty, evenly spaced; with 0, all. Reads the disk."""
    folder = folder / "cosmic" if (folder / "cosmic").is_dir() else folder
    probes = [each for name, faculty in _FILES.items() for each in _probes(folder / f"{name}.csv", faculty)]
    rows = _rows(folder / f"{_PUZZLES}.csv", ("fen", "moves", "best_case_updated"))
    if not probes and not rows:
        raise InputError(
            f"{folder} holds none of CoSMIC's files, such as fen_perception.csv or {_PUZZLES}.csv."
        )
    faculties = dict.fromkeys(_FILES.values())
    chosen = [
        each for name in faculties for each in _spaced([one for one in probes if one.faculty == name], count)
    ]
    return Paper("CoSMIC", chosen, [_puzzle(*each) for each in _spaced(rows, count)])


def _spaced(items: list[T], count: int) -> list[T]:
    return (
        [items[round(n * (len(items) - 1) / max(count - 1, 1))] for n in range(count)]
        if 0 < count < len(items)
        else items
    )


def _rows(path: Path, columns: Sequence[str]) -> list[list[str]]:
    if not path.is_file():
        return []
    grid = split_csv(read_text(path) or "")[0]
    for number, row in enumerate(grid[:_TITLE_LINES]):
        if set(columns) <= set(names := [each.strip().casefold() for each in row]):
            filled = ([*each, *[""] * len(names)] for each in grid[number + 1 :] if any(each))
            return [
                [unicodedata.normalize("NFKC", each[names.index(name)]).strip() for name in columns]
                for each in filled
            ]
    raise InputError(f"{path.name} needs the columns {', '.join(columns)}.")


def _probes(path: Path, faculty: str) -> list[Probe]:
    """A question that is asked again after an update counts only then."""
    found: dict[str, Probe] = {}
    told: list[str] = []
    for number, (question, answer) in enumerate(_rows(path, ("question", "answer"))):
        if question.startswith(_STORE):
            told.append(f"Remember this: {question.removeprefix(_STORE).strip()}")
        elif question and answer:
            probe = Probe(faculty, question, answer, captures="capture" in path.stem)
            found[question if "update" in path.stem else str(number)] = replace(probe, told=tuple(told))
    return list(found.values())


def _puzzle(fen: str, moves: str, fewest: str) -> Puzzle:
    """The first move that is listed is the opponent's."""
    played = re.sub(r"\d+\.+|\.\.+", " ", moves).split()
    if not played[1:] or not fewest.isdecimal() or not 0 < int(fewest) <= 20:
        raise InputError(f"The puzzle {fen} needs its moves, and a best case of 1 to 20.")
    try:
        board = chess.Board(fen)
        board.push_san(played[0])
        start = chess.Board(board.fen())
        line = tuple(map(board.push_san, played[1:]))
    except ValueError as error:
        raise InputError(f"The puzzle {fen} cannot be played out: {error}.") from None
    if not start.is_valid():
        raise InputError(f"The puzzle {fen} is not a legal position.")
    return Puzzle(start, int(fewest), line)
