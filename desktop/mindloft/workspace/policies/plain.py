"""The policy for a message that wants only words. No model is asked to choose, so plain chat pays nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.workspace.answers.reports import Reporter
from mindloft.workspace.calls import Action, Intent


@dataclass(frozen=True)
class Plain:
    reporter: Reporter

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        """A question that a table answers is recorded as a call, for a follow-up to edit."""
        research = self.reporter.research
        question = research.situation.text
        return [research.intent(question)] if not taken and await research.computes(question) else ()

    async def conclude(self, taken: Sequence[Action]) -> None:
        await self.reporter.report(taken)
