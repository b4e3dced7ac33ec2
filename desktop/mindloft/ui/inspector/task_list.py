"""A goal's tasks, which can be added to, reworded and reordered while the agent works."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mindloft.core.errors import InputError
from mindloft.drives.goals import LONGEST_TASK, Goal, Task
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import column, fill, frame, glyph, icon_button, label, line_edit, row, show_menu
from mindloft.ui.kit.tasks import ShowError, launch

Change = Callable[[Callable[[Goal], object]], None]

_MARKS = {
    "waiting": ("circle", "muted"),
    "started": ("circle-half", "accent"),
    "done": ("check-circle", "accent"),
    "failed": ("x-circle", "danger"),
}


class TaskList(QWidget):
    def __init__(self, change: Change, show_error: ShowError) -> None:
        """``change`` applies an edit to the goal as it then stands, and saves it."""
        super().__init__()
        self._change = change
        self._show_error = show_error
        self._rows = column()
        self._new = line_edit("Add a task", "Add a task")
        self._new.setMaxLength(LONGEST_TASK)
        self._new.returnPressed.connect(self._add)
        self.setLayout(column(self._rows, self._new))

    def present(self, goal: Goal) -> None:
        fill(
            self._rows,
            [self._row(each, editable=not goal.ended and each.state == "waiting") for each in goal.tasks],
        )
        self._new.setVisible(not goal.ended)

    def _row(self, task: Task, *, editable: bool) -> QWidget:
        marks = {True: "✓", False: "✗", None: "Check:"}
        notes = [task.reason, task.result * (task.state == "failed"), task.unchecked]
        notes += [f"{marks[each.passed]} {each.words}" for each in task.checks]
        words = column(
            label(task.text, wrap=True), label("\n".join(filter(None, notes)), "small", wrap=True), gap=0
        )
        parts: list[QWidget] = [glyph(*_MARKS[task.state])]
        if editable:
            parts.append(
                more := icon_button(
                    "dots-three-bold", f"Change: {task.text}", lambda: self._offer(more, task)
                )
            )
        line = row(parts[0], words, *parts[1:], grow=1)
        for part in parts:
            line.setAlignment(part, Qt.AlignmentFlag.AlignTop)
        return frame("", line)

    def _offer(self, anchor: QWidget, task: Task) -> None:
        show_menu(
            anchor,
            [
                ("Reword…", "pencil-simple", lambda: launch(self._reword(task), self._show_error)),
                (
                    "Move up",
                    "arrow-up",
                    lambda: self._change(lambda goal: goal.move_task(_same(goal, task), -1)),
                ),
                (
                    "Move down",
                    "arrow-down",
                    lambda: self._change(lambda goal: goal.move_task(_same(goal, task), 1)),
                ),
                ("Remove", "trash", lambda: self._change(lambda goal: goal.remove_task(_same(goal, task)))),
            ],
        )

    async def _reword(self, task: Task) -> None:
        if text := await dialogs.ask_text(self, "Reword this task", task.text, "Reword", LONGEST_TASK):
            self._change(lambda goal: goal.edit_task(_same(goal, task), text))

    def _add(self) -> None:
        def add(goal: Goal) -> None:
            goal.add_task(self._new.text())
            self._new.clear()

        self._change(add)


def _same(goal: Goal, task: Task) -> Task:
    if found := next((each for each in goal.tasks if each.id == task.id), None):
        return found
    raise InputError("That task has been replaced by a new plan.")
