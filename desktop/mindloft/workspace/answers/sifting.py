"""Having a local model pick, among memories that only may bear on a message, the one that does.

Shown a memory with the message itself, a small model recites it whether or not it matters.
"""

import time
from dataclasses import dataclass

from mindloft.core.errors import ModelUnavailableError
from mindloft.core.events import Step
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.recall import Recalled
from mindloft.workspace.situation import Situation

_TOKENS = 32
_FACT_CHARACTERS, _MESSAGE_CHARACTERS = 160, 400


@dataclass(frozen=True)
class Sifting:
    scheduler: Scheduler

    async def sift(self, situation: Situation) -> None:
        """A model on a server is left all of them."""
        doubtful = [hit for hit in situation.recalled if hit.is_doubtful]
        if not doubtful or "past_talk" in situation.wishes:
            return
        if situation.is_remark:
            situation.recalled = [hit for hit in situation.recalled if not hit.is_doubtful]
            return
        started = time.perf_counter()

        async def ask(assignment: Assignment) -> list[Recalled]:
            if not assignment.embedded:
                return doubtful
            facts = [shorten(" ".join(hit.memory.text.split()), _FACT_CHARACTERS) for hit in doubtful]
            lines = [f"{number}. {fact}" for number, fact in enumerate(facts, 1)]
            text = "\n".join([*lines, f"Message: {shorten(situation.asked, _MESSAGE_CHARACTERS)}"])
            shape = Shape(pattern=rf"[^\n:]{{3,60}}: [0-{len(doubtful)}]")
            said = await assignment.complete(opening("searching.sifting"), text, shape, _TOKENS)
            kept = [hit for number, hit in enumerate(doubtful, 1) if said.endswith(f": {number}")]
            detail = f"{len(kept)} of {len(doubtful)} doubtful memories kept"
            situation.turn.emit(Step("sifted", detail, time.perf_counter() - started))
            return kept

        try:
            kept = await self.scheduler.run(Task.ACT, situation.caller, ask)
        except ModelUnavailableError:
            return
        situation.recalled = [hit for hit in situation.recalled if hit in kept or not hit.is_doubtful]
