"""Trying a tool by hand: a form for its arguments, and what it gave."""

from collections.abc import Awaitable, Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.core.calls import Arguments, Schema
from mindloft.core.events import Emit
from mindloft.core.text import shorten
from mindloft.core.tools import Result
from mindloft.core.widgets import FileWidget
from mindloft.lui.planner import lay_out
from mindloft.ui.kit.controls import button, column, fill, label, row
from mindloft.ui.kit.panels import Activity
from mindloft.ui.widgets.form import SchemaForm
from mindloft.ui.widgets.rendering import render

Run = Callable[[Arguments], Awaitable[Result]]


class Trial(QWidget):
    def __init__(self, name: str, schema: Schema, run: Run, *, browses: bool = False) -> None:
        super().__init__()
        self._name = name
        self._run = run
        self._form = SchemaForm(schema, {}, browses=browses)
        self._activity = Activity()
        self._outcome = column()
        self._form.entered.connect(self.start)
        self.setLayout(
            column(
                self._form,
                row(None, button("Run it", self.start, icon="play")),
                self._activity,
                self._outcome,
            )
        )

    def start(self) -> None:
        async def work(emit: Emit) -> None:
            fill(self._outcome, [])
            result = await self._run(self._form.values())
            views = [
                render(each, lambda _: None)
                for each in lay_out(result, self._name)
                if not isinstance(each, FileWidget)
            ]
            for view in views:
                view.setEnabled(not view.findChildren(QCheckBox))  # There is no chat for a tick to go to.
            fill(self._outcome, views or [label(shorten(result.text, 1000), wrap=True)])

        self._activity.start("Running", work)
