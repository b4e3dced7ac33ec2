"""The policy for calls that are known without a model: a click, a form, or what a parser read in full."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.workspace.answers.reports import Reporter, Unmet
from mindloft.workspace.calls import Action, Intent


@dataclass(frozen=True)
class Direct:
    intents: Sequence[Intent]
    reporter: Reporter
    unmet: Unmet | None = None

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        return () if taken else self.intents

    async def conclude(self, taken: Sequence[Action]) -> None:
        await self.reporter.report(taken, self.unmet)
