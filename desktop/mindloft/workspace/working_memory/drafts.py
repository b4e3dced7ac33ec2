"""The steps of a turn that change nothing, taken for a draft.

Nothing runs, nothing is stored or fetched, and nothing leaves the computer: only a local model reads ahead.
"""

import time
from dataclasses import dataclass

from mindloft.chats.chats import Chats
from mindloft.chats.records import Message
from mindloft.core.events import ignore
from mindloft.core.language import speaking
from mindloft.foundation.engine import Request
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Caller
from mindloft.foundation.specs import LocalModel
from mindloft.workspace.answers.documents import Answering
from mindloft.workspace.prefetch import Draft, State
from mindloft.workspace.responder import Responder
from mindloft.workspace.routing.labels import route_of
from mindloft.workspace.situation import Situation
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn
from mindloft.workspace.working_memory.builder import Brief


@dataclass(frozen=True)
class DraftReader:
    stream: ThoughtStream
    chats: Chats
    pool: Pool
    responder: Responder
    answering: Answering
    private: bool

    async def read(self, draft: Draft, state: State) -> bool:
        """Returns whether reading ahead is of any use in this chat."""
        turn_request, chat = draft.request, await self.chats.get(draft.chat_id) if draft.chat_id else None
        agent = await self.stream.agent_for(turn_request, chat)
        model = turn_request.model or self.pool.get(agent.model) or self.pool.chat_model
        if not (isinstance(model, LocalModel) and model.installed):
            return False
        chat_id, parent_id = (chat.id, chat.leaf_id) if chat else ("", None)
        message = Message("", chat_id, parent_id, agent.id, "user", draft.text, time.time())
        caller = Caller(agent.id, turn_request.options, ignore, model, self.private)
        situation = Situation(Turn(message, message, 0), agent, caller, turn_request, is_draft=True)
        situation.project_id = chat.project_id if chat else turn_request.project_id
        brief = await self._brief(situation)
        speaker, thinking = self.answering.speaker, turn_request.options.thinking
        engine = await speaker.scheduler.prepare(model, caller)
        with speaking(situation.language):
            thought = await speaker.working_memory.sketch(message, agent, brief, engine, thinking)
        if thought:
            key = "" if self.private else chat_id
            adapter = await speaker.scheduler.adapter_for(model, caller)
            request = Request(thought, 0, thinking=thinking, cache_key=key, draft=state, adapter=adapter)
            await engine.generate(request, ignore)
        return thought is not None

    async def _brief(self, situation: Situation) -> Brief:
        responder = self.responder
        await responder.orient(situation)
        if not responder.recaller.long_term.index.ready:
            return Brief()
        await responder.router.read(situation)
        await responder.recaller.recall(situation)
        # The documents need not be searched for a command, but the draft may yet turn.
        if route_of(situation.reading.label) not in ("chat", "documents"):
            situation.documents = []
        return await self.answering.foresee(situation)
