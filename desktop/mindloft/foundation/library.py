"""Adding models to the pool and taking them out again."""

import asyncio
import contextlib
import os
import shutil
import uuid
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import msgspec

from mindloft.core.errors import DownloadError, InputError
from mindloft.core.events import Emit, Progress
from mindloft.foundation import catalogue
from mindloft.foundation.discovery import discover
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.gguf_header import part_names
from mindloft.foundation.hub import places
from mindloft.foundation.llama.engine import check_loadable
from mindloft.foundation.network import is_loopback
from mindloft.foundation.options import CONTEXT, ReplyOptions, Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.residents import Residents
from mindloft.foundation.specs import LocalModel, ModelSpec, ServerModel
from mindloft.store.secrets import Secrets

if TYPE_CHECKING:
    from mindloft.foundation.hub.client import HubModel
    from mindloft.foundation.remote.details import Details

_ASSUMED_CONTEXT = 4096


@dataclass(frozen=True)
class ServerForm:
    address: str
    served_as: str = ""
    key: str = field(default="", repr=False)
    key_variable: str = ""
    context: int = 0
    forwards: bool = False
    """The address is on this computer, but leads to another, as a tunnel does."""
    sees: bool = False


class Library:
    def __init__(self, pool: Pool, downloads: Downloads, residents: Residents, secrets: Secrets) -> None:
        self._pool = pool
        self._downloads = downloads
        self._residents = residents
        self._secrets = secrets

    async def add(self, source: str, emit: Emit) -> ModelSpec:
        """Add a catalogue model, a GGUF file, another app's model, or a hub repository."""
        if listing := catalogue.find_listing(source):
            model = listing.model(self._pool.folder)
            if not model.installed:
                await self._downloads.fetch(model.name, listing.sources, model.path, emit)
            await self._adopt(model)
            return model
        path = Path(source).expanduser()
        if path.is_absolute():
            return await self._add_file(path)
        for found in await asyncio.to_thread(discover):
            if found.name in (source, f"{source}:latest"):
                return await self._add_held(found.path, found.name, found.origin)
        if address := places.parse_address(source):
            return await self._add_from_hub(address, emit)
        for served in await self._served_nearby():
            if served.name in (source, f"{source}:latest"):
                return await self.add_found(served)
        raise InputError(
            f"“{source}” is not a catalogue model, a file, or a hub repository such as owner/name."
        )

    async def add_found(self, model: ModelSpec) -> ModelSpec:
        if isinstance(model, ServerModel):
            return (await self.add_server(ServerForm(model.url, model.served_as)))[0]
        return await self._add_held(model.path, model.name, model.origin)

    async def find_elsewhere(self) -> list[ModelSpec]:
        """The chat models that other apps hold or serve and that are not in the pool, once each."""
        files: list[ModelSpec] = []
        for found in await asyncio.to_thread(discover):
            with contextlib.suppress(InputError, OSError):
                files.append(await self._pool.describe_file(found.path, found.name, found.origin))
        names = {model.name for model in files}
        served = [model for model in await self._served_nearby() if model.name not in names]
        return [model for model in [*files, *served] if not self.is_added(model)]

    def is_added(self, model: ModelSpec) -> bool:
        """A file may have been added through its app's server."""
        file = model.file if isinstance(model, LocalModel) else None
        return any(
            other.file == file
            if isinstance(other, LocalModel)
            else other.name == model.name and is_loopback(other.url)
            for other in self._pool.models()
        )

    async def _served_nearby(self) -> list[ServerModel]:
        from mindloft.foundation.remote.nearby import served_nearby

        return [self._describe(one.url, one.model.id, one.details) for one in await served_nearby()]

    def _describe(self, url: str, served_as: str, details: "Details") -> ServerModel:
        name = PurePosixPath(served_as.replace("\\", "/")).name.removesuffix(".gguf") or "Server"
        # Ollama passes its "cloud" models on to its own servers.
        remote = details.forwards or not is_loopback(url) or served_as.endswith(("-cloud", ":cloud"))
        context = min(details.context or _ASSUMED_CONTEXT, CONTEXT[1])
        return ServerModel(
            self._pool.free_id(f"{name}-server"), name, url, served_as, context, remote, sees=details.sees
        )

    async def _add_held(self, path: Path, name: str, origin: str) -> ModelSpec:
        """Ollama mends some of its files as it loads them, so those work only through its server."""
        try:
            return await self._add_file(path, name, origin)
        except InputError as error:
            if origin != "Ollama":
                raise
            for model in await self._served_nearby():
                if model.name == name:
                    return await self.add_found(model)
            raise InputError(f"{name} works only through Ollama. Start Ollama, and add it again.") from error

    async def search(self, words: str) -> list["HubModel"]:
        from mindloft.foundation.hub.client import open_hub

        async with open_hub() as hub:
            return await hub.search(words)

    async def served_at(self, address: str, key: str) -> list[str]:
        from mindloft.foundation.remote.probe import probe

        return sorted(model.id for model in (await probe(address, key.strip() or None)).models)

    async def add_server(self, form: ServerForm) -> tuple[ServerModel, str]:
        """Add a server's model, or update it. The second value warns if its key could not be kept."""
        from mindloft.foundation.remote.probe import inquire, probe

        ReplyOptions().changed(context=form.context)
        key = (os.environ.get(form.key_variable, "") if form.key_variable else form.key).strip()
        if form.key_variable and not key:
            raise InputError(f"The environment variable {form.key_variable} is not set.")
        offer = await probe(form.address, key or None)
        offered = [each for each in offer.models if form.served_as in ("", each.id)]
        if len(offered) != 1:
            names = ", ".join(each.id for each in offer.models[:20])
            raise InputError(f"Name one of the models that {offer.url} serves: {names}.")
        served = offered[0]
        servers = [each for each in self._pool.models() if isinstance(each, ServerModel)]
        old = next((each for each in servers if (each.url, each.served_as) == (offer.url, served.id)), None)
        async with inquire(offer.url, key or None) as inquiry:
            details = await inquiry.about(served, may_load=not form.context)
        if not details.chats:
            raise InputError(f"{served.id} is not a model for chatting.")
        model = self._describe(offer.url, served.id, details)
        model = msgspec.structs.replace(
            model,
            id=old.id if old else model.id,
            trained_context=form.context or model.trained_context,
            remote=form.forwards or model.remote or bool(old and old.remote),
            secret=old.secret if old else "",
            key_variable=form.key_variable,
            sees=form.sees or model.sees,
        )
        warning = ""
        if key and not form.key_variable:
            model = msgspec.structs.replace(model, secret=model.secret or f"server-{uuid.uuid4().hex}")
            if not await self._secrets.put(model.secret, key):
                warning = "There is no system keyring to keep the key in, so it is kept for this run only."
        await self._pool.put(model)
        await self._pool.abilities.keep_quirks(model, set())
        await self._adopt(model)
        return model, warning

    async def remove(self, model: ModelSpec) -> None:
        """Take a model out of the pool. Only files that we downloaded are deleted."""
        if isinstance(model, ServerModel):
            if model.secret:
                await self._secrets.delete(model.secret)
        else:
            await self._downloads.pause(model.path)
            await self._residents.unload(model)
            if model.ours:
                await asyncio.to_thread(_delete_download, model.path)
        await self._pool.drop(model)

    async def on_download(self, target: Path) -> None:
        for model in self._pool.models():
            if isinstance(model, LocalModel) and model.path == target:
                await self._adopt(model)

    async def _add_file(self, path: Path, name: str = "", origin: str = "file") -> LocalModel:
        model = await self._pool.describe_file(path, name, origin)
        if model not in self._pool.models():
            await check_loadable(model.path)
            await self._pool.put(model)
        await self._adopt(model)
        return model

    async def _add_from_hub(self, address: catalogue.Source, emit: Emit) -> LocalModel:
        from mindloft.foundation.hub.client import SourceRefusedError, open_hub

        emit(Progress(f"Looking at {address.repo}"))
        async with open_hub() as hub:
            try:
                source = places.choose_file(
                    address, [file.path for file in await hub.list_files(address.repo)]
                )
            except SourceRefusedError as refusal:
                raise DownloadError(f"{address.repo} is not a file here, and {refusal}.") from refusal
        target = places.download_target(source, self._pool.folder)
        try:
            await self._downloads.fetch(target.stem, [source], target, emit)
        except asyncio.CancelledError:
            await self._downloads.pause(target)
            raise
        try:
            return await self._add_file(target, origin="hub")
        except InputError:
            _delete_download(target)
            raise

    async def _adopt(self, model: ModelSpec) -> None:
        """Someone with no working chat model who adds one means to chat with it."""
        waiting_for = self._pool.chat_model
        download = self._downloads.get(waiting_for.path) if isinstance(waiting_for, LocalModel) else None
        if not (waiting_for.installed or model.remote or (download and download.running)):
            await self._pool.assign(Task.REPLY, model)
        self._pool.changed.notify(None)


def _delete_download(path: Path) -> None:
    for name in part_names(path.name):
        path.with_name(name).unlink(missing_ok=True)
    shutil.rmtree(places.work_folder(path), ignore_errors=True)
