"""A chart of one series, painted in the theme's colours."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mindloft.core.text_forms import text_form
from mindloft.core.widgets import ChartWidget
from mindloft.ui.kit.theme import GRID, theme

_ROW = GRID * 3
_MOST_BARS = 40
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def _figure(value: float) -> str:
    return f"{value:,.10g}"


class ChartView(QWidget):
    def __init__(self, chart: ChartWidget) -> None:
        super().__init__()
        self._chart = chart
        self._bars = len(chart.values) == 1 or (chart.style == "bar" and len(chart.values) <= _MOST_BARS)
        self.setAccessibleName(chart.title)
        self.setAccessibleDescription(text_form(chart))
        self.setFixedHeight(_ROW * len(chart.values) if self._bars else GRID * 24)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            (self._paint_bars if self._bars else self._paint_line)(painter)

    def _widest(self, texts: list[str]) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, texts)) + GRID

    def _paint_bars(self, painter: QPainter) -> None:
        labels, values = self._chart.labels, self._chart.values
        left = min(self._widest(list(labels)), self.width() // 3)
        room = self.width() - left - GRID - self._widest(list(map(_figure, values)))
        low, high = min(*values, 0), max(*values, 0)
        scale = room / (high - low or 1)
        for row, (name, value) in enumerate(zip(labels, values, strict=True)):
            top = row * _ROW
            painter.setPen(theme().colour("muted"))
            painter.drawText(
                QRectF(0, top, left, _ROW),
                _RIGHT,
                self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, left),
            )
            painter.setPen(theme().colour("text"))
            painter.drawText(QRectF(0, top, self.width(), _ROW), _RIGHT, _figure(value))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme().colour("accent"))
            bar = QRectF(
                left + GRID + (min(value, 0) - low) * scale, top + 4, max(abs(value) * scale, 1), _ROW - 8
            )
            painter.drawRoundedRect(bar, 3, 3)

    def _paint_line(self, painter: QPainter) -> None:
        labels, values = self._chart.labels, self._chart.values
        low, high = min(values), max(values)
        left = self._widest([_figure(low), _figure(high)])
        area = QRectF(left + GRID, _ROW / 2, self.width() - left - GRID * 2, self.height() - _ROW * 2)

        def height_of(value: float) -> float:
            return area.bottom() - (value - low) / (high - low or 1) * area.height()

        for value in {low, high}:
            painter.setPen(theme().colour("border"))
            painter.drawLine(QPointF(area.left(), height_of(value)), QPointF(area.right(), height_of(value)))
            painter.setPen(theme().colour("muted"))
            painter.drawText(QRectF(0, height_of(value) - _ROW / 2, left, _ROW), _RIGHT, _figure(value))
        foot = QRectF(area.left(), self.height() - _ROW, area.width(), _ROW)
        for name, side in ((labels[0], Qt.AlignmentFlag.AlignVCenter), (labels[-1], _RIGHT)):
            painter.drawText(
                foot,
                side,
                self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(area.width() / 2)),
            )
        step = area.width() / (len(values) - 1)
        points = [QPointF(area.left() + number * step, height_of(each)) for number, each in enumerate(values)]
        painter.setPen(QPen(theme().colour("accent"), 2))
        painter.drawPolyline(points)
        painter.setBrush(theme().colour("accent"))
        for point in points if len(points) <= _MOST_BARS else ():
            painter.drawEllipse(point, 2, 2)
