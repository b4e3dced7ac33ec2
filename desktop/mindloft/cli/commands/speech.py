"""``mindloft speak`` and ``mindloft transcribe``."""

from pathlib import Path
from typing import Annotated

from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.folders import replacing
from mindloft.core.media import is_recording, time_of
from mindloft.foundation.senses.senses import as_wav
from mindloft.foundation.senses.voices import VOICES
from mindloft.lui.speech import speakable
from mindloft.mind import Mind

_MOST_CHARACTERS = 20_000


class Speak(Options):
    text: Annotated[str, option("what to say; - reads it from standard input", positional=True)]
    output: Annotated[str, option("the WAV file to write", path="always", flag="-o")]
    agent: Annotated[str | None, option("in whose voice")] = None
    voice: Annotated[str | None, option(f"one of {', '.join(each.id for each in VOICES)}")] = None


class Transcribe(Options):
    file: Annotated[str, option("a recording", positional=True, path="always")]


async def speak(mind: Mind, options: Speak, emit: Emit) -> Report:
    if len(options.text) > _MOST_CHARACTERS:
        raise InputError(f"It can say up to {_MOST_CHARACTERS:,} characters at once.")
    if options.voice and options.voice not in (known := [each.id for each in VOICES]):
        raise InputError(f"There is no voice “{options.voice}”. The voices are: {', '.join(known)}.")
    words, voice = speakable(options.text), options.voice or (await mind.agents.find(options.agent)).voice
    sound = await mind.senses.speak(words, voice, emit)
    with replacing(Path(options.output)) as partial:
        partial.write_bytes(as_wav(sound))
    return Report(
        {"file": options.output, "text": words, "seconds": round(sound.seconds, 2)},
        f"Saved as {options.output}.",
    )


async def transcribe(mind: Mind, options: Transcribe, emit: Emit) -> Report:
    if not is_recording(options.file):
        raise InputError(
            f"{Path(options.file).name} is not named as a recording, such as .wav, .mp3 or .m4a."
        )
    pages = (await mind.long_term.intake.parse(Path(options.file), emit)).pages
    parts = [
        {"time": time_of(options.file, number), "text": text} for number, text in enumerate(pages, 1) if text
    ]
    return Report(
        {"text": " ".join(filter(None, pages)), "parts": parts},
        "\n".join(f"{each['time']}  {each['text']}" for each in parts),
    )


COMMANDS = (
    Command("speak", "say a text into a WAV file", Speak, speak),
    Command("transcribe", "write down the speech in a recording", Transcribe, transcribe),
)
