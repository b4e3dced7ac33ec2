"""A workflow as boxes and arrows."""

from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mindloft.core.calls import as_text
from mindloft.drives.workflows import Step, Workflow
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.theme import GRID, SIZES, theme
from mindloft.ui.workflows.references import shown
from mindloft.workspace.plans.wording import describe_steps

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_SIDE = GRID * 4


class FlowPicture(QWidget):
    """A step with a condition is dashed, with a way round it. A loop has a way back."""

    def __init__(self, workflow: Workflow) -> None:
        super().__init__()
        self.setAccessibleName("Picture of the flow")
        self.show_flow(workflow)

    def show_flow(self, workflow: Workflow) -> None:
        self._steps = workflow.steps
        self._texts = list(map(_caption, workflow.steps, describe_steps(workflow, {})))
        self.setAccessibleDescription(". Then: ".join(self._texts))
        self.setFixedHeight(max(round(self._box(len(self._texts)).top()) - GRID, 0))
        self.update()

    def _box(self, number: int) -> QRectF:
        height = self.fontMetrics().height() + GRID * 2
        return QRectF(_SIDE, GRID + number * (height + GRID * 2), self.width() - _SIDE * 2, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = theme().colour
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, (step, text) in enumerate(zip(self._steps, self._texts, strict=True)):
                box = self._box(number)
                painter.setPen(
                    QPen(colour("faint"), 1, Qt.PenStyle.DashLine if step.when else Qt.PenStyle.SolidLine)
                )
                painter.setBrush(colour("accent_soft" if step.each else "sunken"))
                painter.drawRoundedRect(box, SIZES["radius"], SIZES["radius"])
                painter.setPen(colour("text"))
                inner = box.adjusted(GRID * 1.5, 0, -GRID, 0)
                painter.drawText(
                    inner,
                    _LEFT,
                    self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(inner.width())),
                )
                middle, above, below, side = (
                    box.center().x(),
                    box.top() - GRID,
                    box.bottom() + GRID,
                    box.right() + GRID * 2,
                )
                if number:
                    _arrow(painter, "muted", (middle, box.top() - GRID * 2), (middle, box.top()))
                if step.when:
                    _arrow(
                        painter,
                        "muted",
                        (middle, above + 1),
                        (side, above + 1),
                        (side, below - 1),
                        (middle + GRID, below - 1),
                    )
            for each, numbers in groupby(range(len(self._steps)), lambda number: self._steps[number].each):
                loop = [self._box(number) for number in numbers]
                low, high = loop[-1].center().y() + GRID, loop[0].center().y() - GRID
                if each:
                    _arrow(painter, "accent", (_SIDE, low), (GRID, low), (GRID, high), (_SIDE, high))


def _caption(step: Step, text: str) -> str:
    if not step.tool:
        return "No tool has been chosen yet"
    if text.startswith(f"Use {step.tool}"):  # It has no wording of its own.
        text = ": ".join(
            filter(None, [tool_title(step.tool), ", ".join(map(as_text, step.arguments.values()))])
        )
    if step.when:
        text = f"If {step.when.value} {step.when.test} {step.when.other}".strip() + f": {text}"
    if step.each:
        text = f"For each line of {{{step.each}}}: {text}"
    return str(shown(f"{text}  →  {{{step.name}}}" if step.name else text))


def _arrow(painter: QPainter, tint: str, *corners: tuple[float, float]) -> None:
    points = [QPointF(*each) for each in corners]
    way = points[-1] - points[-2]
    way *= 4 / (way.manhattanLength() or 1)
    across = QPointF(-way.y(), way.x())
    painter.setPen(QPen(theme().colour(tint), 1.2))
    painter.drawPolyline(points)
    painter.drawPolyline([points[-1] - way + across, points[-1], points[-1] - way - across])
