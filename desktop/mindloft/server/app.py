"""The routes, as an ASGI application. A request's work ends when its client leaves."""

import asyncio
import base64
import hmac
from array import array
from collections.abc import Awaitable, Callable, Coroutine, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from mindloft.core.errors import ConsentError, InputError, ModelUnavailableError, explain
from mindloft.core.events import ignore
from mindloft.core.text import format_size
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.server.completing import Completer, TooLongError, UnknownModelError
from mindloft.server.replies import Json, Reply
from mindloft.server.requests import ChatRequest, EmbeddingRequest

T = TypeVar("T")
Receive = Callable[[], Awaitable[MutableMapping[str, Any]]]
Send = Callable[[MutableMapping[str, Any]], Awaitable[None]]

MOST_BODY_BYTES = 10_000_000
_OWN_NAMES = ("127.0.0.1", "localhost", "[::1]")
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

    async def whole(self, value: Json, status: int = 200) -> None:
        body = msgspec.json.encode(value)
        await self._start(status, b"application/json", (b"content-length", b"%d" % len(body)))
        await self._send({"type": "http.response.body", "body": body})

    async def event(self, value: Json | None) -> None:
        """None ends the stream."""
        if not self._streaming:
            self._streaming = True
            await self._start(200, b"text/event-stream")
        data = b"[DONE]" if value is None else msgspec.json.encode(value)
        await self._send(
            {"type": "http.response.body", "body": b"data: %b\n\n" % data, "more_body": value is not None}
        )

    async def fail(self, error: Exception) -> None:
        status, code = next((status, code) for kind, status, code in _STATUSES if isinstance(error, kind))
        status = error.status if isinstance(error, RefusedError) else status
        kind = "invalid_request_error" if status < 500 else "server_error"
        value = {"error": {"message": explain(error), "type": kind, "param": None, "code": code}}
        if self._streaming:
            await self.event(value)
            await self.event(None)
        else:
            await self.whole(value, status)

    async def _start(self, status: int, media_type: bytes, *more: tuple[bytes, bytes]) -> None:
        headers = [(b"content-type", media_type), (b"cache-control", b"no-store"), *more]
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
            self._admit(dict(scope["headers"]))
            body = await _read_body(receive)
            await _first_of(
                self._route(scope["method"], scope["path"].rstrip("/"), body, response), receive()
            )
        except Exception as error:  # noqa: BLE001 - the client gets a message, never a traceback
            await response.fail(error)

    def _admit(self, headers: dict[bytes, bytes]) -> None:
        """A web page can reach loopback, but not with our own Host and no Origin of its own."""
        own = [f"{name}:{self.port}".encode() for name in _OWN_NAMES]
        origin = headers.get(b"origin")
        if headers.get(b"host", b"").lower() not in own or origin not in (
            None,
            *(b"http://" + each for each in own),
        ):
            raise RefusedError(403, "Requests from another host or from a web page are refused.")
        if not hmac.compare_digest(headers.get(b"authorization", b""), f"Bearer {self.token}".encode()):
            raise RefusedError(401, "Give the token that `mindloft serve` printed as the API key.")

    async def _route(self, method: str, path: str, body: bytes, response: _Response) -> None:
        if (method, path) == ("POST", "/v1/chat/completions"):
            await self._chat(_decode(body, ChatRequest), response)
        elif (method, path) == ("POST", "/v1/embeddings"):
            await response.whole(await self._embed(_decode(body, EmbeddingRequest)))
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

    async def _chat(self, request: ChatRequest, response: _Response) -> None:
        await asyncio.to_thread(request.check)
        reply = Reply(request.model, request.stops)
        work = asyncio.create_task(_first_of(self.completer.complete(request, reply), reply.stopped.wait()))
        work.add_done_callback(lambda _: reply.end())
        try:
            role = {"role": "assistant"}
            while request.stream and (delta := await reply.deltas.get()):
                await response.event(reply.chunk(role | delta))
                role = {}
            await work
        finally:
            work.cancel()
            await asyncio.wait([work])
        if not request.stream:
            await response.whole(reply.whole())
            return
        await response.event(reply.chunk(None))
        if request.stream_options and request.stream_options.include_usage:
            await response.event(reply.usage_chunk())
        await response.event(None)

    async def _embed(self, request: EmbeddingRequest) -> Json:
        texts, embedder = (
            [request.input] if isinstance(request.input, str) else request.input,
            self.embedder(),
        )
        await self.encoders.provide(embedder, ignore)
        vectors = await self.encoders.embed_whole(embedder, texts)
        size = len(vectors) // len(texts)
        data = []
        for index in range(len(texts)):
            one = vectors[index * size : (index + 1) * size]
            value = (
                base64.b64encode(one).decode()
                if request.encoding_format == "base64"
                else array("f", one).tolist()
            )
            data.append({"object": "embedding", "index": index, "embedding": value})
        words = sum(len(each.split()) for each in texts)
        return {
            "object": "list",
            "data": data,
            "model": embedder,
            "usage": {"prompt_tokens": words, "total_tokens": words},
        }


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
