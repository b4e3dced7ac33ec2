"""Reading a reply aloud. The next sentence is made while the last is heard."""

import asyncio
from collections.abc import AsyncIterator

from mindloft.core.events import Reworded, Shown, ignore
from mindloft.foundation.senses.senses import Senses
from mindloft.lui.speech import Narration
from mindloft.ui.voice.devices import Loudspeaker
from mindloft.workspace.turn import Turn

_LOOK_EVERY_S = 0.1


async def sentences_of(reply: Turn | str) -> AsyncIterator[str]:
    """Those of a turn come as it writes them."""
    narration = Narration()
    if isinstance(reply, Turn):
        settled = asyncio.Event()  # A widget follows the words, and rewording them can take a while.
        with reply.events.listening(
            lambda event: settled.set() if isinstance(event, Shown | Reworded) else None
        ):
            while not reply.ended.is_set():
                whole = settled.is_set() and reply.reply.text.endswith((".", "!"))
                settled.clear()
                for each in narration.take(reply.reply.text, whole=whole):
                    yield each
                await asyncio.sleep(_LOOK_EVERY_S)
        reply = reply.reply.error or reply.reply.text
    for each in narration.take(reply, whole=True):
        yield each


async def read_aloud(reply: Turn | str, voice: str, senses: Senses, speaker: Loudspeaker) -> bool:
    """Returns whether there was anything to say."""
    await senses.speak("Hm.", voice, ignore)  # The voice loads while the model reads.
    playing: asyncio.Task[None] | None = None
    try:
        async for sentence in sentences_of(reply):
            sound = await senses.speak(sentence, voice, ignore)
            if playing:
                await playing
            playing = asyncio.create_task(speaker.play(sound))
        if playing:
            await playing
    finally:
        if playing and playing.cancel():
            await asyncio.wait([playing])
    return playing is not None
