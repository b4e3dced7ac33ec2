"""The engine's score and its best lines. They keep their places, and are marked while out of date."""

from collections.abc import Callable, Sequence
from functools import partial

import chess
from PySide6.QtWidgets import QWidget

from mindloft.coach.explaining.standing import status
from mindloft.coach.lines import Line, spell_score
from mindloft.core.text import shorten
from mindloft.ui.kit.controls import ElidedLabel, button, column, label, row
from mindloft.ui.kit.theme import GRID

COUNT = 3


class EngineLines(QWidget):
    def __init__(self, play: Callable[[chess.Move], None], corner: QWidget) -> None:
        super().__init__()
        self._play = play
        self._lines: Sequence[Line] = ()
        self._score, self._state = label(kind="heading"), ElidedLabel(kind="small")
        self._buttons = [button("", partial(self._follow, number), "fold") for number in range(COUNT)]
        for control in self._buttons:
            control.setMinimumWidth(GRID * 8)
        self.setLayout(column(row(self._score, self._state, corner, grow=1), *self._buttons, gap=0))
        self.mark_stale("Searching…")

    def mark_stale(self, why: str) -> None:
        self._lines = ()
        self._state.setText(why)
        for part in (self._score, *self._buttons):
            part.setEnabled(False)

    def present(self, board: chess.Board, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._score.setEnabled(True)
        self._score.setText(spell_score(lines[0], board.turn) if lines else board.result())
        exact = lines and lines[0].proven
        self._state.setText("Exact" if exact else f"Depth {lines[0].depth}" if lines else status(board))
        for number, control in enumerate(self._buttons):
            control.setEnabled(number < len(lines))
            control.setText(_spelled(board, lines[number]) if number < len(lines) else "")

    def _follow(self, number: int) -> None:
        if number < len(self._lines):
            self._play(self._lines[number].moves[0])


def _spelled(board: chess.Board, line: Line) -> str:
    return f"{spell_score(line, board.turn)}   {shorten(board.variation_san(line.moves[:8]), 38)}"
