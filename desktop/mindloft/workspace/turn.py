"""A turn in progress: the reply so far, its trace, and the stream of events that builds both."""

import asyncio
import time

from msgspec.structs import replace

from mindloft.chats.messages import Messages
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
from mindloft.core.widgets import ApprovalWidget
from mindloft.foundation.llama.engine import LOADED
from mindloft.foundation.scheduler import DOWNLOADED
from mindloft.foundation.specs import ModelSpec

ASKED = "asked"


class Turn:
    """A listener that joins late reads ``reply``, ``progress`` and ``trace``, and then follows ``events``."""

    def __init__(
        self, question: Message, reply: Message, started: float, messages: Messages | None = None
    ) -> None:
        """With no ``messages``, as for a draft, nothing is saved."""
        self.question = question
        self.reply = reply
        self.progress: Progress | None = None
        self.trace = Trace()
        self.model: ModelSpec | None = None
        self.events: Notifier[Event] = Notifier()
        self.stopping = asyncio.Event()
        self.ended = asyncio.Event()
        self._suspended = False
        self._messages = messages
        self._started = started
        self._asked: dict[str, tuple[Approval, asyncio.Future[Verdict]]] = {}

    @property
    def waiting(self) -> list[Approval]:
        return [approval for approval, verdict in self._asked.values() if not verdict.done()]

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

    async def ask_lastingly(self, kept: ApprovalWidget) -> Verdict:
        """As ``ask``, but the saved reply holds the request meanwhile, so that it outlives a restart."""
        self.reply = replace(self.reply, widgets=(*self.reply.widgets, kept))
        verdict: Verdict | None = None
        try:
            await self._save()
            verdict = await self.ask(kept.approval)
        finally:
            if verdict or not self._suspended:
                widgets = tuple(widget for widget in self.reply.widgets if widget is not kept)
                self.reply = replace(self.reply, widgets=widgets)
        await self._save()  # Before the call runs, or after a crash it could be approved and run again.
        return verdict

    async def spend_approval(self, reply_id: str) -> bool:
        """Take the kept approval off an earlier reply. Returns whether it was still there."""
        if not self._messages or not await self._messages.spend_approval(reply_id):
            return False
        self.emit(Asking())
        return True

    async def _save(self) -> None:
        if self._messages:
            await self._messages.update(self.reply)

    def decide(self, approval_id: str, verdict: Verdict) -> None:
        if (asked := self._asked.get(approval_id)) and not asked[1].done():
            asked[1].set_result(verdict)

    def credit(self, model: ModelSpec) -> None:
        """Name, under the reply, the model that worked on it and where that ran."""
        self.reply = replace(self.reply, model=f"{model.name}, {model.place}")

    def stop(self) -> None:
        self.stopping.set()

    def suspend(self) -> None:
        """Stop because Mindloft is closing. Unlike the user's Stop, this leaves an approval waiting."""
        self._suspended = self._suspended or not self.stopping.is_set()
        self.stop()

    async def wait_or_asking(self) -> Message:
        """The reply, once it has been saved or waits for an approval."""
        asking = asyncio.Event()
        with self.events.listening(lambda _: asking.set() if self.waiting else None):
            waits = [asyncio.create_task(event.wait()) for event in (asking, self.ended)]
            try:
                if not self.waiting:
                    await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for wait in waits:
                    wait.cancel()
        return self.reply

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
        lead = self.progress.lead if self.progress else ""
        match event:
            case Progress():
                self.progress = replace(event, lead=event.lead or lead)
            case Output() if self.progress and self.progress.fraction is not None:
                # The reading is over, though nothing is to be shown yet.
                self.progress = Progress("Working", lead=lead)
            case Step():
                self.progress = Progress("Working", lead=lead) if lead else None

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    @property
    def _preparation_s(self) -> float:
        return sum(step.seconds for step in self.trace.steps if step.name in (DOWNLOADED, LOADED, ASKED))
