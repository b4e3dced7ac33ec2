"""The trigger route: a reactive drive answers at once, before any model is asked."""

import time
from dataclasses import dataclass, replace

from mindloft.agents.triggers import Pursue, Replay, Say, Use
from mindloft.core.calls import Invocation
from mindloft.core.events import Routed, Step
from mindloft.drives.matching import Matcher
from mindloft.drives.reminders import reminder_call
from mindloft.workspace.manner import Order
from mindloft.workspace.situation import Route, Situation

ROUTE = "trigger"


@dataclass(frozen=True)
class Reacting:
    matcher: Matcher
    calling: Route
    pursuing: Route

    async def take(self, situation: Situation) -> bool:
        started, manner = time.perf_counter(), situation.manner
        trigger = manner.trigger
        if not (
            trigger or manner.call or manner.sources_only or manner.superior or reminder_call(situation.asked)
        ):
            trigger = await self.matcher.match(situation.text, situation.agent.triggers)
        if not trigger:
            return False
        situation.turn.emit(Step("triggered", trigger.name, time.perf_counter() - started))
        leave = replace(manner.leave, tools=(*manner.leave.tools, *trigger.allow))
        manner = replace(manner, leave=leave, trigger=trigger, chain=manner.chain or (trigger.id,))
        match None if manner.route_only else trigger.response:
            case Say(text):
                situation.answer(ROUTE, text)
            case Use(tool, arguments):
                situation.manner = replace(manner, call=Invocation(tool, arguments))
                await self.calling.take(situation)
            case Pursue(text):
                situation.manner = replace(manner, order=Order(text=text))
                await self.pursuing.take(situation)
            case Replay(name, file):
                situation.manner = replace(
                    manner, order=Order(workflow=name, inputs={"file": file} if file else {})
                )
                await self.pursuing.take(situation)
        situation.turn.emit(Routed(ROUTE))
        return True
