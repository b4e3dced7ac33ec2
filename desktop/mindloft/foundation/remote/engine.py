"""Streaming a reply from a server, through its time-outs, rate limits and errors."""

import asyncio
import contextlib
import re
import time
from collections.abc import Sequence

import httpx2
import msgspec

from mindloft.core.calls import as_text
from mindloft.core.errors import ModelError, ModelUnavailableError, ToolsRefusedError
from mindloft.core.events import Emit, Output, Progress, Prompted, Reasoning
from mindloft.core.text import clean, format_wait
from mindloft.core.thought import Section, Segment, Span, Thought, alternate
from mindloft.foundation.bodies import read_body
from mindloft.foundation.engine import Completion, RawCall, Request
from mindloft.foundation.network import Purpose, open_client
from mindloft.foundation.profiles import Profile
from mindloft.foundation.remote.messages import (
    Message,
    defuse,
    text_messages,
    tool_messages,
    wire_name,
    with_pictures,
)
from mindloft.foundation.remote.replies import Chunk, Function, PromptDetails, TokenUsage, quote_error
from mindloft.foundation.specs import ServerModel
from mindloft.foundation.thinking import ThinkingSplitter

SILENCE_S = 180.0
"""Generous, because a server on a CPU says nothing while it reads a long prompt."""
RETRY_DELAYS_S = (1.0, 3.0)
_LONGEST_RETRY_S = 30.0
_BUSY = (408, 429, 500, 502, 503, 504)
_EXTRAS = ("chat_template_kwargs", "stream_options")
_ENTRY_TOKENS = 12
_ABOUT_TOOLS = re.compile(r"(?<![a-z])(tools?|functions|function[ _-]call\w*)(?![a-z])", re.IGNORECASE)
_ABOUT_THIS_REQUEST = re.compile(r"context|too (long|large)|pars(e|ing)\b|failed to call", re.IGNORECASE)
"""Servers also name tools when a prompt overflows, or when the model garbles one call."""


def estimate(text: str) -> int:
    """More tokens than common tokenizers make: three letters to a token, and one for any other sign."""
    letters = len(re.sub(r"[^A-Za-z ]+", "", text))
    return -(-letters // 3) + len(text) - letters


class _Reply:
    """Folds a server's chunks into events."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self.splitter = ThinkingSplitter(emit, opened=None)
        self.pieces = 0
        self.first_at = 0.0
        self.ending: str | None = None
        self.usage = TokenUsage()
        self.calls: dict[int, RawCall] = {}

    def take(self, chunk: Chunk) -> None:
        self.usage = chunk.usage or self.usage
        for choice in (chunk.choices or [])[:1]:
            self.ending = choice.finish_reason or self.ending
            if not (delta := choice.delta or choice.message):
                continue
            reasoning, text = (
                clean(delta.reasoning_content or delta.reasoning or ""),
                clean(delta.content or ""),
            )
            if reasoning or text:
                self.pieces += 1
                self.first_at = self.first_at or time.perf_counter()
                self._emit(Output(reasoning + text))
            if reasoning:
                self._emit(Reasoning(reasoning))
            self.splitter.feed(text)
            for position, piece in enumerate(delta.tool_calls or []):
                self._extend_call(
                    position if piece.index is None else piece.index, piece.function or Function()
                )

    def _extend_call(self, index: int, piece: Function) -> None:
        call = self.calls.get(index, RawCall("", ""))
        name, more = (
            clean(piece.name or ""),
            "" if piece.arguments is None else clean(as_text(piece.arguments)),
        )
        self.calls[index] = RawCall(call.name or name, call.arguments + more)
        self.pieces += 1
        self._emit(Output(name + more))


class ServerEngine:
    def __init__(self, model: ServerModel, context: int, key: str | None) -> None:
        self.context = context
        self.profile = Profile()
        self._model = model
        self._key = key

    async def count(self, texts: Sequence[str]) -> list[int]:
        return [estimate(text) for text in texts]

    async def measure(self, thought: Thought, thinking: bool) -> int:
        return sum(estimate(entry.text) + _ENTRY_TOKENS for entry in thought) + 4 * _ENTRY_TOKENS

    async def generate(self, request: Request, emit: Emit) -> Completion:
        started = time.perf_counter()
        thought = alternate(request.thought)
        emit(Prompted(_spans(thought, TokenUsage()), estimated=True))
        body: dict[str, object] = {
            "model": self._model.served_as,
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "stream": True,
            "stream_options": {"include_usage": True},
            "chat_template_kwargs": {"enable_thinking": request.thinking},
        }
        names = {wire_name(tool.name, number): tool for number, tool in enumerate(request.tools)}
        forms = [text_messages(thought)]
        if names:
            body["tools"] = [
                {"type": "function", "function": msgspec.structs.asdict(tool) | {"name": name}}
                for name, tool in names.items()
            ]
            body["tool_choice"] = "required" if request.must_call else "auto"
            native = tool_messages(request.thought, {tool.name: name for name, tool in names.items()})
            if native not in forms:
                forms.insert(0, native)
        reply = _Reply(emit)
        try:
            await self._send(body, [with_pictures(form, request.pictures) for form in forms], reply, emit)
        except _FailedError as failure:
            reply.splitter.finish()
            kind = ModelError if reply.pieces else ModelUnavailableError
            raise kind(f"The server at {self._model.host} {failure}") from failure
        tokens = reply.usage.completion_tokens or reply.pieces
        emit(Output("", tokens - reply.pieces))
        emit(Prompted(_spans(thought, reply.usage), estimated=True))
        ended = time.perf_counter()
        first_at = reply.first_at or ended
        text = reply.splitter.finish()
        return Completion(
            text,
            "length" if reply.ending == "length" else "stop",
            tokens,
            first_at - started,
            ended - first_at,
            calls=tuple(
                RawCall(names[each.name].name, each.arguments) if each.name in names else each
                for each in reply.calls.values()
            ),
        )

    async def _send(
        self, body: dict[str, object], forms: list[list[Message]], reply: _Reply, emit: Emit
    ) -> None:
        """Some servers take tools, but not past calls in every order. Those get the next form: text."""
        for messages in forms[:-1]:
            with contextlib.suppress(ToolsRefusedError):
                return await self._exchange(body | {"messages": messages}, reply, emit)
        return await self._exchange(body | {"messages": forms[-1]}, reply, emit)

    async def _exchange(self, body: dict[str, object], reply: _Reply, emit: Emit) -> None:
        try:
            async with await open_client(
                self._model.url, Purpose.MODEL, self._key, SILENCE_S, local=not self._model.remote
            ) as client:
                response = await self._ask(client, body, emit)
                try:
                    await self._follow(response, reply)
                finally:
                    await response.aclose()
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise _FailedError("cannot be reached. Check that it is running.") from error
        except (httpx2.TimeoutException, TimeoutError) as error:
            raise _FailedError(f"sent nothing for {format_wait(SILENCE_S)}. Try again.") from error
        except httpx2.HTTPError as error:
            raise _FailedError("broke off its reply. Try again.") from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise _FailedError("sent something that is not an OpenAI-compatible reply.") from error

    async def _ask(self, client: httpx2.AsyncClient, body: dict[str, object], emit: Emit) -> httpx2.Response:
        delays = iter(RETRY_DELAYS_S)
        while True:
            request = client.build_request("POST", f"{self._model.url}/chat/completions", json=body)
            response = await client.send(request, stream=True)
            if response.is_success:
                return response
            words = quote_error(await read_body(response), self._key)
            if "tools" in body and self._refuses_tools(response.status_code, words):
                if body["tool_choice"] == "auto":
                    raise ToolsRefusedError(f"The server at {self._model.host} does not take tools: {words}")
                body["tool_choice"] = "auto"  # It may only be unable to insist on a call.
                continue
            if response.status_code in (400, 422) and _simplify(body, words):
                continue
            delay = next(delays, None) if response.status_code in _BUSY else None
            if delay is not None and (asked := response.headers.get("Retry-After", "")).isdigit():
                delay = float(asked)
            if delay is None or delay > _LONGEST_RETRY_S:
                raise _FailedError(describe_refusal(response.status_code, words, self._key))
            emit(Progress(f"{self._model.name} is busy; trying again in {format_wait(delay)}"))
            await asyncio.sleep(delay)

    def _refuses_tools(self, status: int, complaint: str) -> bool:
        if status not in (400, 422) and status < 500:
            return False
        complaint = complaint.replace(self._model.served_as, "")
        return bool(_ABOUT_TOOLS.search(complaint)) and not _ABOUT_THIS_REQUEST.search(complaint)

    async def _follow(self, response: httpx2.Response, reply: _Reply) -> None:
        if "text/event-stream" not in response.headers.get("Content-Type", ""):
            self._take(await read_body(response), reply)
        else:
            async with asyncio.timeout(SILENCE_S) as deadline:  # Keep-alive comments do not count as life.
                async for event in httpx2.EventSource(response):
                    if event.data.strip() == "[DONE]":
                        return
                    if event.data:
                        self._take(event.data.encode(), reply)
                        deadline.reschedule(asyncio.get_running_loop().time() + SILENCE_S)
        if not reply.ending:
            raise _FailedError("broke off its reply. Try again.")

    def _take(self, data: bytes, reply: _Reply) -> None:
        chunk = msgspec.json.decode(data, type=Chunk)
        if chunk.error:
            raise _FailedError(f"reported an error: {quote_error(data, self._key)}")
        reply.take(chunk)


class _FailedError(Exception):
    """Completes the sentence "The server at HOST ..."."""


def describe_refusal(status: int, words: str, key: str | None) -> str:
    if status in (401, 403):
        return f"{'refused the key' if key else 'needs a key'}. Add the server again with its key."
    if status == 429:
        return "is limiting requests. Wait a little and try again."
    return f"answered with error {status}" + (f": {words}" if words else ".")


def _simplify(body: dict[str, object], complaint: str) -> bool:
    """Drop what a strict server may not know, and return whether there was anything to drop."""
    if "max_completion_tokens" in complaint and "max_tokens" in body:
        body["max_completion_tokens"] = body.pop("max_tokens")
        return True
    if "temperature" in complaint and "temperature" in body:
        del body["temperature"]
        return True
    extras = [name for name in _EXTRAS if name in body]
    for name in [name for name in extras if name in complaint] or extras:
        del body[name]
    return bool(extras)


def _spans(thought: Thought, usage: TokenUsage) -> tuple[Span, ...]:
    """Share the server's own totals, where it gave them, among the segments by their estimated sizes."""
    segments: list[Segment] = []
    for entry in thought:
        segments.append(Segment(Section.TEMPLATE, ("\n" if segments else "") + f"[{entry.role}]\n"))
        segments += [msgspec.structs.replace(part, text=defuse(part.text)) for part in entry.segments]
    sizes = [estimate(segment.text) for segment in segments]
    scale = (usage.prompt_tokens or sum(sizes)) / sum(sizes)
    cached = (usage.prompt_tokens_details or PromptDetails()).cached_tokens or 0
    spans, seen, start = [], 0, 0
    for segment, size in zip(segments, sizes, strict=True):
        seen += size
        end = round(seen * scale)
        spans.append(Span(segment, end - start, min(max(cached - start, 0), end - start)))
        start = end
    return tuple(spans)
