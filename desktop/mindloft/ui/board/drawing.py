"""Drawing a board. Everything is a vector, so it is crisp at any size and scale."""

import functools
import math
from dataclasses import dataclass

import chess
import chess.svg
from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPen, QPixmap, QPolygonF, QRadialGradient
from PySide6.QtSvg import QSvgRenderer

from mindloft.ui.kit.theme import theme

Arrow = tuple[chess.Square, chess.Square]
"""From a square to itself, it is a ring."""


@functools.lru_cache(64)
def piece_picture(symbol: str, pixels: int) -> QPixmap:
    picture = QPixmap(pixels, pixels)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(chess.svg.piece(chess.Piece.from_symbol(symbol)).encode())).render(painter)
    return picture


def piece_icon(piece: chess.Piece) -> QIcon:
    return QIcon(piece_picture(piece.symbol(), 96))


def tint(name: str, alpha: float = 1.0) -> QColor:
    (colour := theme().colour(name)).setAlphaF(alpha)
    return colour


@dataclass(frozen=True)
class Grid:
    """Where the squares are."""

    left: int
    top: int
    side: int
    """Of one square, in whole pixels, so that no seam shows between two."""
    white_below: bool

    def rect(self, square: chess.Square) -> QRectF:
        file, rank = chess.square_file(square), chess.square_rank(square)
        column, line = (file, 7 - rank) if self.white_below else (7 - file, rank)
        return QRectF(self.left + column * self.side, self.top + line * self.side, self.side, self.side)

    def square_at(self, point: QPointF) -> chess.Square | None:
        column, line = int((point.x() - self.left) // self.side), int((point.y() - self.top) // self.side)
        if not (0 <= column < 8 and 0 <= line < 8):
            return None
        return chess.square(column, 7 - line) if self.white_below else chess.square(7 - column, line)


class Artist:
    def __init__(self, painter: QPainter, grid: Grid) -> None:
        self._painter = painter
        self._grid = grid
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    def squares(self, *, coordinates: bool) -> None:
        painter, grid = self._painter, self._grid
        font = QFont(painter.font())
        font.setPixelSize(max(grid.side // 5, 9))
        painter.setFont(font)
        painter.setPen(tint("board_ink"))
        edge, align = (0 if grid.white_below else 7), Qt.AlignmentFlag
        for square in chess.SQUARES:
            file, rank, rect = chess.square_file(square), chess.square_rank(square), grid.rect(square)
            painter.fillRect(rect, tint("board_light" if (file + rank) % 2 else "board_dark"))
            if coordinates and file == edge:
                painter.drawText(rect.adjusted(2, 1, 0, 0), align.AlignLeft | align.AlignTop, str(rank + 1))
            if coordinates and rank == edge:
                painter.drawText(
                    rect.adjusted(0, 0, -2, 0), align.AlignRight | align.AlignBottom, chess.FILE_NAMES[file]
                )

    def wash(self, square: chess.Square, name: str, alpha: float = 0.45) -> None:
        self._painter.fillRect(self._grid.rect(square), tint(name, alpha))

    def glow(self, square: chess.Square) -> None:
        rect = self._grid.rect(square)
        gradient = QRadialGradient(rect.center(), rect.width() * 0.62)
        gradient.setStops([(0.25, tint("board_check")), (1.0, tint("board_check", 0))])
        self._painter.fillRect(rect, gradient)

    def piece(self, piece: chess.Piece, rect: QRectF) -> None:
        picture = piece_picture(
            piece.symbol(), round(rect.width() * self._painter.device().devicePixelRatio())
        )
        self._painter.drawPixmap(rect, picture, QRectF(picture.rect()))

    def dot(self, square: chess.Square, *, occupied: bool) -> None:
        painter, rect, colour = self._painter, self._grid.rect(square), tint("board_hint", 0.6)
        painter.setPen(QPen(colour, rect.width() * 0.08) if occupied else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(Qt.BrushStyle.NoBrush if occupied else colour)
        radius = rect.width() * (0.45 if occupied else 0.14)
        painter.drawEllipse(rect.center(), radius, radius)

    def arrow(self, arrow: Arrow, name: str = "board_hint") -> None:
        painter, side = self._painter, self._grid.side
        tail, tip = (self._grid.rect(each).center() for each in arrow)
        if arrow[0] == arrow[1]:
            painter.setPen(QPen(tint(name, 0.85), side * 0.08))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(tip, side * 0.45, side * 0.45)
            return
        along = (tip - tail) * (side / math.hypot((tip - tail).x(), (tip - tail).y()))
        across, neck, tail = QPointF(-along.y(), along.x()), tip - along * 0.42, tail + along * 0.25
        outline = [
            (tail, 0.08),
            (neck, 0.08),
            (neck, 0.24),
            (tip, 0),
            (neck, -0.24),
            (neck, -0.08),
            (tail, -0.08),
        ]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(name, 0.78))
        painter.drawPolygon(QPolygonF([point + across * width for point, width in outline]))

    def choices(self, offered: dict[chess.Square, chess.Piece]) -> None:
        painter, grid = self._painter, self._grid
        painter.fillRect(QRectF(grid.left, grid.top, grid.side * 8, grid.side * 8), tint("board_ink", 0.6))
        for square, piece in offered.items():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint("board_light"))
            painter.drawEllipse(grid.rect(square))
            inset = grid.side * 0.1
            self.piece(piece, grid.rect(square).adjusted(inset, inset, -inset, -inset))
