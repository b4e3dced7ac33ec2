"""What the user has added, as it is stored. New fields need defaults. No secret is among them."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mindloft.core.address_keys import Keys, split_address, split_command_line
from mindloft.core.calls import Schema

KEY = "key"
"""The name of a source's general secret, which serves any scheme that has none of its own."""

Place = Literal["path", "query", "header", "cookie", "field", "body"]


class Slot(Struct, frozen=True, omit_defaults=True):
    """Where one argument goes in a request. A field is one of the body's.

    A field with no argument only gives the style of a part of a body that is passed whole.
    """

    argument: str
    name: str
    place: Place
    style: str = "form"
    explode: bool = True


class Credential(Struct, frozen=True):
    scheme: str
    place: Literal["bearer", "basic", "header", "query", "cookie"]
    name: str = ""


class Operation(Struct, frozen=True, omit_defaults=True):
    name: str
    description: str
    parameters: Schema
    method: str = ""
    url: str = ""
    """With a placeholder in braces for each slot in the path."""
    slots: tuple[Slot, ...] = ()
    media_type: str = ""
    security: tuple[tuple[Credential, ...], ...] = ()
    """Alternatives, each needing all of its credentials."""
    alias: str = ""
    """Its name here, if another tool already had its own."""

    @property
    def tool_name(self) -> str:
        return self.alias or self.name


class Source(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    kind: Literal["openapi", "http", "script", "mcp", "images"]
    operations: tuple[Operation, ...] = ()
    definitions: dict[str, Schema] = {}
    """What the operations' schemas refer to, as ``#/$defs/NAME``."""
    address: str = ""
    """An MCP server's URL or command line, or an image server's URL."""
    script: str = ""
    model: str = ""
    secrets: tuple[str, ...] = ()
    """The names of those that the keyring holds."""
    key_variable: str = ""
    """An environment variable that holds the general secret."""

    @property
    def schemes(self) -> list[str]:
        needed = (each for operation in self.operations for way in operation.security for each in way)
        return list(dict.fromkeys(each.scheme for each in needed))


def is_url(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def secret_name(source: Source, name: str) -> str:
    return f"tool {source.id} {name}"


def without_keys(source: Source) -> tuple[Source, Keys]:
    """The source as it may be stored, and the keys that were typed into its addresses or its command."""
    is_command = source.kind == "mcp" and not is_url(source.address)
    address, keys = (split_command_line if is_command else split_address)(source.address)
    operations = []
    for operation in source.operations:
        url, found = split_address(operation.url)
        operations.append(replace(operation, url=url))
        keys |= found
    return replace(
        source,
        name=source.name.replace(source.address, address),  # A name that is taken gets the address added.
        address=address,
        operations=tuple(operations),
        secrets=tuple(dict.fromkeys([*source.secrets, *keys])),
    ), keys
