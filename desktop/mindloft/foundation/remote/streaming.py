"""Folding a server's chunks into events, a text and calls."""

import time

from mindloft.core.calls import as_text
from mindloft.core.events import Emit, Output, Reasoning
from mindloft.core.text import clean
from mindloft.foundation.engine import RawCall
from mindloft.foundation.remote.replies import CallPiece, Chunk, Function, TokenUsage
from mindloft.foundation.thinking import ThinkingSplitter


class Reply:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self.splitter = ThinkingSplitter(emit, opened=None)
        self.pieces = 0
        self.first_at = 0.0
        self.ending: str | None = None
        self.usage = TokenUsage()
        self.calls: dict[tuple[int, str], RawCall] = {}
        """By index and id. Gemini gives all its calls one index."""
        self._ids: dict[int, str] = {}

    @property
    def is_cut_short(self) -> bool:
        return self.ending in ("length", "model_length")

    @property
    def is_empty(self) -> bool:
        return not self.calls and not self.splitter.finish().strip()

    def take(self, chunk: Chunk) -> None:
        self.usage = chunk.usage or self.usage
        for choice in (chunk.choices or [])[:1]:
            self.ending = choice.finish_reason or self.ending
            if not (delta := choice.delta or choice.message):
                continue
            reasoning, text = clean(delta.thought), clean(delta.text)
            if reasoning or text:
                self.pieces += 1
                self.first_at = self.first_at or time.perf_counter()
                self._emit(Output(reasoning + text))
            if reasoning:
                self._emit(Reasoning(reasoning))
            self.splitter.feed(text)
            for position, piece in enumerate(delta.tool_calls or []):
                self._extend_call(position if piece.index is None else piece.index, piece)

    def _extend_call(self, index: int, piece: CallPiece) -> None:
        function = piece.function or Function()
        name = clean(function.name or "")
        more = "" if function.arguments is None else clean(as_text(function.arguments))
        if name and piece.id:  # Some servers give each later piece of one call an id of its own.
            self._ids[index] = piece.id
        key = (index, self._ids.get(index, ""))
        call = self.calls.get(key, RawCall("", ""))
        self.calls[key] = RawCall(call.name or name, call.arguments + more)
        self.pieces += 1
        self._emit(Output(name + more))
