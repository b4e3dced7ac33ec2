"""The list of workflows, each with its picture."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.agents.profiles import Agents
from mindloft.drives.workflows import Step, Workflow, Workflows
from mindloft.specialists.toolbox import Toolbox
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Choice,
    ElidedLabel,
    button,
    column,
    fill,
    form,
    frame,
    icon_button,
    label,
    line_edit,
    row,
)
from mindloft.ui.kit.fields import Field, PathList
from mindloft.ui.kit.panels import Banner, Fold, Views, card, page
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.workflows.editor import Editor
from mindloft.ui.workflows.picture import FlowPicture
from mindloft.workspace.plans.workflow_steps import check_steps
from mindloft.workspace.request import Order, TurnRequest
from mindloft.workspace.stream import ThoughtStream

_NONE_YET = (
    "There are none yet. Make one here, or give an agent a goal, "
    "and choose “Keep as a workflow” when it is done."
)
_OPEN_AT_ONCE = 4


@dataclass(frozen=True)
class WorkflowParts:
    workflows: Workflows
    toolbox: Toolbox
    agents: Agents
    stream: ThoughtStream
    turn_request: Callable[[], TurnRequest]
    open_chat: Callable[[str], object]


class WorkflowsPage(Views):
    def __init__(self, parts: WorkflowParts) -> None:
        self._parts, self._banner, self._list = parts, Banner(), column(gap=2)
        blank = Workflow("", (Step("read_file"),))
        new = button("New workflow", lambda: self._banner.attempt(self._edit(blank)), "primary", "plus")
        purpose = (
            "Steps that an agent follows without planning. Start one here, from a chat, or with a trigger."
        )
        super().__init__(frame("", page("Workflows", purpose, row(new, None), self._banner, self._list)))
        watch(self, parts.workflows.changed, refresh := Refresher(self._reload, self._banner.show_error))
        refresh()

    async def _reload(self) -> None:
        found = await self._parts.workflows.all()
        fill(
            self._list,
            [self._card(each, len(found) <= _OPEN_AT_ONCE) for each in found]
            or [label(_NONE_YET, "muted", wrap=True)],
        )

    def _card(self, workflow: Workflow, opened: bool) -> QWidget:
        name = workflow.name
        facts = [
            "Learned from a goal" if workflow.learned else "Made by you",
            *["a tool for agents"] * workflow.as_tool,
        ]
        run = button("Run", lambda: self._banner.attempt(self._start(workflow)), icon="play")
        run.setAccessibleName(f"Run {name}")
        controls = (
            run,
            icon_button("pencil-simple", f"Edit {name}", lambda: self._banner.attempt(self._edit(workflow))),
            icon_button("trash", f"Delete {name}", lambda: self._banner.attempt(self._delete(workflow))),
        )
        words = column(ElidedLabel(name, "strong"), label(" · ".join(facts), "small"), gap=0)
        return card(
            column(
                row(words, *controls, gap=0.5, grow=0),
                Fold("The flow", FlowPicture(workflow), opened=opened),
                gap=0.5,
            )
        )

    async def _edit(self, workflow: Workflow) -> None:
        tools, agents = (
            await self._parts.toolbox.all(),
            [each.name for each in await self._parts.agents.all()],
        )
        self.open(
            Editor(
                workflow,
                tools,
                agents,
                lambda editor: launch(self._save(editor), editor.banner.show_error),
                self.go_home,
            )
        )

    async def _save(self, editor: Editor) -> None:
        check_steps(workflow := editor.workflow(), await self._parts.toolbox.all())
        await self._parts.workflows.save(workflow, editor.given.name)
        self.go_home()

    async def _delete(self, workflow: Workflow) -> None:
        if await dialogs.confirm(
            self,
            f"Delete “{workflow.name}”?",
            "A trigger that runs it will fail until you change it.",
            "Delete",
        ):
            await self._parts.workflows.remove(workflow.name)

    async def _start(self, workflow: Workflow) -> None:
        edits = {name: line_edit(name) for name in workflow.examples}
        for name, example in workflow.examples.items():
            edits[name].setText(example)
        agent = Choice("Agent", lambda _: None)
        agent.offer([(each.name, each.id) for each in await self._parts.agents.all()], None)
        choose = partial(dialogs.choose_paths, self, "Grant a folder for this run", folder=True)
        folders = PathList((), {"Grant a folder": choose}, self._banner.show_error)
        body = frame(
            "",
            column(
                form({**edits, "Agent": agent}), Field("Folders", folders, "Besides the agent's own."), gap=2
            ),
        )

        def read() -> tuple[dict[str, str], TurnRequest]:
            values, turn_request = (
                {name: each.text() for name, each in edits.items() if each.text().strip()},
                self._parts.turn_request(),
            )
            order, allowance = (
                Order(workflow=workflow.name, inputs=values),
                replace(turn_request.allowance, folders=folders.paths),
            )
            return values, replace(turn_request, agent=agent.currentData(), allowance=allowance, order=order)

        if given := await dialogs.answer(
            dialogs.question(self, f"Run “{workflow.name}”", body, "Run it", "primary"), read
        ):
            turn = await self._parts.stream.send(workflow.request(given[0]), given[1])
            self._parts.open_chat(turn.reply.chat_id)
