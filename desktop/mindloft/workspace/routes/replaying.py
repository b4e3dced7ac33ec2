"""The workflow route: a message that asks for a workflow, by its name or in its words, starts it."""

from dataclasses import dataclass, replace
from functools import partial

from mindloft.core.events import Routed
from mindloft.drives.workflows import Workflows
from mindloft.foundation.scheduler import Scheduler
from mindloft.workspace.plans.goals import REPLAYED
from mindloft.workspace.plans.workflow_matching import recognise
from mindloft.workspace.request import Order
from mindloft.workspace.situation import Route, Situation


@dataclass(frozen=True)
class Replaying:
    workflows: Workflows
    scheduler: Scheduler
    pursuing: Route

    async def take(self, situation: Situation) -> bool:
        turn_request = situation.request
        if turn_request.call or turn_request.sources_only or turn_request.attachments:
            return False
        choose = partial(self.scheduler.choose, situation.caller)
        if not (match := await recognise(situation.text, await self.workflows.all(), choose)):
            return False
        if turn_request.route_only:
            situation.turn.emit(Routed(REPLAYED))
            return True
        order = Order(
            workflow=match.workflow.name, inputs=match.values, text=situation.text * bool(match.values)
        )
        situation.request = replace(turn_request, order=order)
        return await self.pursuing.take(situation)
