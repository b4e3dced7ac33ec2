"""Builds the parts and wires them together.

A front end holds a Mind, and hands its parts to those who need them. What the first screen can do
without is imported and built on first use.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.chats.records import Chat
from mindloft.chats.search import ChatSearch
from mindloft.core.errors import MindloftError
from mindloft.core.events import Emit, ignore
from mindloft.core.folders import Folders, make_private_folder
from mindloft.core.text import literal
from mindloft.drives.goals import Goal
from mindloft.foundation import hardware
from mindloft.foundation.idle import Idle
from mindloft.foundation.network import guarded
from mindloft.foundation.options import REPLY_OPTIONS, Task
from mindloft.foundation.parts import Foundation
from mindloft.foundation.scheduler import Caller
from mindloft.foundation.specs import LocalModel, ModelSpec
from mindloft.foundation.speed import measure_speed
from mindloft.memory.memories import Memories
from mindloft.specialists.builtin.file_changes import FileChanges
from mindloft.specialists.stored_keys import move_stored_keys
from mindloft.store.backups import Backups
from mindloft.store.connections import OFFLINE, Connections
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.store.leftovers import clear_leftovers
from mindloft.store.settings import Settings
from mindloft.workspace.workspace import Workspace

if TYPE_CHECKING:
    from mindloft.calendars.diary import Diary
    from mindloft.chats.transfer.exporting import Exporter
    from mindloft.chats.transfer.importing import Importer
    from mindloft.coach.coach import Coach
    from mindloft.desk.desk import Desk
    from mindloft.drives.driver import Driver
    from mindloft.drives.matching import Matcher
    from mindloft.foundation.library import Library
    from mindloft.initiative.initiative import Initiative
    from mindloft.learning.cognition.examiner import Room
    from mindloft.learning.school import School
    from mindloft.memory.forgetting import Forgetting, Order, Outcome
    from mindloft.memory.indexer import Indexer
    from mindloft.memory.long_term import LongTerm
    from mindloft.specialists.workshop import Workshop
    from mindloft.store.holders import Eraser
    from mindloft.studio.projects import ProjectContents
    from mindloft.studio.studio import Studio
    from mindloft.teams.director import Director
    from mindloft.times.reader import TimeReader
    from mindloft.upkeep.readiness import Readiness
    from mindloft.workspace.proposals import Proposer
    from mindloft.workspace.routing.intents import Classifier
    from mindloft.workspace.wiring import Wiring


_STORES = (
    "chats",
    "memory",
    "agents",
    "drives",
    "calendars",
    "initiative",
    "specialists",
    "learning",
    "teams",
    "coach",
    "workspace",
    "foundation",
    "store",
)


def erasers() -> list["Eraser"]:
    """Each package that keeps tables has one. A test holds them to the schema."""
    return [import_module(f"mindloft.{package}.eraser").ERASER for package in _STORES]


class Mind:
    def __init__(
        self, folders: Folders, database: Database, settings: Settings, foundation: Foundation
    ) -> None:
        self.folders = folders
        self._database = database
        self.settings = settings
        self.erasure = Erasure(database)
        self.erasure.purge_derived = self._purge_derived
        self.backups = Backups(database)
        self.connections = Connections(database)

        self.foundation, self.secrets = foundation, foundation.secrets
        self.pool, self.downloads = foundation.pool, foundation.downloads
        self.residents, self.scheduler = foundation.residents, foundation.scheduler
        self.encoders, self.senses = foundation.encoders, foundation.senses
        self.downloads.on_arrival = lambda target: self.library.on_download(target)

        self.agents = Agents(database, self.secrets)
        self.idle = Idle()
        self.memories = Memories(database)
        self.workspace = workspace = self._workspace(database, private=False)
        self.chats, self.messages = workspace.chats, workspace.messages
        self.traces, self.stream = workspace.traces, workspace.stream
        self.stream.changed.listen(lambda turn: self.school.reflect_later(turn.reply.agent_id))
        self.search = ChatSearch(database)

    @cached_property
    def exporter(self) -> "Exporter":
        from mindloft.chats.transfer.exporting import Exporter

        return Exporter(self._database)

    @cached_property
    def importer(self) -> "Importer":
        from mindloft.chats.transfer.importing import Importer

        return Importer(self._database, self.chats.changed)

    @cached_property
    def library(self) -> "Library":
        from mindloft.foundation.library import Library

        return Library(self.pool, self.downloads, self.residents, self.secrets)

    @cached_property
    def long_term(self) -> "LongTerm":
        from mindloft.memory.long_term import LongTerm

        return LongTerm(
            self._database,
            self.memories,
            self.settings,
            self.erasure,
            self.encoders,
            self.senses,
            self.folders,
        )

    @cached_property
    def forgetting(self) -> "Forgetting":
        from mindloft.memory.forgetting import Forgetting

        return Forgetting(self._database, self.erasure, erasers())

    @cached_property
    def indexer(self) -> "Indexer":
        from mindloft.memory.indexer import Indexer

        return Indexer(self.long_term, self.idle)

    @cached_property
    def matcher(self) -> "Matcher":
        from mindloft.drives.matching import Matcher

        return Matcher(self.encoders)

    @cached_property
    def proposer(self) -> "Proposer":
        from mindloft.workspace.proposals import Proposer

        return Proposer(self.memories, self.scheduler, self.classifier, self.encoders)

    @cached_property
    def workshop(self) -> "Workshop":
        from mindloft.registry import built_in_tools
        from mindloft.specialists.workshop import Workshop
        from mindloft.workspace.plans.workflow_tools import WorkflowTools

        shop = Workshop(self._database, self.secrets, self.encoders)
        shop.toolbox.built_in = built_in_tools(
            shop,
            self._desk_of(shop),
            self.workspace,
            self.agents,
            self.settings,
            self.senses,
            self.long_term,
            self.driver,
            self.diary,
            self.times,
            lambda: self.indexer.running,
            self.forget,
            lambda: self.director,
        )
        shop.toolbox.lenders.append(
            WorkflowTools(self.workspace.workflows, self.workspace.goals, self.stream).tools
        )
        self.workspace.workflows.changed.listen(shop.toolbox.changed.notify)
        return shop

    def _desk_of(self, shop: "Workshop") -> "Desk":
        from mindloft.desk.desk import Desk

        return Desk(
            shop.places, shop.changes, self.long_term.engine, self.scheduler, self.pool, self.settings
        )

    @cached_property
    def classifier(self) -> "Classifier":
        from mindloft.workspace.routing.intents import Classifier

        return Classifier(self.encoders, self.school.examples.corrections)

    @cached_property
    def driver(self) -> "Driver":
        from mindloft.drives.driver import Driver
        from mindloft.workspace.errands import Errands

        errands = Errands(self.stream, self.chats, self.settings)
        return Driver(
            self._database,
            self.agents,
            errands,
            lambda path: self.workshop.changes.author(path),
            lambda agent_id, start, end: self.diary.seen_by(agent_id, start, end),
        )

    @cached_property
    def times(self) -> "TimeReader":
        from mindloft.times.reader import TimeReader

        return TimeReader(self.scheduler, self.pool, self.settings)

    @cached_property
    def diary(self) -> "Diary":
        from mindloft.calendars.diary import Diary

        async def tell(title: str, text: str) -> None:
            await self.driver.firing.tell((await self.agents.find()).id, title, literal(text))

        return Diary(self._database, self.agents, self.secrets, self.erasure, tell)

    @cached_property
    def initiative(self) -> "Initiative":
        from mindloft.initiative.initiative import Initiative

        return Initiative(self._database, self.school, self.diary, self.workshop, self.driver.reminders)

    @cached_property
    def school(self) -> "School":
        from mindloft.learning.school import School

        return School(
            self._database,
            self.settings,
            self.erasure,
            self.foundation,
            self.agents,
            self.long_term,
            self.workspace.workflows,
            self.idle,
            lambda: self.driver.inbox,
            lambda: self.coach,
            self._empty_room,
        )

    @asynccontextmanager
    async def _empty_room(self) -> AsyncIterator["Room"]:
        """A throwaway data folder on the same models, in which a test neither sees nor touches the user's."""
        import tempfile

        from mindloft.learning.cognition.examiner import Room

        with tempfile.TemporaryDirectory(prefix="mindloft-") as home:
            folders = Folders(make_private_folder(Path(home, "home")), self.folders.models)
            database = await Database.open(folders.database)
            mind = Mind(folders, database, await Settings.load(database), self.foundation)
            mind.coach = self.coach
            try:
                yield Room(mind.agents, mind.long_term, mind.stream, Path(home))
            finally:
                await mind.stream.stop(None)
                for chat in await mind.chats.all():
                    await self.residents.forget(chat.id)
                await mind.indexer.stop()
                del mind.coach
                await mind.end_workers()
                await database.close()

    @cached_property
    def director(self) -> "Director":
        from mindloft.teams.director import Director
        from mindloft.teams.store import Teams

        parts = (self.workspace, self.agents, self.foundation, self.long_term)
        return Director(Teams(self._database), *parts, lambda: self.workshop, self.folders.world)

    @cached_property
    def studio(self) -> "Studio":
        from mindloft.studio.studio import Studio

        return Studio(self.agents, self.workshop.permissions, self.long_term, self.erasure, self.stream)

    @cached_property
    def project_contents(self) -> "ProjectContents":
        from mindloft.studio.projects import ProjectContents

        return ProjectContents(self.workspace.projects, self.long_term, self.erasure)

    @cached_property
    def readiness(self) -> "Readiness":
        from mindloft.teams.world.supplies import components
        from mindloft.upkeep.readiness import Readiness

        return Readiness(
            self.pool,
            self.library,
            self.agents,
            self.encoders,
            self.senses,
            self.long_term.index,
            lambda: self.coach,
            lambda: components(self.folders.world),
        )

    def _workspace(self, database: Database, *, private: bool) -> Workspace:
        def hire(workspace: Workspace) -> "Wiring":
            from mindloft.workspace.wiring import SharedParts, Wiring
            from mindloft.workspace.working_memory.state import State

            shared = SharedParts(
                self.agents,
                self.pool,
                self.scheduler,
                self.long_term,
                self.workshop,
                self._desk_of(self.workshop),
                self.classifier,
                State(self.driver.reminders, self.workshop.lists, self.diary.agenda, self.workshop.places),
                self.matcher,
                self.proposer,
                self.indexer,
                self.senses,
                self.idle,
                lambda: self.coach,
                self._goal_done,
                self.school.lessons.recall,
            )
            return Wiring(database, workspace, shared, private=private)

        return Workspace(database, self.erasure, self.agents, self.pool, self.idle, hire, private=private)

    @cached_property
    def coach(self) -> "Coach":
        from mindloft.coach.coach import Coach
        from mindloft.coach.talk.listening import Listener

        listener = Listener(self.encoders, self.scheduler, self.pool)
        return Coach(self._database, self.erasure, self.settings, self.folders.chess, listener)

    async def read_openings(self) -> None:
        """For idle time. It downloads no model."""
        from mindloft.workspace.openings import read_openings

        model = self.pool.candidates(Task.ACT, None)[0]
        if isinstance(model, LocalModel) and model.installed:
            caller = Caller("", self.settings.get(REPLY_OPTIONS), ignore, model)
            await self.times.prepare()
            is_guided = self.pool.abilities.of(model) == "guided"
            await read_openings(self.scheduler, caller, self.workshop, self.long_term, is_guided=is_guided)

    async def chess_coach(self) -> Agent:
        """The agent in whose voice the Chess page speaks."""
        agents = await self.agents.all()
        return next((each for each in agents if "chess" in each.name.casefold()), agents[0])

    @asynccontextmanager
    async def incognito(self) -> AsyncIterator[Workspace]:
        """A workspace whose chats can use memories and documents, but leave nothing on disk."""
        database = Database.in_memory()
        workspace = self._workspace(database, private=True)
        try:
            yield workspace
        finally:
            await workspace.prefetcher.stop()
            await workspace.stream.stop(None)
            await workspace.drafts.flush()
            for chat in await workspace.chats.all():
                await self.idle.drop(chat.id)
            await database.close()

    async def _goal_done(self, goal: Goal) -> None:
        if self.driver.clock.running:
            await self.driver.firing.happened("goal_finished", goal.chain)

    async def delete_chat(self, chat_id: str) -> None:
        """Stop whatever is using a chat, then erase it from every file of ours."""
        await self.workspace.prefetcher.stop()
        await self.stream.stop(chat_id)
        await self.idle.drop(chat_id)
        for each in (chat_id, *await self.chats.under(chat_id)):
            await self.residents.forget(each)
        await self.chats.erase(chat_id)

    async def forget(self, order: "Order", sparing: str | None = None) -> "Outcome":
        """A turn under way may have recalled the memory, and would write it back, so turns are stopped.

        ``sparing`` is the chat whose own turn is doing the forgetting.
        """
        await self.workspace.prefetcher.stop()
        await self.workspace.drafts.flush()
        others = [turn for turn in self.stream.turns if turn.reply.chat_id != sparing]
        for turn in others:
            turn.stop()
        for turn in others:
            await turn.wait()
        with self.idle.paused():
            await self.idle.drop(None)
            for training_id in (
                key.removeprefix("adapter:") for key in order.also if key.startswith("adapter:")
            ):
                await self.school.trainer.release(training_id)
            try:
                return await self.forgetting.carry_out(order)
            finally:
                self._announce_erasure()

    def _announce_erasure(self) -> None:
        self.memories.touch()
        for store in (self.chats, self.agents, self.workspace.workflows, self.long_term.tables):
            store.changed.notify(None)
        if "driver" in vars(self):
            self.driver.inbox.changed.notify(None)
            self.driver.timetable.changed.notify(None)

    async def remember_chat(self, chat: Chat) -> None:
        """Keep one chat's visible branch as episodes, whatever its agent's setting."""
        agent = await self.agents.find(chat.agent_id)
        for question, reply in pairwise(shown.message for shown in await self.messages.branch(chat.leaf_id)):
            if question.role == "user" and reply.text:
                await self.proposer.keep_episode(question, reply, agent, chat.project_id)

    def keep_time(self) -> None:
        """Fire triggers and sync calendars from now on, as the window and the server do."""
        self.driver.clock.start()
        self.diary.syncer.start()

    async def come_to_rest(self) -> None:
        """Stop and save every turn, and end all background work."""
        if "driver" in vars(self):
            await self.driver.clock.stop()
        if "diary" in vars(self):
            await self.diary.syncer.stop()
        if "initiative" in vars(self):
            self.initiative.rest()
        await self.workspace.prefetcher.stop()
        await self.stream.suspend()
        if "school" in vars(self):
            self.school.rest()
        await self.idle.drop(None)
        await self.indexer.stop()
        await self.downloads.close()

    async def end_workers(self) -> None:
        """All but the foundation's."""
        if "coach" in vars(self):
            await self.coach.engine.close()
        if "workshop" in vars(self):
            await self.workshop.close()
        await self.long_term.engine.close()
        await self.long_term.index.close()

    async def back_up_to(self, target: Path) -> None:
        from mindloft.store.archive import write_archive

        await write_archive(self._database, target)

    async def forbid_network(self, forbidden: bool) -> None:
        await self.settings.put(OFFLINE, forbidden)
        if forbidden:
            await self.downloads.close()
            await self.workshop.close()

    async def _purge_derived(self) -> None:
        self.workspace.scene.clear()
        await self.residents.forget(None)
        await self.long_term.index.purge()
        await self.long_term.row_files.sweep()
        await self.foundation.adapters.sweep()
        self.memories.touch()
        self.long_term.documents.changed.notify(None)

    async def measure(self, model: ModelSpec, emit: Emit) -> tuple[float, float]:
        """Measure, and remember, the tokens a second that a model reads and writes here."""
        with self.idle.paused():
            speed = await measure_speed(
                self.scheduler, model, Caller("", self.settings.get(REPLY_OPTIONS), emit)
            )
        await self.pool.record_speed(model, speed)
        return speed


@asynccontextmanager
async def open_mind(
    folders: Folders, budget: int | None = None, *, begun: Database | None = None
) -> AsyncIterator[Mind]:
    """The caller must own the data folder. On leaving, turns are stopped and saved, and workers ended."""
    database = await (begun.opened() if begun else Database.open(folders.database))
    try:
        clear_leftovers(folders)
        settings = await Settings.load(database)
        foundation = Foundation(folders, database, settings, budget or hardware.memory_budget())
        mind = Mind(folders, database, settings, foundation)
        await mind.pool.load()
        await mind.messages.mark_abandoned()
        await mind.workspace.goals.pause_abandoned()
        await FileChanges(database).recover()
        try:
            await mind.erasure.finish()
            await move_stored_keys(database, mind.secrets, mind.erasure)
            with guarded(mind.settings, mind.connections):
                try:
                    yield mind
                finally:
                    await mind.come_to_rest()
        finally:
            await mind.end_workers()
            await foundation.close()
            with suppress(MindloftError, OSError):  # Whatever the trouble is, the next write will report it.
                await mind.backups.make_if_due()
    finally:
        await database.close()
