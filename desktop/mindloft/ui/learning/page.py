"""What an agent has learned, in four tabs."""

from PySide6.QtWidgets import QWidget

from mindloft.learning.school import School
from mindloft.ui.kit.controls import Choice, column, row
from mindloft.ui.kit.panels import Tabs, page
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.learning.cognition import CognitionTab
from mindloft.ui.learning.prompts import PromptsTab
from mindloft.ui.learning.reflection import ReflectionTab
from mindloft.ui.learning.training import TrainingTab


class LearningPage(QWidget):
    def __init__(self, school: School) -> None:
        super().__init__()
        self._school = school
        kinds = {
            "Prompts": PromptsTab,
            "Fine-tuning": TrainingTab,
            "Reflection": ReflectionTab,
            "Cognition test": CognitionTab,
        }
        self._tabs = {name: kind(school) for name, kind in kinds.items()}
        self._bar = Tabs(kinds, self._show)
        self._agent = Choice("Agent that learns", lambda _: self._choose())
        purpose = (
            "Agents get better with use. Nothing is adopted unless it wins on "
            "examples that it was not shown, and all of it can be undone."
        )
        self.setLayout(
            page(
                "Learning",
                purpose,
                row(*self._bar.buttons, None, self._agent, gap=0.5),
                column(*self._tabs.values()),
            )
        )
        self._show("Prompts")
        watch(
            self,
            school.agents.changed,
            refresh := Refresher(self._reload, self._tabs["Prompts"].activity.banner.show_error),
        )
        refresh()

    def _show(self, shown: str) -> None:
        for name, tab in self._tabs.items():
            tab.setVisible(name == shown)
        self._bar.mark(shown)

    async def _reload(self) -> None:
        self._agent.offer(
            [(each.name, each.id) for each in await self._school.agents.all()], self._agent.currentData()
        )
        self._choose()

    def _choose(self) -> None:
        for tab in self._tabs.values():
            tab.agent_id = self._agent.currentData()
            tab.refresh()
