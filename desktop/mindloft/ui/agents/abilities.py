"""The part of an agent's form that says which tools it has, and which of them need not ask."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.core.text import shorten
from mindloft.core.tools import Tool
from mindloft.ui.kit.controls import column, frame, tooltip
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
        self._off = set(off)
        self._allowed = set(allowed)
        rows = []
        for title, groups in families.items():
            box = check_box(shorten(title, 40), checked=not self._off & set(groups))
            asking = [each for each in tools if each.group in groups and each.rules.may_ask]
            inner = frame("", column(*map(self._permission, asking[:_MOST_SHOWN]), gap=0.5, pad=(2, 0.5)))
            fold = frame(
                "",
                column(
                    Fold("Without asking", inner, opened=any(e.name in allowed for e in asking)), pad=(3, 0)
                ),
            )
            box.toggled.connect(lambda on, groups=groups: self._switch(groups, on))
            rows.append(column(box, *[fold] * bool(asking), gap=0))
            if asking:
                fold.setEnabled(box.isChecked())
                box.toggled.connect(fold.setEnabled)
        self.setLayout(column(*rows))

    @property
    def off(self) -> set[str]:
        return self._off

    @property
    def allowed(self) -> frozenset[str]:
        return frozenset(self._allowed)

    def _permission(self, tool: Tool) -> QCheckBox:
        box = check_box(
            f"Always allow {tool.name}", shorten(tool.name, 32), checked=tool.name in self._allowed
        )
        box.setToolTip(tooltip(tool.description))
        box.toggled.connect(lambda on: self._allow(tool.name, on))
        return box

    def _switch(self, groups: Sequence[str], on: bool) -> None:
        self._off = self._off - set(groups) if on else self._off | set(groups)
        self.changed.emit()

    def _allow(self, name: str, on: bool) -> None:
        (self._allowed.add if on else self._allowed.discard)(name)
        self.changed.emit()
