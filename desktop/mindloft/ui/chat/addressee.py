"""Who a pane's next message goes to: the open chat's agent, the one picked for a new chat, or a draft."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.kit.tasks import Refresher, ShowError, watch
from mindloft.workspace.request import TurnRequest


class Addressee(QObject):
    changed = Signal()

    def __init__(self, agents: Agents, conversation: Conversation, show_error: ShowError) -> None:
        super().__init__(conversation)
        self.agents = agents
        self.agent: Agent | None = None
        self.everyone: list[Agent] = []
        self._conversation = conversation
        self._picked: str | None = None
        self._draft: Agent | None = None
        self._refresh = Refresher(self._reload, show_error)
        conversation.changed.connect(lambda: self._refresh())
        watch(self, agents.changed, self._refresh)

    def pick(self, agent_id: str) -> None:
        """A chat keeps its agent, so this starts a new one."""
        self._picked = agent_id
        self._conversation.open(None)

    def try_out(self, draft: Agent) -> None:
        self._draft = self.agent = draft
        self.changed.emit()

    def address(self, turn_request: TurnRequest) -> TurnRequest:
        return replace(
            turn_request, draft=self._draft, agent=None if self._conversation.chat_id else self._picked
        )

    async def _reload(self) -> None:
        everyone = await self.agents.all()
        if chat := self._conversation.chat:
            self._picked = chat.agent_id
        found = next((each for each in everyone if each.id == self._picked), everyone[0])
        self._picked, self.everyone = found.id, everyone
        if (agent := self._draft or found) != self.agent:
            self.agent = agent
            self.changed.emit()
