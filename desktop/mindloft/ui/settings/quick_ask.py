"""The choice of Quick ask's shortcut, and what came of it."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from mindloft.store.settings import Settings
from mindloft.ui.kit.controls import Choice, column
from mindloft.ui.kit.panels import Banner, card, field
from mindloft.ui.kit.tasks import launch
from mindloft.ui.quick.shortcut import CHOICES, SHORTCUT, GlobalShortcut

_ABOUT = (
    "Opens a small box over any app, to ask about, rewrite or translate the text that you selected. "
    "While it is on, closing the window leaves Mindloft in the tray."
)


class QuickAskCard(QWidget):
    def __init__(self, settings: Settings, shortcut: GlobalShortcut) -> None:
        super().__init__()
        self._shortcut, self._problem = shortcut, Banner(closable=False)
        choice = Choice(
            "Quick ask shortcut",
            lambda keys: launch(settings.put(SHORTCUT, str(keys)), self._problem.show_error),
        )
        options = [
            (QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText), keys) for keys in CHOICES
        ]
        choice.offer([*options, ("Off", "")], settings.get(SHORTCUT))
        self.setLayout(column(card(field("Shortcut", _ABOUT, choice), self._problem)))
        shortcut.changed.connect(self._show_problem)
        self._show_problem()

    def _show_problem(self) -> None:
        self._problem.show_note(self._shortcut.problem)
        self._problem.setVisible(bool(self._shortcut.problem))
