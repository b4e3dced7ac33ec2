"""The steps of a turn that change nothing, taken for a draft.

No tool runs, nothing is stored or fetched, and nothing leaves the computer: only a local model reads ahead.
"""

import time
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from mindloft.chats.chats import Chats
from mindloft.chats.records import Message
from mindloft.core.events import ignore
from mindloft.core.language import speaking
from mindloft.core.thought import Section, Segment
from mindloft.foundation.engine import Request
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Caller, Rehearsal, RehearsalOverError
from mindloft.foundation.specs import LocalModel
from mindloft.workspace.answers.documents import Answering
from mindloft.workspace.answers.research import LOOK_UP
from mindloft.workspace.policies.guided import Guided
from mindloft.workspace.prefetch import Draft, State
from mindloft.workspace.responder import Responder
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
    _passages: list[Segment] = field(default_factory=list)
    """The last draft's."""

    async def read(self, draft: Draft, state: State) -> bool:
        """Returns whether reading ahead is of any use in this chat."""
        turn_request, chat = draft.request, await self.chats.get(draft.chat_id) if draft.chat_id else None
        agent = await self.stream.agent_for(turn_request, chat)
        model = turn_request.model or self.pool.get(agent.model) or self.pool.chat_model
        if not (isinstance(model, LocalModel) and model.installed):
            return False
        chat_id, parent_id = (chat.id, chat.leaf_id) if chat else ("", None)
        message = Message("", chat_id, parent_id, agent.id, "user", draft.text, time.time())
        rehearsal = Rehearsal(state, lambda: bool(self.stream.turns))
        caller = Caller(agent.id, turn_request.options, ignore, model, self.private, rehearsal=rehearsal)
        situation = Situation(Turn(message, message, 0), agent, caller, turn_request)
        situation.project_id = chat.project_id if chat else turn_request.project_id
        await self.responder.orient(situation)
        with speaking(situation.language), suppress(RehearsalOverError):
            return await self._read_reply(situation, model, state, await self._foresee(situation))
        return True

    async def _foresee(self, situation: Situation) -> tuple[str, Brief]:
        """Raises RehearsalOverError if the turn would not come to a reply in the model's words."""
        responder = self.responder
        if not responder.recaller.long_term.index.ready:
            return situation.text, Brief()
        await responder.router.read(situation)
        await responder.recaller.recall(situation)
        reporter = responder.reporter(situation)
        research, policy = reporter.research, await responder.router.choose(situation, reporter)
        if isinstance(policy, Guided) and (calls := await policy.rehearse()):
            if calls[0].tool == LOOK_UP:
                await research.computes(str(calls[0].arguments.get("question", "")))
            raise RehearsalOverError
        if await research.computes(situation.text):
            raise RehearsalOverError
        return self.answering.foresee(situation, list((await research.for_message()).excerpts))

    async def _read_reply(
        self, situation: Situation, model: LocalModel, state: State, foreseen: tuple[str, Brief]
    ) -> bool:
        speaker, caller, (words, brief) = self.answering.speaker, situation.caller, foreseen
        if not self._has_settled(brief) and state == "growing":
            return True
        message, thinking = replace(situation.turn.question, text=words), caller.options.thinking
        engine = await speaker.scheduler.prepare(model, caller)
        thought = await speaker.working_memory.sketch(message, situation.agent, brief, engine, thinking)
        if thought and not self.stream.turns:
            key = "" if self.private else situation.chat_id
            adapter = await speaker.scheduler.adapter_for(model, caller)
            request = Request(thought, 0, thinking=thinking, cache_key=key, draft=state, adapter=adapter)
            await engine.generate(request, ignore)
        return thought is not None

    def _has_settled(self, brief: Brief) -> bool:
        """Half a question mostly finds other passages than the whole, and reading them takes seconds."""
        earlier = list(self._passages)
        self._passages[:] = [part for part in brief.recalled if part.section is Section.PASSAGES]
        return not self._passages or self._passages == earlier
