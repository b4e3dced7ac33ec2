"""The inspector opens on one plain sentence and the steps. The Thought and its tokens are a click away."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from mindloft.chats.records import Message
from mindloft.core.events import Progress
from mindloft.core.trace import Call, Trace
from mindloft.ui.inspector.summary import summary
from mindloft.ui.inspector.thought_view import ThoughtView
from mindloft.ui.inspector.timeline import Timeline
from mindloft.ui.kit.controls import column, empty, frame, label, row
from mindloft.ui.kit.panels import Fold, Tabs, scrolling

_NOTHING_YET = "After you send a message, this shows how the reply was made, step by step."


class Inspector(QFrame):
    editing = Signal(Call)
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "inspector")
        self.setAccessibleName("Inspector panel")
        self._reply_id: str | None = None
        self._views: list[ThoughtView] = []
        self.sentence = label(_NOTHING_YET, "strong", wrap=True)
        self._timeline, self._calls = Timeline(), column(gap=0.5)
        self._details = Fold("Tokens, scores and the Thought", frame("", self._calls))
        self._details.toggle.clicked.connect(lambda: self._timeline.show_details(self._details.opened))
        self._details.hide()
        self._footer = label(kind="small", wrap=True)
        self._tabs = Tabs(("Steps", "Monitor"), self.show_tab)
        self._pages: dict[str, QWidget] = {"Steps": frame("", column(self._timeline, self._details, gap=1.5))}
        self._body = column(self._pages["Steps"], None, gap=0, pad=(2, 0.5))
        top = column(self.sentence, row(*self._tabs.buttons, None, gap=0.5), gap=1.5, pad=(2, 1.5))
        self.setLayout(column(top, scrolling(frame("", self._body)), row(self._footer, pad=(2, 1.5)), gap=0))

    def showEvent(self, event: QShowEvent) -> None:
        self.opened.emit()

    def add_monitor(self, monitor: QWidget) -> None:
        self._pages["Monitor"] = monitor
        self._body.insertWidget(1, monitor)
        self.show_tab("Steps")

    def show_tab(self, shown: str) -> None:
        for name, page in self._pages.items():
            page.setVisible(name == shown)
        self._tabs.mark(shown)

    def present(
        self, agent: str, reply: Message | None, trace: Trace | None, progress: Progress | None = None
    ) -> None:
        """Called again and again with a running turn's trace, this adds only what is new."""
        if (reply.id if reply else None) != self._reply_id:
            self._reply_id, self._views = reply.id if reply else None, []
            self._timeline.clear()
            empty(self._calls)
        self.sentence.setText(summary(agent, reply, trace, progress) if reply else _NOTHING_YET)
        trace, now = trace or Trace(), ""
        if reply and reply.status == "writing":
            now = f"{progress.text}…" if progress else "Writing…" if reply.text else "Working…"
        self._timeline.present(trace, now)
        self._details.setVisible(bool(trace.steps or trace.calls))
        for call in trace.calls[len(self._views) :]:
            self._views.append(ThoughtView(call.task in ("reply", "code"), partial(self.editing.emit, call)))
            self._calls.addWidget(self._views[-1])
        for view, call in zip(self._views, trace.calls, strict=False):
            view.present(call)
        times = ((trace.first_token_s, "to first word"), (trace.total_s, "in all"))
        self._footer.setText(", ".join(f"{seconds:.1f} s {words}" for seconds, words in times if seconds))
