"""Keeps the inspector on the running turn, the last reply, or the reply that the user picked."""

from PySide6.QtCore import QObject

from mindloft.agents.profiles import Agents
from mindloft.chats.messages import Messages
from mindloft.chats.traces import Traces
from mindloft.core.trace import Trace
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.inspector.panel import Inspector
from mindloft.ui.kit.tasks import Refresher, ShowError


class Follower(QObject):
    def __init__(
        self,
        inspector: Inspector,
        conversation: Conversation,
        agents: Agents,
        messages: Messages,
        traces: Traces,
        show_error: ShowError,
    ) -> None:
        super().__init__(inspector)
        self._inspector = inspector
        self._conversation = conversation
        self._agents = agents
        self._messages = messages
        self._traces = traces
        self._agent_name = ""
        self._trace: Trace | None = None
        self._picked: str | None = None
        self._last_id: str | None = None
        self._refresh = Refresher(self._reload, show_error)
        conversation.changed.connect(self._follow_branch)
        conversation.progressed.connect(self._show_turn)
        conversation.intents.inspect.connect(self._pick)

    def _pick(self, message_id: str) -> None:
        self._picked = message_id
        self._inspector.show_tab("Steps")
        self._refresh()

    def _follow_branch(self) -> None:
        last = self._conversation.last
        last_id = last.id if last and last.role == "assistant" else None
        if last_id != self._last_id:
            self._picked, self._last_id = None, last_id
        self._refresh()

    def _show_turn(self) -> bool:
        turn = self._conversation.turn
        if not turn or self._picked:
            return False
        self._inspector.present(self._agent_name, turn.reply, turn.trace, turn.progress)
        return True

    async def _reload(self) -> None:
        message_id = self._picked or self._last_id
        trace = await self._traces.load(message_id) if message_id else None
        reply = await self._messages.get(message_id) if message_id else None
        names = {each.id: each.name for each in await self._agents.all()}
        self._agent_name = names.get(reply.agent_id if reply else "", "The agent")
        if not self._show_turn():
            if self._trace and trace != self._trace:  # Forgetting can change a finished trace.
                self._inspector.present("", None, None)
            self._trace = trace
            self._inspector.present(self._agent_name, reply, trace)
