"""One turn from start to finish: take in the situation, pick a policy, run the loop, arrange what follows."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from mindloft.agents.triggers import Ask
from mindloft.chats.messages import Messages
from mindloft.core.events import Event, Routed, Step
from mindloft.core.language import speaking
from mindloft.specialists.permissions import real_folder
from mindloft.specialists.workshop import Workshop
from mindloft.workspace import loop
from mindloft.workspace.answers.aloud import Aloud
from mindloft.workspace.answers.reports import Reporter, route_of_calls
from mindloft.workspace.answers.writing import Writing
from mindloft.workspace.background import Background
from mindloft.workspace.calls import Runner
from mindloft.workspace.chat_language import ChatLanguages
from mindloft.workspace.plans.goals import Pursuing
from mindloft.workspace.policies.direct import Direct
from mindloft.workspace.routing import drives
from mindloft.workspace.routing.router import Router
from mindloft.workspace.routing.shortcuts import Shortcuts
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.outside_text import brings_outside_text
from mindloft.workspace.working_memory.recall import Recaller
from mindloft.workspace.working_memory.scene import Scene

_FEWEST_RECENT, _MOST_RECENT = 8, 12
"""Messages. The oldest are dropped several at a time, since each drop has the rest read again."""


@dataclass(frozen=True)
class Responder:
    pursuing: Pursuing
    drives: drives.Drives
    shortcuts: Shortcuts
    recaller: Recaller
    router: Router
    readers: Sequence[Callable[[Situation], Awaitable[bool]]]
    """Each answers if the message comes with its kind of thing: a picture, a chess position, a long paste."""
    reporter: Callable[[Situation], Reporter]
    writing: Writing
    aloud: Aloud
    background: Background
    messages: Messages
    workshop: Workshop
    scene: Scene
    languages: ChatLanguages = field(default_factory=ChatLanguages)

    async def reply(self, situation: Situation) -> None:
        def watch(event: Event) -> None:
            situation.read_outside |= brings_outside_text(event)
            if situation.read_outside and not turn.reply.read_outside:
                turn.reply = msgspec.structs.replace(turn.reply, read_outside=True)

        turn = situation.turn
        await self.orient(situation)
        with turn.events.listening(watch), speaking(situation.language):
            await self._answer(situation)

    async def _answer(self, situation: Situation) -> None:
        if situation.request.spoken:
            situation.turn.emit(Step("heard", "your speech, which Whisper turned into this message", 0.0))
        if situation.request.work:
            await situation.request.work(situation)
            return
        if situation.request.start:
            await self.writing.carry_on(situation)
            return
        if situation.request.reworks:
            await self.writing.rework(situation)
            return
        if await self._follow_plan_or_drive(situation):  # Its answer too may be wanted aloud.
            situation.wishes = await self.router.classifier.wishes(situation.prose)
        else:
            await self._converse(situation)
        if situation.request.trigger:
            situation.turn.emit(Routed(drives.ROUTE))
        if not situation.request.route_only:
            await self.aloud.finish(situation)
            await self.background.follow(situation)

    async def _follow_plan_or_drive(self, situation: Situation) -> bool:
        """A goal that waits in this chat hears the message first. Plans run under the stored policy."""
        if await self.pursuing.take(situation) or await self.drives.react(situation):
            return True
        if situation.request.order:  # A trigger has just given it.
            return await self.pursuing.take(situation)
        return await self.pursuing.take_workflow(situation)

    async def _converse(self, situation: Situation) -> None:
        emit, reporter = situation.turn.emit, self.reporter(situation)
        known = await self.shortcuts.find(situation)
        if known and isinstance(known, str):
            situation.answer("tool", known)
        elif known and not isinstance(known, str):
            emit(Step("routed", "to the direct policy: by rule", 0.0))
            emit(Routed(route_of_calls(intent.tool.name for intent in known)))
            if not situation.request.route_only:
                await self.recaller.shelve(situation)
                await self._run(Direct(known, reporter), situation)
        else:
            await self._understand(situation, reporter)

    async def _understand(self, situation: Situation, reporter: Reporter) -> None:
        await self.router.read(situation)
        await self.recaller.gather(situation)
        situation.read_outside = situation.read_outside or await self._recalls_outside_text(situation)
        if situation.request.route_only:
            situation.turn.emit(Routed(await self.router.foretell(situation, reporter)))
            return
        for read in self.readers:
            if await read(situation):
                return
        await self._run(await self.router.choose(situation, reporter), situation)

    async def _run(self, policy: loop.Policy, situation: Situation) -> None:
        await loop.run(policy, Runner(self.workshop.permissions, situation))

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
            situation.project_id = above.project_id
        if (shelves := situation.request.shelves) is not None:
            folders = tuple(map(real_folder, situation.request.allowance.folders))
            situation.context = replace(situation.context, shelves=shelves, folders=folders)
        situation.context = replace(
            situation.context,
            message_id=turn.question.id,
            project_id=situation.project_id,
            model_id=situation.caller.model.id if situation.caller.model else "",
        )
        count = await self.messages.count(turn.question.parent_id)
        if count > _MOST_RECENT:
            count = _FEWEST_RECENT + (count - _FEWEST_RECENT) % (_MOST_RECENT - _FEWEST_RECENT + 2)
        situation.recent = await self.messages.for_prompts(turn.question.parent_id, count)
        situation.language = await asyncio.to_thread(self.languages.find, situation)
        scene = self.scene.segments()
        if scene and "screen" in await self.router.classifier.wishes(situation.prose):
            situation.scene = scene  # For any other message it would be read in vain.
        situation.read_outside = await self._starts_with_outside_text(situation)

    async def _starts_with_outside_text(self, situation: Situation) -> bool:
        request = situation.request
        if situation.attachments or situation.scene or (request.superior and request.superior.read_outside):
            return True
        if request.quotes:
            return True
        if request.trigger and not isinstance(request.trigger.response, Ask):
            return False  # Its runs share a chat, but none is planned from those before it.
        return await self.messages.holds_outside_text(situation.turn.question.id)

    async def _recalls_outside_text(self, situation: Situation) -> bool:
        """An episode quotes a reply from another chat, which an incognito workspace cannot look into."""
        for memory in (found.memory for found in situation.recalled if found.memory.kind == "episode"):
            reply_id = memory.source.removeprefix("message:")
            if situation.caller.private or await self.messages.holds_outside_text(reply_id):
                return True
        return False
