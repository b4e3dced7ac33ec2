"""What a new chat shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.chats.projects import Project
from mindloft.core.text import shorten
from mindloft.ui.kit.controls import button, centred, column, fill, label
from mindloft.ui.kit.panels import scrolling
from mindloft.ui.kit.theme import GRID


class Welcome(QWidget):
    def __init__(self, try_it: Callable[[str], object], *, small: bool = False) -> None:
        super().__init__()
        self._try_it = try_it
        self.suggests = True
        self._longest = 30 if small else 64
        self._title = label(kind="heading" if small else "title", wrap=True)
        self._greeting = label(kind="muted", wrap=True)
        self._ideas = column()
        content = column(None, column(self._title, self._greeting, gap=0.5), self._ideas, None, gap=2)
        self.setLayout(column(scrolling(centred(content, pad=(2 if small else 3, 1)))))

    def greet(self, agent: Agent, project: Project | None) -> None:
        if project:
            self._title.setText(project.name)
            self._greeting.setText(
                f"A new chat with {agent.name} in this project, with its instructions, files and memory."
            )
            fill(self._ideas, [])
            return
        ideas = agent.suggestions if self.suggests else ()
        self._title.setText(f"Hello, I'm {agent.name or 'your new agent'}.")
        self._greeting.setText(
            agent.greeting or ("Ask anything, or start with one of these." if ideas else "Ask anything.")
        )
        fill(self._ideas, map(self._idea, ideas))

    def _idea(self, text: str) -> QWidget:
        idea = button(
            f"  {shorten(text, self._longest)}", partial(self._try_it, text), "suggestion", "arrow-right"
        )
        idea.setMinimumWidth(GRID * 8)
        return idea
