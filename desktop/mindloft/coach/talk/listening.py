"""Reading a message as a call: a classifier picks the tool, and a model reads moves that are put in words.

The default model was also tried where the classifier is unsure of the tool, and chose worse.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from mindloft.coach.talk import described
from mindloft.coach.talk.described import Described
from mindloft.coach.talk.discussion import Discussion
from mindloft.coach.talk.questions import Question, classify, masked, trimmed
from mindloft.core.errors import ConsentError, MindloftError, ModelError
from mindloft.core.prompts import opening
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import MULTILINGUAL
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler

_TOKENS = 48


@dataclass(frozen=True)
class Listener:
    encoders: Encoders
    scheduler: Scheduler
    pool: Pool

    async def question(self, message: str, tools: Collection[str]) -> Question:
        text = trimmed(message)
        odds, side = await asyncio.to_thread(classify, text, await self._embedding(text))
        odds = {tool: share for tool, share in odds.items() if tool in tools}
        tool = next(iter(odds))
        return Question(text, tool, side, odds[tool] / sum(odds.values()))

    async def moves(self, question: Question, talk: Discussion, caller: Caller) -> list[Described]:
        """The model is needed only for moves that are put in words."""
        notated = described.as_notated(question, talk.board, talk.user)
        certain = [move for move in notated if not described.is_place(question, talk.board, move.words)]
        wanted = 2 if question.tool == "compare" or question.side == "both" else 1
        if len(notated) >= wanted and certain == notated:
            return notated
        return described.read_forms(await self._describe(question, caller), question, talk.user) or certain

    async def _embedding(self, text: str) -> bytes:
        if self.encoders.multilingual_ready:
            with suppress(MindloftError):  # Words alone will do.
                return await self.encoders.embed(MULTILINGUAL, [masked(text)])
        return b""

    async def _describe(self, question: Question, caller: Caller) -> str:
        """Empty with no model at hand. None is downloaded for this."""

        async def ask(assignment: Assignment) -> str:
            shape = Shape(pattern=described.pattern_for(question))
            return await assignment.complete(opening("chess.moves"), question.text, shape, _TOKENS)

        if (caller.model or self.pool.chat_model).installed:
            with suppress(ModelError, ConsentError):
                return await self.scheduler.run(Task.CHOOSE, caller, ask)
        return ""
