"""Starting a workflow from its page, and showing how the run went."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.core.events import Progress
from mindloft.drives.workflows import Workflow
from mindloft.specialists.titles import in_words
from mindloft.ui.chat.approval import approval_card
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, button, column, fill, form, frame, label, line_edit, row
from mindloft.ui.kit.fields import Field, PathList, browse_button
from mindloft.ui.kit.panels import Banner, ProgressView
from mindloft.ui.kit.tasks import ShowError, watch
from mindloft.ui.markdown.view import MarkdownView
from mindloft.workspace.request import Order, TurnRequest
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn


async def ask_how(
    parent: QWidget, workflow: Workflow, agents: Sequence[Agent], request: TurnRequest, show_error: ShowError
) -> tuple[str, TurnRequest] | None:
    """The message and the request that run it, or None if the user thinks better of it."""
    edits = {name: line_edit(name) for name in workflow.examples}
    choose = partial(dialogs.choose_paths, parent, "Grant a folder for this run", folder=True)
    folders = PathList((), {"Grant a folder": choose}, show_error)
    proposed: list[Path] = []

    def values() -> dict[str, str]:
        return {name: edit.text() for name, edit in edits.items() if edit.text().strip()}

    def propose_folders() -> None:
        own = [path for path in folders.paths if path not in proposed]
        proposed[:] = _folders_named(workflow, values())
        folders.show_paths([*proposed, *own])

    for name, example in workflow.examples.items():
        edits[name].setText(example)
        edits[name].textChanged.connect(propose_folders)
    propose_folders()
    agent = Choice("Agent", lambda _: None)
    agent.offer([(one.name, one.id) for one in agents], None)
    fields = {
        in_words(name): frame("", row(edit, browse_button(edit), gap=0.5)) for name, edit in edits.items()
    }
    where = Field("Folders", folders, "It may use these for this run, besides the agent's own.")
    body = frame("", column(form({**fields, "Run by": agent}), where, gap=2))

    def read() -> tuple[str, TurnRequest]:
        allowance = replace(request.allowance, folders=folders.paths)
        order = Order(workflow=workflow.name, inputs=values())
        return workflow.request(values()), replace(
            request, agent=agent.currentData(), allowance=allowance, order=order
        )

    return await dialogs.answer(
        dialogs.question(parent, f"Run “{workflow.name}”", body, "Run it", "primary"), read
    )


def _folders_named(workflow: Workflow, values: Mapping[str, str]) -> list[Path]:
    """Those of the files that were picked with Browse, here or in a step."""
    texts = [*values.values(), *(given for step in workflow.steps for given in step.arguments.values())]
    paths = [Path(text) for text in texts if isinstance(text, str) and Path(text).is_absolute()]
    folders = [path if os.path.isdir(path) else path.parent for path in paths]  # noqa: PTH112 - never raises
    return [folder for folder in folders if folder != folder.parent and os.path.isdir(folder)]  # noqa: PTH112


class RunView(QWidget):
    """A run's progress, its requests for approval, and then its result."""

    def __init__(self, turn: Turn, stream: ThoughtStream, open_chat: Callable[[str], object]) -> None:
        super().__init__()
        self._turn = turn
        self._progress, self._approvals = ProgressView(), column()
        self._result, self._problem = MarkdownView(maths=False), Banner(closable=False)
        self._stop = button("Stop", turn.stop)
        chat = button("Open its chat", partial(open_chat, turn.reply.chat_id), "quiet")
        heading = row(label("Latest run", "strong"), None, self._stop, chat)
        self.setLayout(column(heading, self._progress, self._approvals, self._result, self._problem))
        for notifier in (stream.changed, stream.asking):
            watch(self, notifier, lambda changed: self._show() if changed is turn else None)
        self._show()

    def _show(self) -> None:
        turn, ended = self._turn, self._turn.ended.is_set()
        self._stop.setVisible(not ended)
        self._progress.show_progress(None if ended or turn.waiting else Progress("Running"))
        fill(self._approvals, [approval_card(turn, approval, can_remember=True) for approval in turn.waiting])
        self._result.setVisible(ended)
        self._result.show_text(turn.reply.text or ("" if turn.reply.error else "It was stopped."))
        if turn.reply.error:
            self._problem.show_error(turn.reply.error)
