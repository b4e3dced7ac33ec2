"""Saved traces. They hold no prompt text of their own, only references to segments."""

import sqlite3

import msgspec
from msgspec import Struct

from mindloft.chats.segments import load_segment, store_segment
from mindloft.core.events import Step
from mindloft.core.thought import Entry, Role, Section, Segment, Span
from mindloft.core.trace import Call, Trace
from mindloft.store.database import Repository, transaction


class _Call(Struct):
    task: str
    model: str
    remote: bool
    spans: list[tuple[int, Section, int, int]]
    """Segment id, section, tokens and cached tokens."""
    estimated: bool
    output: int
    generated_tokens: int
    thought: list[tuple[Role, list[tuple[int, Section]]]] = []


class _Trace(Struct):
    steps: list[Step]
    calls: list[_Call]
    first_token_s: float
    total_s: float


class Traces(Repository):
    @transaction
    def save(self, db: sqlite3.Connection, chat_id: str, message_id: str, trace: Trace) -> None:
        def pack(call: Call) -> _Call:
            spans = [
                (store_segment(db, chat_id, span.segment), span.segment.section, span.tokens, span.cached)
                for span in call.spans
            ]
            output = store_segment(db, chat_id, Segment(Section.DIALOG, call.output, f"message:{message_id}"))
            thought = [
                (entry.role, [(store_segment(db, chat_id, each), each.section) for each in entry.segments])
                for entry in call.thought
            ]
            return _Call(
                call.task,
                call.model,
                call.remote,
                spans,
                call.estimated,
                output,
                call.generated_tokens,
                thought,
            )

        body = _Trace(trace.steps, [pack(call) for call in trace.calls], trace.first_token_s, trace.total_s)
        db.execute("REPLACE INTO traces VALUES (?, ?)", (message_id, msgspec.json.encode(body).decode()))

    @transaction
    def load(self, db: sqlite3.Connection, message_id: str) -> Trace | None:
        def unpack(call: _Call) -> Call:
            spans = tuple(Span(load_segment(db, n, section), *counts) for n, section, *counts in call.spans)
            output = load_segment(db, call.output, Section.DIALOG).text
            thought = tuple(
                Entry(role, tuple(load_segment(db, *each) for each in stored))
                for role, stored in call.thought
            )
            return Call(
                call.task,
                call.model,
                call.remote,
                spans,
                call.estimated,
                output,
                call.generated_tokens,
                thought,
            )

        row = db.execute("SELECT body FROM traces WHERE message_id = ?", (message_id,)).fetchone()
        if not row:
            return None
        body = msgspec.json.decode(row[0], type=_Trace)
        return Trace(body.steps, [unpack(call) for call in body.calls], body.first_token_s, body.total_s)
