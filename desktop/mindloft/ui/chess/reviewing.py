"""A game's review: its graph, both sides' accuracy, and the moments on which it turned."""

from collections.abc import Callable
from functools import partial

import chess
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mindloft.coach.coach import Coach
from mindloft.coach.explaining.pieces import side
from mindloft.coach.library import Kept, Mistake
from mindloft.coach.lines import FAULTS
from mindloft.coach.reading.moves import numbered
from mindloft.coach.review import Review
from mindloft.core.events import Emit
from mindloft.ui.board.gauges import ScoreGraph
from mindloft.ui.chess.bench import Bench
from mindloft.ui.kit.controls import button, column, fill, frame, label, row
from mindloft.ui.kit.panels import Activity
from mindloft.ui.kit.tasks import launch

TryAgain = Callable[[Mistake], object]

_PLURALS = {"inaccuracy": "inaccuracies", "mistake": "mistakes", "blunder": "blunders"}


class ReviewPanel(QWidget):
    reviewed = Signal(Kept)

    def __init__(self, coach: Coach, bench: Bench, try_again: TryAgain) -> None:
        super().__init__()
        self._coach = coach
        self._bench = bench
        self._try_again = try_again
        self._kept: Kept | None = None
        self.running = False
        self._activity, self._graph, self._rows = Activity(), ScoreGraph(), column(gap=0.5)
        self._start = button("Review the game", self.start, "primary")
        self._graph.chosen.connect(self._go)
        self.setLayout(column(self._start, self._activity, self._graph, self._rows))
        bench.went.connect(self._follow)

    def open(self, kept: Kept) -> None:
        self._kept = kept
        self._start.setVisible(not kept.review and bool(kept.game.variations) and not self.running)
        self._graph.setVisible(kept.review is not None)
        fill(self._rows, self._summary(kept, kept.review) if kept.review else [])
        self._follow()

    def start(self) -> None:
        async def review(emit: Emit) -> None:
            assert self._kept
            self.running = True
            self._start.hide()
            try:
                self.reviewed.emit(await self._coach.review(self._kept, emit))
            finally:
                self.running = False
                self.open(self._kept)

        self._activity.start("Reviewing", review)

    def _follow(self) -> None:
        node = self._bench.node
        if self._kept and self._kept.review:
            self._graph.present(
                self._kept.review.moves, (node.ply() - node.game().ply()) * node.is_mainline()
            )

    def _go(self, ply: int) -> None:
        if self._kept and (nodes := list(self._kept.game.mainline())[:ply]):
            self._bench.go(nodes[-1])

    def _summary(self, kept: Kept, review: Review) -> list[QWidget]:
        rows: list[QWidget] = []
        own, nodes = self._coach.colour_of_user(kept), list(kept.game.mainline())
        for colour in (chess.WHITE, chess.BLACK):
            grades = [each.grade for each in review.moves[colour != kept.game.turn() :: 2]]
            faults = ", ".join(
                f"{n} {each if n == 1 else _PLURALS[each]}" for each in FAULTS if (n := grades.count(each))
            )
            accuracy = review.accuracy[chess.COLOR_NAMES[colour]]
            words = column(
                label(f"{side(colour)}: {accuracy or 0:.0f}% accuracy", "strong"),
                label(faults or "No mistakes", "small"),
                gap=0,
            )
            claim = (
                [button(f"I am {side(colour)}", partial(self._claim, kept, colour), "quiet")]
                if own is None and kept.game.headers.get(side(colour), "?") != "?"
                else []
            )
            rows.append(frame("", row(words, None, *claim)))
        rows += [label("Key moments", "strong")] if review.moments() else []
        for ply in review.moments():
            judged, board = review.moves[ply], nodes[ply].parent.board()
            written = numbered(board, judged.san)
            mistake = Mistake(
                kept.id, ply, judged.fault, board.fen(), board.chess960, judged.move, judged.best
            )
            again = (
                [button("Try again", partial(self._try_again, mistake), "quiet")]
                if own in (None, board.turn)
                else []
            )
            rows.append(
                frame(
                    "",
                    row(
                        button(f"{written}, {judged.grade}", partial(self._go, ply + 1), "fold"), None, *again
                    ),
                )
            )
        return rows

    def _claim(self, kept: Kept, colour: chess.Color) -> None:
        async def claim() -> None:
            await self._coach.prefer(
                players=(*self._coach.preferences.players, kept.game.headers[side(colour)])
            )
            await self._coach.remember_mistakes(kept)
            self.open(self._kept or kept)

        launch(claim(), self._activity.banner.show_error)
