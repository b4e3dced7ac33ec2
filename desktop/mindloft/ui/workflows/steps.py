"""The fields of one step."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from mindloft.core.calls import Arguments, Schema, as_text
from mindloft.core.schemas import kind_of, properties, required, resolved
from mindloft.core.text import shorten
from mindloft.core.tools import Tool
from mindloft.drives.goals import Condition, Test
from mindloft.drives.workflows import ITEM, Step
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.controls import Choice, column, fill, form, frame, icon_button, label, line_edit, row
from mindloft.ui.kit.panels import Fold
from mindloft.ui.tools.picking import is_built_in, offer_tools
from mindloft.ui.widgets.form import SchemaForm
from mindloft.ui.workflows.references import Reference, insert_button, shown, stored
from mindloft.workspace.plans.language import ANSWER, ASK_MODEL, ASK_USER

KINDS = {
    "": "Use a tool",
    ASK_MODEL: "Ask the model",
    "start_agent": "Hand it to an agent",
    ASK_USER: "Ask me",
    ANSWER: "Tell me",
}
_OWN = {
    ASK_MODEL: {
        "request": "Such as: Sum this up in a line.",
        "text": "What it reads, such as an earlier result",
    },
    ASK_USER: {"question": "Your answer is this step's result"},
    ANSWER: {"text": "Your own words, with any results inserted"},
}


def _loosened(schema: Schema) -> Schema:
    """A number's field takes text, so that it can name an earlier result."""
    own = {name: resolved(field, schema) for name, field in properties(schema).items()}
    numbers = {
        name: {"type": "string"}
        for name, field in own.items()
        if kind_of(field) in ("number", "integer") and "enum" not in field
    }
    return schema | {"properties": own | numbers}


class StepCard(QFrame):
    changed = Signal()
    moved = Signal(int)
    """By -1 or 1, or with 0 out of the workflow."""

    def __init__(
        self,
        step: Step,
        tools: Sequence[Tool],
        agents: Sequence[str],
        before: Callable[["StepCard"], list[Reference]],
    ) -> None:
        """``before`` gives the inputs, and the results of the steps above one."""
        super().__init__()
        self.setProperty("kind", "card")
        self._tools, self._agents, self._given = {tool.name: tool for tool in tools}, agents, step
        self._before = partial(before, self)
        self.number = label(kind="badge")
        self._kind = Choice("Kind of step", lambda _: self._show({}))
        self._kind.setMinimumContentsLength(16)
        self._kind.offer(
            [(words, key) for key, words in KINDS.items()], step.tool if step.tool in KINDS else ""
        )
        self._tool = Choice("Tool", lambda _: self._show({}))
        offer_tools(
            self._tool,
            [tool for tool in tools if tool.name not in KINDS],
            "" if step.tool in KINDS else step.tool,
        )
        self.name = line_edit("Name of its result", "Given when a later step uses it")
        self._each = line_edit("Repeat for", "A list")
        self._value, self._other = line_edit("If this", "A result"), line_edit("Compared with", "10")
        self._test = Choice("Test", lambda _: self.changed.emit())
        self._test.setMinimumContentsLength(14)
        self._test.offer([(test, test) for test in get_args(Test)], step.when.test if step.when else "is")
        when = step.when or Condition("", "is")
        for edit, text in (
            (self.name, step.name),
            (self._each, step.each and f"{{{step.each}}}"),
            (self._value, when.value),
            (self._other, when.other),
        ):
            edit.setText(shown(text))
            edit.textChanged.connect(self.changed)
        condition = row(
            self._value, insert_button(self._references, self._value), self._test, self._other, gap=0.5
        )
        loop = row(self._each, insert_button(self._before, self._each, alone=True), gap=0.5)
        more = form(
            {"Only if": frame("", condition), "For each line of": frame("", loop), "Result's name": self.name}
        )
        controls = (
            icon_button("arrow-up", "Move step up", lambda: self.moved.emit(-1)),
            icon_button("arrow-down", "Move step down", lambda: self.moved.emit(1)),
            icon_button("x", "Remove step", lambda: self.moved.emit(0)),
        )
        self._fields = column()
        fold = Fold(
            "Only sometimes, or again and again", frame("", more), opened=bool(step.when or step.each)
        )
        top = row(self.number, self._kind, self._tool, None, *controls, gap=0.5)
        self.setLayout(column(top, self._fields, fold, pad=(1.5, 1.5)))
        self._show(step.arguments)

    @property
    def chosen(self) -> str:
        return str(self._kind.currentData() or self._tool.currentData() or "")

    @property
    def title(self) -> str:
        return KINDS[self.chosen] if self.chosen in KINDS else tool_title(self.chosen)

    def step(self) -> Step:
        """Raises InputError for a field that cannot be read. One that is empty is left out."""
        value = stored(self._value.text().strip())
        when = Condition(value, self._test.currentData(), stored(self._other.text())) if value else None
        old = self._given.arguments if self._given.tool == self.chosen else {}
        arguments = {
            name: old[name] if name in old and as_text(shown(old[name])) == as_text(typed) else stored(typed)
            for name, typed in self._form.values(partly=True).items()
        }
        return Step(
            self.chosen, arguments, self.name.text().strip(" {}‹›"), when, self._each.text().strip(" {}‹›")
        )

    def _references(self) -> list[Reference]:
        line = [Reference("The line that it has come to", lambda: ITEM)] if self._each.text().strip() else []
        return [*line, *self._before()]

    def _show(self, values: Arguments) -> None:
        self._tool.setVisible(not self._kind.currentData())
        tool, about = self._tools.get(self.chosen), list[QWidget]()
        if own := _OWN.get(self.chosen):
            fields = {name: {"type": "string", "description": hint} for name, hint in own.items()}
            schema: Schema = {"type": "object", "properties": fields, "required": list(own)[:1]}
        elif self.chosen == "start_agent" and tool:
            agents = list(dict.fromkeys([*self._agents, *filter(None, [values.get("agent")])]))
            schema = {
                "type": "object",
                "properties": {"agent": {"enum": agents}, "task": {"type": "string"}},
                "required": list(required(tool.parameters)),
            }
        else:
            schema = _loosened(tool.parameters if tool else {})
            if self.chosen:
                words = shorten(tool.description, 160) if tool else "This tool is no longer installed."
                about = [label(words, "small", wrap=True)]
        inserting = partial(insert_button, self._references)
        self._form = SchemaForm(
            schema, shown(values), browses=bool(tool and is_built_in(tool)), beside=inserting
        )
        self._form.changed.connect(self.changed)
        fill(self._fields, [*about, self._form])
        self.changed.emit()
