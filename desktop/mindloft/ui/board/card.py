"""A playable board under a reply in a chat."""

from collections.abc import Iterable
from itertools import takewhile

import chess

from mindloft.coach.reading.messages import board_of
from mindloft.core.widgets import BoardWidget
from mindloft.lui.perception import Perception
from mindloft.ui.board.pointer import Pointer
from mindloft.ui.board.view import BoardView
from mindloft.ui.kit.controls import button, column, icon_button, label, row
from mindloft.ui.kit.text_view import Illustration, TextView
from mindloft.ui.kit.theme import GRID
from mindloft.ui.markdown.code import copy_text
from mindloft.ui.widgets.acting import Perceive


def _moves(written: Iterable[str]) -> list[chess.Move]:
    return [chess.Move.from_uci(move) for move in written if move]


class BoardCard(Illustration):
    def __init__(self, widget: BoardWidget, perceive: Perceive) -> None:
        super().__init__()
        self._perceive = perceive
        self._given = board_of(widget)
        self._arrows = [(move.from_square, move.to_square) for move in _moves([widget.arrow, *widget.arrows])]
        self._moves, self._ply = list(self._given.move_stack), len(self._given.move_stack)
        end = self._given.copy()
        for move in takewhile(end.is_legal, _moves(widget.ahead)):
            end.push(move)
            self._moves.append(move)
        self._texts: list[TextView] = []
        self._view = BoardView()
        self._view.setFixedSize(GRID * 36, GRID * 36)
        unnamed = self._given.turn if widget.arrow else True
        self._view.white_below = widget.player == "white" if widget.player else unnamed
        self._view.moved.connect(self._play)
        self._view.stepped.connect(self._step)
        copy = icon_button("copy", "Copy FEN", lambda: copy_text(self._view.board.fen(), copy))
        self._ask = button("Explain", self._explain, "quiet")
        controls = row(
            icon_button("caret-left", "Move back", lambda: self._step(-1)),
            icon_button("caret-right", "Move forward", lambda: self._step(1)),
            icon_button("arrows-down-up", "Flip the board", self._view.flip),
            copy,
            None,
            label(f"Depth {widget.depth}" if widget.depth else "", "small"),
            self._ask,
            gap=0,
        )
        self.setLayout(row(column(self._view, controls, gap=0.5), None))
        self._step(0)

    def illustrate(self, view: TextView) -> None:
        if view not in self._texts:
            self._texts.append(view)
            Pointer(view, self._view, lambda: self._given)

    def _play(self, move: chess.Move) -> None:
        self._moves[self._ply :] = [move]
        self._step(1)

    def _step(self, by: int) -> None:
        self._ply = min(max(self._ply + by, 0), len(self._moves))
        board = self._given.root()
        for move in self._moves[: self._ply]:
            board.push(move)
        self._view.present(board, chess.COLORS)
        self._view.show_arrows(self._arrows if board == self._given else [])
        self._ask.setEnabled(bool(self._ply and board.peek()))

    def _explain(self) -> None:
        board = self._view.board.copy()
        move = board.pop()
        self._perceive(Perception(f"What about {board.san(move)} in {board.fen(shredder=board.chess960)} ?"))
