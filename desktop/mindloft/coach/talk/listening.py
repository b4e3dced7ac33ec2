"""Reading a message as a call: a classifier narrows the tools, and a model settles what it leaves open."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from mindloft.coach.talk import described
from mindloft.coach.talk.described import Described
from mindloft.coach.talk.questions import Question, classify, masked, trimmed
from mindloft.core.errors import ConsentError, MindloftError, ModelError
from mindloft.core.prompts import opening
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import MULTILINGUAL
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler

_SURE, _POSSIBLE = 0.65, 0.08
_SHORT_LIST, _TOKENS = 3, 48


@dataclass(frozen=True)
class Listener:
    encoders: Encoders
    scheduler: Scheduler
    pool: Pool

    async def question(self, message: str, tools: Collection[str], caller: Caller) -> Question:
        text = trimmed(message)
        odds, side = await asyncio.to_thread(classify, text, await self._embedding(text))
        odds = {tool: share for tool, share in odds.items() if tool in tools}
        total = sum(odds.values())
        likely = [tool for tool, share in odds.items() if share / total > _POSSIBLE][:_SHORT_LIST]
        tool = next(iter(odds))
        if odds[tool] / total < _SURE and likely[1:]:
            chosen = await self._ask("chess.tools", text, Shape(words=tuple(likely)), caller)
            tool = chosen if chosen in likely else tool
        return Question(text, tool, side, odds[tool] / total)

    async def moves(self, question: Question, user: bool, caller: Caller) -> list[Described]:
        """The model is needed only for moves that are put in words."""
        notated = described.as_notated(question, user)
        wanted = 2 if question.tool == "compare" or question.side == "both" else 1
        if len(notated) >= wanted and not any(described.is_place(question, move.words) for move in notated):
            return notated
        said = await self._ask(
            "chess.moves", question.text, Shape(pattern=described.pattern_for(question)), caller
        )
        if found := described.read_forms(said, question, user):
            return found
        return [move for move in notated if not described.is_place(question, move.words)]

    async def _embedding(self, text: str) -> bytes:
        if self.encoders.multilingual_ready:
            with suppress(MindloftError):  # Words alone will do.
                return await self.encoders.embed(MULTILINGUAL, [masked(text)])
        return b""

    async def _ask(self, prompt: str, text: str, shape: Shape, caller: Caller) -> str:
        """Empty with no model at hand. None is downloaded for this."""

        async def ask(assignment: Assignment) -> str:
            return await assignment.complete(opening(prompt), text, shape, _TOKENS)

        if (caller.model or self.pool.chat_model).installed:
            with suppress(ModelError, ConsentError):
                return await self.scheduler.run(Task.CHOOSE, caller, ask)
        return ""
