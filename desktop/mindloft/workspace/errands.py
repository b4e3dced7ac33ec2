"""Starting the turn in which a trigger's response is carried out."""

from collections.abc import Awaitable
from dataclasses import dataclass

from mindloft.agents.triggers import Ask, Coming, Pursue, Replay, Say, Trigger, Use
from mindloft.chats.chats import Chats
from mindloft.chats.records import Message
from mindloft.core.calls import Invocation
from mindloft.core.text import shorten
from mindloft.drives.firing import Errand
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.store.settings import Settings
from mindloft.workspace.request import Allowance, TurnRequest
from mindloft.workspace.stream import ThoughtStream


def request_of(trigger: Trigger) -> str:
    match trigger.response:
        case Say(text) | Ask(text) | Pursue(text):
            return text
        case Use(tool, arguments):
            return shorten(f"Use {Invocation(tool, arguments) if arguments else tool}.", 300)
        case Replay(name):
            return f"Run the workflow “{name}”."


@dataclass(frozen=True)
class Errands:
    stream: ThoughtStream
    chats: Chats
    settings: Settings

    async def start(self, errand: Errand) -> tuple[Message, Awaitable[Message]]:
        """A call that needs approval waits for it, however long that takes."""
        allowance = Allowance(folders=(errand.file.parent,) if errand.file else (), can_ask=True)
        is_asked = isinstance(errand.trigger.response, Ask)
        turn_request = TurnRequest(
            self.settings.get(REPLY_OPTIONS),
            agent=errand.agent_id,
            attachments=(errand.file,) if errand.file and is_asked else (),
            allowance=allowance,
            trigger=errand.trigger,
            chain=errand.chain,
            quotes=isinstance(errand.trigger.cause, Coming),
        )
        turn = await self.stream.send(request_of(errand.trigger), turn_request, errand.chat_id)
        await self.chats.rename(turn.reply.chat_id, errand.trigger.name, unless_named=True)
        return turn.reply, turn.wait()
