"""The routes, as an ASGI application. A request's work ends when its client leaves."""

import asyncio
import hmac
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from mindloft.core.errors import ConsentError, InputError, ModelUnavailableError, explain
from mindloft.core.text import format_size
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.server.completing import Completer, TooLongError, UnknownModelError
from mindloft.server.completions import CompletionReply, CompletionRequest
from mindloft.server.embeddings import EmbeddingRequest, embed
from mindloft.server.replies import Json, Reply
from mindloft.server.requests import ChatRequest
from mindloft.server.responses import ResponseReply, ResponseRequest

T = TypeVar("T")
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]

MOST_BODY_BYTES = 10_000_000
_OWN_NAMES = ("127.0.0.1", "localhost", "[::1]")
_FROM_CONTAINERS = ("host.docker.internal", "host.containers.internal")
_STATUSES: tuple[tuple[type[Exception], int, str | None], ...] = (
    (UnknownModelError, 404, "model_not_found"),
    (TooLongError, 400, "context_length_exceeded"),
    (InputError, 400, None),
    (ConsentError, 403, None),
    (ModelUnavailableError, 503, None),
    (Exception, 500, None),
)


class RefusedError(InputError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class _Response:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._streaming = False
        self._headers = [(b"cache-control", b"no-store")]

    def allow(self, origin: str, headers: bytes) -> None:
        self._headers += [
            (b"access-control-allow-origin", origin.encode()),
            (b"access-control-allow-headers", headers),
        ]

    async def whole(self, value: Json, status: int = 200) -> None:
        body = msgspec.json.encode(value)
        await self._start(status, b"application/json", (b"content-length", b"%d" % len(body)))
        await self._send({"type": "http.response.body", "body": body})

    async def event(self, value: Json) -> None:
        if not self._streaming:
            self._streaming = True
            await self._start(200, b"text/event-stream")
        name = b"event: %b\n" % value["type"].encode() if "type" in value else b""
        body = b"%bdata: %b\n\n" % (name, msgspec.json.encode(value))
        await self._send({"type": "http.response.body", "body": body, "more_body": True})

    async def end(self, *, with_done: bool = True) -> None:
        await self._send({"type": "http.response.body", "body": b"data: [DONE]\n\n" if with_done else b""})

    async def fail(self, error: Exception) -> None:
        status, code = next((status, code) for kind, status, code in _STATUSES if isinstance(error, kind))
        status = error.status if isinstance(error, RefusedError) else status
        kind = "invalid_request_error" if status < 500 else "server_error"
        value = {"error": {"message": explain(error), "type": kind, "param": None, "code": code}}
        if self._streaming:
            await self.event(value)
            await self.end()
        else:
            await self.whole(value, status)

    async def _start(self, status: int, media_type: bytes, *more: tuple[bytes, bytes]) -> None:
        headers = [(b"content-type", media_type), *self._headers, *more]
        await self._send({"type": "http.response.start", "status": status, "headers": headers})


@dataclass(frozen=True)
class Api:
    completer: Completer
    encoders: Encoders
    embedder: Callable[[], str]
    port: int
    token: str

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        response = _Response(send)
        try:
            headers = dict(scope["headers"])
            if origin := self._admit(headers):
                response.allow(origin, headers.get(b"access-control-request-headers", b"authorization"))
            if scope["method"] == "OPTIONS":  # An app built on a browser asks first, without the token.
                await response.whole({})
                return
            self._require_token(headers)
            body = await _read_body(receive)
            await _first_of(
                self._route(scope["method"], scope["path"].rstrip("/"), body, response), receive()
            )
        except Exception as error:  # noqa: BLE001 - the client gets a message, never a traceback
            await response.fail(error)

    def _admit(self, headers: dict[bytes, bytes]) -> str:
        """Returns the origin, if any. A web page can reach loopback, but not under these names."""
        host, origin = (headers.get(name, b"").decode("latin-1").lower() for name in (b"host", b"origin"))
        own = [f"http://{name}:{self.port}" for name in _OWN_NAMES]
        is_an_app = re.fullmatch(r"(?!https?:|file:)[a-z][a-z\d+.-]*://[\w.-]*", origin, re.ASCII)
        if re.sub(r":\d+$", "", host) not in _OWN_NAMES + _FROM_CONTAINERS or (
            origin and origin not in own and not is_an_app
        ):
            raise RefusedError(403, "Requests from another host or from a web page are refused.")
        return origin

    def _require_token(self, headers: dict[bytes, bytes]) -> None:
        if not hmac.compare_digest(headers.get(b"authorization", b""), f"Bearer {self.token}".encode()):
            raise RefusedError(401, "Give the token that `mindloft serve` printed as the API key.")

    async def _route(self, method: str, path: str, body: bytes, response: _Response) -> None:
        if (method, path) == ("POST", "/v1/chat/completions"):
            await self._chat(_decode(body, ChatRequest), Reply, response)
        elif (method, path) == ("POST", "/v1/completions"):
            await self._chat(_decode(body, CompletionRequest).as_chat(), CompletionReply, response)
        elif (method, path) == ("POST", "/v1/responses"):
            await self._chat(_decode(body, ResponseRequest).as_chat(), ResponseReply, response)
        elif (method, path) == ("POST", "/v1/embeddings"):
            await response.whole(await embed(_decode(body, EmbeddingRequest), self.encoders, self.embedder()))
        else:
            listed = [
                {"id": name, "object": "model", "created": 0, "owned_by": "mindloft"}
                for name in await self.completer.models()
            ]
            pages = {"/v1/models": {"object": "list", "data": listed}} | {
                f"/v1/models/{each['id']}": each for each in listed
            }
            if method != "GET" or path not in pages:
                raise RefusedError(404, f"There is no {method} {path}.")
            await response.whole(dict(pages[path]))

    async def _chat(self, request: ChatRequest, kind: type[Reply], response: _Response) -> None:
        await asyncio.to_thread(request.check)
        reply = kind(request)
        work = asyncio.create_task(_first_of(self.completer.complete(request, reply), reply.stopped.wait()))
        work.add_done_callback(lambda _: reply.end())
        try:
            while request.stream and (delta := await reply.deltas.get()):
                for event in reply.piece(delta):
                    await response.event(event)
            await work
        finally:
            work.cancel()
            await asyncio.wait([work])
        if not request.stream:
            await response.whole(reply.whole())
            return
        for event in reply.closing():
            await response.event(event)
        await response.end(with_done=reply.ends_with_done)


def _decode(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The request cannot be used: {error}.") from None


async def _read_body(receive: Receive) -> bytes:
    body = bytearray()
    while True:
        message = await receive()
        body += message.get("body", b"")
        if len(body) > MOST_BODY_BYTES:
            raise RefusedError(413, f"A request can be at most {format_size(MOST_BODY_BYTES)}.")
        if not message.get("more_body"):
            return bytes(body)


async def _first_of(work: Coroutine[Any, Any, None], interruption: Awaitable[object]) -> None:
    """Do the work, unless the interruption comes first and cancels it."""
    tasks = [asyncio.ensure_future(work), asyncio.ensure_future(interruption)]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    if not tasks[0].cancelled():
        tasks[0].result()
