"""One turn from start to finish: take in the situation, try the routes, then arrange what follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from mindloft.chats.messages import Messages
from mindloft.core.events import Event, Step
from mindloft.specialists.workshop import Workshop
from mindloft.workspace.background import Background
from mindloft.workspace.routes.aloud import Aloud
from mindloft.workspace.situation import Route, Situation
from mindloft.workspace.verify.outside_text import brings_outside_text
from mindloft.workspace.working_memory.scene import Scene


@dataclass(frozen=True)
class Replier:
    routes: Sequence[Route]
    routing: Sequence[Route]
    """The part of ``routes`` that only decides, for a turn that is to stop there."""
    aloud: Aloud
    background: Background
    messages: Messages
    workshop: Workshop
    scene: Scene

    async def reply(self, situation: Situation) -> None:
        def watch(event: Event) -> None:
            situation.read_outside |= brings_outside_text(event)
            if situation.read_outside and not turn.reply.read_outside:
                turn.reply = msgspec.structs.replace(turn.reply, read_outside=True)

        turn = situation.turn
        await self.orient(situation)
        with turn.events.listening(watch):
            await self._answer(situation)

    async def _answer(self, situation: Situation) -> None:
        if situation.request.spoken:
            situation.turn.emit(Step("heard", "your speech, which Whisper turned into this message", 0.0))
        if situation.request.work:
            await situation.request.work(situation)
            return
        route_only = situation.request.route_only
        for route in self.routing if route_only else self.routes:
            if await route.take(situation):
                break
            situation.read_outside = situation.read_outside or await self._recalls_outside_text(situation)
        if not route_only:
            await self.aloud.finish(situation)
            await self.background.follow(situation)

    async def orient(self, situation: Situation) -> None:
        turn = situation.turn
        situation.context = await self.workshop.context(
            situation.agent,
            situation.chat_id,
            private=situation.caller.private,
            folders=situation.request.allowance.folders,
            emit=turn.emit,
        )
        if superior := situation.request.superior:
            above = superior.context
            situation.context = replace(
                situation.context,
                folders=above.folders,
                tools_off=above.tools_off | situation.context.tools_off,
                above=(*above.above, above.agent_id),
            )
        situation.recent = await self.messages.for_prompts(turn.question.parent_id, 2)
        situation.scene = self.scene.segments(situation.asked)
        situation.read_outside = await self._starts_with_outside_text(situation)

    async def _starts_with_outside_text(self, situation: Situation) -> bool:
        request = situation.request
        if situation.attachments or situation.scene or (request.superior and request.superior.read_outside):
            return True
        if request.trigger:  # Its runs share a chat, but none is planned from those before it.
            return False
        return await self.messages.holds_outside_text(situation.turn.question.id)

    async def _recalls_outside_text(self, situation: Situation) -> bool:
        """An episode quotes a reply from another chat, which an incognito workspace cannot look into."""
        for memory in (found.memory for found in situation.recalled if found.memory.kind == "episode"):
            reply_id = memory.source.removeprefix("message:")
            if situation.caller.private or await self.messages.holds_outside_text(reply_id):
                return True
        return False
