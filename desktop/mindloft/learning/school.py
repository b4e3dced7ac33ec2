"""The parts of learning, built together. Those that no turn needs are built on first use."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.core.events import Emit, ignore
from mindloft.drives.inbox import Inbox
from mindloft.drives.workflows import Workflows
from mindloft.foundation.idle import Idle
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.parts import Foundation
from mindloft.foundation.scheduler import Caller
from mindloft.learning.consent import REFLECTING
from mindloft.learning.examples import Examples
from mindloft.learning.lessons import Lessons
from mindloft.memory.long_term import LongTerm
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.store.settings import Settings

if TYPE_CHECKING:
    from mindloft.coach.coach import Coach
    from mindloft.learning.cognition.examiner import Examiner, OpenRoom
    from mindloft.learning.gathering import Recaller
    from mindloft.learning.reflecting import Reflector
    from mindloft.learning.trainer import Trainer
    from mindloft.learning.tutor import Tutor

QUIET_S = 120.0


@dataclass
class School:
    database: Database
    settings: Settings
    erasure: Erasure
    foundation: Foundation
    agents: Agents
    long_term: LongTerm
    workflows: Workflows
    idle: Idle
    inbox: Callable[[], Inbox]
    coach: Callable[[], "Coach"]
    open_room: "OpenRoom"
    _alarm: asyncio.TimerHandle | None = None

    @cached_property
    def examples(self) -> Examples:
        return Examples(self.database, self.erasure, self.foundation.encoders)

    @cached_property
    def lessons(self) -> Lessons:
        return Lessons(self.database, self.agents, self.examples)

    @cached_property
    def tutor(self) -> "Tutor":
        from mindloft.learning.tutor import Tutor

        return Tutor(self.examples, self.lessons, self.foundation.scheduler, self.foundation.encoders)

    @cached_property
    def trainer(self) -> "Trainer":
        from mindloft.learning.trainer import Trainer
        from mindloft.learning.trainings import Trainings

        return Trainer(Trainings(self.database, self.erasure), self.agents, self.foundation, self.idle)

    @cached_property
    def recaller(self) -> "Recaller":
        from mindloft.learning.gathering import Recaller

        sources = (self.examples, self.workflows, self.long_term.documents)
        return Recaller(
            self.database, self.trainer.trainings, *sources, self.foundation.scheduler, self.coach
        )

    @cached_property
    def reflector(self) -> "Reflector":
        from mindloft.learning.reflecting import Reflector
        from mindloft.learning.reflections import Reflections

        memories, foundation = self.long_term.memories, self.foundation
        reflections = Reflections(self.database, memories, self.inbox())
        return Reflector(reflections, memories, self.settings, foundation.scheduler, foundation.encoders)

    @cached_property
    def examiner(self) -> "Examiner":
        from mindloft.learning.cognition.examiner import Examiner
        from mindloft.learning.cognition.exams import Exams

        return Examiner(Exams(self.database), self.foundation, self.coach, self.open_room)

    def caller(self, agent: Agent, emit: Emit) -> Caller:
        """With the agent's own model. No snapshot is kept of what it reads."""
        pool = self.foundation.pool
        model = pool.get(agent.model) or pool.chat_model
        return Caller(agent.id, self.settings.get(REPLY_OPTIONS), emit, model, private=True)

    def reflect_later(self, agent_id: str) -> None:
        """Start the wait anew after which the agent that spoke last reflects."""

        async def reflect() -> None:
            agent = await self.agents.find(agent_id)
            if self.reflector.seconds_left and agent.remembering != "never":
                await self.reflector.reflect(agent, self.caller(agent, ignore))

        self.rest()
        if self.idle.enabled and self.settings.get(REFLECTING).allowed:
            self._alarm = asyncio.get_running_loop().call_later(
                QUIET_S, self.idle.add, "", "reflection", reflect
            )

    def rest(self) -> None:
        if self._alarm:
            self._alarm.cancel()
