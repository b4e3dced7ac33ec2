"""Adding and removing the user's own tools, and their keys."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex

from msgspec.structs import replace

from mindloft.core.address_keys import split_address
from mindloft.core.calls import Arguments
from mindloft.core.errors import InputError
from mindloft.core.tools import Result, RunContext
from mindloft.specialists.added.connecting import Connector
from mindloft.specialists.added.mcp_settings import is_pasted, read_pasted
from mindloft.specialists.added.openapi import Reader
from mindloft.specialists.added.openapi_files import MOST_SPEC_BYTES, load_document
from mindloft.specialists.added.requests import exchange
from mindloft.specialists.added.signing_in import SIGN_IN, NotSignedInError
from mindloft.specialists.added.sources import KEY, Operation, Source, is_url, secret_name, without_keys
from mindloft.specialists.http import Outgoing, checked_url, host_of, with_keys
from mindloft.specialists.toolbox import Toolbox, run_tool

_FETCH_S = 60.0
_NO_KEYRING = "There is no system keyring, so the key is kept only until Mindloft closes."


@dataclass(frozen=True)
class Keys:
    secrets: Mapping[str, str] = field(default_factory=dict)
    """By scheme, or for a stdio server by environment variable. ``KEY`` names the general one."""
    variable: str = ""


@dataclass(frozen=True)
class Installed:
    source: Source
    warnings: list[str]


@dataclass(frozen=True)
class Installer:
    toolbox: Toolbox
    connector: Connector
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def import_openapi(
        self, place: str, base_url: str, keys: Keys, name: str = "", replacing: Source | None = None
    ) -> Installed:
        """``place`` is a path or a web address."""
        base_url = base_url.strip() and checked_url(base_url, with_login=True)
        data = (
            await _fetch(place) if is_url(place) else await asyncio.to_thread(_read, Path(place).expanduser())
        )
        file = host_of(split_address(place)[0]) if is_url(place) else Path(place).name
        reader = Reader(await asyncio.to_thread(load_document, data, file), base_url, place * is_url(place))
        operations = tuple(await asyncio.to_thread(reader.operations))
        source = Source(
            uuid.uuid4().hex,
            name or reader.title or file,
            "openapi",
            operations,
            reader.definitions.found,
            file,
        )
        if not operations:
            return Installed(source, [*reader.warnings, f"{file} describes no operation that can be called."])
        serverless = [f"{file} names no server. Import it again with a base URL."] * any(
            "://" not in each.url for each in operations
        )
        installed = await self.install(source, keys, replacing)
        return Installed(installed.source, [*reader.warnings, *serverless, *installed.warnings])

    async def add_mcp(
        self, name: str, address: str, keys: Keys, replacing: Source | None = None
    ) -> Installed:
        """``address`` is a command, a web address, or the JSON that other apps keep their servers in."""
        if is_pasted(address):
            pasted = read_pasted(address, name.strip())
            name, address, keys = (
                pasted.name,
                pasted.address,
                Keys(pasted.secrets | dict(keys.secrets), keys.variable),
            )
        if not name.strip():
            raise InputError("Give the server a name.")
        source = Source(
            uuid.uuid4().hex, name.strip(), "mcp", address=address.strip(), key_variable=keys.variable
        )
        source, keys = _apart(source, keys)
        is_same_server = replacing and replacing.address == source.address
        secrets = await self.connector.secrets_of(
            replacing if replacing and is_same_server else source
        ) | dict(keys.secrets)
        try:
            operations = await self.connector.mcp.operations(source, secrets)
        except NotSignedInError:
            if any(secrets.values()):
                raise
            keys = Keys({SIGN_IN: token_hex(32)})
            operations = await self._sign_in(source, keys)
        return await self.install(replace(source, operations=operations), keys, replacing)

    async def _sign_in(self, source: Source, keys: Keys) -> tuple[Operation, ...]:
        try:
            return await self.connector.mcp.operations(source, keys.secrets)
        except BaseException:
            self.connector.mcp.sign_ins.forget(keys.secrets[SIGN_IN])
            raise

    async def install(self, source: Source, keys: Keys, replacing: Source | None = None) -> Installed:
        """It replaces an earlier version of itself, whose keys and approvals last only if it calls the same
        places.
        """
        source, keys = _apart(source, keys)
        async with self._one_at_a_time:
            sources = await self.toolbox.sources()
            old = next((each for each in sources if _identity(each) == _identity(source)), None)
            if replacing:
                if old and old.id != replacing.id:
                    raise InputError(f"You already have a tool called {source.name}. Choose another name.")
                old = next((other for other in sources if other.id == replacing.id), None)
            if old and _reach(old) == _reach(source):
                secrets = tuple(dict.fromkeys([*old.secrets, *source.secrets]))
                source = replace(source, id=old.id, secrets=secrets, key_variable=old.key_variable)
            keyed = await self._keep_keys(source, keys)  # First, so that a locked keyring changes nothing.
            source = keyed.source
            if old and old.id != source.id:
                await self._remove(old)
            others = [each for each in sources if each is not old]
            if any(each.name == source.name for each in others):
                source = replace(source, name=f"{source.name} ({source.address or source.kind})")
            taken = {each.name for each in self.toolbox.built_in} | {
                one.tool_name for each in others for one in each.operations
            }
            source = _with_free_names(source, taken)
            gone = {each.tool_name for each in (old.operations if old else ())} - {
                each.tool_name for each in source.operations
            }
            await self.toolbox.save(source, forget_grants=sorted(gone))
            await self.connector.mcp.close(source.id)
            return Installed(source, keyed.warnings)

    async def set_keys(self, source: Source, keys: Keys) -> Installed:
        keyed = await self._keep_keys(source, keys)
        await self.toolbox.save(keyed.source)
        await self.connector.mcp.close(source.id)
        return keyed

    async def _keep_keys(self, source: Source, keys: Keys) -> Installed:
        given = {name: secret.strip() for name, secret in keys.secrets.items() if secret.strip()}
        if source.kind != "mcp" and (unknown := set(given) - {KEY, *source.schemes, *source.secrets}):
            raise InputError(
                f"{source.name} has no scheme “{min(unknown)}”. It has: "
                f"{', '.join(source.schemes) or 'none'}."
            )
        kept = [
            await self.connector.secrets.put(secret_name(source, name), secret)
            for name, secret in given.items()
        ]
        if given or keys.variable:
            variable = keys.variable or ("" if KEY in given else source.key_variable)
            source = replace(
                source, secrets=tuple(dict.fromkeys([*source.secrets, *given])), key_variable=variable
            )
        return Installed(source, [] if all(kept) else [_NO_KEYRING])

    async def try_out(self, source: Source, keys: Keys, arguments: Arguments, context: RunContext) -> Result:
        """Run a form's tool without installing it or storing its key."""
        source, keys = _apart(source, keys)
        source = replace(source, secrets=tuple(keys.secrets))
        with self.connector.secrets.lending(
            {secret_name(source, name): each for name, each in keys.secrets.items()}
        ):
            return await run_tool(self.connector.tools(source)[0], arguments, context)

    async def find(self, name: str) -> Source:
        """By its own name, or by that of one of its tools."""
        sources = await self.toolbox.sources()
        named = [each for each in sources if name.casefold() in (each.name.casefold(), each.id)]
        named += [each for each in sources if any(one.tool_name == name for one in each.operations)]
        if not named:
            raise InputError(f"Nothing called “{name}” has been added. See: mindloft tools list")
        return named[0]

    async def remove(self, source: Source) -> None:
        async with self._one_at_a_time:
            await self._remove(source)

    async def _remove(self, source: Source) -> None:
        if SIGN_IN in source.secrets and (
            key := await self.connector.secrets.get(secret_name(source, SIGN_IN))
        ):
            self.connector.mcp.sign_ins.forget(key)
        for name in source.secrets:  # First, so that a locked keyring leaves no key without its tool.
            await self.connector.secrets.delete(secret_name(source, name))
        await self.toolbox.delete(source)
        await self.connector.mcp.close(source.id)


def _apart(source: Source, keys: Keys) -> tuple[Source, Keys]:
    """Keys that were typed into an address or a command join those that were given separately."""
    source, typed = without_keys(source)
    return source, Keys({**typed, **keys.secrets}, keys.variable)


def _identity(source: Source) -> tuple[str, str]:
    """Different OpenAPI files often share a title, so the file's name counts too."""
    name = source.name.removesuffix(f" ({source.address or source.kind})")
    return name.casefold(), source.address if source.kind == "openapi" else ""


def _reach(source: Source) -> tuple[object, ...]:
    return source.address, source.script, {"/".join(each.url.split("/")[:3]) for each in source.operations}


def _with_free_names(source: Source, taken: set[str]) -> Source:
    operations = []
    for operation in source.operations:
        name, number = operation.tool_name, 1
        while name in taken:
            number += 1
            name = f"{operation.tool_name[:58]}_{number}"
        taken.add(name)
        operations.append(replace(operation, alias="" if name == operation.name else name))
    return replace(source, operations=tuple(operations))


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MOST_SPEC_BYTES + 1)


async def _fetch(address: str) -> bytes:
    url, keys = split_address(address)
    try:
        async with asyncio.timeout(_FETCH_S):
            return (await exchange(with_keys(Outgoing("GET", checked_url(url)), keys))).data
    except TimeoutError:
        raise InputError(f"{host_of(url)} did not send the file within a minute.") from None
