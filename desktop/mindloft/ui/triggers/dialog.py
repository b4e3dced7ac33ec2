"""The dialog in which a trigger, or a reminder, is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from mindloft.agents.triggers import Trigger
from mindloft.agents.validation import LONGEST_NAME, trigger_problems
from mindloft.core.errors import InputError
from mindloft.core.text import clean, shorten
from mindloft.core.tools import Tool
from mindloft.drives import login
from mindloft.drives.workflows import Workflows
from mindloft.specialists.toolbox import Toolbox
from mindloft.store.drafts import Drafts
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, frame, label, line_edit, row
from mindloft.ui.kit.drafting import TypedFields
from mindloft.ui.kit.fields import Field, check_box
from mindloft.ui.kit.panels import scrolling
from mindloft.ui.kit.theme import GRID
from mindloft.ui.triggers.causes import CauseFields
from mindloft.ui.triggers.responses import ResponseFields
from mindloft.workspace.errands import request_of


class _Dialog(dialogs.Dialog):
    def __init__(
        self,
        parent: QWidget,
        trigger: Trigger,
        tools: Sequence[Tool],
        workflows: Sequence[str],
        *,
        reminder: bool,
    ) -> None:
        super().__init__(parent)
        self.resize(GRID * 62, GRID * 74)
        self.trigger = trigger
        self._name = line_edit("Trigger name", "Taken from what it does, if you leave it out")
        self._name.setText("" if reminder else trigger.name)
        self._cause, self._response = CauseFields(trigger.cause), ResponseFields(trigger, tools, workflows)
        self._cause.kind.setEnabled(not reminder)
        self.at_login = check_box("Start Mindloft at login, so that this is not missed")
        self._fields = {
            "cause": Field("When this happens", self._cause),
            "response": Field("Do this", self._response),
            "name": Field("Name", self._name),
        }
        body = scrolling(frame("", column(*self._fields.values(), self.at_login, None, gap=2, pad=(3, 0))))
        buttons = row(
            None, button("Cancel", self.reject), button("Save trigger", self._submit, "primary"), pad=(3, 0)
        )
        heading = row(label("A reminder" if reminder else "A trigger", "heading"), pad=(3, 0))
        self.setLayout(column(heading, body, buttons, gap=2, pad=(0, 3)))
        self._cause.kind.activated.connect(self._follow_cause)
        self._follow_cause()

    def _follow_cause(self) -> None:
        self.at_login.setVisible(self._cause.unattended and not login.starts_at_login())
        self._response.follow(self._cause.chosen)

    def _submit(self) -> None:
        trigger, problems = replace(self.trigger, allow=self._response.allow), {}
        for name, read in (("cause", self._cause.cause), ("response", self._response.response)):
            try:
                trigger = replace(trigger, **{name: read()})
            except InputError as error:
                problems[name] = str(error)
        name = clean(self._name.text()).strip() or shorten(request_of(trigger), LONGEST_NAME).removesuffix(
            "."
        )
        self.trigger = replace(trigger, name=name or "Trigger")
        problems = trigger_problems(self.trigger) | problems
        for key, field in self._fields.items():
            field.complain(problems.get(key, ""))
        if not problems:
            self.accept()


@dataclass(frozen=True)
class TriggerEditor:
    toolbox: Toolbox
    workflows: Workflows
    drafts: Drafts
    home: Path

    async def edit(self, parent: QWidget, trigger: Trigger, *, reminder: bool = False) -> Trigger | None:
        tools = [each for each in await self.toolbox.all() if each.group != "data"]
        dialog = _Dialog(
            parent, trigger, tools, [each.name for each in await self.workflows.all()], reminder=reminder
        )
        # A new one is kept even if it is cancelled, since Esc is easily pressed.
        key = f"{'reminder' if reminder else 'trigger'} {trigger.id if trigger.name else 'new'}"
        draft = TypedFields(dialog, self.drafts, key)
        dialog.accepted.connect(draft.end)
        dialog.rejected.connect(draft.drop if trigger.name else draft.keep)
        given = await dialogs.answer(dialog, lambda: (dialog.trigger, dialog.at_login.isChecked()))
        if given and given[1]:
            login.start_at_login(self.home, True)
        return given[0] if given else None
