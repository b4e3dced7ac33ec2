"""The Central Workspace: chats, and the stream of their turns. What answers them is built on first use."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from mindloft.agents.profiles import Agents
from mindloft.chats.chats import Chats
from mindloft.chats.messages import Messages
from mindloft.chats.projects import Projects
from mindloft.chats.traces import Traces
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import Goal
from mindloft.drives.workflows import Workflows
from mindloft.foundation.idle import Idle
from mindloft.foundation.pool import Pool
from mindloft.store.database import Database
from mindloft.store.drafts import Drafts
from mindloft.store.erasure import Erasure
from mindloft.workspace.prefetch import Prefetcher
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.working_memory.scene import Scene

if TYPE_CHECKING:
    from mindloft.workspace.helpers import Helpers
    from mindloft.workspace.situation import Situation
    from mindloft.workspace.wiring import Wiring


class Workspace:
    """An incognito workspace is given a database that is only in memory."""

    def __init__(
        self,
        database: Database,
        erasure: Erasure,
        agents: Agents,
        pool: Pool,
        idle: Idle,
        hire: Callable[["Workspace"], "Wiring"],
        *,
        private: bool,
    ) -> None:
        self._database = database
        self._agents = agents
        self._hire = hire
        self.chats = Chats(database, erasure)
        self.projects = Projects(database, self.chats.changed)
        self.drafts = Drafts(database)
        self.messages = Messages(database, self.chats.changed)
        self.traces = Traces(database)
        self.scene = Scene()
        self.goals = Goals(database)
        self.workflows = Workflows(database)
        self.stream = ThoughtStream(
            agents,
            self.chats,
            self.projects,
            self.messages,
            self.traces,
            self._reply,
            pool,
            idle,
            lambda text: self.wiring.consent(text),
            private=private,
        )
        self.prefetcher = Prefetcher(
            lambda draft, state: self.wiring.draft_reader.read(draft, state), self.stream, idle
        )

    @cached_property
    def wiring(self) -> "Wiring":
        return self._hire(self)

    @cached_property
    def helpers(self) -> "Helpers":
        from mindloft.workspace.helpers import Helpers

        return Helpers(self._database, self._agents, self.chats, self.stream)

    async def _reply(self, situation: "Situation") -> None:
        await self.wiring.responder.reply(situation)

    async def stop_goal(self, chat_id: str) -> Goal:
        await self.stream.stop(chat_id)
        goal = await self.goals.latest(chat_id)
        assert goal
        await self.wiring.pursuing.stop(goal)
        return goal
