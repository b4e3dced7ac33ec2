"""Builds the parts that answer a turn."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mindloft.agents.profiles import Agents
from mindloft.chats.history import Histories
from mindloft.core.thought import Demonstration
from mindloft.desk.desk import Desk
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
from mindloft.workspace.answers.about_user import AboutUser
from mindloft.workspace.answers.aloud import Aloud
from mindloft.workspace.answers.chess import Coaching
from mindloft.workspace.answers.documents import Answering
from mindloft.workspace.answers.figuring import Figuring
from mindloft.workspace.answers.media import Perceiving
from mindloft.workspace.answers.passages import Passages
from mindloft.workspace.answers.pastes import Pasting
from mindloft.workspace.answers.reports import Reporter
from mindloft.workspace.answers.research import Research
from mindloft.workspace.answers.rewording import Rewording
from mindloft.workspace.answers.script_tools import Keeping
from mindloft.workspace.answers.sifting import Sifting
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.answers.whole_documents import WholeDocument
from mindloft.workspace.answers.writing import Writing
from mindloft.workspace.background import Background
from mindloft.workspace.plans.goals import Pursuing
from mindloft.workspace.proposals import Proposer
from mindloft.workspace.responder import Responder
from mindloft.workspace.routing.consent import Consent
from mindloft.workspace.routing.drives import Drives
from mindloft.workspace.routing.intents import Classifier
from mindloft.workspace.routing.offers import Offers
from mindloft.workspace.routing.router import Router
from mindloft.workspace.routing.shortcuts import Shortcuts
from mindloft.workspace.verify.citations import Checker
from mindloft.workspace.working_memory.builder import WorkingMemory
from mindloft.workspace.working_memory.drafts import DraftReader
from mindloft.workspace.working_memory.recall import Recaller
from mindloft.workspace.working_memory.skills import SkillChooser
from mindloft.workspace.working_memory.state import State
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
    desk: Desk
    classifier: Classifier
    state: State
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
        long_term, scheduler, workshop = shared.long_term, shared.scheduler, shared.workshop
        toolbox, permissions = workshop.toolbox, workshop.permissions
        histories = Histories(database, workspace.chats.changed)
        working_memory = WorkingMemory(histories, Summariser(scheduler, histories))
        speaker = Speaker(scheduler, working_memory)
        answering = Answering(
            Passages(long_term.search, Rewording(scheduler)),
            Checker(workshop.encoders),
            speaker,
            Sifting(scheduler),
        )
        tables = Figuring(long_term, scheduler)
        whole = WholeDocument(long_term.documents, scheduler, shared.pool)
        aloud = Aloud(toolbox, permissions)
        skills = SkillChooser(workshop.encoders, scheduler)
        recaller = Recaller(long_term, shared.indexer, skills, shared.examples)
        self.consent = Consent(shared.classifier)
        self.pursuing = Pursuing(
            workspace.goals,
            workspace.workflows,
            workshop,
            shared.desk,
            scheduler,
            shared.on_goal_done,
            consent=self.consent,
        )
        self.responder = Responder(
            pursuing=self.pursuing,
            drives=Drives(shared.matcher),
            shortcuts=Shortcuts(toolbox, permissions, shared.classifier, workspace.helpers.call_in),
            recaller=recaller,
            router=Router(
                shared.classifier,
                Offers(toolbox, workshop.finder),
                shared.state,
                speaker,
                shared.pool,
                shared.desk,
            ),
            readers=(
                Keeping(workshop.installer).take,
                aloud.take,
                Perceiving(long_term, shared.senses, shared.pool, speaker, answering.checker).take,
                Coaching(shared.coach, scheduler, shared.pool).take,
                Pasting(PasteSearch(workshop.encoders), answering, whole, shared.classifier).take,
                AboutUser(long_term.memories).take,
            ),
            reporter=lambda situation: Reporter(
                Research(situation, tables, answering.passages), answering, whole
            ),
            writing=Writing(speaker, recaller, shared.pool),
            aloud=aloud,
            background=Background(shared.idle, scheduler, workspace.chats, working_memory, shared.proposer),
            messages=workspace.messages,
            workshop=workshop,
            scene=workspace.scene,
        )
        self.draft_reader = DraftReader(
            workspace.stream, workspace.chats, shared.pool, self.responder, answering, private
        )
