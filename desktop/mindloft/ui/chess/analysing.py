"""The Analyse tab: the engine's lines, a tree of variations, and the coach."""

import asyncio
import re
from collections.abc import Callable, Coroutine
from typing import Any

import chess
import chess.pgn
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft.coach import lines
from mindloft.coach.library import Kept, new_game_id
from mindloft.coach.lines import Line
from mindloft.coach.reading.pasted import read_pasted
from mindloft.coach.review import annotate
from mindloft.coach.talk.discussion import Answer
from mindloft.core.errors import InputError
from mindloft.core.folders import writing
from mindloft.ui.chess import engine_lines
from mindloft.ui.chess.bench import Bench
from mindloft.ui.chess.editor import set_up_position
from mindloft.ui.chess.engine_lines import EngineLines
from mindloft.ui.chess.moves import MovesView
from mindloft.ui.chess.parts import ChessParts
from mindloft.ui.chess.remarks import Remarks
from mindloft.ui.chess.reviewing import ReviewPanel, TryAgain
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Action,
    ElidedLabel,
    button,
    column,
    icon_button,
    row,
    show_menu,
    text_box,
)
from mindloft.ui.kit.tasks import Refresher, launch
from mindloft.ui.markdown.code import copy_text

_GLANCE = 40_000


class AnalyseTab(QWidget):
    def __init__(self, parts: ChessParts, try_again: TryAgain, open_file: Callable[[], object]) -> None:
        super().__init__()
        self._coach = parts.coach
        self._kept = Kept(new_game_id(), chess.pgn.Game())
        self._stored = False
        self._bench = bench = Bench(parts, lambda: chess.COLORS)
        bench.bar.show()
        self._opening = ElidedLabel(kind="small")
        self._remarks, self._moves = Remarks(parts, bench), MovesView(bench, editable=True)
        self.review = ReviewPanel(parts.coach, bench, try_again)
        self.review.reviewed.connect(self._take_review)
        self._moves.edited.connect(self._follow_edit)
        more = icon_button("dots-three-bold", "Paste, open and export")
        actions: list[tuple[str, str, Action] | None] = [
            ("Paste a position or game…", "clipboard-text", lambda: self._run(self._paste())),
            ("Open a game file (PGN)…", "folder-open", open_file),
            ("Set up a position…", "pencil-simple", lambda: self._run(self._set_up())),
            ("Start over", "plus", lambda: self._begin(chess.pgn.Game())),
            None,
            ("Keep in my games", "bookmark-simple", self._keep),
            ("Copy the position (FEN)", "copy", lambda: copy_text(bench.board.fen(), more)),
            ("Export with comments (PGN)…", "export", lambda: self._run(self._export())),
        ]
        more.clicked.connect(lambda: show_menu(more, actions))
        asking = row(
            button("Explain the last move", self._remarks.explain_last_move),
            button("Best move", self._remarks.explain_best_move),
        )
        self._lines = EngineLines(self._play, more)
        top = column(self._lines, self._opening, gap=0.25)
        self.setLayout(bench.beside(top, asking, self._remarks, self._moves, self.review))
        self.setFocusProxy(bench)
        self._refresh = Refresher(self._search, bench.banner.show_error)
        self._name = Refresher(self._name_opening, lambda _: None)
        bench.moved.connect(self._play)
        bench.went.connect(self._follow)
        bench.digressed.connect(self._follow_digression)
        self.open(self._kept, stored=False)

    def open(self, kept: Kept, *, stored: bool = True) -> None:
        self._kept, self._stored, self._moves.review = kept, stored, kept.review
        self.review.open(kept)
        colour = self._coach.colour_of_user(kept)
        self._bench.go(kept.game, kept.game.turn() if colour is None else colour)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _run(self, work: Coroutine[Any, Any, object]) -> None:
        launch(work, self._bench.banner.show_error)

    def _begin(self, game: chess.pgn.Game) -> None:
        self.open(Kept(new_game_id(), game), stored=False)
        self._bench.go(game.end())

    def _play(self, move: chess.Move) -> None:
        node = self._bench.node
        new = not node.has_variation(move)
        self._bench.go(node.add_variation(move) if new else node.variation(move))
        if new:
            self._follow_edit()
            self._remarks.explain_last_move()

    def _follow_edit(self) -> None:
        """A review holds only while the main line is the one that it judged."""
        kept = self._kept
        if kept.review and [each.move for each in kept.review.moves] != [
            each.uci() for each in kept.game.mainline_moves()
        ]:
            self._kept, self._moves.review = Kept(kept.id, kept.game, kept.terms), None
        self.review.open(self._kept)
        if self._stored:
            self._run(self._coach.library.save(self._kept))

    def _take_review(self, kept: Kept) -> None:
        if kept.id == self._kept.id:
            self._kept, self._stored, self._moves.review = kept, True, kept.review
            self._follow_edit()
            self._bench.go(self._bench.node)

    def _follow(self) -> None:
        node, review = self._bench.node, self._kept.review
        ply = node.ply() - node.game().ply()
        self._remarks.clear()
        if review and node.parent and ply <= len(review.moves) and node.is_mainline():
            judged = review.moves[ply - 1]
            answer = Answer(
                node.parent.board(),
                tuple(re.split(r"(?<=\.) ", judged.text)),
                approved=judged.grade not in lines.FAULTS,
            )
            self._remarks.present(lambda: asyncio.sleep(0, answer))
        self._mark_stale("Searching…")
        self._refresh()
        self._name()

    def _follow_digression(self) -> None:
        if self._bench.is_aside:
            self._mark_stale("For the game, and not this line")
        elif not self._bench.bar.isEnabled():
            self._refresh()

    def _mark_stale(self, why: str) -> None:
        self._lines.mark_stale(why)
        self._bench.bar.setEnabled(False)

    async def _search(self) -> None:
        """A glance to show at once, and then the analysis that the coach's answers share."""
        board, analyst = self._bench.board.copy(), self._coach.analyst
        if not self.isVisible() or self.review.running:
            return
        glance = await self._coach.engine.analyse(board, nodes=_GLANCE, count=engine_lines.COUNT)
        if self._present(board, glance) and glance:
            best = await analyst.best(board)
            if board == self._bench.board:
                self._present(board, [best, *await analyst.others(board)])

    def _present(self, board: chess.Board, found: list[Line]) -> bool:
        """Returns False if the board has moved on."""
        bench = self._bench
        if board != bench.board or bench.is_aside:
            return False
        chance = found[0].chance if found else 0 if board.is_checkmate() else 50
        bench.bar.setEnabled(True)
        bench.bar.present(chance if board.turn else 100 - chance)
        bench.view.show_arrows([(line.moves[0].from_square, line.moves[0].to_square) for line in found[:1]])
        self._lines.present(board, found)
        return True

    async def _name_opening(self) -> None:
        self._opening.setText(await self._coach.opening(self._bench.board))

    def _keep(self) -> None:
        self._stored = True
        self._follow_edit()
        self._bench.banner.show_note("Saved. You can find it on the Games tab.")

    async def _paste(self, text: str = "") -> None:
        box = text_box("FEN or PGN", lines=8)
        box.setPlainText(text)
        if pasted := await dialogs.answer(
            dialogs.question(self, "Paste a position (FEN) or a game (PGN)", box, "Open", "primary"),
            box.toPlainText,
        ):
            try:
                self._begin(await asyncio.to_thread(read_pasted, pasted))
            except InputError as error:
                self._bench.banner.show_error(str(error), {"Edit": lambda: self._run(self._paste(pasted))})

    async def _set_up(self) -> None:
        if board := await set_up_position(self, self._bench.board):
            self._begin(chess.pgn.Game.from_board(board))

    async def _export(self) -> None:
        if path := await dialogs.choose_file(self, "Export", "Chess games (*.pgn)", save_as="game.pgn"):
            game = read_pasted(str(self._kept.game))
            if self._kept.review:
                annotate(game, self._kept.review)
            with writing(path) as file:
                print(game, file=file)
            self._bench.banner.show_note(f"Saved as {path.name}.")
