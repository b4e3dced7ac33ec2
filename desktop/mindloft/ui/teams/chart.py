"""Who reports to whom, or who is where. Each member is a button that opens its Thought."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from mindloft.core.text import shorten
from mindloft.teams.records import Member, Run
from mindloft.teams.society.living import town_of
from mindloft.teams.society.minds import clock
from mindloft.ui.kit.controls import ElidedLabel, button, column, empty, frame, label, row, tooltip
from mindloft.ui.kit.theme import GRID, theme

_ACROSS = 3


class TeamChart(QWidget):
    def __init__(self, pick: Callable[[str], object]) -> None:
        super().__init__()
        self.setAccessibleName("Who reports to whom")
        self._pick, self._grid = pick, QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GRID * 2)
        self._buttons: dict[str, QPushButton] = {}
        self._bosses: dict[str, str] = {}
        self._drawn: object = None

    def show_run(self, run: Run, picked: str) -> None:
        town = town_of(run) if run.team.form == "society" else None
        state = ([(each.name, each.role, each.boss) for each in run.members], town and town.hour)
        if state != self._drawn:
            self._drawn, self._buttons = state, {}
            self._bosses = {each.name: each.boss for each in run.members if each.boss}
            empty(self._grid)
            (self._lay_out_places if town else self._lay_out_groups)(run)
            self.update()
        for name, each in self._buttons.items():
            each.setChecked(name == picked)

    def _member(self, member: Member, about: str, indent: int = 0) -> QWidget:
        self._buttons[member.name] = control = button(
            shorten(member.name, 18), partial(self._pick, member.name), "member"
        )
        control.setAccessibleName(f"Inspect {member.name}")
        control.setCheckable(True)
        (words := ElidedLabel(about, "small")).setToolTip(tooltip(about))
        holder = frame("", column(row(control, None), words, gap=0.25))
        holder.setContentsMargins(GRID * 3 * indent, 0, 0, 0)
        return holder

    def _lay_out_groups(self, run: Run) -> None:
        top, *rest = run.members
        self._grid.addWidget(self._member(top, top.role), 0, 0)
        for number, head in enumerate(each for each in rest if each.boss == top.name):
            workers = [self._member(each, each.role, 1) for each in rest if each.boss == head.name]
            group = frame("", column(self._member(head, head.role, 0), *workers, None, gap=0.5))
            group.setContentsMargins(GRID * 3, 0, 0, 0)
            self._grid.addWidget(group, 1 + number // _ACROSS, number % _ACROSS)

    def _lay_out_places(self, run: Run) -> None:
        town = town_of(run)
        self._grid.addWidget(label(f"At {clock(max(town.hour - 1, 0))}", "strong"), 0, 0)
        nows = {name: life.now for name, life in town.lives.items()}
        for number, place in enumerate(run.team.places if town.hour else ("home",)):
            here = [
                self._member(e, now.doing if now else "")
                for e in run.members
                if not (now := nows[e.name]) or now.place == place
            ]
            holder = frame(
                "card", column(ElidedLabel(place.capitalize(), "strong"), *here, None, gap=0.5, pad=(1.5, 1))
            )
            self._grid.addWidget(holder, 1 + number // 2, number % 2)
            self._grid.setColumnStretch(number % 2, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(theme().colour("faint"), 1.5, c=Qt.PenCapStyle.RoundCap))
            for name, boss in self._bosses.items():
                if name in self._buttons and boss in self._buttons:
                    own, above = (self._buttons[each] for each in (name, boss))
                    end = QPointF(own.mapTo(self, QPoint(0, own.height() // 2)))
                    start = QPointF(
                        above.mapTo(self, QPoint(GRID, above.height() + self.fontMetrics().height() + 2))
                    )
                    x, y = (
                        max(end.x() - GRID * 2, start.x()),
                        max(start.y(), end.y() - own.height() / 2 - GRID),
                    )
                    painter.drawPolyline(
                        [start, QPointF(start.x(), y), QPointF(x, y), QPointF(x, end.y()), end]
                    )
