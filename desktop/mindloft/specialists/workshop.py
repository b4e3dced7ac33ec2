"""The parts that deal with tools, built together."""

from collections.abc import Sequence
from pathlib import Path

from mindloft.agents.agent import Agent
from mindloft.core.errors import MindloftError
from mindloft.core.events import Emit, ignore
from mindloft.core.tools import RunContext
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.specialists.added.connecting import Connector
from mindloft.specialists.added.mcp_servers import McpServers
from mindloft.specialists.added.signing_in import SignIns
from mindloft.specialists.builtin.file_changes import FileChanges
from mindloft.specialists.builtin.lists import Lists
from mindloft.specialists.builtin.places import Places
from mindloft.specialists.finder import Finder
from mindloft.specialists.installing import Installer
from mindloft.specialists.permissions import Permissions, real_folder
from mindloft.specialists.sandbox.python import Sandbox
from mindloft.specialists.toolbox import Toolbox
from mindloft.store.database import Database
from mindloft.store.secrets import Secrets


class Workshop:
    """Its toolbox gets the built-in tools from the registry."""

    def __init__(self, database: Database, secrets: Secrets, encoders: Encoders) -> None:
        self.places = Places(database.path.parent)
        self.changes = FileChanges(database)
        self.lists = Lists(database)
        self.encoders = encoders
        self.sandbox = Sandbox()
        self._mcp = McpServers(SignIns(database.path.parent / "sign-ins"))
        connector = Connector(secrets, self.sandbox, self._mcp)
        self.toolbox = Toolbox(database, connector)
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
