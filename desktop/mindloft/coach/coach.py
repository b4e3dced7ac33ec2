"""What the window, the chat and the command line ask of the coach."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import chess
from msgspec.structs import replace

from mindloft.coach import practice, supplies
from mindloft.coach.analysis import Analyst
from mindloft.coach.engine import Engine
from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.explanation import Explanation, explain
from mindloft.coach.library import Kept, Library
from mindloft.coach.openings import load_openings, opening_of
from mindloft.coach.preferences import PREFERENCES, Preferences
from mindloft.coach.puzzles import Puzzle, read_puzzles, spell_fault
from mindloft.coach.review import review_game
from mindloft.coach.sites import NAMES, Site, fetch_games
from mindloft.coach.tablebases import require_tablebases
from mindloft.coach.talk.listening import Listener
from mindloft.core.errors import DownloadError, InputError
from mindloft.core.events import Emit, Progress, ignore
from mindloft.core.text import plural
from mindloft.foundation.network import Purpose, admit
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.store.settings import Settings


class Coach:
    def __init__(
        self, database: Database, erasure: Erasure, settings: Settings, folder: Path, listener: Listener
    ) -> None:
        self._settings = settings
        self._folder = folder
        self._openings: asyncio.Task[dict[str, str]] | None = None
        self.engine = Engine(settings, folder)
        self.analyst = Analyst(
            self.engine, lambda: Path(self.preferences.tablebases or folder / "tablebases")
        )
        self.library = Library(database, erasure)
        self.cards = practice.Cards(database)
        self.listener = listener

    @property
    def preferences(self) -> Preferences:
        return self._settings.get(PREFERENCES)

    async def prefer(self, **changes: Any) -> None:
        await self._settings.put(PREFERENCES, replace(self.preferences, **changes))

    async def allow_remembering(self, allowed: bool) -> None:
        """Allowing it takes in the games already reviewed, and withdrawing it erases every mistake."""
        await self.prefer(remember_mistakes=allowed)
        if not allowed:
            await self.library.forget_mistakes()
        for game_id in await self.library.reviewed() if allowed else ():
            await self.remember_mistakes(await self.library.open(game_id))

    async def explain(
        self, board: chess.Board, move: chess.Move | None = None, emit: Emit = ignore
    ) -> Explanation:
        """With no move, the best one. Raises InputError if the game is over."""
        return explain(board, await self.analyst.evidence(board, move, emit), self.preferences.skill)

    async def use_engine(self, path: Path) -> str:
        """Returns the engine's name."""
        name = await self.engine.use(path)
        self.analyst.forget()
        return name

    async def use_tablebases(self, folder: Path) -> None:
        await asyncio.to_thread(require_tablebases, folder)
        await self.prefer(tablebases=str(folder))
        self.analyst.forget()

    async def next_puzzle(self, fits: Callable[[Puzzle], bool]) -> Puzzle:
        """One that was missed and is due again, or else a new one near the user's rating."""
        cards, now = await self.cards.all(), time.time()
        if due := next((card.puzzle for card in cards if card.due <= now and fits(card.puzzle)), None):
            return due
        path, tried = Path(self.preferences.puzzles or practice.OWN_PUZZLES), {card.fen for card in cards}
        puzzles = await asyncio.to_thread(
            read_puzzles, path, lambda puzzle: fits(puzzle) and puzzle.fen not in tried
        )
        if not (puzzles := puzzles or [card.puzzle for card in cards if fits(card.puzzle)]):
            raise InputError("There is no puzzle of that theme and level.")
        return practice.pick(puzzles, cards, self.preferences.puzzle_rating)

    async def note_puzzle(self, puzzle: Puzzle, *, solved: bool) -> None:
        """Only the first try at a puzzle moves the rating."""
        if await self.cards.note(puzzle, time.time(), solved=solved):
            rating = practice.new_rating(self.preferences.puzzle_rating, puzzle.rating, solved=solved)
            await self.prefer(puzzle_rating=rating)

    async def opening(self, board: chess.Board) -> str:
        if not (path := supplies.find_openings(self._folder)):
            return ""
        self._openings = self._openings or asyncio.create_task(asyncio.to_thread(load_openings, path))
        return opening_of(board, await asyncio.shield(self._openings))

    async def provide(self, emit: Emit) -> Path:
        """The engine, and the names of openings if they are to be had."""
        path = await self.engine.provide(emit)
        with suppress(DownloadError):
            await self.provide_openings(emit)
        return path

    @property
    def knows_openings(self) -> bool:
        return supplies.find_openings(self._folder) is not None

    async def provide_openings(self, emit: Emit) -> None:
        if self.knows_openings:
            return
        emit(Progress("Getting the names of openings"))
        await admit(supplies.SOURCES, Purpose.DOWNLOAD)
        try:
            await asyncio.to_thread(supplies.fetch_openings, self._folder)
        except supplies.SupplyError as error:
            raise DownloadError(f"They could not be fetched: {error}.") from None

    def colour_of_user(self, kept: Kept) -> chess.Color | None:
        if kept.terms:
            return kept.terms.white
        own = {each.casefold() for each in self.preferences.players}
        return next(
            (each for each in chess.COLORS if kept.game.headers.get(pieces.side(each), "").casefold() in own),
            None,
        )

    async def review(self, kept: Kept, emit: Emit) -> Kept:
        kept = Kept(
            kept.id,
            kept.game,
            kept.terms,
            await review_game(self.engine, self.analyst, kept.game, self.preferences.skill, emit),
        )
        await self.library.save(kept)
        await self.remember_mistakes(kept)
        return kept

    async def remember_mistakes(self, kept: Kept) -> None:
        if self.preferences.remember_mistakes and (colour := self.colour_of_user(kept)) is not None:
            await self.library.note_mistakes(kept, colour)

    async def habits(self) -> list[tuple[str, int]]:
        """Each kind of mistake, the commonest first."""
        return Counter(each.kind for each in await self.library.mistakes()).most_common()

    async def tell_habits(self) -> str:
        habits = [
            f"{spell_fault(kind).lower()} ({plural(count, 'time')})"
            for kind, count in (await self.habits())[:3]
        ]
        if not habits:
            return (
                "I have none on record. On the Chess page, let me remember your mistakes, and review a "
                "game or two."
            )
        return f"In your reviewed games: {pieces.listed(habits)}. The Chess page can drill you on them."

    async def fetch(self, site: Site, name: str, emit: Emit) -> tuple[int, int]:
        """Returns how many games came, and how many of them were new."""
        entries = await fetch_games(site, name := name.strip().removeprefix("@"), emit)
        await self.prefer(players=tuple(dict.fromkeys([*self.preferences.players, name])))
        return len(entries), await self.library.add(entries, NAMES[site])
