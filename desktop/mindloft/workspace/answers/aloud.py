"""A request to say something aloud: the words themselves, the last reply, or the answer to the rest."""

import re
from dataclasses import dataclass

from mindloft.core.calls import Invocation
from mindloft.core.events import Notice
from mindloft.core.text import literal
from mindloft.specialists.permissions import Permissions
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.calls import Intent, Runner
from mindloft.workspace.situation import Situation

_ALOUD = r"(?:aloud|out loud)"
_OF_GIVEN_WORDS = re.compile(
    rf"(?:please |can you )?(?:say|read|speak)(?: (?:(?P<last>that|it)|[\"“](?P<quoted>.+)[\"”]) {_ALOUD}\W*"
    rf"|(?: this)? {_ALOUD}: ?(?P<after>.+))",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Aloud:
    toolbox: Toolbox
    permissions: Permissions

    async def take(self, situation: Situation) -> bool:
        if not (match := _OF_GIVEN_WORDS.fullmatch(situation.text)) or situation.attachments:
            return False
        last = situation.previous.text if situation.previous else ""
        if not (text := last if match["last"] else literal(match["quoted"] or match["after"])):
            return situation.answer("tool", "What should I say?")
        situation.answer("tool", text)
        await self._speak(situation, text)
        return True

    async def finish(self, situation: Situation) -> None:
        """Once another route has answered."""
        reply = situation.turn.reply
        if reply.text and "aloud" in situation.wishes and all(call.tool != "speak" for call in reply.calls):
            await self._speak(situation, reply.text)

    async def _speak(self, situation: Situation, text: str) -> None:
        call = Invocation("speak", {"text": text})
        intent = Intent(await self.toolbox.get(call.tool), call)
        (action,) = await Runner(self.permissions, situation).run([intent])
        if not action.succeeded:
            situation.turn.emit(Notice(f"It was not said aloud. {action.result.text}"))
