"""The form for a workflow, with a picture of its flow."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.core.tools import Tool
from mindloft.drives.workflows import Input, Step, Workflow
from mindloft.ui.kit.controls import Action, button, column, discard, line_edit, row, text_box
from mindloft.ui.kit.fields import Field, check_box, lines_of
from mindloft.ui.kit.panels import Banner, page, section
from mindloft.ui.workflows.picture import FlowPicture
from mindloft.ui.workflows.steps import StepCard


class Editor(QWidget):
    def __init__(
        self,
        workflow: Workflow,
        tools: Sequence[Tool],
        agents: Sequence[str],
        save: Callable[["Editor"], object],
        close: Action,
    ) -> None:
        super().__init__()
        self.given, self._tools, self._agents = workflow, tools, agents
        self.banner, self._picture = Banner(), FlowPicture(workflow)
        self._name, self._text = line_edit("Workflow name"), line_edit("Request", "Such as: Sum up {file}")
        self._inputs = text_box("Inputs", "file = notes.txt", lines=2)
        self._as_tool = check_box("Agents may use it as a tool", checked=workflow.as_tool)
        self._name.setText(workflow.name)
        self._text.setText(workflow.text)
        self._inputs.setPlainText(
            "\n".join(each.name + f" = {each.example}" * bool(each.example) for each in workflow.inputs)
        )
        self._cards: list[StepCard] = []
        self._steps = column()
        for step in workflow.steps:
            self._add(step)
        layout = page(
            "Edit a workflow" if workflow.name else "New workflow",
            "In any field, {name} stands for an input or an earlier step's result.",
            column(
                Field("Name", self._name),
                Field(
                    "Inputs",
                    self._inputs,
                    "One on each line, perhaps with an example. It asks for any that it is not given.",
                ),
                Field(
                    "Start it when I say",
                    self._text,
                    "Optional. “Run the workflow”, and its name, always does.",
                ),
                self._as_tool,
                gap=2,
            ),
            section(
                "Steps",
                self._steps,
                row(button("Add a step", lambda: self._add(Step("read_file")), icon="plus"), None),
            ),
            section("The flow", self._picture),
        )
        buttons = row(None, button("Cancel", close), button("Save workflow", lambda: save(self), "primary"))
        self.setLayout(column(layout, column(self.banner, buttons, pad=(3, 1.5)), gap=0))

    def workflow(self) -> Workflow:
        """Changing the steps of a learned one makes them the user's own."""
        pairs = (each.partition("=") for each in lines_of(self._inputs))
        inputs = tuple(Input(name.strip(" {}"), example.strip()) for name, _, example in pairs)
        steps, given = tuple(each.step() for each in self._cards), self.given
        same = (steps, inputs) == (given.steps, given.inputs)
        text = (
            given.text
            if " ".join(given.text.split()) == " ".join(self._text.text().split())
            else clean(self._text.text()).strip()
        )
        named = replace(
            given, name=clean(self._name.text()).strip(), text=text, as_tool=self._as_tool.isChecked()
        )
        return replace(named, steps=steps, inputs=inputs, learned=given.learned and same)

    def _add(self, step: Step) -> None:
        self._cards.append(card := StepCard(step, self._tools, self._agents, self._move))
        card.changed.connect(self._draw)
        self._steps.addWidget(card)
        self._draw()

    def _move(self, card: StepCard, by: int) -> None:
        position = self._cards.index(card)
        self._steps.removeWidget(self._cards.pop(position))
        if by:
            self._cards.insert(max(position + by, 0), card)
            self._steps.insertWidget(self._cards.index(card), card)
        else:
            discard(card)
        self._draw()

    def _draw(self) -> None:
        with suppress(InputError):  # Saving says what is wrong.
            self._picture.show_flow(self.workflow())
