"""One way in which an agent learns, with the choice of agent."""

from PySide6.QtWidgets import QWidget

from mindloft.learning.school import School
from mindloft.ui.kit.controls import Choice, label, row
from mindloft.ui.kit.panels import page
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.learning.cognition import CognitionTab
from mindloft.ui.learning.prompts import PromptsTab
from mindloft.ui.learning.reflection import ReflectionTab
from mindloft.ui.learning.tab import Tab
from mindloft.ui.learning.training import TrainingTab

_PAGES: dict[str, tuple[type[Tab], str]] = {
    "Learning": (
        PromptsTab,
        "Teach an agent from the replies that you rate or correct. Any change can be undone.",
    ),
    "Fine-tuning": (
        TrainingTab,
        "Train the model behind an agent on your own examples. It takes a while, and can be undone.",
    ),
    "Reflection": (ReflectionTab, "Let an agent think over its memories while you are away."),
    "Cognition test": (
        CognitionTab,
        "An exam for an agent, which shows where it is strong and where it is weak.",
    ),
}


class LearningPage(QWidget):
    def __init__(self, school: School, name: str) -> None:
        super().__init__()
        self._school = school
        kind, purpose = _PAGES[name]
        self._tab = kind(school)
        self._agent = Choice("Agent that learns", lambda _: self._choose())
        self.setLayout(
            page(name, purpose, row(label("For the agent", "muted"), self._agent, None), self._tab)
        )
        refresh = Refresher(self._reload, self._tab.activity.banner.show_error)
        watch(self, school.agents.changed, refresh)
        refresh()

    async def _reload(self) -> None:
        agents = await self._school.agents.all()
        self._agent.offer([(agent.name, agent.id) for agent in agents], self._agent.currentData())
        self._choose()

    def _choose(self) -> None:
        self._tab.agent_id = self._agent.currentData()
        self._tab.refresh()
