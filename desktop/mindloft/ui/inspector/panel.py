"""The inspector opens on one plain sentence, with the steps and the Thought below it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from mindloft.chats.records import Message
from mindloft.core.events import Progress, Score, Step
from mindloft.core.text import plural, shorten
from mindloft.core.thought import Section
from mindloft.core.trace import Call, Trace
from mindloft.core.widgets import ImageWidget
from mindloft.ui.inspector.thought_view import ThoughtView
from mindloft.ui.kit.controls import ElidedLabel, column, empty, frame, label, row
from mindloft.ui.kit.panels import Tabs, scrolling
from mindloft.ui.kit.theme import GRID, SIZES

_MOST_PERCEIVED = 600
_AT_LENGTH = {
    "goal": "worked on the goal. The Monitor tab has each task and ruling.",
    "workflow": "followed a workflow. The Monitor tab has each step and ruling.",
    "team": "did this as one of a team.",
}
_NOTHING_YET = "After you send a message, this shows what the model was given and how long each step took."


def describe(agent: str, reply: Message, trace: Trace | None, progress: Progress | None) -> str:
    if reply.status == "writing":
        return f"{progress.text}…" if progress else f"{agent} is {'writing' if reply.text else 'thinking'}…"
    if trace is None:
        return "Nothing was recorded for this reply: it was imported, or Mindloft closed while writing it."
    if reply.interrupted:
        return f"{agent} {'was stopped' if reply.status == 'interrupted' else 'could not finish'}."
    if reply.route in _AT_LENGTH:
        return f"{agent} {_AT_LENGTH[reply.route]}"
    if reply.route == "trigger":
        return f"One of {agent}'s triggers answered{'' if trace.calls else ', with no need for a model'}."
    if reply.route in ("best_move", "board_fact"):
        worded = " The model reworded it, and each sentence was checked." * bool(trace.calls)
        return (
            f"{agent} worked this out on the board{' with Stockfish' * (reply.route == 'best_move')}.{worded}"
        )
    if perceived := sum(step.name == "perceived" for step in trace.steps):
        return f"{agent} turned {plural(perceived, 'file')} into words, and answered from them."
    if reply.route == "remember":
        return f"{agent} handled this in memory{'' if trace.calls else ', with no need for a model'}."
    if reply.route in ("tool", "code") or (reply.calls and reply.route != "documents"):
        return _describe_actions(agent, reply, trace)
    if reply.widgets and not isinstance(reply.widgets[0], ImageWidget):
        return f"{agent} computed this from your data. No figure in it comes from a model."
    if reply.route == "documents":
        files = plural(len({source.file for source in reply.sources}), "file")
        return f"{agent} looked in your files and " + (
            f"answered from {files}." if reply.sources else "found no answer."
        )
    sections = {span.segment.section for call in trace.calls[-1:] for span in call.spans}
    sources = {
        Section.MEMORY: "memory",
        Section.SUMMARY: "notes on earlier turns",
        Section.DIALOG: "this chat",
    }
    used = [
        *(words for section, words in sources.items() if section in sections),
        "the model's own knowledge",
    ]
    listed = " and ".join(filter(None, [", ".join(used[:-1]), used[-1]]))
    return f"{agent} {'thought it over and ' * bool(reply.reasoning)}answered from {listed}."


def _describe_actions(agent: str, reply: Message, trace: Trace) -> str:
    used = ", ".join(dict.fromkeys(each.tool for each in reply.calls if each.status != "declined"))
    if reply.route == "code":
        return (
            f"{agent} {'ran the code in the sandbox' if used else 'answered about code, and ran none of it'}."
        )
    if not reply.calls and not reply.widgets:
        return f"{agent} used no tool, and changed nothing."
    if not used:
        return f"{agent} wanted a tool, but needs something from you first."
    worded = any(call.task == "reply" for call in trace.calls)
    return f"{agent} used {used}{'' if trace.calls else ', with no need for a model'}. " + (
        "The model put the result into words." if worded else "The result is given as it came."
    )


class Inspector(QFrame):
    editing = Signal(Call)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "inspector")
        self.setAccessibleName("Inspector panel")
        self.setFixedWidth(SIZES["inspector_width"])
        self._reply_id: str | None = None
        self._steps_shown = 0
        self._unnamed: list[tuple[str, ElidedLabel]] = []
        self._views: list[ThoughtView] = []
        self._perceptions: list[tuple[str, QLabel]] = []
        self.sentence = label(_NOTHING_YET, wrap=True)
        self._steps = column(gap=0.5)
        self._calls = column(gap=0.5)
        self._footer = label(kind="small", wrap=True)
        self._tabs = Tabs(("Thought", "Monitor"), self.show_tab)
        self._pages: dict[str, QWidget] = {
            "Thought": frame("", column(self.sentence, self._steps, self._calls, gap=1.5))
        }
        self._body = column(self._pages["Thought"], None, gap=0, pad=(2, 0.5))
        tabs = row(*self._tabs.buttons, None, gap=0.5, pad=(1, 1))
        self.setLayout(column(tabs, scrolling(frame("", self._body)), row(self._footer, pad=(2, 1.5)), gap=0))

    def add_monitor(self, monitor: QWidget) -> None:
        self._pages["Monitor"] = monitor
        self._body.insertWidget(1, monitor)
        self.show_tab("Thought")

    def show_tab(self, shown: str) -> None:
        for name, page in self._pages.items():
            page.setVisible(name == shown)
        self._tabs.mark(shown)

    def present(
        self, agent: str, reply: Message | None, trace: Trace | None, progress: Progress | None = None
    ) -> None:
        """Called again and again with a running turn's trace, this adds only what is new."""
        if (reply.id if reply else None) != self._reply_id:
            self._reply_id, self._steps_shown, self._views = reply.id if reply else None, 0, []
            self._unnamed, self._perceptions = [], []
            empty(self._steps)
            empty(self._calls)
        self.sentence.setText(describe(agent, reply, trace, progress) if reply else _NOTHING_YET)
        trace = trace or Trace()
        for step in trace.steps[self._steps_shown :]:
            self._add_step(step)
        if self._unnamed:
            self._name_memories(trace)
        for source, words in (each for each in self._perceptions if not each[1].text()):
            read = {span.segment.source: span.segment.text for call in trace.calls for span in call.spans}
            words.setText(read.get(source, "").partition("\n")[2].strip()[:_MOST_PERCEIVED])
            words.setVisible(bool(words.text()))
        for call in trace.calls[len(self._views) :]:
            self._views.append(ThoughtView(call.task in ("reply", "code"), partial(self.editing.emit, call)))
            self._calls.addWidget(self._views[-1])
        for view, call in zip(self._views, trace.calls, strict=False):
            view.present(call)
        times = [f"{trace.first_token_s:.1f} s to first word"] * bool(trace.first_token_s)
        self._footer.setText(", ".join(times + [f"{trace.total_s:.1f} s in all"] * bool(trace.total_s)))

    def _add_step(self, step: Step) -> None:
        self._steps_shown += 1
        name, seconds = label(step.name, "strong"), label(f"{step.seconds:.1f} s", "muted")
        name.setMinimumWidth(GRID * 11)
        line = row(name, label(step.detail, "muted", wrap=True), seconds, grow=1)
        for widget in (name, seconds):
            line.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self._steps.addLayout(line)
        if step.shows:
            self._perceptions.append((step.shows, label(kind="small", wrap=True)))
            self._steps.addLayout(column(self._perceptions[-1][1], pad=(1, 0)))
        for score in step.scores:
            title = ElidedLabel(score.label or "A memory")
            self._unnamed += [(score.source, title)] * (not score.label)
            self._steps.addLayout(
                column(title, label(_explain(score), "small", wrap=True), gap=0, pad=(1, 0))
            )

    def _name_memories(self, trace: Trace) -> None:
        """A trace holds a memory's text only in the Thought, from which forgetting erases it."""
        texts = {span.segment.source: span.segment.text for call in trace.calls for span in call.spans}
        for source, title in self._unnamed:
            if source in texts:
                title.setText(shorten(texts[source].partition(": ")[2], 80) or "Forgotten")
        self._unnamed = [each for each in self._unnamed if each[0] not in texts]


def _explain(score: Score) -> str:
    if score.recency is None:
        return f"relevance {score.relevance:.2f}"
    parts = f"relevance {score.relevance:.2f}, recency {score.recency:.2f}, importance {score.importance:.2f}"
    return f"score {score.total:.2f}: {parts}"
