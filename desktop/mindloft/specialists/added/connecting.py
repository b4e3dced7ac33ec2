"""Turning a stored source into tools that run."""

import os
from dataclasses import dataclass
from functools import partial

from mindloft.core.calls import Arguments
from mindloft.core.effects import Effect
from mindloft.core.errors import ToolError
from mindloft.core.schemas import properties
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.specialists.added.images import generate_image
from mindloft.specialists.added.mcp_servers import McpServers
from mindloft.specialists.added.openapi_schemas import with_definitions
from mindloft.specialists.added.requests import call_operation, operation_host, text_result
from mindloft.specialists.added.sources import KEY, Operation, Source, is_url, secret_name
from mindloft.specialists.http import host_of
from mindloft.specialists.sandbox.python import Sandbox
from mindloft.store.secrets import Secrets

_SECONDS = {"images": 600.0, "mcp": 90.0}


def host_called(source: Source, operation: Operation) -> str:
    """A program may send data anywhere, so each stdio server counts as a host of its own."""
    if source.kind == "mcp":
        return host_of(source.address) if is_url(source.address) else source.name
    return "" if source.kind == "script" else operation_host(operation)


def effect_of(source: Source, operation: Operation) -> Effect:
    if source.kind == "script":
        return "sandbox"
    if source.kind == "mcp" and not is_url(source.address):
        return "run"
    return "fetch" if operation.method in ("GET", "HEAD") else "send"


@dataclass(frozen=True)
class Connector:
    secrets: Secrets
    sandbox: Sandbox
    mcp: McpServers

    def tools(self, source: Source) -> list[Tool]:
        return [self._tool(source, each) for each in source.operations]

    async def secrets_of(self, source: Source) -> dict[str, str]:
        found = {name: await self.secrets.get(secret_name(source, name)) for name in source.secrets}
        if source.key_variable:
            found[KEY] = os.environ.get(source.key_variable, "").strip()
        return {name: secret for name, secret in found.items() if secret}

    def _tool(self, source: Source, operation: Operation) -> Tool:
        return Tool(
            operation.tool_name,
            operation.description,
            with_definitions(operation.parameters, source.definitions),
            partial(self._run, source, operation),
            "image" if source.kind == "images" else f"source:{source.id}",
            effect=effect_of(source, operation),
            host=lambda _: host_called(source, operation),
            composed=("prompt",) if source.kind == "images" else (),
            timeout_s=_SECONDS.get(source.kind, 30.0),
        )

    async def _run(
        self, source: Source, operation: Operation, arguments: Arguments, context: RunContext
    ) -> Result:
        secrets = await self.secrets_of(source)
        if source.kind == "mcp":
            return await self.mcp.call(source, operation.name, arguments, secrets)
        if source.kind == "images":
            return await generate_image(source, arguments["prompt"], secrets)
        if source.kind != "script":
            return await call_operation(operation, arguments, secrets)
        inputs = "".join(f"{name} = {arguments.get(name)!r}\n" for name in properties(operation.parameters))
        outcome = await self.sandbox.run(inputs + source.script)
        if outcome.error:
            raise ToolError(outcome.text)
        return text_result(outcome.text or "The script printed nothing.", ())
