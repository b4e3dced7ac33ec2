"""The Triggers page: every agent's triggers in one place. A change here is saved at once."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.ui.kit.controls import column, fill, label
from mindloft.ui.kit.panels import Banner, card, page
from mindloft.ui.kit.tasks import Refresher, watch
from mindloft.ui.triggers.dialog import TriggerEditor
from mindloft.ui.triggers.listing import TriggerList

_PURPOSE = (
    "Have an agent act by itself: at a set time, when a file arrives, or when you say something. "
    "What it did appears in Today."
)


class TriggersPage(QWidget):
    def __init__(self, agents: Agents, editor: TriggerEditor) -> None:
        super().__init__()
        self._agents, self._editor = agents, editor
        self._banner, self._cards = Banner(), column(gap=2)
        self.setLayout(page("Triggers", _PURPOSE, self._banner, self._cards))
        self._refresh = Refresher(self._reload, self._banner.show_error)
        watch(self, agents.changed, self._refresh)
        self._refresh()

    async def _reload(self) -> None:
        fill(self._cards, map(self._card, await self._agents.all()))

    def _card(self, agent: Agent) -> QWidget:
        triggers = TriggerList(agent.triggers, self._editor, self._banner.show_error, confirms=True)
        triggers.changed.connect(partial(self._start_saving, agent.id, triggers))
        return card(column(label(agent.name, "strong"), triggers))

    def _start_saving(self, agent_id: str, listed: TriggerList) -> None:
        async def save() -> None:
            await self._agents.save(replace(await self._agents.find(agent_id), triggers=listed.triggers))

        self._banner.attempt(save())
