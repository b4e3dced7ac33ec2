"""What the window, the chat and the command line ask of the coach."""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
from msgspec.structs import replace

from mindloft.coach import lines, questions, supplies
from mindloft.coach.engine import Engine
from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.explanation import Explanation, explain, obvious_reply, tempting_move
from mindloft.coach.explaining.point import Point
from mindloft.coach.library import Kept, Library
from mindloft.coach.openings import load_openings, opening_of
from mindloft.coach.preferences import PREFERENCES, Preferences
from mindloft.coach.puzzles import spell_fault
from mindloft.coach.reading.messages import MOVE
from mindloft.coach.reading.moves import parse_typed
from mindloft.coach.review import review_game
from mindloft.coach.sites import NAMES, Site, fetch_games
from mindloft.core.errors import DownloadError, InputError
from mindloft.core.events import Emit, Progress, ignore
from mindloft.core.text import plural
from mindloft.foundation.network import Purpose, admit
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.store.settings import Settings

_END_CHARACTERS = 500
_A_MOVE = re.compile(rf"(?<![\w/])(?<!on )(?<!to )({MOVE}|[nrqk]x?[a-h][1-8]\b)")
_OF_THE_LAST = re.compile(r"\b(last|that|previous|my) move\b|\bwas (that|it|this)\b", re.IGNORECASE)
_FOR_THE_BEST = re.compile(
    r"\b(best|should|next|play|move|continu\w+|solve|mate|win|strongest|suggest|recommend|respond|hint|why|explain|idea|plan)\b",
    re.IGNORECASE,
)
_OF_THE_SCORE = re.compile(
    r"\b(winning|better|worse|evaluat\w+|assess\w*|advantage|ahead|stands?|doing)\b", re.IGNORECASE
)
_UNKNOWN = (
    "I say only what I can compute, and I could not read that question. Ask for the best move, why not "
    "another, the threat, or where a piece stands."
)


@dataclass(frozen=True)
class Answer:
    board: chess.Board
    """The position that its moves start from."""
    sentences: tuple[str, ...]
    explanation: Explanation | None = None
    approved: bool | None = None
    """The verdict on a move, where only its words were kept."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @property
    def good(self) -> bool | None:
        """Whether the move explained deserves praise, or regret. One in a lost position gets neither."""
        if not (told := self.explanation):
            return self.approved
        return (
            False if told.grade in lines.FAULTS else None if told.line.centipawns <= -lines.WINNING else True
        )


class Coach:
    def __init__(self, database: Database, erasure: Erasure, settings: Settings, folder: Path) -> None:
        self._settings = settings
        self._folder = folder
        self._openings: asyncio.Task[dict[str, str]] | None = None
        self.engine = Engine(settings, folder)
        self.library = Library(database, erasure)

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
        engine = self.engine
        if not (found := await engine.analyse(board, emit=emit)):
            raise InputError(questions.status(board))
        best = played = found[0]
        tempting = None
        if move and move != best.moves[0]:
            (played,) = await engine.analyse(board, only=[move])
            best = played if played.centipawns > best.centipawns else best
        elif best.mate != 1 and (obvious := tempting_move(board, best.moves[0])):
            (tempting,) = await engine.analyse(board, only=[obvious], nodes=100_000)
        accepted = None
        if capture := obvious_reply(board, played):
            (reply,) = await engine.analyse(
                pieces.after(board, played.moves[0]), only=[capture], nodes=100_000
            )
            accepted = reply.after(played.moves[0])
        return explain(board, best, played, self.preferences.skill, tempting, accepted)

    async def answer(
        self, board: chess.Board, question: str, emit: Emit = ignore, *, surely: bool = True
    ) -> Answer | None:
        """Unless it is ``surely`` about this position, a question of no known kind gets None."""
        question = " ".join(question.split())
        if len(question) > 2 * _END_CHARACTERS:  # A question stands at one end of a long paste.
            question = f"{question[:_END_CHARACTERS]} … {question[-_END_CHARACTERS:]}"
        mentioned = _A_MOVE.search(question)
        if mentioned and re.search(r"\b(legal|allowed|possible)\b", question, re.IGNORECASE):
            return Answer(board, (_legality(board, mentioned[0]),))
        if fact := questions.answer_fact(board, question):
            return Answer(board, (fact,))
        if re.search(
            r"\b(what|which|name)\b.{0,20}\bopening\b|opening.{0,20}\b(called|name)", question, re.IGNORECASE
        ):
            name = await self.opening(board)
            return Answer(board, (f"This is the {name}." if name else "I have no name for this opening.",))
        if mentioned or (board.move_stack and _OF_THE_LAST.search(question)):
            return await self._about_move(board, mentioned[0] if mentioned else "", emit)
        if not any(board.legal_moves):
            return Answer(board, (questions.status(board),)) if surely else None
        return await self._from_engine(board, question, emit, surely)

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
            await review_game(self.engine, kept.game, self.preferences.skill, emit),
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

    async def _about_move(self, board: chess.Board, written: str, emit: Emit) -> Answer:
        """A move that cannot be played now may be one that the last player had in place of theirs."""
        before = board.copy()
        last = before.pop() if board.move_stack else None
        try:
            place, move = (board, parse_typed(board, written)) if written else (before, last)
        except InputError as error:
            try:
                place, move = before, parse_typed(before, written)
            except InputError:
                return Answer(board, (str(error),))
        told = await self.explain(place, move, emit)
        verdict = {"best": "is the best move", "good": "is a good move"}.get(told.grade)
        lead = [f"{place.san(told.line.moves[0])} {verdict}."] * bool(verdict and told.line.mate != 1)
        return Answer(place, (*lead, *told.sentences), told)

    async def _from_engine(
        self, board: chess.Board, question: str, emit: Emit, surely: bool
    ) -> Answer | None:
        if re.search(r"\bthreat", question, re.IGNORECASE):
            return await self._threat(board, emit)
        scoring, wanted = _OF_THE_SCORE.search(question), _FOR_THE_BEST.search(question)
        if not (surely or scoring or wanted):
            return None
        told = await self.explain(board, None, emit)
        lead = [f"The best move is {board.san(told.best.moves[0])}."]
        if scoring or not wanted:
            lead[:0] = [_standing(board, told.best), questions.material(board)]
        unread = not (scoring or wanted) and "?" in question and len(question.split()) > 3
        return Answer(board, (*[_UNKNOWN] * unread, *lead, *told.sentences), None if unread else told)

    async def _threat(self, board: chess.Board, emit: Emit) -> Answer:
        waiting, other = pieces.passed(board), pieces.side(not board.turn)
        if not waiting:
            return Answer(board, (questions.status(board),))
        waiting = chess.Board(waiting.fen(), chess960=board.chess960)
        found = await self.engine.analyse(waiting, emit=emit)
        point = Point(waiting, found[0], self.preferences.skill) if found else None
        if not point or not point.decisive:
            return Answer(board, (f"I see no threat by {other} to mate or to win material.",))
        return Answer(waiting, (f"{other} threatens {point.san}.", *point.sentences()))


def _legality(board: chess.Board, written: str) -> str:
    try:
        return f"Yes, {board.san(parse_typed(board, written))} is legal."
    except InputError as error:
        return f"No: {error}"


def _standing(board: chess.Board, best: lines.Line) -> str:
    leader, size = pieces.side((best.centipawns > 0) == board.turn), abs(best.centipawns)
    verdict = (
        f"{leader} is winning"
        if size >= 300
        else f"{leader} is better"
        if size >= 100
        else f"{leader} is slightly better"
        if size >= 50
        else "The position is about level"
    )
    return (
        f"{leader} can force mate."
        if best.mate
        else f"{verdict}: the engine gives {lines.spell_score(best, board.turn)}."
    )
