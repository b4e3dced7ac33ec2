"""Having the model write a reply in a chat."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from mindloft.chats.records import CUT_SHORT
from mindloft.core.errors import ModelError
from mindloft.core.events import Emit, Event, Notice, Output, Progress, Reworded, Step
from mindloft.core.text import plural
from mindloft.core.thought import Section, Segment, Thought
from mindloft.foundation.calling import OPEN, OPEN_RESULT
from mindloft.foundation.engine import Completion, Request
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.foundation.specs import LocalModel
from mindloft.workspace.situation import Situation
from mindloft.workspace.turn import Turn
from mindloft.workspace.verify.claims import ClaimGuard
from mindloft.workspace.verify.figures import figures_in, first_slip
from mindloft.workspace.working_memory.builder import Brief, WorkingMemory

_SURELY_CHAT = 0.9
_MOST_CORRECTIONS = 2
_THINKING_TOKENS = 2048
"""Allowed on top of the reply's length, context permitting."""


def sampling(situation: Situation, brief: Brief) -> Request:
    """How a reply is to be written, as a request that lacks only its Thought."""
    options = situation.caller.options
    tokens = options.reply_length + (_THINKING_TOKENS if options.thinking else 0)
    creativity = max(min(options.creativity, brief.most_creativity), brief.least_creativity)
    decline = None if options.thinking else brief.decline
    return Request((), tokens, creativity, options.thinking, decline=decline)


@dataclass(frozen=True)
class Speaker:
    scheduler: Scheduler
    working_memory: WorkingMemory

    async def chat(self, situation: Situation, brief: Brief) -> None:
        """Write the reply and keep it. Only what is surely plain chat streams with no guard on its claims."""
        turn = situation.turn
        if (
            situation.reading.share("chat", "code") < _SURELY_CHAT
            or situation.is_follow_up
            or situation.board
        ):
            text = await self.speak_guarded(situation, brief)
        else:
            text = (completion := await self.speak(situation, brief)).text
            await self.keep(turn, completion)
        await self._check_arithmetic(situation, brief, text)

    async def speak_guarded(self, situation: Situation, brief: Brief) -> str:
        """Write the reply and keep it. Returns it as it was shown."""
        guard = ClaimGuard(situation)
        try:
            completion = await self.speak(situation, brief, guard.wrap)
        finally:
            shown = guard.finish()
        await self.keep(situation.turn, replace(completion, text=shown))
        return shown

    async def _check_arithmetic(self, situation: Situation, brief: Brief, text: str) -> None:
        """A local model goes on from the right result. A server cannot, so its slip is only pointed out."""
        turn = situation.turn
        can_go_on = isinstance(turn.model, LocalModel) and not situation.caller.options.thinking
        for attempt in range(_MOST_CORRECTIONS + 1):
            slip = first_slip(text)
            if not slip or slip.written in figures_in(situation.text):
                return
            if not can_go_on or attempt == _MOST_CORRECTIONS:
                turn.emit(Notice(f"Check this: {slip.sum} is {slip.right}, and not {slip.written}."))
                return
            start = text[: slip.start] + slip.right
            turn.emit(Notice(f"Corrected: {slip.sum} is {slip.right}, and not {slip.written}."))
            turn.emit(Reworded(turn.reply.text.removesuffix(text.lstrip()) + start.lstrip()))
            rest = await self.speak(situation, brief, start=start)
            text = start + rest.text
            await self.keep(turn, replace(rest, text=text))

    async def thought(self, situation: Situation, brief: Brief, assignment: Assignment) -> Thought:
        words = situation.abridged or situation.restated or situation.text
        question = replace(situation.turn.question, text=words)
        return await self.working_memory.build(question, situation.agent, brief, assignment, situation.caller)

    async def speak(
        self,
        situation: Situation,
        brief: Brief,
        through: Callable[[Emit], Emit] | None = None,
        *,
        start: str = "",
    ) -> Completion:
        """The reply streams to the turn, or ``through`` something that may hold it back.

        It goes on from ``start``.
        """
        turn, wanted = situation.turn, sampling(situation, brief)

        async def write(assignment: Assignment) -> Completion:
            thought = await self.thought(situation, brief, assignment)
            request = replace(
                wanted,
                thought=thought,
                cache_key=situation.chat_id,
                avoid=(OPEN, OPEN_RESULT),  # The history holds calls, and only a policy may make one.
                pictures=brief.pictures if assignment.model.sees else (),
                continued=not wanted.thinking,  # Thinking is left out of the history.
            )
            request = assignment.carrying_on(request, start, f"message:{turn.reply.id}")
            return await generate_timed(
                turn, assignment, request, through(turn.emit) if through else turn.emit
            )

        completion = await self.scheduler.run(brief.task, situation.caller, write)
        declined = wanted.decline and completion.odds and not completion.tokens
        if not (start or declined or completion.text.strip()):
            stuck = completion.ending == "length" and turn.reply.reasoning
            raise ModelError(
                "The model ran out of room while it was thinking. Try again with thinking off."
                if stuck
                else "The model had nothing to say. Try again."
            )
        return completion

    async def keep(self, turn: Turn, completion: Completion) -> None:
        """Make this the reply as later prompts will have it."""
        if completion.ending == "length":
            turn.emit(Notice(CUT_SHORT))
        await self.keep_text(turn, completion.text)

    async def keep_text(self, turn: Turn, text: str) -> None:
        form = [Segment(Section.DIALOG, text, f"message:{turn.reply.id}")]
        await self.working_memory.histories.keep_form(turn.reply.chat_id, turn.reply.id, form)


async def generate_timed(turn: Turn, assignment: Assignment, request: Request, show: Emit) -> Completion:
    """Run a call that the user sees, reporting its reading and writing as steps even if it is cut short."""
    started, read_at = time.perf_counter(), 0.0
    turn.model = assignment.model
    turn.credit(assignment.model)

    def follow(event: Event) -> None:
        nonlocal read_at
        if not read_at and isinstance(event, Output):
            read_at = time.perf_counter()
            turn.emit(Step("read", plural(turn.trace.calls[-1].prompt_tokens, "token"), read_at - started))

    show(Progress("Reading"))
    try:
        with turn.events.listening(follow):
            return await assignment.generate(request, show)
    finally:
        if read_at:
            written = plural(turn.trace.calls[-1].generated_tokens, "token")
            turn.emit(Step("wrote", written, time.perf_counter() - read_at))
