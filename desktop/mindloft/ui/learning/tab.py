"""What the Learning page's tabs share: the chosen agent, one long piece of work at a time, and reloading."""

from collections.abc import Coroutine
from typing import Any

from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.learning.school import School
from mindloft.ui.kit.panels import Activity
from mindloft.ui.kit.tasks import Refresher


class Tab(QWidget):
    def __init__(self, school: School) -> None:
        super().__init__()
        self.school = school
        self.agent_id: str | None = None
        self.activity = Activity()
        self.refresh = Refresher(self._reload_if_shown, self.activity.banner.show_error, 0.2)

    async def agent(self) -> Agent:
        return await self.school.agents.find(self.agent_id)

    def run(self, work: Coroutine[Any, Any, object]) -> None:
        self.activity.banner.attempt(work).add_done_callback(self.refresh)

    def showEvent(self, event: object) -> None:
        self.refresh()

    async def reload(self) -> None:
        raise NotImplementedError

    async def _reload_if_shown(self) -> None:
        if self.isVisible():
            await self.reload()
