"""A desk: chats, and the stream of their turns. Its staff is built on first use."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from mindloft.agents.profiles import Agents
from mindloft.chats.chats import Chats
from mindloft.chats.messages import Messages
from mindloft.chats.traces import Traces
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import Goal
from mindloft.drives.workflows import Workflows
from mindloft.foundation.pool import Pool
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.workspace.forethought import Forethought
from mindloft.workspace.idle import Idle
from mindloft.workspace.scene import Scene
from mindloft.workspace.stream import ThoughtStream

if TYPE_CHECKING:
    from mindloft.workspace.helpers import Helpers
    from mindloft.workspace.staff import Staff


class Desk:
    """An incognito desk is given a database that is only in memory."""

    def __init__(
        self,
        database: Database,
        erasure: Erasure,
        agents: Agents,
        pool: Pool,
        idle: Idle,
        hire: Callable[["Desk"], "Staff"],
        *,
        private: bool,
    ) -> None:
        self._database = database
        self._agents = agents
        self._hire = hire
        self.chats = Chats(database, erasure)
        self.messages = Messages(database, self.chats.changed)
        self.traces = Traces(database)
        self.scene = Scene()
        self.goals = Goals(database)
        self.workflows = Workflows(database)
        self.stream = ThoughtStream(
            agents,
            self.chats,
            self.messages,
            self.traces,
            lambda situation: self.staff.replier.reply(situation),
            pool,
            idle,
            private=private,
        )
        self.forethought = Forethought(
            lambda draft, state: self.staff.foresight.read(draft, state), self.stream, idle
        )

    @cached_property
    def staff(self) -> "Staff":
        return self._hire(self)

    @cached_property
    def helpers(self) -> "Helpers":
        from mindloft.workspace.helpers import Helpers

        return Helpers(self._database, self._agents, self.chats, self.stream)

    async def stop_goal(self, chat_id: str) -> Goal:
        await self.stream.stop(chat_id)
        goal = await self.goals.latest(chat_id)
        assert goal
        await self.staff.pursuing.stop(goal)
        return goal
