"""Scores from 0 to 1 on several axes, as a radar chart."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mindloft.ui.kit.theme import GRID, theme

_STYLES = (("accent", Qt.PenStyle.SolidLine), ("code_number", Qt.PenStyle.DashLine))


class Radar(QWidget):
    def __init__(self, axes: Sequence[str], series: Sequence[tuple[str, Mapping[str, float]]]) -> None:
        """It shows up to two series."""
        super().__init__()
        self._axes, self._series = axes, list(zip(series, _STYLES, strict=False))
        self.setAccessibleName("Radar chart")
        self.setAccessibleDescription("; ".join(f"{name}: {dict(scores)}" for name, scores in series))
        self.setFixedHeight(GRID * 40)

    def _point(self, axis: int, value: float) -> QPointF:
        angle, radius = math.tau * axis / len(self._axes), GRID * 14 * value
        return QPointF(self.width() / 2 + radius * math.sin(angle), GRID * 18 - radius * math.cos(angle))

    def paintEvent(self, event: QPaintEvent) -> None:
        axes, colour = range(len(self._axes)), theme().colour
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("border"))
            for ring in (0.25, 0.5, 0.75, 1):
                painter.drawPolygon([self._point(each, ring) for each in axes])
            for axis, name in enumerate(self._axes):
                painter.setPen(colour("border"))
                painter.drawLine(self._point(axis, 0), tip := self._point(axis, 1))
                side = round((tip.x() - self.width() / 2) / (GRID * 14))
                area = QRectF(0, 0, self.fontMetrics().horizontalAdvance(name) + GRID * 3, GRID * 3)
                area.moveCenter(tip + QPointF(side * area.width() / 2, 0 if side else -GRID * 2))
                painter.setPen(colour("muted"))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, name.capitalize())
            for number, ((name, scores), (tint, style)) in enumerate(self._series):
                (shade := colour(tint)).setAlpha(40)
                painter.setPen(QPen(colour(tint), 2, style))
                painter.setBrush(shade)
                painter.drawPolygon([self._point(each, scores.get(self._axes[each], 0)) for each in axes])
                line = GRID * (34.5 + 3 * number)
                painter.drawLine(QPointF(0, line), QPointF(GRID * 3, line))
                painter.setPen(colour("text"))
                painter.drawText(
                    QRectF(GRID * 4, line - GRID * 1.5, self.width(), GRID * 3),
                    Qt.AlignmentFlag.AlignVCenter,
                    name,
                )
