"""How a game stands: the bar beside the board, and the graph of a whole review."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from mindloft.coach.review import Judged
from mindloft.ui.board.drawing import tint
from mindloft.ui.board.view import BoardView
from mindloft.ui.kit.theme import GRID

_STALE_OPACITY = 0.35
_DOTS = {"inaccuracy": "board_dark", "mistake": "board_last", "blunder": "board_check"}


class ScoreBar(QWidget):
    def __init__(self, board: BoardView) -> None:
        super().__init__()
        self.setAccessibleName("Evaluation bar")
        self.setFixedWidth(GRID * 2)
        self._board = board
        self._chance = 50.0
        board.flipped.connect(self.update)

    def present(self, chance: float) -> None:
        """White's, from 0 to 100."""
        self._chance = chance
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        grid = self._board.grid
        whole = QRectF(0.5, grid.top + 0.5, self.width() - 1, grid.side * 8 - 1)
        rest = whole.height() * (1 - self._chance / 100)
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else _STALE_OPACITY)
            painter.fillRect(whole, tint("board_black"))
            painter.fillRect(
                whole.adjusted(0, rest, 0, 0) if grid.white_below else whole.adjusted(0, 0, 0, -rest),
                tint("board_white"),
            )
            painter.setPen(tint("faint"))
            painter.drawRect(whole)
            painter.drawLine(QPointF(0, whole.center().y()), QPointF(self.width(), whole.center().y()))


class ScoreGraph(QWidget):
    chosen = Signal(int)
    """A ply, counted from 1."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Evaluation graph")
        self.setFixedHeight(GRID * 9)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._moves: Sequence[Judged] = ()
        self._ply = 0

    def present(self, moves: Sequence[Judged], ply: int) -> None:
        self._moves, self._ply = moves, ply
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit(max(round(event.position().x() / self.width() * len(self._moves)), 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self.width(), self.height()
        chances = [50.0, *(each.chance for each in self._moves)]
        points = [
            QPointF(width * n / max(len(self._moves), 1), height * (1 - each / 100))
            for n, each in enumerate(chances)
        ]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), tint("board_black"))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint("board_white"))
            painter.drawPolygon(QPolygonF([QPointF(0, height), *points, QPointF(width, height)]))
            for point, judged in zip(points[1:], self._moves, strict=True):
                if judged.grade in _DOTS:
                    painter.setBrush(tint(_DOTS[judged.grade]))
                    painter.drawEllipse(point, 3.5, 3.5)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(tint("faint"))
            painter.drawRect(self.rect())
            painter.drawLine(0, height // 2, width, height // 2)
            if 0 < self._ply < len(points):
                painter.setPen(QPen(tint("accent"), 2))
                painter.drawLine(QPointF(points[self._ply].x(), 0), QPointF(points[self._ply].x(), height))
