"""What a new chat shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.ui.kit.controls import button, centred, column, label
from mindloft.ui.kit.panels import scrolling

_SUGGESTIONS = (
    ("fork-knife", "Plan three quick vegetarian dinners"),
    ("envelope-simple", "Write a polite note to move a meeting"),
    ("check-square", "Add renew passport to my to-do list"),
    ("code", "Write a Python function that counts words"),
)


class Welcome(QWidget):
    def __init__(self, try_it: Callable[[str], object]) -> None:
        super().__init__()
        self._title = label(kind="title", wrap=True)
        purpose = label("Ask anything, or start with one of these.", "muted", wrap=True)
        ideas = [
            button(f"  {text}", partial(try_it, text), "suggestion", icon) for icon, text in _SUGGESTIONS
        ]
        content = column(None, column(self._title, purpose, gap=0.5), column(*ideas), None, gap=2)
        self.setLayout(column(scrolling(centred(content, pad=(3, 1)))))

    def greet(self, agent_name: str) -> None:
        self._title.setText(f"Hello, I'm {agent_name}.")
