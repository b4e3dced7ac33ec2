"""Recording one utterance: until it ends, or for as long as a key is held."""

import asyncio
from collections.abc import Callable

from mindloft.foundation.senses.jobs import Sound
from mindloft.lui.listening import Utterance
from mindloft.ui.voice.devices import Loudspeaker, Microphone

PATIENCE_S = 8.0
_HUSH_S, _STILL_SPEAKING_S = 0.8, 0.3
_OVER_THE_ECHO = 1.2

ShowLevel = Callable[[float], object]


async def dictation(microphone: Microphone, show: ShowLevel, done: asyncio.Event, *, held: bool) -> Sound:
    utterance = Utterance(microphone.rate)
    given_up = asyncio.get_running_loop().time() + PATIENCE_S
    while not (done.is_set() or utterance.full):
        utterance.feed(await microphone.read())
        show(utterance.level)
        if not held and (
            utterance.ended or (not utterance.started and asyncio.get_running_loop().time() > given_up)
        ):
            break
    utterance.feed(await microphone.read())
    return utterance.sound


class OpenEar:
    """Listens while the agent may be speaking.

    A laptop hears its own speakers. So at a sound the agent falls silent for a moment: if the sound stops
    too, it was an echo, and from then on only something louder interrupts.
    """

    def __init__(self, microphone: Microphone, speaker: Loudspeaker, show: ShowLevel) -> None:
        self._microphone = microphone
        self._speaker = speaker
        self._show = show
        self._echo = 0.0
        self._last_sounded = 0.0

    async def next(self, on_speech: Callable[[], object]) -> Sound:
        utterance, clock = Utterance(self._microphone.rate), asyncio.get_running_loop().time
        while True:
            await self._listen(utterance)
            self._last_sounded = clock() if self._speaker.sounding else self._last_sounded
            echoing = clock() - self._last_sounded < _HUSH_S / 2
            utterance.least = self._echo * echoing
            utterance.forget_the_quiet()
            if utterance.started and not (echoing and await self._was_echo(utterance)):
                break
        utterance.least = 0.0
        on_speech()
        self._speaker.hold(False)
        while not utterance.ended:
            await self._listen(utterance)
        return utterance.sound

    async def _listen(self, utterance: Utterance) -> None:
        utterance.feed(await self._microphone.read())
        self._show(utterance.level)

    async def _was_echo(self, utterance: Utterance) -> bool:
        self._speaker.hold(True)
        until = asyncio.get_running_loop().time() + _HUSH_S
        while asyncio.get_running_loop().time() < until:
            await self._listen(utterance)
        if echo := utterance.quiet_s > _STILL_SPEAKING_S:
            self._echo = max(self._echo, utterance.peak * _OVER_THE_ECHO)
            utterance.start_over()
            self._speaker.hold(False)
        return echo
