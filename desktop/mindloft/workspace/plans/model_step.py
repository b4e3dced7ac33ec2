"""The step in which a model finds a fact in a text, or writes prose."""

import re
from dataclasses import dataclass
from typing import Literal

from mindloft.core.text import fold
from mindloft.core.thought import Entry, Section, Segment
from mindloft.drives.goals import Goal
from mindloft.foundation.engine import Request
from mindloft.foundation.options import Task as ModelTask
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.words import content_words, sentences, words
from mindloft.workspace.routing.programs import python_in
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.excerpts import excerpt
from mindloft.workspace.working_memory.layout import drive_segments

_FACT_TOKENS, _PROSE_TOKENS = 40, 400
_MOST_QUOTED_WORDS = 30
_LEAST_ECHOED_WORDS = 3


@dataclass(frozen=True)
class ModelStep:
    goal: Goal
    situation: Situation
    scheduler: Scheduler

    async def find_fact(self, text: str, question: str) -> str:
        return _bare(await self._ask(text, question, fact=True), question)

    async def write_prose(self, text: str, request: str) -> str:
        answer = await self._ask(text, request, fact=False)
        return f"{python_in(answer) or answer}\n"

    async def _ask(self, text: str, request: str, *, fact: bool) -> str:
        source = f"message:{self.situation.turn.reply.id}"

        async def ask(assignment: Assignment) -> str:
            read = excerpt(text, request, assignment.engine.context // (3 if fact else 1))
            if read != text and not fact:
                self.goal.doubt(f"The model read {len(read):,} of {len(text):,} characters.")
            rule = assignment.engine.profile.prompt("goal_fact" if fact else "goal_prose")
            segments = (
                *drive_segments(self.situation.agent),
                Segment(Section.ACTIONS, f"{read}\n\n", source),
                Segment(Section.TASK, f"{request} {rule}", source),
            )
            tokens = _FACT_TOKENS if fact else _PROSE_TOKENS
            return (await assignment.generate(Request((Entry("user", segments),), tokens))).text.strip()

        return await self.scheduler.run(ModelTask.ACT, self.situation.caller, ask)


def _bare(answer: str, question: str) -> str:
    """Without a label, or the question's own words, in front of the fact."""
    label, colon, value = answer.partition(": ")
    if colon and content_words(label) & content_words(question):
        answer = value
    else:
        asked, parts = set(words(question)), answer.split(" ")
        echoed = next((n for n, part in enumerate(parts) if not set(words(part)) <= asked), 0)
        if echoed >= _LEAST_ECHOED_WORDS and content_words(question) <= content_words(
            " ".join(parts[:echoed])
        ):
            answer = " ".join(parts[echoed:])
    return answer.removesuffix(".").strip("\"'“”*`,{} \n")


def support(answer: str, text: str, question: str) -> Literal["sure", "possible", "none"]:
    """It is sure if it stands word for word in the one sentence that best fits the question."""
    asked = content_words(question)
    echoes = bool(asked) and asked <= content_words(answer)
    if not answer or echoes or "\n" in answer or len(answer.split()) > _MOST_QUOTED_WORDS:
        return "none"
    openings = {word[:4] for word in asked}
    fits = {part: len(openings & {word[:4] for word in content_words(part)}) for part in sentences(text)}
    most = max(fits.values(), default=0)
    best = [part for part, fit in fits.items() if fit == most]
    whole = re.compile(rf"(?<![\w.]){re.escape(fold(answer))}(?!\w|[.,]\d)")
    holding = [part for part in best if whole.search(fold(part))]
    if not holding:
        return "none"
    return "sure" if most and holding == best else "possible"
