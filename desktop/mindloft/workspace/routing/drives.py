"""A reactive drive answers at once, before any model is asked."""

import time
from dataclasses import dataclass, replace

import msgspec

from mindloft.agents.triggers import Ask, Pursue, Replay, Say, Use
from mindloft.core.calls import Invocation
from mindloft.core.events import Step
from mindloft.drives.matching import Matcher
from mindloft.drives.reminder_sentences import reminder_call
from mindloft.workspace.request import Order
from mindloft.workspace.situation import Situation

ROUTE = "trigger"


@dataclass(frozen=True)
class Drives:
    matcher: Matcher

    async def react(self, situation: Situation) -> bool:
        """Put a trigger's call or goal into the turn's request. Returns True if its fixed words were all."""
        started, request = time.perf_counter(), situation.request
        trigger = request.trigger
        spoken_for = request.call or request.order or request.sources_only or request.superior
        if not (trigger or spoken_for or reminder_call(situation.asked)):
            trigger = await self.matcher.match(situation.text, situation.agent.triggers)
        if not trigger:
            return False
        situation.turn.emit(Step("triggered", trigger.name, time.perf_counter() - started))
        allowance = replace(request.allowance, tools=(*request.allowance.tools, *trigger.allow))
        request = replace(request, allowance=allowance, trigger=trigger, chain=request.chain or (trigger.id,))
        match None if request.route_only else trigger.response:
            case Say(text):
                situation.answer(ROUTE, text)
            case Ask(text):  # The chat keeps what the user said, and the agent hears this in its place.
                situation.turn.question = msgspec.structs.replace(situation.turn.question, text=text)
                situation.request = request
                return False
            case Use(tool, arguments):
                request = replace(request, call=Invocation(tool, arguments))
            case Pursue(text):
                request = replace(request, order=Order(text=text))
            case Replay(name, file):
                request = replace(request, order=Order(workflow=name, inputs={"file": file} if file else {}))
        situation.request = request
        return not (request.call or request.order)
