"""One model call: its Thought by section, its exact prompt and its raw output."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QSizePolicy, QWidget

from mindloft.core.text import plural
from mindloft.core.thought import Section, Span
from mindloft.core.trace import Call
from mindloft.ui.kit.controls import Action, button, column, empty, frame, label, row, tooltip
from mindloft.ui.kit.panels import Fold
from mindloft.ui.kit.theme import GRID, theme
from mindloft.ui.kit.wrapping import wrap_quickly

SECTION_NAMES = {
    Section.INSTRUCTIONS: "Instructions",
    Section.AGENT_PROFILE: "Agent profile",
    Section.TOOLS: "Tools",
    Section.SCENE: "On screen",
    Section.ACTIONS: "Tool results",
    Section.SUMMARY: "Summary",
    Section.DIALOG: "Earlier turns",
    Section.DATE: "Date",
    Section.MEMORY: "Memory",
    Section.EXAMPLES: "Examples",
    Section.SKILL: "Skill",
    Section.PASSAGES: "Passages",
    Section.MESSAGE: "Your message",
    Section.TASK: "Task",
    Section.TEMPLATE: "Formatting",
}
_PURPOSES = {
    "choose": "Thought for choosing",
    "act": "Thought for the tools",
    "summarise": "Thought for the summary",
}


class _Bar(QWidget):
    """The cached share in grey, and then the share that was read in the accent colour."""

    def __init__(self, cached: float, read: float) -> None:
        super().__init__()
        self._shares = (cached, read)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(GRID)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            left = 0.0
            for share, tint in zip(self._shares, ("faint", "accent"), strict=True):
                if share:
                    width = max(share * (self.width() - 4), 3)
                    painter.setBrush(theme().colour(tint))
                    painter.drawRoundedRect(QRectF(left, 0, width, self.height()), 2, 2)
                    left += width + 1


def _raw_view(name: str) -> QPlainTextEdit:
    view = QPlainTextEdit(readOnly=True)
    wrap_quickly(view)
    view.setAccessibleName(name)
    font = theme().code_font()
    font.setPointSizeF(font.pointSizeF() * 0.9)
    view.setFont(font)
    view.setFixedHeight(GRID * 28)
    return view


class ThoughtView(QWidget):
    def __init__(self, opened: bool, edit: Action) -> None:
        super().__init__()
        self._spans: tuple[Span, ...] | None = None
        self._output_shown = ""
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(GRID)
        self._grid.setVerticalSpacing(GRID // 2)
        self._grid.setColumnStretch(1, 1)
        self._remark = label(kind="small", wrap=True)
        self._prompt = _raw_view("Exact prompt")
        self._output = _raw_view("Raw output")
        folds = column(Fold("Exact prompt", self._prompt), Fold("Raw output", self._output), gap=0)
        self._edit = button("Edit and run again…", edit, "quiet", "pencil-simple")
        folds.addLayout(row(self._edit, None))
        self._fold = Fold(
            "", frame("card", column(self._grid, self._remark, folds, pad=(1.5, 1.25))), opened=opened
        )
        self.setLayout(column(self._fold))

    def present(self, call: Call) -> None:
        if call.output != self._output_shown:
            cursor = self._output.textCursor()
            cursor.movePosition(cursor.MoveOperation.End)
            cursor.insertText(call.output.removeprefix(self._output_shown))
            self._output_shown = call.output
        if call.spans is self._spans:
            return
        self._spans = call.spans
        self._edit.setVisible(bool(call.thought))
        self._fold.set_title(f"{_PURPOSES.get(call.task, 'Thought')}: {plural(call.prompt_tokens, 'token')}")
        self._prompt.setPlainText(call.prompt)
        read = call.prompt_tokens - call.cached_tokens
        remark = (
            "The Thought is all that the model was shown, and a token is a piece of a word. "
            f"{call.cached_tokens:,} were cached from before (grey); {read:,} had to be read."
        )
        self._remark.setText(
            remark + " The server applies its own template, so sections are estimates." * call.estimated
        )
        self._fill_grid(call.spans)

    def _fill_grid(self, spans: tuple[Span, ...]) -> None:
        empty(self._grid)
        totals = {
            section: (sum(span.tokens for span in own), sum(span.cached for span in own))
            for section in Section
            if (own := [span for span in spans if span.segment.section is section])
        }
        largest = max((tokens for tokens, _ in totals.values()), default=0) or 1
        right = Qt.AlignmentFlag.AlignRight
        self._grid.addWidget(label("tokens", "small"), 0, 2, right)
        self._grid.addWidget(label("cached", "small"), 0, 3, right)
        for line, (section, (tokens, cached)) in enumerate(totals.items(), 1):
            bar = _Bar(cached / largest, (tokens - cached) / largest)
            bar.setToolTip(tooltip(f"{cached:,} cached, {tokens - cached:,} read"))
            self._grid.addWidget(label(SECTION_NAMES[section]), line, 0)
            self._grid.addWidget(bar, line, 1)
            self._grid.addWidget(label(f"{tokens:,}"), line, 2, right)
            self._grid.addWidget(label(f"{cached:,}", "muted"), line, 3, right)
