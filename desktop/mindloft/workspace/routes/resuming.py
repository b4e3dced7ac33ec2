"""The route of a yes or no to an approval that has outlived a restart."""

from dataclasses import dataclass

from mindloft.core.events import Routed
from mindloft.specialists.workshop import Workshop
from mindloft.workspace.acting.reporting import Reporter
from mindloft.workspace.calls import Intent, Runner
from mindloft.workspace.routing.waiting import resume, waiting_for
from mindloft.workspace.situation import Situation
from mindloft.workspace.stream import ThoughtStream

ROUTE = "tool"


@dataclass(frozen=True)
class Resuming:
    stream: ThoughtStream
    workshop: Workshop
    reporter: Reporter

    async def take(self, situation: Situation) -> bool:
        request, permissions = situation.request, self.workshop.permissions
        verdict = request.verdict
        if not verdict and waiting_for(situation) and not request.order:
            verdict = await self.stream.verdict_in(situation.text)
        if not verdict:
            return False
        outcome = await resume(situation, verdict, self.workshop.toolbox, permissions)
        if not isinstance(outcome, Intent):
            return situation.answer(ROUTE, outcome or "Nothing is waiting for your approval.")
        situation.turn.emit(Routed(ROUTE))
        await self.reporter.report(situation, await Runner(permissions, situation).run([outcome]))
        return True
