"""The Monitor tab: drives, the goal's tasks and budgets, each ruling with its reason, and working memory."""

from collections import Counter
from collections.abc import Callable, Iterator

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from mindloft.agents.agent import Agent
from mindloft.core.text import plural, shorten
from mindloft.core.thought import Section
from mindloft.core.trace import Trace
from mindloft.drives.goals import Goal
from mindloft.lui.perception import Perception
from mindloft.ui.chat.addressee import Addressee
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.inspector.task_list import TaskList
from mindloft.ui.inspector.thought_view import SECTION_NAMES
from mindloft.ui.kit.controls import button, column, fill, frame, label, row
from mindloft.ui.kit.panels import Banner, Fold
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.workspace.workspace import Workspace

_NO_GOAL = (
    "The Monitor keeps watch over a goal, and this chat has none. "
    "Switch on Goal beside Send, and its plan and progress appear here."
)
_STATES = {
    "working": "At work on the goal.",
    "asking": "It has a question for you.",
    "proposed": "The plan waits for your approval.",
    "paused": "The goal is paused.",
    "confirming": "Mindloft cannot check all of this, so you decide if it is done.",
    "done": "The goal is done.",
    "failed": "The goal failed.",
    "stopped": "The goal was stopped.",
}


class _Gauge(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._figures = label(kind="muted")
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setAccessibleName(name)
        self.setLayout(column(row(label(name), None, self._figures), self._bar, gap=0.25))

    def present(self, spent: float, limit: float) -> None:
        self._figures.setText(f"{spent:,.0f} of {limit:,.0f}")
        self._bar.setValue(round(min(spent / limit, 1) * 1000))


class MonitorView(QWidget):
    wanted = Signal()
    """A goal has begun, or the chat that was opened has one under way."""

    def __init__(self, workspace: Workspace, conversation: Conversation, addressee: Addressee) -> None:
        super().__init__()
        self._workspace = workspace
        self._conversation = conversation
        self._addressee = addressee
        self._goal: Goal | None = None
        self._banner = Banner()
        self._sentence = label(_NO_GOAL, wrap=True)
        self._tasks = TaskList(self._change, self._banner.show_error)
        self._gauges = [_Gauge(each) for each in ("Steps", "Seconds", "Word pieces (tokens)")]
        self._controls, self._rulings = row(gap=0.5), column()
        self._drives, self._memory = label(kind="muted", wrap=True), label(kind="muted", wrap=True)
        self._of_goal = frame(
            "",
            column(
                Fold("Tasks", self._tasks, opened=True),
                Fold("Used so far", frame("", column(*self._gauges)), opened=True),
                Fold("What the Monitor decided", frame("", self._rulings), opened=True),
            ),
        )
        folds = (
            Fold("What it acts on (drives)", self._drives, opened=True),
            Fold("What it has in mind", self._memory, opened=True),
        )
        self.setLayout(column(self._sentence, self._controls, self._banner, self._of_goal, *folds))
        refresh = Refresher(self._reload, self._banner.show_error, 0.1)
        for signal in (conversation.changed, addressee.changed):
            signal.connect(lambda: refresh())
        conversation.progressed.connect(self._show_budgets)
        watch(
            self,
            workspace.goals.changed,
            lambda goal: refresh() if goal.chat_id == conversation.chat_id else None,
        )

        refresh()

    async def _reload(self) -> None:
        before, last, turn = self._goal, self._conversation.last, self._conversation.turn
        goal = await self._workspace.goals.latest(self._conversation.chat_id)
        trace = turn.trace if turn else await self._workspace.traces.load(last.id) if last else None
        self._goal = goal
        self._sentence.setText(_STATES[goal.state] if goal else _NO_GOAL)
        self._of_goal.setVisible(goal is not None)
        self._drives.setText("\n".join(_drives(self._addressee.agent)))
        self._memory.setText("\n".join(_working_memory(goal, trace)) or "Nothing yet.")
        fill(self._controls, self._buttons(goal) if goal and not goal.ended else [])
        if goal:
            self._tasks.present(goal)
            self._show_budgets()
            rulings = (
                (
                    f"{each.verdict.capitalize()}, after step {each.step}"
                    if each.step
                    else each.verdict.capitalize(),
                    each.reason,
                )
                for each in goal.rulings
            )
            fill(
                self._rulings,
                [
                    frame("", column(label(title), label(reason, "small", wrap=True), gap=0))
                    for title, reason in rulings
                ],
            )
            if not goal.ended and (not before or before.id != goal.id):
                self.wanted.emit()

    def _show_budgets(self) -> None:
        if goal := self._goal:
            for gauge, name in zip(self._gauges, ("steps", "seconds", "tokens"), strict=True):
                gauge.present(getattr(goal.spent, name), getattr(goal.limits, name))

    def _buttons(self, goal: Goal) -> list[QWidget]:
        def say(words: str) -> Callable[[], None]:
            return lambda: self._conversation.intents.perceived.emit(Perception(words))

        stop = button(
            "Stop goal", lambda: launch(self._workspace.stop_goal(goal.chat_id), self._banner.show_error)
        )
        if goal.state == "working":
            return [
                button("Pause", lambda: self._workspace.wiring.pursuing.pause(goal.chat_id), icon="pause"),
                stop,
            ]
        from mindloft.workspace.plans import telling

        if telling.RUN in telling.choices(goal):
            return [button("Run", say(telling.RUN), "primary"), button("One step", say(telling.STEP)), stop]
        return [stop]

    def _change(self, change: Callable[[Goal], object]) -> None:
        async def run() -> None:
            if goal := await self._workspace.goals.latest(self._conversation.chat_id):
                change(goal)
                await self._workspace.goals.save(goal)

        self._banner.hide()
        launch(run(), self._banner.show_error)


def _drives(agent: Agent | None) -> Iterator[str]:
    triggers = [each.name for each in agent.triggers if each.enabled] if agent else []
    yield from (f"Cares about: {each}" for each in (agent.drives if agent else ()))
    yield from (f"Trigger: {each}" for each in triggers)
    if not triggers and not (agent and agent.drives):
        yield "Nothing yet. In Agents, you can give it things to care about, and triggers."


def _working_memory(goal: Goal | None, trace: Trace | None) -> Iterator[str]:
    """The results that tasks have left for later ones, and what the latest Thought held."""
    for task in goal.finished if goal else ():
        if task.name:
            yield f"‹{task.name.replace('_', ' ')}›: {shorten(task.result, 80)}"
    sizes: Counter[Section] = Counter()
    for span in trace.calls[-1].spans if trace and trace.calls else ():
        sizes[span.segment.section] += span.tokens
    yield from (
        f"{SECTION_NAMES[section]}: {plural(tokens, 'word piece')}"
        for section, tokens in sizes.items()
        if section is not Section.TEMPLATE
    )
