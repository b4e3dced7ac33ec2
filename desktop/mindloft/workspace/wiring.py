"""Builds the parts that answer a turn."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mindloft.agents.profiles import Agents
from mindloft.chats.history import Histories
from mindloft.core.thought import Demonstration
from mindloft.drives.goals import Goal
from mindloft.drives.matching import Matcher
from mindloft.foundation.idle import Idle
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Scheduler
from mindloft.foundation.senses.senses import Senses
from mindloft.memory.documents.pastes import PasteSearch
from mindloft.memory.indexer import Indexer
from mindloft.memory.long_term import LongTerm
from mindloft.specialists.workshop import Workshop
from mindloft.store.database import Database
from mindloft.workspace.acting.reporting import Reporter
from mindloft.workspace.answers.chess import Coaching
from mindloft.workspace.answers.documents import Answering
from mindloft.workspace.answers.media import Perceiving
from mindloft.workspace.answers.pastes import Pasting
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.answers.whole_documents import WholeDocument
from mindloft.workspace.background import Background
from mindloft.workspace.plans.goals import Pursuing
from mindloft.workspace.policies.coding import Coding
from mindloft.workspace.proposals import Proposer
from mindloft.workspace.replying import Replier
from mindloft.workspace.routes.acting import Acting, Shortcut
from mindloft.workspace.routes.aloud import Aloud
from mindloft.workspace.routes.keeping import Keeping
from mindloft.workspace.routes.reacting import Reacting
from mindloft.workspace.routes.remembering import Remembering
from mindloft.workspace.routes.replaying import Replaying
from mindloft.workspace.routes.resuming import Resuming
from mindloft.workspace.routes.storing import Storing
from mindloft.workspace.routes.tabular import Tabular
from mindloft.workspace.routes.totals import Totals
from mindloft.workspace.routing.router import Router
from mindloft.workspace.routing.sorting import Sorter
from mindloft.workspace.situation import Route
from mindloft.workspace.working_memory.builder import WorkingMemory
from mindloft.workspace.working_memory.drafts import DraftReader
from mindloft.workspace.working_memory.recall import Recaller
from mindloft.workspace.working_memory.summaries import Summariser
from mindloft.workspace.workspace import Workspace

if TYPE_CHECKING:
    from mindloft.coach.coach import Coach


@dataclass(frozen=True)
class SharedParts:
    """What the ordinary and the incognito workspaces share."""

    agents: Agents
    pool: Pool
    scheduler: Scheduler
    long_term: LongTerm
    workshop: Workshop
    sorter: Sorter
    matcher: Matcher
    proposer: Proposer
    indexer: Indexer
    senses: Senses
    idle: Idle
    coach: Callable[[], "Coach"]
    on_goal_done: Callable[[Goal], Awaitable[None]]
    examples: Callable[[str, str], Awaitable[Demonstration]]


class Wiring:
    def __init__(
        self, database: Database, workspace: Workspace, shared: SharedParts, *, private: bool
    ) -> None:
        self._workspace = workspace
        self.pursuing = Pursuing(
            workspace.goals,
            workspace.workflows,
            shared.workshop,
            shared.scheduler,
            shared.on_goal_done,
        )
        histories = Histories(database, workspace.chats.changed)
        working_memory = WorkingMemory(histories, Summariser(shared.scheduler, histories))
        recaller = Recaller(shared.long_term, shared.indexer, shared.examples)
        answering = Answering(shared.long_term.search, Speaker(shared.scheduler, working_memory))
        aloud = Aloud(shared.workshop.toolbox, shared.workshop.permissions)
        routes, routing = self._routes(shared, recaller, answering, aloud)
        background = Background(
            shared.idle, shared.scheduler, workspace.chats, working_memory, shared.proposer
        )
        self.replier = Replier(
            routes, routing, aloud, background, workspace.messages, shared.workshop, workspace.scene
        )
        self.draft_reader = DraftReader(
            shared.agents,
            workspace.chats,
            shared.pool,
            self.replier,
            recaller,
            shared.sorter,
            answering,
            private,
        )

    def _routes(
        self, shared: SharedParts, recaller: Recaller, answering: Answering, aloud: Aloud
    ) -> tuple[list[Route], list[Route]]:
        """Every route in the order that they are tried, and those among them that only decide."""
        long_term, scheduler, speaker = shared.long_term, shared.scheduler, answering.speaker
        toolbox, permissions = shared.workshop.toolbox, shared.workshop.permissions
        reporter, remembering = Reporter(speaker), Remembering(long_term, shared.indexer)
        shortcut = Shortcut(toolbox, permissions, reporter, self._workspace.helpers.call_in)
        reacting = Reacting(shared.matcher, shortcut, self.pursuing)
        replaying = Replaying(self.pursuing)
        router = Router(shared.sorter, long_term.search, scheduler)
        whole = WholeDocument(long_term.documents, scheduler, shared.pool)
        routes: list[Route] = [
            Resuming(self._workspace.stream, shared.workshop, reporter),
            self.pursuing,
            reacting,
            replaying,
            Keeping(shared.workshop.installer),
            shortcut,
            aloud,
            remembering,
            recaller,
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
        return routes, [reacting, replaying, shortcut, recaller, router]
