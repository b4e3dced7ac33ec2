"""Builds the parts and wires them together.

A front end holds a Mind, and hands its parts to those who need them.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mindloft.agents.profiles import Agents
from mindloft.chats.chats import Chats
from mindloft.chats.history import Histories
from mindloft.chats.messages import Messages
from mindloft.chats.search import ChatSearch
from mindloft.chats.traces import Traces
from mindloft.chats.transfer.exporting import Exporter
from mindloft.chats.transfer.importing import Importer
from mindloft.core.events import Emit
from mindloft.core.folders import Folders
from mindloft.foundation import hardware
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.library import Library
from mindloft.foundation.llama.snapshots import Snapshots
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.pool import Pool
from mindloft.foundation.residents import Residents
from mindloft.foundation.scheduler import Caller, Scheduler
from mindloft.foundation.specs import ModelSpec
from mindloft.foundation.speed import measure_speed
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.store.secrets import Secrets
from mindloft.store.settings import Settings
from mindloft.workspace.afterwards import Afterwards
from mindloft.workspace.idle import Idle
from mindloft.workspace.replying import Replier
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.summaries import Summariser
from mindloft.workspace.working_memory import WorkingMemory


class Mind:
    def __init__(self, folders: Folders, database: Database, settings: Settings, budget: int) -> None:
        self.folders = folders
        self.settings = settings
        self.erasure = Erasure(database)
        secrets = Secrets()

        self.pool = Pool(database, settings, folders.models, budget)
        self.downloads = Downloads()
        self.residents = Residents(Snapshots(folders.snapshots), budget)
        self.library = Library(self.pool, self.downloads, self.residents, secrets)
        self.scheduler = Scheduler(self.pool, self.residents, self.downloads, secrets)

        self.agents = Agents(database)
        self.chats = Chats(database, self.erasure)
        self.messages = Messages(database, self.chats.changed)
        self.traces = Traces(database)
        self.search = ChatSearch(database)
        self.exporter = Exporter(database)
        self.importer = Importer(database, self.chats.changed)

        histories = Histories(database, self.chats.changed)
        working_memory = WorkingMemory(histories, Summariser(self.scheduler, histories))
        self.idle = Idle()
        afterwards = Afterwards(self.idle, self.scheduler, self.chats, working_memory)
        replier = Replier(self.pool, self.scheduler, working_memory, afterwards)
        self.stream = ThoughtStream(self.agents, self.chats, self.messages, self.traces, replier, self.idle)

    async def delete_chat(self, chat_id: str) -> None:
        """Stop whatever is using a chat, then erase it from every file of ours."""
        await self.stream.stop(chat_id)
        await self.idle.drop(chat_id)
        await self.residents.forget(chat_id)
        await self.chats.erase(chat_id)

    async def measure(self, model: ModelSpec, emit: Emit) -> tuple[float, float]:
        """Measure, and remember, the tokens a second that a model reads and writes here."""
        with self.idle.paused():
            speed = await measure_speed(
                self.scheduler, model, Caller("", self.settings.get(REPLY_OPTIONS), emit)
            )
        await self.pool.record_speed(model, speed)
        return speed


@asynccontextmanager
async def open_mind(folders: Folders, budget: int | None = None) -> AsyncIterator[Mind]:
    """The caller must own the data folder. On leaving, turns are stopped and saved, and workers ended."""
    database = await Database.open(folders.database)
    try:
        mind = Mind(folders, database, await Settings.load(database), budget or hardware.memory_budget())
        await mind.pool.load()
        await mind.messages.mark_abandoned()
        await mind.erasure.finish()
        try:
            yield mind
        finally:
            await mind.stream.stop(None)
            await mind.idle.drop(None)
            await mind.downloads.close()
            await mind.residents.unload()
    finally:
        await database.close()
