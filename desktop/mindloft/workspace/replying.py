"""The steps of one turn: choose the task, build the Thought, and have the model reply."""

import re
import time
from dataclasses import dataclass, replace

import msgspec

from mindloft.agents.profiles import Agent
from mindloft.core.errors import ModelError, ModelUnavailableError
from mindloft.core.events import Event, Notice, Output, Progress, Step
from mindloft.core.text import plural
from mindloft.core.thought import Section, Segment
from mindloft.foundation.engine import Completion, Request
from mindloft.foundation.options import Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.workspace.afterwards import Afterwards
from mindloft.workspace.turn import Turn
from mindloft.workspace.working_memory import WorkingMemory

_THINKING_TOKENS = 2048
"""Allowed on top of the reply's length, context permitting."""
_CODE_CREATIVITY = 0.3
_FENCE = re.compile(r"^\s*```", re.MULTILINE)
_CODE_WORDS = re.compile(
    r"\b(code|function|script|program|bug|regex|sql|python|java(script)?|typescript|rust|bash|css|html)\b|c\+\+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Replier:
    pool: Pool
    scheduler: Scheduler
    working_memory: WorkingMemory
    afterwards: Afterwards

    async def reply(self, turn: Turn, agent: Agent, caller: Caller) -> None:
        task = await self._pick_task(turn.question.text, caller)
        await self.scheduler.run(
            task, caller, lambda assignment: self._write(turn, agent, assignment, caller)
        )

    async def _pick_task(self, text: str, caller: Caller) -> Task:
        """A fenced block is surely code.

        A mere mention is worth a model call only if code has its own model.
        """
        if _FENCE.search(text):
            return Task.CODE
        if caller.model or not self.pool.assigned(Task.CODE) or not _CODE_WORDS.search(text):
            return Task.REPLY
        started = time.perf_counter()
        question = f"Message: {text[:400]}\n\nWhat is this message about?"
        try:
            choice = await self.scheduler.choose(caller, question, ["Computer programming", "Something else"])
        except ModelUnavailableError:
            choice = None
        task = Task.CODE if choice == 0 else Task.REPLY
        turn_kind = "a request for code" if task is Task.CODE else "an ordinary message"
        caller.emit(Step("chose", turn_kind, time.perf_counter() - started))
        return task

    async def _write(self, turn: Turn, agent: Agent, assignment: Assignment, caller: Caller) -> None:
        model, options = assignment.model, caller.options
        turn.reply = msgspec.structs.replace(turn.reply, model=f"{model.name}, {model.place}")
        thought = await self.working_memory.build(turn.question, agent, assignment, caller)
        request = Request(
            thought,
            max_tokens=options.reply_length + (_THINKING_TOKENS if options.thinking else 0),
            temperature=min(options.creativity, _CODE_CREATIVITY)
            if assignment.task is Task.CODE
            else options.creativity,
            thinking=options.thinking,
            cache_key=turn.reply.chat_id,
        )
        completion = await self._generate(turn, assignment, request)
        if not completion.text.strip():
            stuck = completion.ending == "length" and turn.reply.reasoning
            raise ModelError(
                "The model ran out of room while it was thinking. Try again with thinking off."
                if stuck
                else "The model had nothing to say. Try again."
            )
        if completion.ending == "length":
            turn.emit(Notice("The reply reached its length limit. Ask to continue, or allow longer replies."))
        form = [Segment(Section.DIALOG, completion.text, f"message:{turn.reply.id}")]
        await self.working_memory.histories.keep_form(turn.reply.chat_id, turn.reply.id, form)
        self.afterwards.schedule(turn.reply, agent, replace(caller, model=model))

    async def _generate(self, turn: Turn, assignment: Assignment, request: Request) -> Completion:
        """Run the reply's call, reporting its reading and its writing as steps even if it is cut short."""
        started, read_at = time.perf_counter(), 0.0

        def follow(event: Event) -> None:
            nonlocal read_at
            call = turn.trace.calls[-1] if turn.trace.calls else None
            if call and not read_at and isinstance(event, Output):
                read_at = time.perf_counter()
                turn.emit(Step("read", plural(call.prompt_tokens, "token"), read_at - started))

        turn.emit(Progress("Reading"))
        try:
            with turn.events.listening(follow):
                return await assignment.generate(request, visible=True)
        finally:
            if read_at:
                written = plural(turn.trace.calls[-1].generated_tokens, "token")
                turn.emit(Step("wrote", written, time.perf_counter() - read_at))
