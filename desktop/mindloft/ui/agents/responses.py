"""The fields for what a trigger does, and for what it may do without asking."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.agents.triggers import Pursue, Replay, Response, Say, Trigger, Use
from mindloft.core.calls import Arguments
from mindloft.core.errors import InputError
from mindloft.core.schemas import violation
from mindloft.core.text import clean, shorten
from mindloft.core.tools import Tool
from mindloft.ui.kit.controls import Choice, column, fill, frame, label, text_box
from mindloft.ui.kit.fields import check_box
from mindloft.ui.widgets.form import SchemaForm

_KINDS = {Say: "Reply with fixed words", Use: "Use a tool", Pursue: "Pursue a goal", Replay: "Run a workflow"}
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
        self._text.setPlainText(getattr(response, "text", ""))
        self._tool = Choice("Tool", lambda _: self._show_tool({}))
        self._tool.offer(
            [("Choose a tool", ""), *((each, each) for each in sorted(self._tools))],
            getattr(response, "tool", ""),
        )
        self._workflow = Choice("Workflow", lambda _: None)
        self._workflow.offer(
            [(each, each) for each in workflows] or [("None has been kept yet", "")],
            getattr(response, "name", ""),
        )
        self._form: SchemaForm | None = None
        self._arguments, self._permissions = column(), column(gap=0.5)
        self._boxes: dict[QCheckBox, tuple[str, ...]] = {}
        self._using = frame("", column(self._tool, self._arguments))
        self.setLayout(column(self._kind, self._text, self._using, self._workflow, self._permissions))
        self._show_tool(getattr(response, "arguments", {}))

    @property
    def allow(self) -> tuple[str, ...]:
        return tuple(name for box, names in self._boxes.items() if box.isChecked() for name in names)

    def response(self) -> Response:
        """Raises InputError."""
        kind, text = self._chosen, clean(self._text.toPlainText()).strip()
        if kind is not Use:
            return (
                Replay(self._workflow.currentData())
                if kind is Replay
                else Say(text)
                if kind is Say
                else Pursue(text)
            )
        tool, arguments = self._tools.get(self._tool.currentData()), self._form.values() if self._form else {}
        if tool and (problem := violation(tool.parameters, arguments)):
            raise InputError(f"That does not fit: {problem}.")
        return Use(tool.name if tool else "", arguments)

    @property
    def _chosen(self) -> type:
        return [*_KINDS][self._kind.currentIndex()]

    def _show_tool(self, values: Arguments) -> None:
        tool = self._tools.get(self._tool.currentData())
        self._form = SchemaForm(tool.parameters, values) if tool else None
        fill(
            self._arguments,
            [label(shorten(tool.description, 160), "small", wrap=True), self._form]
            if tool and self._form
            else [],
        )
        self._show()

    def _show(self) -> None:
        kind, tool = self._chosen, self._tools.get(self._tool.currentData())
        self._text.setVisible(kind in (Say, Pursue))
        self._text.setPlaceholderText(
            "What to say" if kind is Say else "Such as: add the rows of {file} to all.csv"
        )
        self._using.setVisible(kind is Use)
        self._workflow.setVisible(kind is Replay)
        offered = _FOR_GOALS if kind in (Pursue, Replay) else {}
        if kind is Use and tool and tool.rules.asks:
            offered = {f"Use {tool.name}": (tool.name,)}
        self._boxes = {
            check_box(words, checked=set(names) <= set(self._allow)): names
            for words, names in offered.items()
        }
        heading = [
            label(
                "Each time, it may do this without asking. Anything else waits for you.", "small", wrap=True
            )
            for _ in list(offered)[:1]
        ]
        fill(self._permissions, [*heading, *self._boxes])
