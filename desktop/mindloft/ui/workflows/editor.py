"""The form for a workflow, with a picture of its flow."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.core.tools import Tool
from mindloft.drives.workflows import Step, Workflow
from mindloft.ui.kit.controls import button, column, discard, line_edit, row
from mindloft.ui.kit.fields import Field, check_box
from mindloft.ui.kit.panels import page, section
from mindloft.ui.workflows.inputs import InputList
from mindloft.ui.workflows.picture import FlowPicture
from mindloft.ui.workflows.references import Reference, insert_button, shown, stored
from mindloft.ui.workflows.steps import StepCard


class WorkflowForm(QWidget):
    def __init__(
        self, workflow: Workflow, tools: Sequence[Tool], agents: Sequence[str], *, is_new: bool
    ) -> None:
        super().__init__()
        self._given, self._tools, self._agents = workflow, tools, agents
        self._picture = FlowPicture(workflow)
        self._name, self._text = line_edit("Workflow name"), line_edit("Request", "Such as: Sum up my notes")
        self._inputs = InputList(workflow.inputs)
        self._as_tool = check_box("Agents may use it as a tool", checked=workflow.as_tool)
        self._name.setText(workflow.name)
        self._text.setText(shown(workflow.text))
        self._cards: list[StepCard] = []
        self._steps = column()
        for step in workflow.steps:
            self._add(step)
        self._inputs.changed.connect(self._draw)
        saying = row(self._text, insert_button(self._offered_inputs, self._text), gap=0.5)
        add = button("Add a step", lambda: self._add(Step("")), icon="plus")
        self.setFocusProxy(self._name)
        self.setLayout(
            page(
                "New workflow" if is_new else "Edit a workflow",
                "The steps run in order. “Insert…” puts an input or an earlier result into a field.",
                column(
                    Field("Name", self._name),
                    Field("Inputs", self._inputs, "What it asks you for each time, such as a file."),
                    gap=2,
                ),
                section("Steps", self._steps, row(add, None)),
                section("The flow", self._picture),
                section(
                    "Other ways to start it",
                    Field(
                        "When I say",
                        saying,
                        "Optional. In a chat, “Run the workflow” and its name always works.",
                    ),
                    self._as_tool,
                ),
            )
        )

    def value(self) -> Workflow:
        """Changing the steps of a learned one makes them the user's own."""
        steps, inputs, given = tuple(card.step() for card in self._cards), self._inputs.inputs, self._given
        text = stored(clean(self._text.text()).strip())
        return replace(
            given,
            name=clean(self._name.text()).strip(),
            text=given.text if given.text.split() == text.split() else text,
            as_tool=self._as_tool.isChecked(),
            steps=steps,
            inputs=inputs,
            learned=given.learned and (steps, inputs) == (given.steps, given.inputs),
        )

    def _offered_inputs(self) -> list[Reference]:
        return [
            Reference(f"The input “{given.name}”", partial(str, given.name)) for given in self._inputs.inputs
        ]

    def _before(self, card: StepCard) -> list[Reference]:
        above = enumerate(self._cards[: self._cards.index(card)], 1)
        results = [
            Reference(f"The result of step {n}: {step.title}", partial(self._name_of, step))
            for n, step in above
        ]
        return [*reversed(results), *self._offered_inputs()]

    def _name_of(self, card: StepCard) -> str:
        if not card.name.text().strip():
            taken = {other.name.text() for other in self._cards} | {
                given.name for given in self._inputs.inputs
            }
            names = (f"result_{number}" for number in count(self._cards.index(card) + 1))
            card.name.setText(next(name for name in names if name not in taken))
        return card.name.text().strip(" {}‹›")

    def _add(self, step: Step) -> None:
        self._cards.append(card := StepCard(step, self._tools, self._agents, self._before))
        card.changed.connect(self._draw)
        card.moved.connect(partial(self._move, card))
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
        for number, card in enumerate(self._cards, 1):
            card.number.setText(str(number))
        with suppress(InputError):  # Saving says what is wrong.
            self._picture.show_flow(self.value())
