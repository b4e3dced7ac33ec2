"""The fields of one step."""

from collections.abc import Callable, Sequence
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QPlainTextEdit, QWidget

from mindloft.core.calls import Arguments, Schema, as_text
from mindloft.core.schemas import kind_of, properties, required, resolved
from mindloft.core.text import shorten
from mindloft.core.tools import Tool
from mindloft.drives.goals import Condition, Test
from mindloft.drives.workflows import Step
from mindloft.ui.kit.controls import Choice, column, fill, form, frame, icon_button, label, line_edit, row
from mindloft.ui.kit.panels import Fold
from mindloft.ui.widgets.form import SchemaForm
from mindloft.workspace.plans.language import ANSWER, ASK_MODEL, ASK_USER

KINDS = {
    "": "Use a tool",
    ASK_MODEL: "Prompt the model",
    "start_agent": "Hand it to an agent",
    ASK_USER: "Ask me",
    ANSWER: "Tell me",
}
_OWN = {
    ASK_MODEL: {"request": "Such as: Sum this up in a line.", "text": "What it reads, such as {notes}"},
    ASK_USER: {"question": "Its answer is the step's result"},
    ANSWER: {"text": "Such as: There are {count}."},
}


def _loosened(schema: Schema) -> Schema:
    """A number's field takes text, so that it can name an earlier result."""
    own = {name: resolved(each, schema) for name, each in properties(schema).items()}
    numbers = {
        name: {"type": "string"}
        for name, each in own.items()
        if kind_of(each) in ("number", "integer") and "enum" not in each
    }
    return schema | {"properties": own | numbers}


class StepCard(QFrame):
    changed = Signal()

    def __init__(
        self,
        step: Step,
        tools: Sequence[Tool],
        agents: Sequence[str],
        move: Callable[["StepCard", int], None],
    ) -> None:
        """``move`` is given -1, 1, or 0 to remove it."""
        super().__init__()
        self.setProperty("kind", "card")
        self._tools, self._agents, self._given = {each.name: each for each in tools}, agents, step
        self._kind = Choice("Kind of step", lambda _: self._show({}))
        self._kind.offer(
            [(words, key) for key, words in KINDS.items()], step.tool if step.tool in KINDS else ""
        )
        self._tool = Choice("Tool", lambda _: self._show({}))
        self._tool.offer([(each, each) for each in sorted({*self._tools, step.tool} - set(KINDS))], step.tool)
        self._name, self._each = (
            line_edit("Name of its result", "For later steps to use as {name}"),
            line_edit("Repeat for", "A list's name; each line is {item}"),
        )
        self._value, self._other = line_edit("If this", "{count}"), line_edit("Compared with", "10")
        self._test = Choice("Test", lambda _: self.changed.emit())
        self._test.setMinimumContentsLength(14)
        self._test.offer([(each, each) for each in get_args(Test)], step.when.test if step.when else "is")
        when = step.when or Condition("", "is")
        for edit, text in (
            (self._name, step.name),
            (self._each, step.each),
            (self._value, when.value),
            (self._other, when.other),
        ):
            edit.setText(text)
            edit.textEdited.connect(self.changed)
        more = form(
            {"Only if": frame("", row(self._value, self._test, self._other)), "For each of": self._each}
        )
        controls = (
            icon_button("arrow-up", "Move step up", lambda: move(self, -1)),
            icon_button("arrow-down", "Move step down", lambda: move(self, 1)),
            icon_button("x", "Remove step", lambda: move(self, 0)),
        )
        self._fields = column()
        fold = Fold("Condition and loop", frame("", more), opened=bool(step.when or step.each))
        self.setLayout(
            column(
                row(self._kind, self._tool, None, *controls, gap=0.5),
                self._fields,
                form({"Result's name": self._name}),
                fold,
                pad=(1.5, 1.5),
            )
        )
        self._show(step.arguments)

    def step(self) -> Step:
        """Raises InputError for a field that cannot be read. One that is empty is left out."""
        given, value = self._given, self._value.text().strip()
        when = Condition(value, self._test.currentData(), self._other.text()) if value else None
        old = given.arguments if given.tool == self._chosen else {}
        arguments = {
            name: old[name] if name in old and as_text(old[name]) == each else each
            for name, each in self._form.values(partly=True).items()
        }
        return Step(
            self._chosen, arguments, self._name.text().strip(" {}"), when, self._each.text().strip(" {}")
        )

    @property
    def _chosen(self) -> str:
        return str(self._kind.currentData() or self._tool.currentData())

    def _show(self, values: Arguments) -> None:
        self._tool.setVisible(not self._kind.currentData())
        tool, about = self._tools.get(self._chosen), list[QWidget]()
        if own := _OWN.get(self._chosen):
            fields = {name: {"type": "string", "description": hint} for name, hint in own.items()}
            schema: Schema = {"type": "object", "properties": fields, "required": list(own)[:1]}
        elif self._chosen == "start_agent" and tool:
            agents = list(dict.fromkeys([*self._agents, *filter(None, [values.get("agent")])]))
            schema = {
                "type": "object",
                "properties": {"agent": {"enum": agents}, "task": {"type": "string"}},
                "required": list(required(tool.parameters)),
            }
        else:
            schema = _loosened(tool.parameters if tool else {})
            about = [
                label(
                    shorten(tool.description, 160) if tool else "This tool is no longer installed.",
                    "small",
                    wrap=True,
                )
            ]
        self._form = SchemaForm(schema, values)
        fill(self._fields, [*about, self._form])
        for edit in self._form.findChildren(QLineEdit):
            edit.textChanged.connect(self.changed)
        for box in self._form.findChildren(QPlainTextEdit):
            box.textChanged.connect(self.changed)
        for choice in self._form.findChildren(QComboBox):
            choice.activated.connect(self.changed)
        self.changed.emit()
