"""The part of an agent's form that says which tools it has, and which of them need not ask."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.core.text import plural, shorten
from mindloft.core.tools import Tool
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.controls import column, frame, label, tooltip
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.panels import Fold

_MOST_SHOWN = 60


class Abilities(QWidget):
    changed = Signal()

    def __init__(
        self,
        families: Mapping[str, Sequence[str]],
        tools: Sequence[Tool],
        off: Sequence[str],
        allowed: frozenset[str],
    ) -> None:
        super().__init__()
        self.off = set(off)
        self._allowed = set(allowed)
        self._folds: dict[Fold, Sequence[Tool]] = {}
        rows = column()
        for title, groups in families.items():
            box = check_box(shorten(title, 40), checked=not self.off & set(groups))
            box.toggled.connect(partial(self._switch, groups))
            rows.addLayout(family := column(box, gap=0))
            if asking := [tool for tool in tools if tool.group in groups and tool.rules.may_ask]:
                family.addWidget(permissions := self._permissions(asking))
                permissions.setEnabled(box.isChecked())
                box.toggled.connect(permissions.setEnabled)
        self.setLayout(rows)
        self._say_what_is_allowed()

    @property
    def allowed(self) -> frozenset[str]:
        return frozenset(self._allowed)

    def _permissions(self, tools: Sequence[Tool]) -> QWidget:
        boxes = map(self._permission, tools[:_MOST_SHOWN])
        inner = column(
            label("Tick what it may do without asking you.", "small", wrap=True),
            *boxes,
            gap=0.5,
            pad=(2, 0.5),
        )
        fold = Fold("", frame("", inner), opened=any(tool.name in self._allowed for tool in tools))
        self._folds[fold] = tools
        return frame("", column(fold, pad=(3, 0)))

    def _permission(self, tool: Tool) -> QCheckBox:
        title = tool_title(tool.name)
        box = check_box(f"Always allow: {title}", shorten(title, 36), checked=tool.name in self._allowed)
        box.setToolTip(tooltip(tool.description))
        box.toggled.connect(partial(self._allow, tool.name))
        return box

    def _say_what_is_allowed(self) -> None:
        for fold, tools in self._folds.items():
            if allowed := sum(tool.name in self._allowed for tool in tools):
                fold.set_title(f"{plural(allowed, 'tool')} may act without asking")
            elif asking := sum(tool.rules.asks for tool in tools):
                fold.set_title("1 tool asks you first" if asking == 1 else f"{asking} tools ask you first")
            else:
                fold.set_title("Asks if it has read a file or a web page")

    def _switch(self, groups: Sequence[str], on: bool) -> None:
        self.off = self.off - set(groups) if on else self.off | set(groups)
        self.changed.emit()

    def _allow(self, name: str, on: bool) -> None:
        (self._allowed.add if on else self._allowed.discard)(name)
        self._say_what_is_allowed()
        self.changed.emit()
