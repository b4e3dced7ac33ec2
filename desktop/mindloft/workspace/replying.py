"""One turn from start to finish: take in the situation, try the routes, then arrange what follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindloft.chats.messages import Messages
from mindloft.core.events import Step
from mindloft.specialists.workshop import Workshop
from mindloft.workspace.afterwards import Afterwards
from mindloft.workspace.routes.aloud import Aloud
from mindloft.workspace.scene import Scene
from mindloft.workspace.situation import Route, Situation


@dataclass(frozen=True)
class Replier:
    routes: Sequence[Route]
    routing: Sequence[Route]
    """The part of ``routes`` that only decides, for a turn that is to stop there."""
    aloud: Aloud
    afterwards: Afterwards
    messages: Messages
    workshop: Workshop
    scene: Scene

    async def reply(self, situation: Situation) -> None:
        await self.orient(situation)
        if situation.manner.spoken:
            situation.turn.emit(Step("heard", "your speech, which Whisper turned into this message", 0.0))
        if situation.manner.work:
            await situation.manner.work(situation)
            return
        route_only = situation.manner.route_only
        for route in self.routing if route_only else self.routes:
            if await route.take(situation):
                break
        if not route_only:
            await self.aloud.finish(situation)
            await self.afterwards.follow(situation)

    async def orient(self, situation: Situation) -> None:
        turn = situation.turn
        situation.context = await self.workshop.context(
            situation.agent,
            situation.chat_id,
            private=situation.caller.private,
            folders=situation.manner.leave.folders,
            emit=turn.emit,
        )
        if superior := situation.manner.superior:
            above = superior.context
            situation.context = replace(
                situation.context,
                folders=above.folders,
                tools_off=above.tools_off | situation.context.tools_off,
                above=(*above.above, above.agent_id),
            )
        situation.recent = [each.message for each in await self.messages.branch(turn.question.parent_id, 2)]
        situation.scene = self.scene.segments(situation.asked)
        situation.read_outside = bool(
            situation.attachments or situation.scene or (superior and superior.read_outside)
        ) or any(
            each.sources or each.attachments or any(call.outside for call in each.calls)
            for each in situation.recent
        )
