"""The Play tab: a game against the engine, saved at every move."""

import asyncio
import random
from collections.abc import Callable, Collection, Coroutine
from typing import Any

import chess
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mindloft.coach.hints import hints
from mindloft.coach.library import Kept, new_game_id
from mindloft.coach.lines import FAULTS
from mindloft.coach.match import Match
from mindloft.coach.talk.discussion import Answer
from mindloft.core.errors import MindloftError
from mindloft.ui.chess.bench import Bench
from mindloft.ui.chess.moves import MovesView
from mindloft.ui.chess.new_game import NewGame
from mindloft.ui.chess.parts import ChessParts
from mindloft.ui.chess.remarks import Remarks
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, frame, label, row
from mindloft.ui.kit.tasks import launch

THINKING_S = 0.5
_TICK_MS = 100
_DRAW_FROM_PLY, _LEVEL_CENTIPAWNS = 40, 30


class PlayTab(QWidget):
    def __init__(self, parts: ChessParts, review: Callable[[str], object]) -> None:
        super().__init__()
        self._parts = parts
        self._coach = parts.coach
        self._match: Match | None = None
        self._id = ""
        self._hints_given = 0
        self._reply: asyncio.Task[None] | None = None
        self._bench = Bench(parts, self._players)
        self._bench.moved.connect(self._play)
        self._remarks, self._status = Remarks(parts, self._bench), label(kind="heading", wrap=True)
        self._new = NewGame(self._bench.banner.show_error)
        self._new.begun.connect(lambda match: self.resume(new_game_id(), match))
        self._hint, self._draw = (
            button("Hint", self._give_hint),
            button("Offer a draw", lambda: self._run(self._offer_draw())),
        )
        self._resign = button("Resign", lambda: self._run(self._ask_to_resign()))
        self._review = button("Review this game", lambda: review(self._id), "primary")
        self._another = button("New game", lambda: self._new.setVisible(self._new.isHidden()))
        controls = (
            row(self._hint, button("Take back", self._take_back), self._another),
            row(self._draw, self._resign),
            self._review,
        )
        self._game = frame("", column(self._status, *controls, self._remarks, MovesView(self._bench)))
        self._game.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._game.hide()
        self.setLayout(self._bench.beside(self._new, self._game))
        self.setFocusProxy(self._bench)
        self._ticker = QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._tick)
        self._run(self._resume_latest())

    def resume(self, game_id: str, match: Match) -> None:
        if self._match:
            self._match.run_clock(False)
            self._save()
        self._id, self._match = game_id, match
        self._remarks.clear()
        self._bench.view.white_below = match.terms.white
        self._advance()

    def showEvent(self, event: QShowEvent) -> None:
        self._tick()

    def hideEvent(self, event: QHideEvent) -> None:
        """The clocks stand still while the game is out of sight."""
        self._ticker.stop()
        if self._match and self._match.terms.clocks and not self._match.over:
            self._match.run_clock(False)
            self._save()

    def _run(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        return launch(work, self._bench.banner.show_error)

    def _players(self) -> Collection[chess.Color]:
        match = self._match
        return (match.terms.white,) if match and not match.over and self._bench.node.is_end() else ()

    async def _resume_latest(self) -> None:
        if (game_id := await self._coach.library.unfinished()) and not self._match:
            kept = await self._coach.library.open(game_id)
            if kept.terms:
                self.resume(game_id, Match(kept.game, kept.terms))

    def _save(self) -> None:
        if self._match:
            self._run(self._coach.library.save(Kept(self._id, self._match.game, self._match.terms)))

    def _advance(self) -> None:
        """Show and save the game as it now stands, and set the engine thinking if it is to move."""
        assert self._match
        match, self._hints_given = self._match, 0
        if self._reply:
            self._reply.cancel()
        self._bench.go(match.game.end())
        self._save()
        self._game.show()
        self._new.setVisible(match.over)
        self._status.setText(
            match.outcome if match.over else "Your move" if match.users_turn else "Thinking…"
        )
        self._draw.setText("Claim a draw" if match.claim else "Offer a draw")
        for control in (self._hint, self._draw, self._resign, self._another):
            control.setVisible(not match.over)
        self._review.setVisible(match.over and bool(match.board.move_stack))
        self._tick()
        if match.over:
            self._run(self._parts.game_finished())
        elif not match.users_turn:
            self._reply = self._run(self._answer(match))
        elif premove := self._bench.view.take_premove():
            self._play(premove)

    def _play(self, move: chess.Move) -> None:
        if (match := self._match) and match.users_turn:
            match.play(move)
            self._advance()

    async def _answer(self, match: Match) -> None:
        board, clocks = match.board.copy(), match.terms.clocks
        seconds = min(THINKING_S, clocks[board.turn] / 30) if clocks else THINKING_S
        pause = asyncio.sleep(seconds)  # A weak level answers at once, which feels like no opponent at all.
        try:
            move, _ = await asyncio.gather(
                self._coach.engine.play(board, match.terms.rating, seconds, random.Random()), pause
            )
        except MindloftError as error:
            self._bench.banner.show_error(str(error), {"Try again": self._advance})
            return
        self._reply = None
        match.play(move)
        self._remarks.clear()
        if board.move_stack and self._coach.preferences.comments:
            self._remarks.present(lambda: self._comment(board))
        self._advance()

    async def _comment(self, board: chess.Board) -> Answer:
        """On the user's last move. A good one gets only its first sentence, which gives nothing away."""
        move = board.pop()
        told = await self._coach.explain(board, move)
        return Answer(
            board, told.sentences if told.grade in FAULTS else told.sentences[:1], told, depth=told.line.depth
        )

    def _tick(self) -> None:
        if not (match := self._match):
            return
        was_over = match.over
        match.run_clock(self.isVisible())
        self._bench.clocks = match.terms.clocks
        self._bench.show_players()
        if match.over and not was_over:
            self._advance()
        elif match.over or not match.terms.clocks or not self.isVisible():
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()

    def _take_back(self) -> None:
        if self._match:
            self._match.take_back()
            self._bench.view.premove = None
            self._remarks.clear()
            self._advance()

    def _give_hint(self) -> None:
        async def give(board: chess.Board) -> Answer:
            steps = hints(await self._coach.explain(board))
            words, arrows = steps[min(self._hints_given, len(steps) - 1)]
            self._hints_given += 1
            if board == self._bench.board:
                self._bench.view.show_arrows(arrows)
            return Answer(board, (words,))

        if (match := self._match) and match.users_turn:
            self._bench.go(match.game.end())
            self._remarks.present(lambda: give(match.board.copy()), waiting="Looking…")

    async def _offer_draw(self) -> None:
        assert self._match
        match, board = self._match, self._match.board.copy()
        if not (how := match.claim):
            (line,) = await self._coach.engine.analyse(board)
            own = -line.centipawns if board.turn == match.terms.white else line.centipawns
            how = "agreement" * (own < -200 or (own <= _LEVEL_CENTIPAWNS and board.ply() >= _DRAW_FROM_PLY))
        if not how:
            self._bench.banner.show_note("Your opponent wants to play on.")
        elif match is self._match and not match.over:
            match.end(None, how)
            self._advance()

    async def _ask_to_resign(self) -> None:
        match = self._match
        if (
            await dialogs.confirm(self, "Resign this game?", "It is kept, and can be reviewed.", "Resign it")
            and match
            and not match.over
        ):
            match.end(not match.terms.white, "resignation")
            self._advance()
