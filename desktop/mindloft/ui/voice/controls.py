"""A pane's voice: dictation, reading aloud, and the hands-free conversation that they make together."""

import asyncio
import io
import math
import wave
from collections.abc import Coroutine
from contextlib import closing
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QProgressBar

from mindloft.core.errors import InputError
from mindloft.core.events import Event, Progress, ignore
from mindloft.core.widgets import AudioWidget
from mindloft.foundation.extras import SPEECH
from mindloft.foundation.senses.jobs import Sound
from mindloft.foundation.senses.senses import WHISPER, Senses, speaker
from mindloft.store.settings import Setting, Settings
from mindloft.ui.chat.pane import ChatPane
from mindloft.ui.kit.controls import ElidedLabel, button, frame, icon_button, row
from mindloft.ui.kit.tasks import launch, watch
from mindloft.ui.kit.theme import GRID
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn

if TYPE_CHECKING:
    from mindloft.ui.voice.devices import Loudspeaker

READ_ALOUD = Setting("read_aloud", bool, False)
DICTATED_IN = Setting("dictation_language", str, "")
NOTHING_HEARD = "No speech was heard. Check that the microphone is on, and try again."
_RANGE_DB = 55


class VoiceControls(QObject):
    def __init__(self, pane: ChatPane, stream: ThoughtStream, senses: Senses, settings: Settings) -> None:
        super().__init__(pane)
        self._pane = pane
        self._senses = senses
        self._settings = settings
        self._speaker: Loudspeaker | None = None
        self._listening: asyncio.Task[None] | None = None
        self._speaking: asyncio.Task[None] | None = None
        self._done = asyncio.Event()
        self._words = {"ear": "", "mouth": ""}
        self._chat_id: str | None = None
        self._dictate = icon_button("microphone", "Dictate", self._toggle_dictation)
        self._dictate.setToolTip("Dictate, or hold F8 to talk")
        self._hands_free = icon_button("headset", "Talk hands-free", self._toggle_hands_free)
        for each in (self._hands_free, self._dictate):
            each.setCheckable(True)
            pane.composer.add_beside_send(each)
        self._status, self._level = ElidedLabel(kind="muted"), QProgressBar(maximum=100, textVisible=False)
        self._level.setAccessibleName("Microphone level")
        self._level.setFixedWidth(GRID * 12)
        self._bar = frame(
            "", row(self._status, self._level, button("Stop", self.stop, "quiet"), pad=(1, 0), grow=0)
        )
        self._bar.hide()
        pane.add_above_composer(self._bar)
        pane.composer.stopped.connect(self._hush)
        pane.talk_key.connect(
            lambda down: self._start(self._take_dictation(held=True)) if down else self._done.set()
        )
        pane.conversation.intents.read_aloud.connect(self._say)
        pane.conversation.intents.play.connect(self._say)
        pane.conversation.changed.connect(self._follow_chat)
        pane.hidden.connect(self._close_microphone)
        pane.composer.sent.connect(self._on_sent)
        watch(self, stream.changed, self._on_turn)

    def stop(self) -> None:
        """With both going, the first press only quiets the agent."""
        if self._speaking and not self._speaking.done():
            self._hush()
        else:
            self._close_microphone()

    def _hush(self) -> None:
        if self._speaking:
            self._speaking.cancel()

    def _close_microphone(self) -> None:
        if self._listening:
            self._listening.cancel()

    def _follow_chat(self) -> None:
        if self._chat_id not in (None, self._pane.conversation.chat_id):
            self._hush()
        self._chat_id = self._pane.conversation.chat_id

    def _show(self, part: str, words: str) -> None:
        self._words[part] = words
        self._status.setText(self._words["mouth"] or self._words["ear"])
        self._level.setVisible(bool(self._words["ear"]))
        self._bar.setVisible(any(self._words.values()))

    def _show_level(self, level: float) -> None:
        self._level.setValue(max(round(100 + 100 * 20 * math.log10(level + 1e-9) / _RANGE_DB), 0))

    def _progress(self, part: str, event: Event) -> None:
        if isinstance(event, Progress) and not event.text.startswith("Listening"):
            self._show(part, event.text if event.fraction is None else f"{event.text}: {event.fraction:.0%}")

    def _loudspeaker(self) -> "Loudspeaker":
        from mindloft.ui.voice.devices import Loudspeaker

        self._speaker = self._speaker or Loudspeaker(self)
        return self._speaker

    def _toggle_dictation(self) -> None:
        if self._dictate.isChecked():
            self._start(self._take_dictation(held=False))
        else:
            self._done.set()

    def _toggle_hands_free(self) -> None:
        if self._hands_free.isChecked():
            self._start(self._converse())
        else:
            self._close_microphone()
            self._hush()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        async def run(before: asyncio.Task[None] | None) -> None:
            try:
                if before and before.cancel():
                    await asyncio.wait([before])
                await work
            finally:
                work.close()
                self._show("ear", "")
                self._dictate.setChecked(False)
                self._hands_free.setChecked(False)

        self._done = asyncio.Event()
        self._hush()
        self._pane.clear_error()
        self._listening = launch(run(self._listening), self._pane.show_error)

    async def _transcribe(self, sound: Sound) -> str:
        self._show("ear", "Writing it down…")
        self._show_level(0)
        heard = await self._senses.transcribe(
            sound, lambda event: self._progress("ear", event), self._settings.get(DICTATED_IN)
        )
        return " ".join(each.text for each in heard)

    async def _take_dictation(self, *, held: bool) -> None:
        self._dictate.setChecked(True)
        await self._prepare_to_hear()
        from mindloft.ui.voice.devices import Microphone
        from mindloft.ui.voice.hearing import dictation

        with closing(Microphone(self)) as microphone:
            self._show("ear", "Listening. Let go when you have finished." if held else "Listening…")
            self._warm_up(microphone.rate)
            sound = await dictation(microphone, self._show_level, self._done, held=held)
        if not (text := await self._transcribe(sound)):
            raise InputError(NOTHING_HEARD)
        self._pane.composer.insert_speech(text)

    async def _prepare_to_hear(self) -> None:
        await SPEECH.provide(lambda event: self._progress("ear", event))
        from mindloft.ui.voice.devices import ask_for_microphone

        await ask_for_microphone(self)

    def _warm_up(self, rate: int) -> None:
        if self._senses.folder(WHISPER).exists():
            launch(self._senses.transcribe(Sound(bytes(rate // 10 * 2), rate), ignore), lambda _: None)

    async def _converse(self) -> None:
        await self._prepare_to_hear()
        from mindloft.ui.voice.devices import Microphone
        from mindloft.ui.voice.hearing import OpenEar

        loudspeaker, composer = self._loudspeaker(), self._pane.composer
        self._hands_free.setChecked(True)
        Microphone(self).close()
        loudspeaker.require()
        await self._senses.provide(WHISPER, lambda event: self._progress("ear", event))
        with closing(Microphone(self)) as microphone, closing(loudspeaker):
            self._warm_up(microphone.rate)
            ear = OpenEar(microphone, loudspeaker, self._show_level)
            while True:
                self._show("ear", "Listening. What you say is sent when you pause.")
                if text := await self._transcribe(await ear.next(self._hush)):
                    if turn := self._pane.conversation.turn:
                        turn.stop()
                        await turn.wait()
                    composer.insert_speech(text)
                    composer.submitted.emit()

    def _on_sent(self, turn: Turn) -> None:
        if self._hands_free.isChecked() or self._settings.get(READ_ALOUD):
            self._say(turn)
        else:
            self._hush()

    def _on_turn(self, turn: Turn) -> None:
        """What an agent was asked to say aloud plays by itself, in the open chat."""
        reading = self._speaking and not self._speaking.done()
        if turn.ended.is_set() and turn.reply.chat_id == self._pane.conversation.chat_id and not reading:
            for each in [each for each in turn.reply.widgets if isinstance(each, AudioWidget)][-1:]:
                self._say(each)

    def _say(self, what: Turn | str | AudioWidget) -> None:
        async def run(before: asyncio.Task[None] | None) -> None:
            if before and before.cancel():
                await asyncio.wait([before])
            agent = self._pane.addressee.agent
            name, voice = (agent.name, agent.voice) if agent else ("The agent", "")
            try:
                await SPEECH.provide(lambda event: self._progress("mouth", event))
                from mindloft.ui.voice.reading import read_aloud

                loudspeaker = self._loudspeaker()
                loudspeaker.require()
                if not isinstance(what, AudioWidget):
                    await self._senses.provide(speaker(voice), lambda event: self._progress("mouth", event))
                self._show("mouth", f"{name} is speaking")
                if isinstance(what, AudioWidget):
                    await loudspeaker.play(_sound_of(what))
                elif not await read_aloud(what, voice, self._senses, loudspeaker) and isinstance(what, str):
                    raise InputError("There is nothing in that reply to say aloud.")
            finally:
                self._show("mouth", "")

        self._speaking = launch(run(self._speaking), self._pane.show_error)


def _sound_of(widget: AudioWidget) -> Sound:
    try:
        with wave.open(io.BytesIO(widget.data)) as file:
            return Sound(file.readframes(file.getnframes()), file.getframerate())
    except (wave.Error, EOFError):
        raise InputError("That sound cannot be played, because it is damaged.") from None
