"""Starting turns from the window. What the user typed stays put until it has been saved."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from mindloft.core.errors import ConsentError
from mindloft.core.media import is_picture, is_recording
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.pool import Pool
from mindloft.foundation.specs import ModelSpec
from mindloft.lui.perception import Perception
from mindloft.store.settings import Settings
from mindloft.ui.chat.addressee import Addressee
from mindloft.ui.chat.composer import Composer
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.chat.header import place_icon, usable_models
from mindloft.ui.chat.unsent import Unsent
from mindloft.ui.kit.controls import show_menu
from mindloft.ui.kit.panels import Banner
from mindloft.ui.kit.tasks import launch, watch
from mindloft.workspace.prefetch import READ_AHEAD, Prefetcher
from mindloft.workspace.request import Allowance, Order, TurnRequest
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn

Start = Callable[[TurnRequest], Awaitable[Turn]]


def _asking_about(paths: tuple[Path, ...]) -> str:
    """What files that are sent with no words are taken to mean."""
    if not paths:
        return ""
    if all(is_recording(each.name) for each in paths):
        return "Transcribe this."
    return "Describe this picture." if all(is_picture(each.name) for each in paths) else "Summarise this."


class Sender(QObject):
    def __init__(
        self,
        stream: ThoughtStream,
        prefetcher: Prefetcher,
        pool: Pool,
        addressee: Addressee,
        settings: Settings,
        conversation: Conversation,
        composer: Composer,
        banner: Banner,
        unsent: Unsent,
    ) -> None:
        super().__init__(conversation)
        self._stream = stream
        self._prefetcher = prefetcher
        self._pool = pool
        self._addressee = addressee
        self._settings = settings
        self._conversation = conversation
        self._composer = composer
        self._banner = banner
        self._starting = False
        self._unsent = unsent
        self._chat_id: str | None = None
        self.enrich: Callable[[str, TurnRequest], tuple[str, TurnRequest]] = lambda *message: message
        """May add to a typed message as it is sent."""
        unsent.send = self._send_queued
        composer.submitted.connect(self._send_draft)
        composer.interjected.connect(lambda: launch(self._interject(), banner.show_error))
        composer.edit.textChanged.connect(self._read_ahead)
        composer.stopped.connect(self.stop)
        composer.think.clicked.connect(self._set_thinking)
        conversation.changed.connect(self._follow_chat)
        for signal in (conversation.changed, conversation.progressed):
            signal.connect(lambda: composer.set_asking(len(conversation.waiting) == 1))
        conversation.intents.edit.connect(lambda key, text: self._start(partial(stream.edit, key, text)))
        conversation.intents.regenerate.connect(lambda key: self._start(partial(stream.regenerate, key)))
        conversation.intents.carry_on.connect(lambda key: self._start(partial(stream.carry_on, key)))
        conversation.intents.retry_with.connect(self._offer_models)
        conversation.intents.perceived.connect(self._send_perception)
        watch(self, settings.changed, lambda _: self._show_thinking())
        self._show_thinking()

    def stop(self) -> None:
        if turn := self._conversation.turn:
            turn.stop()

    def _turn_request(self, model: ModelSpec | None = None) -> TurnRequest:
        return self._addressee.address(
            TurnRequest(self._settings.get(REPLY_OPTIONS), model, allowance=Allowance(can_ask=True))
        )

    def _read_ahead(self) -> None:
        if self._settings.get(READ_AHEAD) and not self._composer.goal.isChecked():
            self._prefetcher.typed(
                self._composer.edit.toPlainText(), self._turn_request(), self._conversation.chat_id
            )

    def send_words(self, text: str, **changes: Any) -> None:
        """Send a message that was not typed in the composer, with these changes to its request."""
        chat_id = self._conversation.chat_id
        self._start(lambda request: self._stream.send(text, replace(request, **changes), chat_id))

    def _as_composed(self, request: TurnRequest) -> tuple[str, TurnRequest]:
        composer, text = self._composer, self._composer.edit.toPlainText()
        request = replace(
            request,
            attachments=tuple(composer.attachments),
            spoken=composer.spoken,
            order=Order(show_plan=True) if composer.goal.isChecked() else None,
        )
        return self.enrich(text if text.strip() else _asking_about(request.attachments), request)

    def _send_draft(self) -> None:
        async def send(request: TurnRequest) -> Turn:
            typed = self._composer.edit.toPlainText()
            turn = await self._stream.send(*self._as_composed(request), self._conversation.chat_id)
            self._chat_id = turn.reply.chat_id
            self._unsent.sent(typed, turn.reply.chat_id)
            self._composer.set_busy(True)
            return turn

        if not self._conversation.turn:
            self._start(send)

    async def _interject(self) -> None:
        """A yes or no decides a call that waits. Any other message waits for the reply to end."""
        chat_id, typed = self._conversation.chat_id, self._composer.edit.toPlainText()
        if self._conversation.waiting:
            if chat_id and await self._stream.decide_in_words(chat_id, typed) and chat_id == self._chat_id:
                self._composer.edit.setPlainText(self._composer.edit.toPlainText().removeprefix(typed))
        elif not self._conversation.turn:
            self._send_draft()
        elif chat_id and (typed.strip() or self._composer.attachments):
            text, request = self._as_composed(self._turn_request())
            self._unsent.queue(text, request, chat_id)
            self._unsent.sent(typed, chat_id)

    async def _send_queued(self, text: str, request: TurnRequest, chat_id: str) -> Turn:
        turn = await self._stream.send(text, await self._addressee.prepare(request), chat_id)
        if chat_id == self._conversation.chat_id:
            self._composer.sent.emit(turn)
        return turn

    def _send_perception(self, perception: Perception) -> None:
        async def send(turn_request: TurnRequest) -> Turn:
            call = perception.call
            allowance = replace(
                turn_request.allowance, tools=(call.tool,) if call and perception.approved else ()
            )
            return await self._stream.send(
                perception.words,
                replace(turn_request, call=call, allowance=allowance, verdict=perception.verdict),
                self._conversation.chat_id,
            )

        self._start(send)

    def _start(self, start: Start, model: ModelSpec | None = None) -> None:
        if not self._starting:
            self._starting = True
            self._banner.hide()
            launch(self._run(start, model), self._banner.show_error)

    async def _run(self, start: Start, model: ModelSpec | None) -> None:
        try:
            self.stop()
            turn = await start(await self._addressee.prepare(self._turn_request(model)))
            self._conversation.open(turn.reply.chat_id)
            self._composer.setFocus()
            self._composer.sent.emit(turn)
        except ConsentError as refusal:
            await self._ask_consent(refusal, start, model)
        finally:
            self._starting = False

    async def _ask_consent(self, refusal: ConsentError, start: Start, model: ModelSpec | None) -> None:
        agent, remote = (
            await self._addressee.agents.find(refusal.agent_id),
            await self._pool.resolve(refusal.model_id),
        )

        async def allow() -> None:
            await self._pool.set_consent(agent.id, remote, True)
            self._start(start, model)

        self._banner.show_note(
            f"{remote.name} is {remote.place}. May {agent.name} send chats there, "
            "with earlier messages and whatever it recalls from memory and documents?",
            {"Allow": lambda: launch(allow(), self._banner.show_error), "No": self._banner.hide},
        )

    def _offer_models(self, message_id: str, anchor: QWidget) -> None:
        again = partial(self._stream.regenerate, message_id)
        models = usable_models(self._pool) or [self._pool.chat_model]
        show_menu(
            anchor, [(f"{m.name}, {m.place}", place_icon(m), partial(self._start, again, m)) for m in models]
        )

    def _follow_chat(self) -> None:
        edit = self._composer.edit
        if self._conversation.chat_id != self._chat_id:
            self._chat_id = self._conversation.chat_id
            self._banner.hide()
        self._composer.set_busy(self._conversation.turn is not None)
        if not edit.document().isEmpty():  # It may have been typed during the reply.
            self._read_ahead()

    def _show_thinking(self) -> None:
        self._composer.think.setChecked(self._settings.get(REPLY_OPTIONS).thinking)

    def _set_thinking(self, thinking: bool) -> None:
        options = self._settings.get(REPLY_OPTIONS).changed(thinking=thinking)
        launch(self._settings.put(REPLY_OPTIONS, options), self._banner.show_error)
