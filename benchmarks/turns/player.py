"""Plays conversations in the everyday home, and times each turn. It runs on an earlier checkout's source too.

It reads a job as JSON, and prints a line of JSON for each conversation.
"""

import asyncio
import json
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.everyday import household
from benchmarks.everyday.cases import Half
from mindloft.cli.commands import COMMANDS
from mindloft.core.folders import Folders
from mindloft.foundation.options import REPLY_OPTIONS, ReplyOptions
from mindloft.mind import Mind, open_mind
from mindloft.workspace.turn import Turn

Row = dict[str, Any]
REPLY_TOKENS = 160
KEY_S, PAUSE_S = 0.2, 2.0
"""Sixty words a minute, and then the pause before Send."""
_OPTIONS = ReplyOptions(0.0, REPLY_TOKENS, 4096)
_WARMING = ("Hello", "add soap to my list", "how much is the rent?", "what did i spend on groceries?")
"""Not timed. They load the models, and leave a snapshot of each opening, as in a home that has been used."""


@dataclass(frozen=True)
class Player:
    mind: Mind
    is_typing: bool

    async def converse(self, texts: list[str]) -> list[Row]:
        rows, chat_id = [], None
        for text in texts:
            if self.is_typing:
                await self._type(text, chat_id)
            turn, row = await self._send(text, chat_id)
            rows.append(row)
            chat_id = turn.reply.chat_id
            await asyncio.sleep(1)
        return rows

    async def _type(self, text: str, chat_id: str | None) -> None:
        from mindloft.workspace.request import TurnRequest  # An earlier checkout may lack it.

        for length in range(1, len(text) + 1):
            self.mind.workspace.prefetcher.typed(text[:length], TurnRequest(_OPTIONS), chat_id)
            await asyncio.sleep(KEY_S)
        await asyncio.sleep(PAUSE_S)

    async def _send(self, text: str, chat_id: str | None) -> tuple[Turn, Row]:
        shown: list[float] = []

        def follow(event: object) -> None:
            if getattr(event, "lead", "") or type(event).__name__ in ("Text", "Shown"):
                shown.append(time.perf_counter() - started)

        turns: list[Turn] = []
        values, started = {"text": text, "chat": chat_id or uuid4().hex, "allow": "*"}, time.perf_counter()
        with self.mind.stream.changed.listening(turns.append):
            await COMMANDS["ask"].execute(self.mind, values, follow)
        turn, seconds = turns[0], time.perf_counter() - started
        return turn, _described(turn) | {"text": text, "seconds": seconds, "shown": min([*shown, seconds])}


def _described(turn: Turn) -> Row:
    calls, steps = turn.trace.calls, turn.trace.steps
    segments = [segment for call in calls[-1:] for entry in call.thought[-1:] for segment in entry.segments]
    passages = "".join(segment.text for segment in segments if segment.section in ("passages", "memory"))
    return {
        "kind": _kind(turn),
        "read": turn.trace.usage.evaluated_tokens,
        "passages": passages,
        "result": "\n".join(call.result for call in turn.reply.calls) or turn.reply.text,
        "reply": turn.reply.text,
        "steps": [f"{step.name} {step.seconds:.2f}" for step in steps],
        "calls": [[call.prompt_tokens - call.cached_tokens, call.output] for call in calls],
    }


def _kind(turn: Turn) -> str:
    """Empty for plain chat, and for a turn that needed no model."""
    if not turn.trace.calls or turn.reply.route == "chat":
        return ""
    if any(step.name == "computed" for step in turn.trace.steps):
        return "table"
    return "document" if turn.reply.route == "documents" else "tool"


async def play(model: str, half: Half, conversations: list[list[str]], is_typing: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="mindloft-benchmark-") as name:
        async with open_mind(Folders(Path(name, "data"), Folders.from_environment().models)) as mind:
            await household.furnish(mind, household.home_of(half), Path(name))
            mind.pool.override(await mind.pool.resolve(model))
            await mind.settings.put(REPLY_OPTIONS, _OPTIONS)
            await Player(mind, is_typing=False).converse(list(_WARMING))
            if hasattr(mind, "read_openings"):
                await mind.read_openings()
            for texts in conversations:
                print(json.dumps(await Player(mind, is_typing).converse(texts)), flush=True)


if __name__ == "__main__":
    asyncio.run(play(**json.load(sys.stdin)))
