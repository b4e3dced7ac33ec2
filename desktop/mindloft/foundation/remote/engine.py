"""Streaming a reply from a server, through its time-outs, rate limits and errors."""

import asyncio
import contextlib
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

import httpx2
import msgspec
from msgspec.structs import asdict, replace

from mindloft.core.calls import ToolSpec
from mindloft.core.errors import ModelError, ModelUnavailableError, ToolsRefusedError
from mindloft.core.events import Emit, Output, Progress, Prompted
from mindloft.core.text import format_wait
from mindloft.core.thought import Section, Segment, Span, Thought, alternate
from mindloft.foundation.abilities import Abilities, Quirk
from mindloft.foundation.bodies import read_body
from mindloft.foundation.calling import result_in
from mindloft.foundation.engine import Completion, RawCall, Request
from mindloft.foundation.network import Purpose, open_client
from mindloft.foundation.profiles import Profile
from mindloft.foundation.remote import wording
from mindloft.foundation.remote.messages import (
    defuse,
    text_messages,
    tool_messages,
    wire_name,
    with_pictures,
)
from mindloft.foundation.remote.replies import (
    Chunk,
    PromptDetails,
    TokenUsage,
    complaint_in,
    quote_error,
)
from mindloft.foundation.remote.streaming import Reply
from mindloft.foundation.specs import ServerModel

SILENCE_S = 180.0
"""Generous, because a server on a CPU says nothing while it reads a long prompt."""
RETRY_DELAYS_S = (1.0, 3.0)
_LONGEST_RETRY_S = 30.0
_BUSY = (408, 429, 500, 502, 503, 504)
_TO_THINK_TOKENS = 2048
_ENTRY_TOKENS = 12
_ABOUT_TOOLS = re.compile(r"(?<![a-z])(tools?|functions|function[ _-]call\w*)(?![a-z])", re.IGNORECASE)
_ABOUT_THIS_REQUEST = re.compile(r"context|too (long|large)|pars(e|ing)\b|failed to call", re.IGNORECASE)
"""Servers also name tools when a prompt overflows, or when the model garbles one call."""


def estimate(text: str) -> int:
    """More tokens than common tokenizers make: three letters to a token, and one for any other sign."""
    letters = len(re.sub(r"[^A-Za-z ]+", "", text))
    return -(-letters // 3) + len(text) - letters


@dataclass
class _Asking:
    """A request, as it is worded for now."""

    request: Request
    body: dict[str, object]
    quirks: set[Quirk]
    emit: Emit

    @property
    def whole(self) -> dict[str, object]:
        return self.body | wording.settings_for(self.request, self.quirks)


class ServerEngine:
    def __init__(self, model: ServerModel, context: int, key: str | None, abilities: Abilities) -> None:
        self.context = context
        self.profile = Profile()
        self._model = model
        self._key = key
        self._abilities = abilities

    async def count(self, texts: Sequence[str]) -> list[int]:
        return [estimate(text) for text in texts]

    async def measure(self, thought: Thought, thinking: bool) -> int:
        return sum(estimate(entry.text) + _ENTRY_TOKENS for entry in thought) + 4 * _ENTRY_TOKENS

    async def generate(self, request: Request, emit: Emit) -> Completion:
        """An answer with nothing in it is a failure, unless a tool's result may have said it all."""
        started = time.perf_counter()
        thought = alternate(request.thought)
        emit(Prompted(_spans(thought, TokenUsage()), estimated=True))
        quirks = self._abilities.quirks(self._model)
        reply = await self._reply_to(request, quirks, emit)
        if (
            reply.is_empty
            and reply.is_cut_short
            and not request.thinking
            and Quirk.ALWAYS_THINKS not in quirks
        ):
            reply = await self._reply_to(request, quirks | {Quirk.ALWAYS_THINKS}, emit)
        follows_a_result = bool(request.tools) and result_in(request.thought[-1]) is not None
        if reply.is_empty and not follows_a_result and not (request.thinking and reply.is_cut_short):
            raise ModelUnavailableError(f"{self._model.name} had nothing to say.")
        tokens = reply.usage.completion_tokens or reply.pieces
        emit(Output("", tokens - reply.pieces))
        emit(Prompted(_spans(thought, reply.usage), estimated=True))
        ended = time.perf_counter()
        first_at = reply.first_at or ended
        names = {name: tool.name for name, tool in _by_wire_name(request).items()}
        return Completion(
            reply.splitter.finish(),
            "length" if reply.is_cut_short else "stop",
            tokens,
            first_at - started,
            ended - first_at,
            calls=tuple(
                RawCall(names.get(call.name, call.name), call.arguments) for call in reply.calls.values()
            ),
        )

    async def _reply_to(self, request: Request, quirks: set[Quirk], emit: Emit) -> Reply:
        """Some servers take tools, but not past calls in every order. Those get the next form: text."""
        if Quirk.ALWAYS_THINKS in quirks and not request.thinking:
            room = self.context - await self.measure(request.thought, False) - request.max_tokens
            request = replace(request, max_tokens=request.max_tokens + min(max(room, 0), _TO_THINK_TOKENS))
        *first_tries, last_try = _bodies(request, self._model.served_as)
        reply = Reply(emit)
        try:
            for body in first_tries:
                with contextlib.suppress(ToolsRefusedError):
                    await self._exchange(_Asking(request, body, set(quirks), emit), reply)
                    return reply
            await self._exchange(_Asking(request, last_try, set(quirks), emit), reply)
        except _FailedError as failure:
            reply.splitter.finish()
            kind = ModelError if reply.pieces else ModelUnavailableError
            raise kind(f"The server at {self._model.host} {failure}") from failure
        return reply

    async def _exchange(self, asking: _Asking, reply: Reply) -> None:
        try:
            async with await open_client(
                self._model.url, Purpose.MODEL, self._key, SILENCE_S, local=not self._model.remote
            ) as client:
                response = await self._ask(client, asking)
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
        # Only now is it known that what was changed was the cause.
        await self._abilities.keep_quirks(self._model, asking.quirks | self._abilities.quirks(self._model))

    async def _ask(self, client: httpx2.AsyncClient, asking: _Asking) -> httpx2.Response:
        delays = iter(RETRY_DELAYS_S)
        while True:
            request = client.build_request("POST", f"{self._model.url}/chat/completions", json=asking.whole)
            response = await client.send(request, stream=True)
            if response.is_success:
                return response
            body = await read_body(response)
            if self._gives_way(asking, response.status_code, body):
                continue
            delay = next(delays, None) if response.status_code in _BUSY else None
            if delay is not None and (asked := response.headers.get("Retry-After", "")).isdigit():
                delay = float(asked)
            if delay is None or delay > _LONGEST_RETRY_S:
                raise _FailedError(
                    describe_refusal(response.status_code, quote_error(body, self._key), self._key)
                )
            asking.emit(Progress(f"{self._model.name} is busy; trying again in {format_wait(delay)}"))
            await asyncio.sleep(delay)

    def _gives_way(self, asking: _Asking, status: int, body: bytes) -> bool:
        """Drop what a strict server may not know, and return whether there was anything to drop."""
        is_invalid, words = status in (400, 422), quote_error(body, self._key)
        found = wording.named_in(complaint_in(body), asking.quirks) if is_invalid else set()
        if not found and asking.request.tools and self._refuses_tools(status, words):
            if asking.whole["tool_choice"] == "auto":
                raise ToolsRefusedError(f"The server at {self._model.host} does not take tools: {words}")
            found = {Quirk.CANNOT_INSIST}
        if not found and is_invalid:
            found = wording.next_guess(asking.quirks)
        asking.quirks |= found
        return bool(found)

    def _refuses_tools(self, status: int, complaint: str) -> bool:
        if status not in (400, 422) and status < 500:
            return False
        complaint = complaint.replace(self._model.served_as, "")
        return bool(_ABOUT_TOOLS.search(complaint)) and not _ABOUT_THIS_REQUEST.search(complaint)

    async def _follow(self, response: httpx2.Response, reply: Reply) -> None:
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

    def _take(self, data: bytes, reply: Reply) -> None:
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


def _by_wire_name(request: Request) -> dict[str, ToolSpec]:
    return {wire_name(tool.name, number): tool for number, tool in enumerate(request.tools)}


def _bodies(request: Request, model: str) -> list[dict[str, object]]:
    """One for each form in which the messages can be sent, the best first."""
    body: dict[str, object] = {"model": model}
    forms = [text_messages(request.thought)]
    if names := _by_wire_name(request):
        body["tools"] = [
            {"type": "function", "function": asdict(tool) | {"name": name}} for name, tool in names.items()
        ]
        native = tool_messages(request.thought, {tool.name: name for name, tool in names.items()})
        if native not in forms:
            forms.insert(0, native)
    return [body | {"messages": with_pictures(form, request.pictures)} for form in forms]


def _spans(thought: Thought, usage: TokenUsage) -> tuple[Span, ...]:
    """Share the server's own totals, where it gave them, among the segments by their estimated sizes."""
    segments: list[Segment] = []
    for entry in thought:
        segments.append(Segment(Section.TEMPLATE, ("\n" if segments else "") + f"[{entry.role}]\n"))
        segments += [replace(part, text=defuse(part.text)) for part in entry.segments]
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
