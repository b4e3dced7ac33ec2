"""The trigger route: a reactive drive answers at once, before any model is asked."""

import time
from dataclasses import dataclass, replace

from mindloft.agents.triggers import Pursue, Replay, Say, Use
from mindloft.core.calls import Invocation
from mindloft.core.events import Routed, Step
from mindloft.drives.matching import Matcher
from mindloft.drives.reminders import reminder_call
from mindloft.workspace.request import Order
from mindloft.workspace.situation import Route, Situation

ROUTE = "trigger"


@dataclass(frozen=True)
class Reacting:
    matcher: Matcher
    calling: Route
    pursuing: Route

    async def take(self, situation: Situation) -> bool:
        started, turn_request = time.perf_counter(), situation.request
        trigger = turn_request.trigger
        if not (
            trigger
            or turn_request.call
            or turn_request.sources_only
            or turn_request.superior
            or reminder_call(situation.asked)
        ):
            trigger = await self.matcher.match(situation.text, situation.agent.triggers)
        if not trigger:
            return False
        situation.turn.emit(Step("triggered", trigger.name, time.perf_counter() - started))
        allowance = replace(turn_request.allowance, tools=(*turn_request.allowance.tools, *trigger.allow))
        turn_request = replace(
            turn_request, allowance=allowance, trigger=trigger, chain=turn_request.chain or (trigger.id,)
        )
        match None if turn_request.route_only else trigger.response:
            case Say(text):
                situation.answer(ROUTE, text)
            case Use(tool, arguments):
                situation.request = replace(turn_request, call=Invocation(tool, arguments))
                await self.calling.take(situation)
            case Pursue(text):
                situation.request = replace(turn_request, order=Order(text=text))
                await self.pursuing.take(situation)
            case Replay(name, file):
                situation.request = replace(
                    turn_request, order=Order(workflow=name, inputs={"file": file} if file else {})
                )
                await self.pursuing.take(situation)
        situation.turn.emit(Routed(ROUTE))
        return True
