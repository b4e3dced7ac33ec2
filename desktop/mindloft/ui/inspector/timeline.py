"""A turn's steps, one under another, as they happen."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QWidget

from mindloft.core.events import Score, Step
from mindloft.core.text import shorten
from mindloft.core.trace import Trace
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.controls import ElidedLabel, column, empty, frame, label, row, tooltip
from mindloft.ui.kit.theme import GRID, theme

_MOST_PERCEIVED = 600
_TITLES = {
    "routed": "Worked out what you want",
    "recalled": "Looked in memory",
    "sifted": "Set doubtful memories aside",
    "reworded": "Reworded the question",
    "searched": "Searched your files",
    "attached": "Read what you attached",
    "perceived": "Turned a file into words",
    "covered": "Read through",
    "chose": "Chose",
    "called": "Used a tool",
    "computed": "Calculated",
    "read": "The model read",
    "wrote": "The model wrote",
    "cited": "Found the quotes",
    "checked": "Checked the reply",
    "asked": "Waited",
    "loaded": "Started the model",
    "skill": "Took up a skill",
    "triggered": "A trigger went off",
    "ruled": "The Monitor decided",
    "summarised": "Made notes on a long chat",
}
_TECHNICAL = ("routed", "read", "wrote", "loaded")
"""The steps whose details speak of tokens and policies."""


class Timeline(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._steps = column(gap=1)
        self._now = label(kind="accent", wrap=True)
        self._now.hide()
        layout = column(self._steps, self._now)
        layout.setContentsMargins(GRID * 5 // 2, 0, 0, 0)
        self.setLayout(layout)
        self._detailed = False
        self.clear()

    def clear(self) -> None:
        empty(self._steps)
        self._rows: list[QWidget] = []
        self._details: list[QWidget] = []
        self._unnamed: list[tuple[str, QLabel]] = []
        self._perceptions: list[tuple[str, QLabel]] = []

    def present(self, trace: Trace, now: str) -> None:
        """It adds only what is new. ``now`` is what is under way, if anything is."""
        for step in trace.steps[len(self._rows) :]:
            self._rows.append(self._row(step))
            self._steps.addWidget(self._rows[-1])
        self._now.setText(now)
        self._now.setVisible(bool(now))
        if self._unnamed or self._perceptions:
            self._fill_in_texts(trace)
        self.update()

    def show_details(self, detailed: bool) -> None:
        self._detailed = detailed
        for detail in self._details:
            detail.setVisible(detailed)

    def paintEvent(self, event: QPaintEvent) -> None:
        stops = [stop for stop in (*self._rows, self._now) if not stop.isHidden()]
        dots = [QPointF(GRID * 0.75, stop.y() + self.fontMetrics().height() / 2) for stop in stops]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme().colour("faint"), 1))
            painter.drawPolyline(dots)
            painter.setPen(QPen(theme().colour("accent"), 1.5))
            for stop, dot in zip(stops, dots, strict=True):
                painter.setBrush(theme().colour("side" if stop is self._now else "accent"))
                painter.drawEllipse(dot, 3.5, 3.5)

    def _row(self, step: Step) -> QWidget:
        seconds = label(f"{step.seconds:.1f} s" if step.seconds >= 0.05 else "", "small")
        heading = row(label(_TITLES.get(step.name, step.name.capitalize()), wrap=True), seconds, grow=0)
        heading.setAlignment(seconds, Qt.AlignmentFlag.AlignTop)
        lines = column(heading, detail := label(_detail(step), "small", wrap=True), gap=0)
        if step.name in _TECHNICAL:
            self._add_detail(detail)
        if step.shows:
            self._perceptions.append((step.shows, words := label(kind="small", wrap=True)))
            lines.addWidget(words)
        for score in step.scores:
            title = ElidedLabel(score.label or "A memory")
            title.setToolTip(tooltip(score.label) if score.label else "")
            if not score.label:
                self._unnamed.append((score.source, title))
            lines.addWidget(
                found := frame("", column(title, label(_explain(score), "small", wrap=True), gap=0))
            )
            self._add_detail(found)
        return frame("", lines)

    def _add_detail(self, detail: QWidget) -> None:
        self._details.append(detail)
        if not self._detailed:
            detail.hide()

    def _fill_in_texts(self, trace: Trace) -> None:
        """A trace holds a memory's or a picture's text only in the Thought, where forgetting erases it."""
        texts = {span.segment.source: span.segment.text for call in trace.calls for span in call.spans}
        for source, title in self._unnamed:
            if source in texts:
                title.setText(shorten(texts[source].partition(": ")[2], 80) or "Forgotten")
        for source, words in self._perceptions:
            words.setText(texts.get(source, "").partition("\n")[2].strip()[:_MOST_PERCEIVED])
            words.setVisible(bool(words.text()))
        self._unnamed = [(source, title) for source, title in self._unnamed if source not in texts]
        self._perceptions = [(source, words) for source, words in self._perceptions if source not in texts]


def _detail(step: Step) -> str:
    if step.name == "called":
        name, _, outcome = step.detail.partition(" ")
        return f"{tool_title(name)} {outcome}".strip()
    return ", ".join(map(tool_title, step.detail.split(", "))) if step.name == "chose" else step.detail


def _explain(score: Score) -> str:
    if score.recency is None:
        return f"relevance {score.relevance:.2f}"
    parts = f"relevance {score.relevance:.2f}, recency {score.recency:.2f}, importance {score.importance:.2f}"
    return f"score {score.total:.2f}: {parts}"
