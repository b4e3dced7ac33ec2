"""The parts that deal with tools, built together."""

from collections.abc import Sequence
from pathlib import Path

from mindloft.agents.agent import Agent
from mindloft.core.errors import MindloftError
from mindloft.core.events import Emit, ignore
from mindloft.core.tools import RunContext
from mindloft.foundation.encoders.encoders import DEFAULT_EMBEDDER, Encoders
from mindloft.memory.long_term import LongTerm
from mindloft.specialists.added.connecting import Connector
from mindloft.specialists.added.mcp_servers import McpServers
from mindloft.specialists.builtin import calculating, dates, lines, rows
from mindloft.specialists.builtin.cloning import Cloning
from mindloft.specialists.builtin.file_changes import FileChanges
from mindloft.specialists.builtin.knowledge import Knowledge
from mindloft.specialists.builtin.places import Places
from mindloft.specialists.builtin.reading_files import FileReading
from mindloft.specialists.builtin.sorting_files import FileSorting
from mindloft.specialists.builtin.todos import Todos
from mindloft.specialists.builtin.web import Web
from mindloft.specialists.builtin.writing_files import FileWriting
from mindloft.specialists.finder import Finder
from mindloft.specialists.installing import Installer
from mindloft.specialists.permissions import Permissions, real_folder
from mindloft.specialists.sandbox.python import Sandbox
from mindloft.specialists.toolbox import Toolbox
from mindloft.store.database import Database
from mindloft.store.secrets import Secrets
from mindloft.store.settings import Settings


class Workshop:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        secrets: Secrets,
        encoders: Encoders,
        long_term: LongTerm,
    ) -> None:
        self.places = places = Places(database.path.parent)
        self.changes = FileChanges(database)
        self.todos = Todos(database)
        self.encoders = encoders
        self.sandbox = Sandbox()
        self._mcp = McpServers()
        built_in = [
            *calculating.TOOLS,
            *dates.TOOLS,
            *FileReading(places).tools(),
            *FileWriting(places, self.changes).tools(),
            *FileSorting(places, self.changes).tools(),
            *lines.TOOLS,
            *rows.TOOLS,
            Cloning(places).tool(),
            *self.todos.tools(),
            *Knowledge(long_term).tools(),
            *Web(settings).tools(),
            self.sandbox.tool(),
        ]
        connector = Connector(secrets, self.sandbox, self._mcp)
        self.toolbox = Toolbox(database, built_in, connector)
        self.installer = Installer(self.toolbox, connector)
        self.permissions = Permissions(database)
        self.finder = Finder(database, encoders)

    async def context(
        self,
        agent: Agent,
        chat_id: str | None = None,
        *,
        private: bool = False,
        folders: Sequence[Path] = (),
        emit: Emit = ignore,
    ) -> RunContext:
        """``folders`` are granted for this once, and come before the agent's own."""
        granted = [*map(real_folder, folders), *await self.permissions.folders(agent.id)]
        return RunContext(
            agent.id, chat_id, private, tuple(dict.fromkeys(granted)), emit, frozenset(agent.tools_off)
        )

    async def prepare_search(self, emit: Emit) -> list[str]:
        """Fetch the embedders that find tools and route messages. Returns a warning if that fails."""
        try:
            if not self.encoders.ready:
                await self.encoders.provide(DEFAULT_EMBEDDER, emit)
            await self.encoders.provide_multilingual(emit)
        except MindloftError as error:
            return [f"For now, messages are matched to tools by their words alone. {error}"]
        return []

    async def close(self) -> None:
        await self._mcp.close()
