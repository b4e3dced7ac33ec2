"""Replies that are words alone, with no choice of tool: going on with one, and reworking a given text."""

from dataclasses import dataclass

from msgspec.structs import replace

from mindloft.core.events import Step, Text
from mindloft.foundation.pool import Pool
from mindloft.foundation.specs import LocalModel
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.recall import Recaller, recalled_segments

_FAITHFUL = 0.3


@dataclass(frozen=True)
class Writing:
    speaker: Speaker
    recaller: Recaller
    pool: Pool

    async def rework(self, situation: Situation) -> None:
        completion = await self.speaker.speak(situation, Brief(most_creativity=_FAITHFUL))
        await self.speaker.keep(situation.turn, completion)

    async def carry_on(self, situation: Situation) -> None:
        turn, start = situation.turn, situation.request.start
        model = situation.caller.model or self.pool.chat_model
        turn.emit(Step("continued", "the reply that was cut short", 0.0))
        # A local model takes up its own last word. A server begins a new message, and so a new word.
        turn.emit(Text(start if isinstance(model, LocalModel) else f"{start} "))
        await self.recaller.gather(situation)
        rest = await self.speaker.speak(situation, Brief(recalled=recalled_segments(situation)), start=start)
        await self.speaker.keep(turn, replace(rest, text=turn.reply.text))
