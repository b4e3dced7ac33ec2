"""Dictation on real voices: FLEURS' read sentences in five languages, whole and as short phrases.

Of each language's five recordings, the first two are for working on and the other three for reporting.
"""

import asyncio
import time
from functools import partial
from pathlib import Path

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from benchmarks.senses import word_errors, words
from mindloft.core.events import ignore
from mindloft.foundation.senses.jobs import Sound
from mindloft.mind import Mind

LANGUAGES = ("en", "de", "es", "fr", "pt")
_RATE = 16_000
_PHRASE_STARTS_S, _PHRASE_S = (2, 4), 2


def sound_of(recording: Path) -> Sound:
    import av

    with av.open(str(recording)) as file:
        resampler = av.AudioResampler("s16", "mono", _RATE)
        frames = [part for frame in file.decode(audio=0) for part in resampler.resample(frame)]
    return Sound(b"".join(frame.to_ndarray().tobytes() for frame in frames), _RATE)


async def dictate(mind: Mind, sound: Sound, language: str = "") -> str:
    return " ".join(heard.text for heard in await mind.senses.transcribe(sound, ignore, language))


async def measure(mind: Mind, recording: Path, language: str) -> list[float]:
    """A phrase has no transcript, so it is right if it is written as it is when the language is given."""
    said, sound = recording.with_suffix(".txt").read_text("utf-8"), sound_of(recording)
    started = time.perf_counter()
    heard = await dictate(mind, sound)
    taken, phrases, alike = time.perf_counter() - started, 0, 0
    for start in _PHRASE_STARTS_S:
        phrase = Sound(sound.samples[start * _RATE * 2 : (start + _PHRASE_S) * _RATE * 2], _RATE)
        if told := await dictate(mind, phrase, language):
            phrases, alike = phrases + 1, alike + (told == await dictate(mind, phrase))
    return [word_errors(said, heard), len(words(said)), taken, sound.seconds, phrases, alike]


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, rows = Journal("voices", arguments), []
    async with fresh_mind(arguments.model) as mind:
        await dictate(mind, Sound(bytes(_RATE), _RATE))  # This loads Whisper.
        for language in LANGUAGES:
            recordings = sorted((arguments.data / "fleurs").glob(f"*-{language}-*.ogg"))
            own = [
                await journal.item(path.stem, partial(measure, mind, path, language))
                for path in (recordings[:2] if arguments.quick else recordings[2:])
            ]
            report(f"word error rate, {language}", sum(row[0] for row in own) / sum(row[1] for row in own))
            rows += own
    errors, count, taken, length, phrases, alike = map(sum, zip(*rows, strict=True))
    report(f"word error rate over {count} words", errors / count)
    report("seconds to transcribe a second of speech", taken / length, at_most=1)
    report(f"two-second phrases written in their own language, of {phrases}", alike)


if __name__ == "__main__":
    asyncio.run(main())
