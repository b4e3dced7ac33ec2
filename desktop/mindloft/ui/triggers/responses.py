"""The fields for what a trigger does, and for what it may do without asking."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.agents.triggers import Arrival, Ask, Coming, Pursue, Replay, Response, Say, Trigger, Use
from mindloft.core.calls import Arguments
from mindloft.core.errors import InputError
from mindloft.core.schemas import violation
from mindloft.core.text import clean, shorten
from mindloft.core.tools import Tool
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.controls import Choice, column, fill, frame, label, row, text_box
from mindloft.ui.kit.fields import check_box
from mindloft.ui.tools.picking import is_built_in, offer_tools
from mindloft.ui.widgets.form import SchemaForm
from mindloft.ui.workflows.references import Reference, insert_button, shown, stored

_KINDS = {
    Ask: "Ask the agent this",
    Say: "Show these exact words",
    Use: "Use a tool",
    Pursue: "Give the agent a goal of several steps",
    Replay: "Run a workflow",
}
_HINTS: dict[type, str] = {
    Ask: "Such as: Suggest a dinner for tonight",
    Say: "What to show",
    Pursue: "Such as: Add the rows of the new file to all.csv",
}
_INSERTED: dict[type, list[Reference]] = {
    Arrival: [Reference("The name of the file that arrived", lambda: "file")],
    Coming: [Reference("The event's title and time", lambda: "event")],
}
_FOR_GOALS = {
    "Write and copy files": ("write_file", "append_file", "copy_file"),
    "Move and rename files": ("move_file",),
    "Delete files": ("delete_file",),
    "Search and read the web": ("web_search", "read_page"),
    "Add to-dos and reminders from what it reads": ("add_todo", "set_reminder"),
}


class ResponseFields(QWidget):
    def __init__(self, trigger: Trigger, tools: Sequence[Tool], workflows: Sequence[str]) -> None:
        super().__init__()
        response, self._allow = trigger.response, trigger.allow
        self._tools = {each.name: each for each in tools}
        self._kind = Choice("Do this", lambda _: self._show())
        self._kind.offer(
            [(words, number) for number, words in enumerate(_KINDS.values())], [*_KINDS].index(type(response))
        )
        self._text = text_box("Words", lines=3)
        self._text.setPlainText(shown(getattr(response, "text", "")))
        self._insert = insert_button(lambda: self._inserted, self._text)
        self._inserted: list[Reference] = []
        self._tool = Choice("Tool", lambda _: self._show_tool({}))
        offer_tools(self._tool, tools, getattr(response, "tool", ""))
        self._workflow = Choice("Workflow", lambda _: None)
        self._workflow.offer(
            [(each, each) for each in workflows] or [("None has been kept yet", "")],
            getattr(response, "name", ""),
        )
        self._form: SchemaForm | None = None
        self._arguments, self._permissions = column(), column(gap=0.5)
        self._boxes: dict[QCheckBox, tuple[str, ...]] = {}
        self._using = frame("", column(self._tool, self._arguments))
        self.setLayout(
            column(
                self._kind,
                row(self._text, self._insert, gap=0.5),
                self._using,
                self._workflow,
                self._permissions,
            )
        )
        self._show_tool(shown(getattr(response, "arguments", {})))

    @property
    def allow(self) -> tuple[str, ...]:
        return tuple(name for box, names in self._boxes.items() if box.isChecked() for name in names)

    def response(self) -> Response:
        """Raises InputError."""
        if self._chosen is not Use:
            text = stored(clean(self._text.toPlainText()).strip())
            responses: list[Response] = [
                Ask(text),
                Say(text),
                Pursue(text),
                Replay(self._workflow.currentData()),
            ]
            return next(response for response in responses if type(response) is self._chosen)
        tool = self._tools.get(self._tool.currentData())
        arguments = stored(self._form.values()) if self._form else {}
        if tool and (problem := violation(tool.parameters, arguments)):
            raise InputError(f"That does not fit: {problem}.")
        return Use(tool.name if tool else "", arguments)

    def follow(self, cause: type) -> None:
        """The file or the event that sets the trigger off can be inserted."""
        if (offered := _INSERTED.get(cause, [])) != self._inserted:
            self._inserted, self._allow = offered, self.allow
            with suppress(InputError):
                self._show_tool(self._form.values(partly=True) if self._form else {})

    @property
    def _chosen(self) -> type:
        return [*_KINDS][self._kind.currentIndex()]

    def _show_tool(self, values: Arguments) -> None:
        tool = self._tools.get(self._tool.currentData())
        beside = partial(insert_button, lambda: self._inserted) if self._inserted else None
        self._form = (
            SchemaForm(tool.parameters, values, browses=is_built_in(tool), beside=beside) if tool else None
        )
        fill(
            self._arguments,
            [label(shorten(tool.description, 160), "small", wrap=True), self._form]
            if tool and self._form
            else [],
        )
        self._show()

    def _show(self) -> None:
        kind, tool = self._chosen, self._tools.get(self._tool.currentData())
        self._text.setVisible(kind in _HINTS)
        self._text.setPlaceholderText(_HINTS.get(kind, ""))
        self._insert.setVisible(kind in _HINTS and bool(self._inserted))
        self._using.setVisible(kind is Use)
        self._workflow.setVisible(kind is Replay)
        offered = _FOR_GOALS if kind in (Ask, Pursue, Replay) else {}
        if kind is Use and tool and tool.rules.asks:
            offered = {tool_title(tool.name): (tool.name,)}
        self._boxes = {
            check_box(words, checked=set(names) <= set(self._allow)): names
            for words, names in offered.items()
        }
        heading = [
            label("Tick what it may do without asking you. Anything else waits in Today.", "small", wrap=True)
            for _ in list(offered)[:1]
        ]
        fill(self._permissions, [*heading, *self._boxes])
