"""A desk: chats, and everything that takes a turn in them, built together."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mindloft.agents.profiles import Agents
from mindloft.chats.chats import Chats
from mindloft.chats.history import Histories
from mindloft.chats.messages import Messages
from mindloft.chats.traces import Traces
from mindloft.drives.goal_store import Goals, Workflows
from mindloft.drives.goals import Goal
from mindloft.drives.matching import Matcher
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Scheduler
from mindloft.memory.long_term import LongTerm
from mindloft.specialists.workshop import Workshop
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.workspace.acting.reporting import Reporter
from mindloft.workspace.afterwards import Afterwards
from mindloft.workspace.gathering import Gatherer
from mindloft.workspace.helpers import Helpers
from mindloft.workspace.idle import Idle
from mindloft.workspace.keeper import Keeper
from mindloft.workspace.proposals import Proposer
from mindloft.workspace.replying import Replier
from mindloft.workspace.routes.acting import Acting, Shortcut
from mindloft.workspace.routes.answering import Answering
from mindloft.workspace.routes.coaching import Coaching
from mindloft.workspace.routes.coding import Coding
from mindloft.workspace.routes.pursuing import Pursuing
from mindloft.workspace.routes.reacting import Reacting
from mindloft.workspace.routes.remembering import Remembering
from mindloft.workspace.routes.storing import Storing
from mindloft.workspace.routes.tabular import Tabular
from mindloft.workspace.routes.totals import Totals
from mindloft.workspace.routes.whole import WholeDocument
from mindloft.workspace.routing.router import Router
from mindloft.workspace.routing.sorting import Sorter
from mindloft.workspace.scene import Scene
from mindloft.workspace.situation import Route
from mindloft.workspace.speaking import Speaker
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.summaries import Summariser
from mindloft.workspace.working_memory import WorkingMemory

if TYPE_CHECKING:
    from mindloft.coach.coach import Coach


@dataclass(frozen=True)
class Faculties:
    """What all desks share."""

    agents: Agents
    pool: Pool
    scheduler: Scheduler
    long_term: LongTerm
    workshop: Workshop
    sorter: Sorter
    matcher: Matcher
    proposer: Proposer
    keeper: Keeper
    idle: Idle
    erasure: Erasure
    coach: Callable[[], "Coach"]
    on_goal_done: Callable[[Goal], Awaitable[None]]


class Desk:
    """An incognito desk is given a database that is only in memory."""

    def __init__(self, database: Database, shared: Faculties, *, private: bool) -> None:
        self.chats = Chats(database, shared.erasure)
        self.messages = Messages(database, self.chats.changed)
        self.traces = Traces(database)
        self.scene = Scene()
        self.goals = Goals(database)
        self.workflows = Workflows(database)
        self.pursuing = Pursuing(
            self.goals, self.workflows, shared.workshop, shared.sorter, shared.scheduler, shared.on_goal_done
        )
        histories = Histories(database, self.chats.changed)
        working_memory = WorkingMemory(histories, Summariser(shared.scheduler, histories))
        routes, routing = self._routes(shared, Speaker(shared.scheduler, working_memory))
        afterwards = Afterwards(shared.idle, shared.scheduler, self.chats, working_memory, shared.proposer)
        replier = Replier(routes, routing, afterwards, self.messages, shared.workshop, self.scene)
        self.stream = ThoughtStream(
            shared.agents,
            self.chats,
            self.messages,
            self.traces,
            replier,
            shared.pool,
            shared.idle,
            private=private,
        )
        self.helpers: Helpers = Helpers(database, shared.agents, self.chats, self.stream)

    async def stop_goal(self, chat_id: str) -> Goal:
        await self.stream.stop(chat_id)
        goal = await self.goals.latest(chat_id)
        assert goal
        await self.pursuing.stop(goal)
        return goal

    def _routes(self, shared: Faculties, speaker: Speaker) -> tuple[list[Route], list[Route]]:
        """Every route in the order that they are tried, and those among them that only decide."""
        long_term, scheduler = shared.long_term, shared.scheduler
        toolbox, permissions = shared.workshop.toolbox, shared.workshop.permissions
        reporter, remembering = Reporter(speaker), Remembering(long_term, shared.keeper)
        shortcut = Shortcut(toolbox, permissions, reporter, lambda situation: self.helpers.call_in(situation))
        reacting = Reacting(shared.matcher, shortcut, self.pursuing)
        gatherer = Gatherer(long_term, shared.keeper)
        router = Router(shared.sorter, long_term.search, scheduler)
        routes: list[Route] = [
            self.pursuing,
            reacting,
            shortcut,
            remembering,
            gatherer,
            Tabular(long_term.tables, long_term.documents, scheduler, Totals(long_term.documents)),
            WholeDocument(long_term.documents, scheduler, shared.pool),
            router,
            Storing(remembering),
            Coaching(shared.coach, scheduler, shared.pool),
            Acting(shared.sorter, scheduler, permissions, reporter),
            Coding(speaker, toolbox, permissions),
            Answering(long_term.search, speaker),
        ]
        return routes, [reacting, shortcut, gatherer, router]
