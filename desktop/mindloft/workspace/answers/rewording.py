"""Having a local model put a question in the words that a document would use, and make it stand alone.

The encoders are small: they miss that "crash at mine" is about guests, and are less sure across languages.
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
from mindloft.workspace.situation import NO_QUESTION, Situation

_QUESTION = r"[A-Z][^\n?]{2,200}\?"
_TOKENS = 48
_EARLIER_MESSAGES, _QUESTION_CHARACTERS, _ANSWER_CHARACTERS = 4, 160, 160
_LONGEST = 300


@dataclass(frozen=True)
class Rewording:
    scheduler: Scheduler

    async def reword(self, situation: Situation, question: str, *, following: bool) -> str:
        """Empty if no local model serves. A follow-up, or a fact told, may turn out to be NO_QUESTION."""
        rehearsal = situation.caller.rehearsal
        # While a draft grows, the time is better spent on reading its passages.
        if situation.request.route_only or (rehearsal and rehearsal.state == "growing" and not following):
            return ""
        if question not in situation.rewordings and len(question) <= _LONGEST:
            try:
                situation.rewordings[question] = await self._ask(situation, question, following=following)
            except ModelUnavailableError:
                return ""
        return situation.rewordings.get(question, "")

    async def _ask(self, situation: Situation, question: str, *, following: bool) -> str:
        started = time.perf_counter()
        text = _after_earlier(situation, question) if following else question
        may_be_remark = following or ("telling" in situation.wishes and "?" not in question)
        shape = Shape(pattern=f"{NO_QUESTION}|{_QUESTION}" if may_be_remark else _QUESTION)

        async def ask(assignment: Assignment) -> str:
            if not assignment.embedded:
                return ""
            said = await assignment.complete(opening("searching.rewording"), text, shape, _TOKENS)
            situation.turn.emit(Step("reworded", "the question, for a search", time.perf_counter() - started))
            return said

        return await self.scheduler.run(Task.ACT, situation.caller, ask)


def _after_earlier(situation: Situation, question: str) -> str:
    """Only the last answer is shown. Earlier ones are long, and the questions carry the subject."""
    lines = [
        f"Earlier: {shorten(message.text, _QUESTION_CHARACTERS)}"
        for message in situation.recent[-_EARLIER_MESSAGES:]
        if message.role == "user"
    ]
    answer = shorten(situation.recent[-1].text, _ANSWER_CHARACTERS)
    return "\n".join([*lines, f"Answer: {answer}", f"Last: {question}"])
