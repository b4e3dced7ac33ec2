"""Every installed tool, and the one way in which any of them is run."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

import msgspec

from mindloft.core import schemas
from mindloft.core.calls import Arguments
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError, MindloftError, ToolError, explain
from mindloft.core.phrases import Phrase
from mindloft.core.text import format_wait
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.specialists.added.connecting import Connector
from mindloft.specialists.added.sources import Source
from mindloft.specialists.families import unavailable
from mindloft.store.database import Database, Repository, transaction


class Toolbox(Repository):
    def __init__(self, database: Database, connector: Connector) -> None:
        super().__init__(database)
        self.built_in: list[Tool] = []
        """Filled from the registry, which lies in a layer above."""
        self.lenders: list[Callable[[], Awaitable[list[Tool]]]] = []
        """Each gives tools that the user made in a layer above."""
        self._connector = connector
        self._added: list[tuple[Source, list[Tool]]] | None = None
        self.changed: Notifier[None] = Notifier()

    async def sources(self) -> list[Source]:
        return [source for source, _ in await self._load()]

    async def added(self) -> list[Tool]:
        lent = [tool for lender in self.lenders for tool in await lender()]
        return [*(tool for _, tools in await self._load() for tool in tools), *lent]

    async def all(self) -> list[Tool]:
        return [*self.built_in, *await self.added()]

    async def get(self, name: str) -> Tool:
        tools = {each.name: each for each in await self.all()}
        if name not in tools:
            from difflib import get_close_matches

            near = "".join(f" Did you mean {each}?" for each in get_close_matches(name, tools, 1))
            raise InputError(f"There is no tool called “{name}”.{near}")
        return tools[name]

    async def save(self, source: Source, *, forget_grants: Sequence[str] = ()) -> None:
        await self._write(source.id, msgspec.json.encode(source).decode(), forget_grants)
        self._added = None
        self.changed.notify(None)

    async def delete(self, source: Source) -> None:
        await self._write(source.id, None, [each.tool_name for each in source.operations])
        self._added = None
        self.changed.notify(None)

    async def _load(self) -> list[tuple[Source, list[Tool]]]:
        if self._added is None:
            self._added = await self._read()
        return self._added

    @transaction
    def _read(self, db: sqlite3.Connection) -> list[tuple[Source, list[Tool]]]:
        rows = db.execute("SELECT body FROM tool_sources ORDER BY rowid")
        sources = (msgspec.json.decode(body, type=Source) for (body,) in rows)
        return [(each, self._connector.tools(each)) for each in sources]

    @transaction
    def _write(
        self, db: sqlite3.Connection, key: str, body: str | None, forget_grants: Sequence[str]
    ) -> None:
        db.executemany("DELETE FROM grants WHERE tool = ?", [(each,) for each in forget_grants])
        if body is None:
            db.execute("DELETE FROM tool_sources WHERE id = ?", (key,))
        else:
            db.execute(
                "INSERT INTO tool_sources VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2", (key, body)
            )


async def vet(tool: Tool, arguments: Arguments, context: RunContext) -> None:
    """Raise ToolError for a call that must not run, whoever approves it."""
    if problem := unavailable(tool, context):
        raise ToolError(problem)
    if context.private and tool.rules.stores:
        raise ToolError(Phrase("This chat is incognito, and that would leave something on disk."))
    if problem := await asyncio.to_thread(schemas.violation, tool.parameters, arguments):
        raise ToolError(f"The arguments do not fit {tool.name}: {problem}.")
    tool.host(arguments)
    tool.check(arguments, context)


async def run_tool(tool: Tool, arguments: Arguments, context: RunContext) -> Result:
    """Approval is the caller's business. Any failure is raised as a ToolError."""
    async with guarded(tool):
        await vet(tool, arguments, context)
        return await tool.run(arguments, context)


@asynccontextmanager
async def guarded(tool: Tool) -> AsyncIterator[None]:
    """Hold work to the tool's time limit, and raise any failure as a ToolError."""
    try:
        async with asyncio.timeout(tool.timeout_s):
            yield
    except TimeoutError:
        raise ToolError(
            f"{tool.name} took longer than {format_wait(tool.timeout_s)}, and was stopped."
        ) from None
    except ToolError:
        raise
    except MindloftError as error:
        raise ToolError(*error.args) from error
    except Exception as error:
        raise ToolError(explain(error)) from error
