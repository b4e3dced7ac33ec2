"""The user's puzzle rating, and the puzzles that come back at growing intervals until they are known."""

import random
import sqlite3
from collections.abc import Sequence

from msgspec import Struct

from mindloft.coach.puzzles import Puzzle
from mindloft.core.folders import RESOURCES
from mindloft.store import rows
from mindloft.store.database import Repository, transaction

OWN_PUZZLES = RESOURCES / "chess" / "puzzles.csv"
_DAY_S = 86_400
_WAITS_S = (600, _DAY_S, 3 * _DAY_S, 7 * _DAY_S, 21 * _DAY_S, 60 * _DAY_S)
_KNOWN = len(_WAITS_S) - 1
_STEP, _FLOOR = 40, 400
_NEAREST = 5


class Card(Struct, frozen=True):
    """A puzzle that has been tried."""

    fen: str
    moves: str
    rating: int
    themes: str
    solved: int
    """How many times in a row."""
    due: float

    @property
    def puzzle(self) -> Puzzle:
        return Puzzle(self.fen, tuple(self.moves.split()), self.rating, tuple(self.themes.split()))


def wait_after(solved: int) -> int:
    """In seconds, for something that has been solved so many times in a row."""
    return _WAITS_S[min(solved, _KNOWN)]


def new_rating(own: int, puzzle: int, *, solved: bool) -> int:
    """Elo's rule."""
    expected = 1 / (1 + 10 ** ((puzzle - own) / 400))
    return max(round(own + _STEP * ((1 if solved else 0) - expected)), _FLOOR)


def pick(puzzles: Sequence[Puzzle], cards: Sequence[Card], rating: int) -> Puzzle:
    """A new one near the rating; once all have been tried, the one that is due soonest."""
    due = {card.fen: card.due for card in cards}
    if fresh := [puzzle for puzzle in puzzles if puzzle.fen not in due]:
        return random.choice(sorted(fresh, key=lambda puzzle: abs(puzzle.rating - rating))[:_NEAREST])
    return min(puzzles, key=lambda puzzle: due[puzzle.fen])


class Cards(Repository):
    @transaction
    def all(self, db: sqlite3.Connection) -> list[Card]:
        """Those that are due soonest come first."""
        return rows.select(db, "chess_cards", Card, "ORDER BY due")

    @transaction
    def note(self, db: sqlite3.Connection, puzzle: Puzzle, now: float, *, solved: bool) -> bool:
        """Returns whether it was new. One that is solved at first sight counts as known."""
        earlier = rows.select(db, "chess_cards", Card, "WHERE fen = ?", puzzle.fen)
        streak = (earlier[0].solved + 1 if earlier else _KNOWN) if solved else 0
        moves, themes = " ".join(puzzle.moves), " ".join(puzzle.themes)
        db.execute("DELETE FROM chess_cards WHERE fen = ?", (puzzle.fen,))
        rows.insert(
            db,
            "chess_cards",
            Card(puzzle.fen, moves, puzzle.rating, themes, streak, now + wait_after(streak)),
        )
        return not earlier
