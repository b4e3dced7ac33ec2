"""Showing on a board the move or the square that the mouse is over in a text."""

from collections.abc import Callable

import chess
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QMouseEvent

from mindloft.coach.explaining.pointing import mentions
from mindloft.ui.board.view import BoardView
from mindloft.ui.kit.text_view import TextView


class Pointer(QObject):
    def __init__(self, text: TextView, board: BoardView, root: Callable[[], chess.Board]) -> None:
        """``root`` gives the position from which the text's moves start."""
        super().__init__(board)
        self._text = text
        self._board = board
        self._root = root
        text.viewport().setMouseTracking(True)
        text.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._board.point(None)
        elif event.type() == QEvent.Type.MouseMove and isinstance(event, QMouseEvent):
            at = self._text.cursorForPosition(event.position().toPoint()).position()
            found = mentions(self._text.toPlainText(), self._root())
            self._board.point(next((each for each in found if each.start <= at <= each.end), None))
        return False
