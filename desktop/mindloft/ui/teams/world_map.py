"""The dynamic map of a world run. It shows only what the members have perceived."""

import msgspec
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mindloft.teams.records import Run
from mindloft.teams.world.chart import GROUNDS, SIDE, Place
from mindloft.teams.world.roaming import Progress
from mindloft.teams.world.server import SIZE
from mindloft.ui.kit.theme import GRID, theme

_TINTS = ("sunken", *(f"ground_{each.replace(' ', '_')}" for each in GROUNDS[1:]))
_EDGE = GRID * 40


class WorldMap(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Map of the world")
        self.setFixedHeight(_EDGE)
        self._progress = Progress({})

    def show_run(self, run: Run) -> None:
        self._progress = (
            msgspec.convert(run.progress["environment"], Progress) if run.progress else Progress({})
        )
        self.setAccessibleDescription(f"{self._progress.area:,} square blocks have been seen.")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        progress, colour = self._progress, theme().colour
        cells = bytes(progress.covered.cells)
        image = QImage(cells, SIDE, SIDE, SIDE, QImage.Format.Format_Indexed8)
        image.setColorTable([colour(each).rgb() for each in _TINTS])

        def at(place: Place) -> QPointF:
            return QPointF(*place) * (_EDGE / SIZE)

        with QPainter(self) as painter:
            painter.drawImage(QRectF(0, 0, _EDGE, _EDGE), image)
            painter.setPen(colour("border"))
            painter.drawRect(0, 0, _EDGE - 1, _EDGE - 1)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marks = (
                ("A diamond that was dug", progress.dug, "board_white", 1.5),
                ("Worth a closer look", progress.covered.leads, "board_last", 2),
                ("A member", [each.place for each in progress.bodies.values()], "accent", 4),
                (
                    "Where the team says the thing is",
                    [progress.declared] if progress.declared else [],
                    "board_check",
                    5,
                ),
            )
            for number, (name, places, tint, radius) in enumerate(each for each in marks if each[1]):
                key = QPointF(_EDGE + GRID * 3, GRID * (1.5 + 3 * number))
                painter.setPen(QPen(colour("board_black"), 0.5))
                painter.setBrush(colour(tint))
                for point in (key, *map(at, places)):
                    painter.drawEllipse(point, radius, radius)
                painter.setPen(colour("muted"))
                painter.drawText(
                    QRectF(key.x() + GRID * 2, key.y() - GRID * 1.5, self.width(), GRID * 3),
                    Qt.AlignmentFlag.AlignVCenter,
                    name,
                )
