"""Everything that takes a turn at a desk, built together."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mindloft.agents.profiles import Agents
from mindloft.chats.history import Histories
from mindloft.core.thought import Demonstration
from mindloft.drives.goals import Goal
from mindloft.drives.matching import Matcher
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Scheduler
from mindloft.foundation.senses.senses import Senses
from mindloft.memory.documents.pastes import PasteSearch
from mindloft.memory.long_term import LongTerm
from mindloft.specialists.workshop import Workshop
from mindloft.store.database import Database
from mindloft.workspace.acting.reporting import Reporter
from mindloft.workspace.afterwards import Afterwards
from mindloft.workspace.desk import Desk
from mindloft.workspace.foresight import Foresight
from mindloft.workspace.gathering import Gatherer
from mindloft.workspace.idle import Idle
from mindloft.workspace.keeper import Keeper
from mindloft.workspace.proposals import Proposer
from mindloft.workspace.replying import Replier
from mindloft.workspace.routes.acting import Acting, Shortcut
from mindloft.workspace.routes.aloud import Aloud
from mindloft.workspace.routes.answering import Answering
from mindloft.workspace.routes.coaching import Coaching
from mindloft.workspace.routes.coding import Coding
from mindloft.workspace.routes.keeping import Keeping
from mindloft.workspace.routes.pasting import Pasting
from mindloft.workspace.routes.perceiving import Perceiving
from mindloft.workspace.routes.pursuing import Pursuing
from mindloft.workspace.routes.reacting import Reacting
from mindloft.workspace.routes.remembering import Remembering
from mindloft.workspace.routes.replaying import Replaying
from mindloft.workspace.routes.storing import Storing
from mindloft.workspace.routes.tabular import Tabular
from mindloft.workspace.routes.totals import Totals
from mindloft.workspace.routes.whole import WholeDocument
from mindloft.workspace.routing.router import Router
from mindloft.workspace.routing.sorting import Sorter
from mindloft.workspace.situation import Route
from mindloft.workspace.speaking import Speaker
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
    senses: Senses
    idle: Idle
    coach: Callable[[], "Coach"]
    on_goal_done: Callable[[Goal], Awaitable[None]]
    examples: Callable[[str, str], Awaitable[Demonstration]]


class Staff:
    def __init__(self, database: Database, desk: Desk, shared: Faculties, *, private: bool) -> None:
        self._desk = desk
        self.pursuing = Pursuing(
            desk.goals, desk.workflows, shared.workshop, shared.sorter, shared.scheduler, shared.on_goal_done
        )
        histories = Histories(database, desk.chats.changed)
        working_memory = WorkingMemory(histories, Summariser(shared.scheduler, histories))
        gatherer = Gatherer(shared.long_term, shared.keeper, shared.examples)
        answering = Answering(shared.long_term.search, Speaker(shared.scheduler, working_memory))
        aloud = Aloud(shared.workshop.toolbox, shared.workshop.permissions)
        routes, routing = self._routes(shared, gatherer, answering, aloud)
        afterwards = Afterwards(shared.idle, shared.scheduler, desk.chats, working_memory, shared.proposer)
        self.replier = Replier(routes, routing, aloud, afterwards, desk.messages, shared.workshop, desk.scene)
        self.foresight = Foresight(
            shared.agents, desk.chats, shared.pool, self.replier, gatherer, shared.sorter, answering, private
        )

    def _routes(
        self, shared: Faculties, gatherer: Gatherer, answering: Answering, aloud: Aloud
    ) -> tuple[list[Route], list[Route]]:
        """Every route in the order that they are tried, and those among them that only decide."""
        long_term, scheduler, speaker = shared.long_term, shared.scheduler, answering.speaker
        toolbox, permissions = shared.workshop.toolbox, shared.workshop.permissions
        reporter, remembering = Reporter(speaker), Remembering(long_term, shared.keeper)
        shortcut = Shortcut(toolbox, permissions, reporter, self._desk.helpers.call_in)
        reacting = Reacting(shared.matcher, shortcut, self.pursuing)
        replaying = Replaying(self._desk.workflows, scheduler, self.pursuing)
        router = Router(shared.sorter, long_term.search, scheduler)
        whole = WholeDocument(long_term.documents, scheduler, shared.pool)
        routes: list[Route] = [
            self.pursuing,
            reacting,
            replaying,
            Keeping(shared.workshop.installer),
            shortcut,
            aloud,
            remembering,
            gatherer,
            Perceiving(long_term, shared.senses, shared.pool, speaker),
            Tabular(long_term.tables, long_term.documents, scheduler, Totals(long_term.documents)),
            whole,
            router,
            Storing(remembering),
            Coaching(shared.coach, scheduler, shared.pool),
            Pasting(PasteSearch(shared.workshop.encoders), answering, whole),
            Acting(shared.sorter, scheduler, permissions, reporter),
            Coding(speaker, toolbox, permissions),
            answering,
        ]
        return routes, [reacting, replaying, shortcut, gatherer, router]
