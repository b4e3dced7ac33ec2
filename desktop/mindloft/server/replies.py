"""A completion as it grows, in OpenAI's two forms: chunks as they come, or one object at the end."""

import asyncio
import time
import uuid
from typing import Any

from mindloft.core.calls import Invocation, as_json
from mindloft.core.events import CallStarted, Event, Output, Text
from mindloft.core.trace import Trace
from mindloft.server.requests import ChatRequest

Json = dict[str, Any]


class Reply:
    """A subclass words ``piece``, ``closing`` and ``whole`` for another of the APIs."""

    ends_with_done = True

    def __init__(self, request: ChatRequest) -> None:
        self._request = request
        self._role = {"role": "assistant"}
        self.head: Json = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": request.model,
        }
        self._stops = request.stops
        self._held = self.text = ""
        self.calls: list[Json] = []
        self._trace = Trace()
        self._began_at = self._read_at = 0.0
        self.deltas: asyncio.Queue[Json | None] = asyncio.Queue()
        """Ends with None."""
        self.stopped = asyncio.Event()
        """Set when one of the client's stop sequences has appeared."""
        self.cut_short = False

    def follow(self, event: Event) -> None:
        if isinstance(event, CallStarted | Output) and self._began_at:
            self._read_at = self._read_at or time.perf_counter()
        if isinstance(event, CallStarted):
            self._began_at = self._began_at or time.perf_counter()
        if isinstance(event, Text):
            self.say(event.text)
        self._trace.record(event)

    def say(self, text: str) -> None:
        """Whatever might be the start of a stop sequence is held back."""
        if self.stopped.is_set():
            return
        self._held += text if self.text or self._held or self._request.start else text.lstrip()
        if found := [self._held.find(each) for each in self._stops if each in self._held]:
            self._held = self._held[: min(found)]
            self.stopped.set()
        self._release(len(self._held) - max((len(each) - 1 for each in self._stops), default=0))

    def call(self, call: Invocation) -> None:
        function = {"name": call.tool, "arguments": as_json(call.arguments)}
        self.calls.append({"id": f"call_{uuid.uuid4().hex[:24]}", "type": "function", "function": function})
        self.deltas.put_nowait({"tool_calls": [{"index": len(self.calls) - 1, **self.calls[-1]}]})

    def end(self) -> None:
        self._release(len(self._held))
        self.deltas.put_nowait(None)

    def _release(self, length: int) -> None:
        if length > 0:
            piece, self._held = self._held[:length], self._held[length:]
            self.text += piece
            self.deltas.put_nowait({"content": piece})

    def piece(self, delta: Json) -> list[Json]:
        """The events to stream for one of ``deltas``."""
        role, self._role = self._role, {}
        return [self._chunk(role | delta)]

    def closing(self) -> list[Json]:
        options, closing = self._request.stream_options, self._chunk(None)
        if options and options.include_usage:
            return [closing, closing | {"choices": []} | self.figures()]
        return [closing]

    def _chunk(self, delta: Json | None) -> Json:
        """With None, the one that closes the choice."""
        choice = {"index": 0, "delta": delta or {}, "finish_reason": self.ending if delta is None else None}
        return self.head | {"object": "chat.completion.chunk", "choices": [choice]}

    def whole(self) -> Json:
        message: Json = {"role": "assistant", "content": self.text or (None if self.calls else "")}
        message |= {"tool_calls": self.calls} if self.calls else {}
        choice = {"index": 0, "message": message, "finish_reason": self.ending}
        return self.head | {"object": "chat.completion", "choices": [choice]} | self.figures()

    @property
    def ending(self) -> str:
        return (
            "tool_calls"
            if self.calls
            else "length"
            if self.cut_short and not self.stopped.is_set()
            else "stop"
        )

    def figures(self) -> Json:
        """Generation is everything after the prompt was first read: deciding, writing and checking."""
        now, calls = time.perf_counter(), self._trace.calls
        prompt, written = calls[0].prompt_tokens if calls else 0, self._trace.usage.generated_tokens
        usage = {"prompt_tokens": prompt, "completion_tokens": written, "total_tokens": prompt + written}
        read_at = self._read_at or now
        timings = {
            "prompt_s": round(read_at - (self._began_at or now), 3),
            "generation_s": round(now - read_at, 3),
        }
        return {"usage": usage, "timings": timings}
