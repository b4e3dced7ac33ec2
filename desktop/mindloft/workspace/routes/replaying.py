"""The workflow route: a message that asks for a workflow, by its name or in its words, starts it."""

from dataclasses import dataclass, replace
from functools import partial

from mindloft.core.events import Routed
from mindloft.drives.workflows import Workflows
from mindloft.foundation.scheduler import Scheduler
from mindloft.workspace.manner import Order
from mindloft.workspace.routes.pursuing import REPLAYED
from mindloft.workspace.situation import Route, Situation
from mindloft.workspace.workflows.matching import recognise


@dataclass(frozen=True)
class Replaying:
    workflows: Workflows
    scheduler: Scheduler
    pursuing: Route

    async def take(self, situation: Situation) -> bool:
        manner = situation.manner
        if manner.call or manner.sources_only or manner.attachments:
            return False
        choose = partial(self.scheduler.choose, situation.caller)
        if not (match := await recognise(situation.text, await self.workflows.all(), choose)):
            return False
        if manner.route_only:
            situation.turn.emit(Routed(REPLAYED))
            return True
        order = Order(
            workflow=match.workflow.name, inputs=match.values, text=situation.text * bool(match.values)
        )
        situation.manner = replace(manner, order=order)
        return await self.pursuing.take(situation)
