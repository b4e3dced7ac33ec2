"""A turn in progress: the reply so far, its trace, and the stream of events that builds both."""

import asyncio
import time

from msgspec.structs import replace

from mindloft.chats.records import Message
from mindloft.core.calls import Approval, Verdict
from mindloft.core.changes import Notifier
from mindloft.core.events import (
    Asking,
    Called,
    Cited,
    Event,
    Notice,
    Output,
    Progress,
    Reasoning,
    Retracted,
    Reworded,
    Routed,
    Shown,
    Step,
    Text,
)
from mindloft.core.trace import Trace
from mindloft.foundation.llama.engine import LOADED
from mindloft.foundation.scheduler import DOWNLOADED
from mindloft.foundation.specs import ModelSpec

ASKED = "asked"


class Turn:
    """A listener that joins late reads ``reply``, ``progress`` and ``trace``, and then follows ``events``."""

    def __init__(self, question: Message, reply: Message, started: float) -> None:
        self.question = question
        self.reply = reply
        self.progress: Progress | None = None
        self.trace = Trace()
        self.model: ModelSpec | None = None
        self.events: Notifier[Event] = Notifier()
        self.stopping = asyncio.Event()
        self.ended = asyncio.Event()
        self._started = started
        self._asked: dict[str, tuple[Approval, asyncio.Future[Verdict]]] = {}

    @property
    def waiting(self) -> list[Approval]:
        return [approval for approval, _ in self._asked.values()]

    async def ask(self, approval: Approval) -> Verdict:
        """Wait until someone calls ``decide``, or stops the turn."""
        verdict: asyncio.Future[Verdict] = asyncio.get_running_loop().create_future()
        self._asked[approval.id], started = (approval, verdict), time.perf_counter()
        self.emit(Progress("Waiting for your approval"))
        self.emit(Asking())
        try:
            return await verdict
        finally:
            del self._asked[approval.id]
            self.emit(Step(ASKED, "for your approval", time.perf_counter() - started))
            self.emit(Asking())

    def decide(self, approval_id: str, verdict: Verdict) -> None:
        if (asked := self._asked.get(approval_id)) and not asked[1].done():
            asked[1].set_result(verdict)

    def credit(self, model: ModelSpec) -> None:
        """Name, under the reply, the model that worked on it and where that ran."""
        self.reply = replace(self.reply, model=f"{model.name}, {model.place}")

    def stop(self) -> None:
        self.stopping.set()

    async def wait(self) -> Message:
        """The saved reply, whether it was finished, stopped or failed."""
        await self.ended.wait()
        return self.reply

    def emit(self, event: Event) -> None:
        if isinstance(event, Text) and not self.reply.text:
            event = Text(event.text.lstrip())
            if not event.text:
                return
            self.trace.first_token_s = self.trace.first_token_s or self.elapsed - self._preparation_s
        self._fold(event)
        self._follow_progress(event)
        self.trace.record(event)
        self.events.notify(event)

    def _fold(self, event: Event) -> None:
        reply = self.reply
        match event:
            case Text():
                self.reply, self.progress = replace(reply, text=reply.text + event.text), None
            case Reasoning():
                self.reply, self.progress = replace(reply, reasoning=reply.reasoning + event.text), None
            case Retracted():
                self.reply = replace(reply, text="", reasoning=reply.reasoning + reply.text)
            case Reworded():
                self.reply = replace(reply, text=event.text)
            case Notice():
                self.reply = replace(reply, notices=(*reply.notices, event.text))
            case Routed():
                self.reply = replace(reply, route=event.route)
            case Cited():
                self.reply = replace(reply, sources=(*reply.sources, event.source))
            case Shown():
                self.reply = replace(reply, widgets=(*reply.widgets, event.widget))
            case Called():
                self.reply = replace(reply, calls=(*reply.calls, event.call))

    def _follow_progress(self, event: Event) -> None:
        match event:
            case Progress():
                self.progress = event
            case Output() if self.progress and self.progress.fraction is not None:
                self.progress = Progress("Working")  # The reading is over, though nothing is to be shown yet.
            case Step():
                self.progress = None

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    @property
    def _preparation_s(self) -> float:
        return sum(step.seconds for step in self.trace.steps if step.name in (DOWNLOADED, LOADED, ASKED))
