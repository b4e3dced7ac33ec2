"""The workflow route: a message that asks for a workflow, by its name or in its words, starts it."""

from dataclasses import dataclass

from mindloft.workspace.plans.goals import Pursuing
from mindloft.workspace.situation import Situation


@dataclass(frozen=True)
class Replaying:
    pursuing: Pursuing

    async def take(self, situation: Situation) -> bool:
        return await self.pursuing.take_workflow(situation)
