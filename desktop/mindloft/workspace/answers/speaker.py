"""Having the model write a reply in a chat."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from mindloft.core.errors import ModelError
from mindloft.core.events import Emit, Event, Notice, Output, Progress, Step
from mindloft.core.text import plural
from mindloft.core.thought import Section, Segment
from mindloft.foundation.engine import Completion, Request
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.workspace.situation import Situation
from mindloft.workspace.turn import Turn
from mindloft.workspace.working_memory.builder import Brief, WorkingMemory

_THINKING_TOKENS = 2048
"""Allowed on top of the reply's length, context permitting."""


@dataclass(frozen=True)
class Speaker:
    scheduler: Scheduler
    working_memory: WorkingMemory

    async def speak(
        self, situation: Situation, brief: Brief, through: Callable[[Emit], Emit] | None = None
    ) -> Completion:
        """The reply streams to the turn, or ``through`` something that may hold it back."""
        turn, options = situation.turn, situation.caller.options
        question = replace(turn.question, text=situation.abridged or situation.text)

        async def write(assignment: Assignment) -> Completion:
            thought = await self.working_memory.build(
                question, situation.agent, brief, assignment, situation.caller
            )
            tokens = options.reply_length + (_THINKING_TOKENS if options.thinking else 0)
            creativity = max(min(options.creativity, brief.most_creativity), brief.least_creativity)
            request = Request(
                thought,
                tokens,
                creativity,
                options.thinking,
                situation.chat_id,
                pictures=brief.pictures * assignment.model.sees,
                continued=not options.thinking,  # Thinking is left out of the history.
            )
            return await generate_timed(
                turn, assignment, request, through(turn.emit) if through else turn.emit
            )

        completion = await self.scheduler.run(brief.task, situation.caller, write)
        if not completion.text.strip():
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
            turn.emit(Notice("The reply reached its length limit. Ask to continue, or allow longer replies."))
        form = [Segment(Section.DIALOG, completion.text, f"message:{turn.reply.id}")]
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
