"""The user's games, and the mistakes in them that the coach has been allowed to remember."""

import asyncio
import hashlib
import re
import sqlite3
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import chess.pgn
import msgspec
from msgspec import Struct

from mindloft.coach.lines import FAULTS
from mindloft.coach.match import Terms
from mindloft.coach.practice import wait_after
from mindloft.coach.reading.pgn import Entry, require_game
from mindloft.coach.review import Review
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import Erasure

_BATCH = 1000


class Listed(Struct, frozen=True):
    id: str
    white: str
    black: str
    result: str
    date: str
    event: str
    source: str
    """The file or the site that it came from; empty for one that was played or begun here."""


@dataclass(frozen=True)
class Kept:
    id: str
    game: chess.pgn.Game
    terms: Terms | None = None
    review: Review | None = None


class Mistake(Struct, frozen=True):
    game_id: str
    ply: int
    kind: str
    fen: str
    chess960: bool
    move: str
    best: str
    solved: int = 0
    due: float = 0.0


def _identity(entry: Entry) -> str:
    """The same game has the same players, day and moves, whatever its comments and clocks."""
    closed, brace, rest = entry.movetext.rpartition("}")
    marks = r"\$\d+|(?<!\d)\d+\.+|[\s!?]+"
    moves = re.sub(rf"\{{[^}}]*\}}|{marks}", "", closed + brace) + re.sub(marks, "", rest)
    known = (
        entry.headers.get(each, "").casefold()
        for each in ("White", "Black", "Date", "Round", "UTCTime", "FEN")
    )
    return hashlib.sha256("\0".join([*known, moves]).encode()).hexdigest()[:32]


def _row(key: str, entry: Entry, source: str) -> tuple[str, ...]:
    listed = (entry.headers.get(each, "?")[:200] for each in ("White", "Black", "Result", "Date", "Event"))
    return (key, *listed, source, msgspec.json.encode(entry.headers).decode(), entry.movetext)


class Library(Repository):
    def __init__(self, database: Database, erasure: Erasure) -> None:
        super().__init__(database)
        self._erasure = erasure
        self.changed: Notifier[None] = Notifier()

    async def add(self, entries: Sequence[Entry], source: str) -> int:
        """Returns how many were new. Their moves are read when one is opened."""
        new = await asyncio.to_thread(
            lambda: [_row(_identity(each), each, source) for each in reversed(entries)]
        )
        added = sum([await self._insert(new[start : start + _BATCH]) for start in range(0, len(new), _BATCH)])
        self.changed.notify(None)
        return added

    @transaction
    def listed(self, db: sqlite3.Connection) -> list[Listed]:
        """The latest to be added first."""
        return rows.select(db, "chess_games", Listed, "ORDER BY rowid DESC")

    @transaction
    def open(self, db: sqlite3.Connection, game_id: str) -> Kept:
        """Raises InputError, naming the move, for a game that cannot be read."""
        row = db.execute(
            "SELECT headers, movetext, terms, review FROM chess_games WHERE id = ?", (game_id,)
        ).fetchone()
        if not row:
            raise InputError("That game has been removed.")
        game = require_game(Entry(msgspec.json.decode(row[0]), row[1]))
        return Kept(
            game_id,
            game,
            msgspec.json.decode(row[2], type=Terms | None),
            msgspec.json.decode(row[3], type=Review | None),
        )

    @transaction
    def unfinished(self, db: sqlite3.Connection) -> str | None:
        """The latest game against the engine, if it is still going."""
        row = db.execute(
            "SELECT id, result FROM chess_games WHERE terms != 'null' ORDER BY rowid DESC"
        ).fetchone()
        return row[0] if row and row[1] == "*" else None

    @transaction
    def reviewed(self, db: sqlite3.Connection) -> list[str]:
        return [key for (key,) in db.execute("SELECT id FROM chess_games WHERE review != 'null'")]

    async def save(self, kept: Kept) -> None:
        movetext = kept.game.accept(chess.pgn.StringExporter(headers=False))
        parts = (msgspec.json.encode(each).decode() for each in (kept.terms, kept.review))
        await self._put((*_row(kept.id, Entry(dict(kept.game.headers), movetext), ""), *parts))

    async def remove(self, game_ids: Sequence[str]) -> None:
        def remove(db: sqlite3.Connection) -> None:
            db.execute(f"DELETE FROM chess_games WHERE id {rows.IN_LIST}", (rows.as_list(game_ids),))

        await self._erasure.erase(remove, derived=False)
        self.changed.notify(None)

    async def note_mistakes(self, kept: Kept, colour: chess.Color) -> None:
        board, found = kept.game.board(), []
        for ply, judged in enumerate(kept.review.moves if kept.review else ()):
            if board.turn == colour and judged.grade in FAULTS[1:]:
                found.append(
                    Mistake(kept.id, ply, judged.fault, board.fen(), board.chess960, judged.move, judged.best)
                )
            board.push_uci(judged.move)

        def replace(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM chess_mistakes WHERE game_id = ?", (kept.id,))
            rows.insert(db, "chess_mistakes", *found)

        await self._database.run(replace)
        self.changed.notify(None)

    @transaction
    def mistakes(self, db: sqlite3.Connection) -> list[Mistake]:
        """Those that are due soonest come first."""
        return rows.select(db, "chess_mistakes", Mistake, "ORDER BY due, solved, rowid DESC")

    @transaction
    def note_tried(self, db: sqlite3.Connection, mistake: Mistake, *, solved: bool) -> None:
        streak = mistake.solved + 1 if solved else 0
        db.execute(
            "UPDATE chess_mistakes SET solved = ?, due = ? WHERE game_id = ? AND ply = ?",
            (streak, time.time() + wait_after(streak), mistake.game_id, mistake.ply),
        )

    async def forget_mistakes(self) -> None:
        def remove(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM chess_mistakes")

        await self._erasure.erase(remove, derived=False)
        self.changed.notify(None)

    @transaction
    def _insert(self, db: sqlite3.Connection, new: list[tuple[str, ...]]) -> int:
        return db.executemany(
            "INSERT OR IGNORE INTO chess_games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'null', 'null')", new
        ).rowcount

    @transaction
    def _put(self, db: sqlite3.Connection, row: tuple[str, ...]) -> None:
        db.execute(
            "INSERT INTO chess_games VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON "
            "CONFLICT DO UPDATE "
            "SET result = ?4, headers = ?8, movetext = ?9, terms = ?10, review = ?11",
            row,
        )
        self._database.notify_after_commit(self.changed, None)


def new_game_id() -> str:
    return uuid.uuid4().hex
