"""Reading the JSON that an MCP server's page gives for pasting into an app's settings."""

import re
import shlex
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from mindloft.core.errors import InputError

HEADER = "header:"
"""Starts the name of a secret that is sent as a header."""
_LONGEST = 20_000
_START = re.compile(r'\s*(?:"(?P<key>[^"]*)"\s*:\s*)?\{')
"""Some pages leave out the outer braces, or give only one server's entry."""


class _Server(Struct, rename="camel"):
    command: str = ""
    args: list[str | int] = []
    env: dict[str, str | int] = {}
    url: str = ""
    server_url: str = ""
    headers: dict[str, str] = {}


class _Settings(_Server):
    mcp_servers: dict[str, _Server] = {}
    servers: dict[str, _Server] = {}


@dataclass(frozen=True)
class Pasted:
    name: str
    address: str
    secrets: dict[str, str]
    """Every variable and header, since any may hold a key."""


def is_pasted(text: str) -> bool:
    return bool(_START.match(text))


def read_pasted(text: str, name: str) -> Pasted:
    """``name`` picks among several servers, and otherwise replaces the one that the text gives."""
    if len(text) > _LONGEST:
        raise InputError(f"Those settings are longer than the limit of {_LONGEST:,} characters.")
    if (start := _START.match(text)) and start["key"]:
        whole = f"{{{text.strip().removesuffix(',')}}}"
        text = whole if start["key"] in ("mcpServers", "servers") else f'{{"servers": {whole}}}'
    try:
        settings = msgspec.json.decode(text, type=_Settings)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"Those settings cannot be read ({error}). Copy them again, whole.") from None
    servers = settings.mcp_servers or settings.servers or {"": settings}
    fitting = [key for key in servers if len(servers) == 1 or key.casefold() == name.casefold()]
    if not fitting:
        raise InputError(
            f"Those settings hold several servers. As the name, give one of: {', '.join(servers)}."
        )
    server = servers[fitting[0]]
    if url := server.url or server.server_url:
        return Pasted(name or fitting[0], url, {HEADER + key: value for key, value in server.headers.items()})
    if not server.command:
        raise InputError("Those settings give neither a command nor an address.")
    line = shlex.join([server.command, *map(str, server.args)])
    return Pasted(name or fitting[0], line, {key: str(value) for key, value in server.env.items()})
