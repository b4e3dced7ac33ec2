"""What a server says of a model outside OpenAI's listing, which has neither its context size nor its kind."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import httpx2
import msgspec
from msgspec import Struct

from mindloft.foundation.bodies import read_body
from mindloft.foundation.remote.replies import ServedModel

T = TypeVar("T")

_LOADING_S = 120.0
_LEAST_AT_OPENAI = 16_000
"""It lists no sizes. Only its oldest models, which it lists under another owner, have less."""


@dataclass(frozen=True)
class Details:
    context: int | None = None
    chats: bool = True
    sees: bool = False
    forwards: bool = False
    """Whether the server passes its requests on to another computer."""


class _Shown(Struct):
    """Ollama's /api/show."""

    details: dict[str, Any]
    parameters: str = ""
    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None
    remote_host: str = ""


class _Loaded(Struct):
    name: str
    context_length: int | None = None


class _Running(Struct):
    """Ollama's /api/ps."""

    models: list[_Loaded] | None = None


class _StudioModel(Struct):
    """LM Studio's /api/v0/models/ID."""

    type: str
    loaded_context_length: int | None = None


class _GeminiModel(Struct, rename="camel"):
    input_token_limit: int


@dataclass(frozen=True)
class Inquiry:
    """A server that does not know a question is simply taken to be of another make."""

    client: httpx2.AsyncClient
    url: str
    key: str | None = None

    async def about(self, model: ServedModel, *, may_load: bool = False) -> Details:
        if model.context:
            return Details(model.context, sees=model.sees)
        if urlsplit(self.url).hostname == "api.openai.com":
            return Details(_LEAST_AT_OPENAI if model.owned_by == "system" else None)
        if self.url.endswith("/v1beta/openai"):
            return await self._from_gemini(model.id)
        return await self._from_ollama(model.id, may_load) or await self._from_studio(model.id) or Details()

    async def _from_ollama(self, name: str, may_load: bool) -> Details | None:
        """It silently cuts a prompt to the size that it loaded the model with, so that is what counts."""
        if not (shown := await self._ask(_Shown, "POST", "/api/show", json={"model": name})):
            return None
        context = None
        if shown.remote_host:
            facts = (shown.model_info or {}).items()
            context = next((size for key, size in facts if key.endswith(".context_length")), None)
        elif may_load:
            await self._ask(dict, "POST", "/api/generate", json={"model": name}, timeout=_LOADING_S)
            running = await self._ask(_Running, "GET", "/api/ps") or _Running()
            context = next((one.context_length for one in running.models or [] if one.name == name), None)
        if not context and (chosen := re.search(r"^num_ctx\s+(\d+)", shown.parameters, re.MULTILINE)):
            context = int(chosen[1])
        able = shown.capabilities or ["completion"]
        return Details(context, "completion" in able, "vision" in able, bool(shown.remote_host))

    async def _from_studio(self, name: str) -> Details | None:
        if not (found := await self._ask(_StudioModel, "GET", f"/api/v0/models/{quote(name)}")):
            return None
        return Details(found.loaded_context_length, found.type != "embeddings", found.type == "vlm")

    async def _from_gemini(self, name: str) -> Details:
        """Outside its OpenAI part, it would take our usual header for a Google sign-in."""
        address = f"{self.url.removesuffix('/openai')}/models/{quote(name.removeprefix('models/'))}"
        request = self.client.build_request("GET", address, headers={"x-goog-api-key": self.key or ""})
        request.headers.pop("Authorization", None)
        found = await self._send(_GeminiModel, request)
        return Details(found.input_token_limit if found else None)

    async def _ask(self, kind: type[T], method: str, path: str, **options: Any) -> T | None:
        address = self.url.removesuffix("/v1") + path
        return await self._send(kind, self.client.build_request(method, address, **options))

    async def _send(self, kind: type[T], request: httpx2.Request) -> T | None:
        with suppress(httpx2.HTTPError, msgspec.DecodeError, UnicodeDecodeError):
            response = await self.client.send(request, stream=True)
            body = await read_body(response)
            return msgspec.json.decode(body, type=kind) if response.is_success else None
        return None
