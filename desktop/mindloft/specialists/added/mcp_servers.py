"""MCP servers, over stdio or HTTP. Each starts on first use, and is kept unless a call fails."""

import asyncio
import base64
import importlib
import os
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mindloft.core.address_keys import is_placeholder, join_command_line
from mindloft.core.calls import Arguments, as_json
from mindloft.core.errors import MindloftError, ToolError
from mindloft.core.text import shorten
from mindloft.core.tools import Result
from mindloft.core.widgets import ImageWidget
from mindloft.foundation.network import Purpose, is_forbidden, open_client
from mindloft.specialists.added.mcp_settings import HEADER
from mindloft.specialists.added.openapi import MOST_OPERATIONS, tool_name
from mindloft.specialists.added.programs import search_path, split_command
from mindloft.specialists.added.requests import text_result
from mindloft.specialists.added.signing_in import SIGN_IN, SIGN_IN_S, NotSignedInError, SignIns
from mindloft.specialists.added.sources import KEY, Operation, Source, is_url
from mindloft.specialists.http import Outgoing, checked_url, redact, with_keys

if TYPE_CHECKING:
    import httpx2
    from mcp import Client

START_S = 60.0
_READ_S = 300.0


class _Connection:
    """The library's client must be entered and left in one task, so each has its own."""

    def __init__(self, source: Source, secrets: Mapping[str, str], sign_ins: SignIns) -> None:
        self._source, self._secrets, self._sign_ins = source, secrets, sign_ins
        self._is_refused = False
        self.ready: asyncio.Future[Client | MindloftError] = asyncio.get_running_loop().create_future()
        self._leave = asyncio.Event()
        self.task = asyncio.create_task(self._hold())

    async def close(self) -> None:
        self._leave.set()
        if not self.ready.done():
            self.task.cancel()
        await asyncio.wait([self.task])

    async def _hold(self) -> None:
        name = self._source.name
        failure: MindloftError = ToolError(
            f"{name} did not answer as an MCP server. Check its command or address, and its key."
        )
        try:
            await asyncio.to_thread(importlib.import_module, "mcp")  # It would stall the window for a second.
            from mcp import Client

            async with AsyncExitStack() as stack:
                transport = await self._remote(stack) if is_url(self._source.address) else self._local(stack)
                self.ready.set_result(await stack.enter_async_context(Client(transport)))
                await self._leave.wait()
        except Exception as error:  # noqa: BLE001 - the library raises groups of its transports' errors
            if isinstance(error, MindloftError):
                failure = error
            elif self._is_refused:
                failure = NotSignedInError(f"{name} needs its key, or a sign-in that was not completed.")
        finally:
            if not self.ready.done():
                self.ready.set_result(failure)

    async def _remote(self, stack: AsyncExitStack) -> Any:
        from mcp.client.streamable_http import streamable_http_client

        async def note(response: "httpx2.Response") -> None:
            self._is_refused = response.status_code == 401

        address, secrets = self._source.address, self._secrets
        http = await stack.enter_async_context(
            await open_client(address, Purpose.TOOL, secrets.get(KEY), _READ_S)
        )
        keyed = with_keys(Outgoing("POST", checked_url(address)), secrets)
        http.headers.update(keyed.headers)
        http.headers.update(
            {name.removeprefix(HEADER): value for name, value in secrets.items() if name.startswith(HEADER)}
        )
        http.event_hooks["response"].append(note)
        if SIGN_IN in secrets:
            http.auth = self._sign_ins.at(address, secrets[SIGN_IN])
        return streamable_http_client(keyed.url, http_client=http)

    def _local(self, stack: AsyncExitStack) -> Any:
        from mcp import StdioServerParameters
        from mcp.client.stdio import stdio_client

        source, secrets = self._source, self._secrets
        try:
            program, *arguments = split_command(join_command_line(source.address, secrets))
        except KeyError:
            raise ToolError(
                f"A key in {source.name}'s command is not in the keyring. Add it again."
            ) from None
        named = {source.key_variable if name == KEY else name: value for name, value in secrets.items()}
        environment = {name: value for name, value in named.items() if name and not is_placeholder(name)}
        environment["PATH"] = search_path()
        silence = stack.enter_context(Path(os.devnull).open("w"))  # noqa: SIM115 - a server may print its secrets
        return stdio_client(StdioServerParameters(command=program, args=arguments, env=environment), silence)


def _as_text(part: Any) -> str:
    if part.type == "resource_link":
        return f"{part.title or part.name}: {part.uri}"
    return str(getattr(getattr(part, "resource", part), "text", f"[{part.type}]"))


class McpServers:
    def __init__(self, sign_ins: SignIns) -> None:
        self.sign_ins = sign_ins
        self._connections: dict[str, _Connection] = {}

    async def operations(self, source: Source, secrets: Mapping[str, str]) -> tuple[Operation, ...]:
        found: list[Operation] = []
        try:
            async with asyncio.timeout(SIGN_IN_S if SIGN_IN in secrets else START_S):
                client, cursor = await self._client(source, secrets), None
                while len(found) < MOST_OPERATIONS:
                    page = await client.list_tools(cursor=cursor)
                    for each in page.tools:
                        words = shorten(redact(each.description or each.name, secrets.values()), 300)
                        found.append(
                            Operation(each.name, words, each.input_schema, alias=tool_name(each.name))
                        )
                    if not (cursor := page.next_cursor):
                        break
        except MindloftError:
            raise
        except Exception as error:
            raise ToolError(f"{source.name} did not list its tools.") from error
        finally:
            await self.close(source.id)
        return tuple(found)

    async def call(
        self, source: Source, name: str, arguments: Arguments, secrets: Mapping[str, str]
    ) -> Result:
        try:
            outcome = await (await self._client(source, secrets)).call_tool(name, arguments)
        except BaseException as error:
            await self.close(source.id)
            if isinstance(error, MindloftError) or not isinstance(error, Exception):
                raise
            raise ToolError(
                f"{source.name} failed: {shorten(redact(str(error), secrets.values()), 200)}"
            ) from None
        texts, pictures = [], []
        for part in outcome.content:
            if part.type == "image":
                with suppress(ValueError):
                    pictures.append(ImageWidget(name, base64.b64decode(part.data)))
            texts.append(_as_text(part))
        data = outcome.structured_content
        data = data["result"] if isinstance(data, dict) and list(data) == ["result"] else data
        whole = "\n".join(texts) if data is None or isinstance(data, str) else as_json(data)
        result = await asyncio.to_thread(text_result, whole or "Done.", tuple(secrets.values()))
        if outcome.is_error:
            raise ToolError(shorten(result.text, 1000))
        return Result(result.text, result.data, tuple(pictures))

    async def close(self, source_id: str | None = None) -> None:
        """End one server, or all."""
        for key in [each for each in self._connections if source_id in (None, each)]:
            if connection := self._connections.pop(key, None):
                await connection.close()

    async def _client(self, source: Source, secrets: Mapping[str, str]) -> "Client":
        if is_forbidden() and not is_url(source.address):
            raise ToolError(f"Network use is switched off, and Mindloft cannot hold {source.name} to that.")
        if source.id not in self._connections or self._connections[source.id].task.done():
            self._connections[source.id] = _Connection(source, secrets, self.sign_ins)
        client = await asyncio.shield(self._connections[source.id].ready)
        if isinstance(client, MindloftError):
            raise client
        return client
