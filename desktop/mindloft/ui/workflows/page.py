"""The list of workflows, each with its picture and its latest run."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import msgspec
from PySide6.QtWidgets import QWidget

from mindloft.agents.profiles import Agents
from mindloft.core.folders import RESOURCES
from mindloft.drives.workflows import Step, Workflow, Workflows
from mindloft.specialists.toolbox import Toolbox
from mindloft.store.drafts import Drafts
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    icon_button,
    label,
    row,
    show_menu,
)
from mindloft.ui.kit.editing import Edit, Editing
from mindloft.ui.kit.panels import Banner, Fold, Views, card, page
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.workflows.editor import WorkflowForm
from mindloft.ui.workflows.picture import FlowPicture
from mindloft.ui.workflows.running import RunView, ask_how
from mindloft.workspace.plans.workflow_steps import check_steps
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn

_PURPOSE = (
    "A job that you do again and again, written down as steps. Run one here, from a chat, or with a trigger."
)
_NONE_YET = (
    "There are none yet. Start from a template, or give an agent a goal in a chat "
    "and choose “Keep as a workflow” when it is done."
)
_NOUN = "workflow"
_OPEN_AT_ONCE = 4


@dataclass(frozen=True)
class WorkflowParts:
    workflows: Workflows
    toolbox: Toolbox
    agents: Agents
    stream: ThoughtStream
    drafts: Drafts
    turn_request: Callable[[], TurnRequest]
    open_chat: Callable[[str], object]


def templates() -> list[Workflow]:
    found = tomllib.loads((RESOURCES / "templates" / "workflows.toml").read_text("utf-8"))
    return msgspec.convert(found["workflows"], list[Workflow])


class WorkflowsPage(Views):
    def __init__(self, parts: WorkflowParts) -> None:
        self._parts, self._banner, self._list = parts, Banner(), column(gap=2)
        self._runs: dict[str, Turn] = {}
        new = button(
            "New workflow", partial(self._begin, None, Workflow("", (Step("read_file"),))), "primary", "plus"
        )
        ready = [
            (template.name, "flow-arrow", partial(self._begin, None, template)) for template in templates()
        ]
        template = button("From a template", lambda: show_menu(template, ready), icon="copy")
        super().__init__(
            frame("", page("Workflows", _PURPOSE, row(new, template, None), self._banner, self._list))
        )
        self._refresh = Refresher(self._reload, self._banner.show_error)
        watch(self, parts.workflows.changed, self._refresh)
        self._refresh()
        self._banner.attempt(self._restore())

    async def _reload(self) -> None:
        found = await self._parts.workflows.all()
        cards = [self._card(workflow, len(found) <= _OPEN_AT_ONCE) for workflow in found]
        fill(self._list, cards or [label(_NONE_YET, "muted", wrap=True)])

    def _card(self, workflow: Workflow, opened: bool) -> QWidget:
        name = workflow.name
        facts = ["Learned from a goal" if workflow.learned else "Made by you"]
        if workflow.as_tool:
            facts.append("a tool for agents")
        run = button("Run", lambda: self._banner.attempt(self._start(workflow)), icon="play")
        run.setAccessibleName(f"Run {name}")
        controls = (
            run,
            icon_button("pencil-simple", f"Edit {name}", partial(self._begin, workflow, workflow)),
            icon_button("trash", f"Delete {name}", lambda: self._banner.attempt(self._delete(workflow))),
        )
        words = column(ElidedLabel(name, "strong"), label(" · ".join(facts), "small"), gap=0)
        turn = self._runs.get(name)
        flow = Fold("The flow", FlowPicture(workflow), opened=opened and not turn)
        latest = [RunView(turn, self._parts.stream, self._parts.open_chat)] if turn else []
        return card(column(row(words, *controls, gap=0.5, grow=0), flow, *latest, gap=0.5))

    def _begin(self, saved: Workflow | None, value: Workflow) -> None:
        self._banner.attempt(self._edit(Edit(saved, value)))

    async def _restore(self) -> None:
        if edit := await self._parts.drafts.get(_NOUN, Edit[Workflow]):
            await self._edit(edit, restored=True)

    async def _edit(self, edit: Edit[Workflow], *, restored: bool = False) -> None:
        parts = self._parts

        async def save(workflow: Workflow) -> None:
            check_steps(workflow, await parts.toolbox.all())
            await parts.workflows.save(workflow, edit.saved.name if edit.saved else "")

        agents = [agent.name for agent in await parts.agents.all()]
        form = WorkflowForm(edit.value, await parts.toolbox.all(), agents, is_new=not edit.saved)
        self.open(
            Editing(_NOUN, form, form.value, edit.saved, parts.drafts, save, self.go_home, restored=restored)
        )

    async def _delete(self, workflow: Workflow) -> None:
        consequence = "A trigger that runs it will fail until you change it."
        if await dialogs.confirm(self, f"Delete “{workflow.name}”?", consequence, "Delete"):
            await self._parts.workflows.remove(workflow.name)

    async def _start(self, workflow: Workflow) -> None:
        parts = self._parts
        agents, request = await parts.agents.all(), parts.turn_request()
        if message := await ask_how(self, workflow, agents, request, self._banner.show_error):
            self._runs[workflow.name] = await parts.stream.send(*message)
            self._refresh()
