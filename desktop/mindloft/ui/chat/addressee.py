"""Who a pane's next message goes to, and in which project: the open chat's, or those picked for a new one."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.chats.projects import Project, Projects
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.kit.tasks import Refresher, ShowError, watch
from mindloft.workspace.request import TurnRequest


async def _as_it_is(request: TurnRequest) -> TurnRequest:
    return request


class Addressee(QObject):
    changed = Signal()

    def __init__(
        self, agents: Agents, projects: Projects, conversation: Conversation, show_error: ShowError
    ) -> None:
        super().__init__(conversation)
        self.agents = agents
        self.agent: Agent | None = None
        self.project: Project | None = None
        self.everyone: list[Agent] = []
        self.prepare: Callable[[TurnRequest], Awaitable[TurnRequest]] = _as_it_is
        """The last step before a message is sent."""
        self._projects = projects
        self._conversation = conversation
        self._picked: str | None = None
        self._project_id: str | None = None
        self._draft: Agent | None = None
        self._refresh = Refresher(self._reload, show_error)
        conversation.changed.connect(lambda: self._refresh())
        watch(self, agents.changed, self._refresh)

    def pick(self, agent_id: str) -> None:
        """A chat keeps its agent, so this starts a new one."""
        self._picked = agent_id
        self._conversation.open(None)

    def enter(self, project_id: str | None) -> None:
        """For the next new chat."""
        self._project_id = project_id

    def try_out(self, draft: Agent) -> None:
        self._draft = self.agent = draft
        self.changed.emit()

    def address(self, request: TurnRequest) -> TurnRequest:
        if self._conversation.chat_id:
            return replace(request, draft=self._draft)
        return replace(request, draft=self._draft, agent=self._picked, project_id=self._project_id)

    async def _reload(self) -> None:
        everyone, projects = await self.agents.all(), await self._projects.all()
        if (chat := self._conversation.chat) and chat.id == self._conversation.chat_id:
            self._picked, self._project_id = chat.agent_id, chat.project_id
        found = next((agent for agent in everyone if agent.id == self._picked), everyone[0])
        project = next((project for project in projects if project.id == self._project_id), None)
        self._picked, self._project_id, self.everyone = found.id, project.id if project else None, everyone
        if (self._draft or found, project) != (self.agent, self.project):
            self.agent, self.project = self._draft or found, project
            self.changed.emit()
