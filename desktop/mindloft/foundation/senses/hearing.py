"""The process that decodes audio and runs Whisper.

Whisper invents words in silence and noise, so it is given only what a voice detector takes for speech.
"""

import functools
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from mindloft.core.errors import InputError
from mindloft.core.events import Progress
from mindloft.core.language import NAMES
from mindloft.core.media import spell_time
from mindloft.core.workers.child import Channel, serve
from mindloft.foundation import hardware
from mindloft.foundation.senses import jobs

_RATE = 16_000
_CONTAINERS = "wav,mp3,mov,aac,flac,ogg,matroska,asf,aiff,amr,w64,caf"
"""No playlists, which would have FFmpeg open other files or addresses."""
_SPEECH = {"min_speech_duration_ms": 150, "min_silence_duration_ms": 700, "speech_pad_ms": 300}
_LEAST_LOG_ODDS, _MOST_SILENT, _MOST_REPETITIVE = -1.2, 0.8, 2.4
_SURE_OF_LANGUAGE, _FAVOUR = 0.8, 20
_QUIET_PEAK, _FAINTEST_PEAK = 0.3, 0.001


def decode(source: str | jobs.Sound, channel: Channel) -> NDArray[np.float32]:
    """Mono at Whisper's rate, and made louder if it is quiet."""
    try:
        if isinstance(source, jobs.Sound):
            with av.open(
                io.BytesIO(source.samples), format="s16le", options={"sample_rate": str(source.rate)}
            ) as raw:
                blocks = list(_blocks(raw, channel))
        else:
            with (
                Path(source).open("rb") as file,
                av.open(
                    file, options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore"
                ) as container,
            ):
                blocks = list(_blocks(container, channel))
    except (av.FFmpegError, IndexError, ValueError):
        raise InputError("it is damaged, or is not audio") from None
    except OSError as error:
        raise InputError((error.strerror or "it cannot be opened").lower()) from None
    audio: NDArray[np.float32] = np.nan_to_num(np.concatenate([np.zeros(1, np.float32), *blocks]))
    peak = float(np.abs(audio).max())
    return audio * np.float32(_QUIET_PEAK / peak) if _FAINTEST_PEAK < peak < _QUIET_PEAK else audio


def _blocks(container: Any, channel: Channel) -> Iterator[NDArray[np.float32]]:
    resampler, samples = av.AudioResampler("flt", "mono", _RATE), 0
    too_long = InputError(f"it is longer than the limit of {jobs.MOST_HOURS} hours")
    if (container.duration or 0) / av.time_base > jobs.MOST_HOURS * 3600:
        raise too_long
    for frame in container.decode(container.streams.audio[0]):
        frame.pts = None
        for each in resampler.resample(frame):
            samples += each.samples
            yield each.to_ndarray()[0].astype(np.float32)
        if samples > jobs.MOST_HOURS * 3600 * _RATE:
            raise too_long
        if channel.pulse():
            return


def _hears_speech(audio: NDArray[np.float32]) -> bool:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    return bool(get_speech_timestamps(audio, VadOptions(**_SPEECH)))


@functools.lru_cache(2)
def _whisper(folder: str) -> Any:
    from mindloft.foundation.senses.whisper import Whisper

    return Whisper(
        str(Path(folder, jobs.CONVERTED)), "cpu", compute_type="int8", cpu_threads=hardware.threads()
    )


def _sentences(segment: Any) -> Iterator[jobs.Heard]:
    """A segment can span a long silence, since that is cut out first, so its words give the times."""
    start, text = segment.start, "" if segment.words else segment.text
    for word in segment.words or ():
        start, text = start if text else word.end, text + word.word
        if text.endswith((".", "?", "!", "。")):
            yield jobs.Heard(float(start), text.strip())
            text = ""
    if text:
        yield jobs.Heard(float(start), text.strip())


def likeliest_language(odds: list[tuple[str, float]]) -> str:
    """A short phrase says little, so the languages that Mindloft speaks count for more than the rest."""
    if odds[0][1] >= _SURE_OF_LANGUAGE:
        return odds[0][0]
    return max(odds, key=lambda pair: pair[1] * (_FAVOUR if pair[0] in NAMES else 1))[0]


def _transcribe(job: jobs.Transcribe, channel: Channel) -> list[jobs.Heard] | None:
    audio, heard = decode(job.source, channel), list[jobs.Heard]()
    _whisper(job.folder)  # So that a moment of silence serves to load it.
    if not _hears_speech(audio):
        return []
    settings = {
        "vad_filter": True,
        "vad_parameters": dict(_SPEECH),
        "condition_on_previous_text": False,
        "temperature": 0,
        "beam_size": 3,
        "word_timestamps": isinstance(job.source, str),
    }
    segments, found = _whisper(job.folder).transcribe(audio, language=job.language or None, **settings)
    language = job.language or likeliest_language(found.all_language_probs)
    if language != "en" and not job.larger and found.language_probability >= _SURE_OF_LANGUAGE:
        return None
    folder = job.larger if job.larger and language != "en" else job.folder
    if (folder, language) != (job.folder, found.language):
        segments, _ = _whisper(folder).transcribe(audio, language=language, **settings)
    for each in segments:
        doubtful = each.avg_logprob < _LEAST_LOG_ODDS or each.no_speech_prob > _MOST_SILENT
        if not doubtful and each.compression_ratio < _MOST_REPETITIVE and any(map(str.isalnum, each.text)):
            heard += _sentences(each)
        channel.emit(
            Progress(
                f"Listening, {spell_time(each.end)} of {spell_time(found.duration)}",
                min(float(each.end / found.duration), 1),
            )
        )
        if channel.pulse():
            break
    return heard


def _handle(job: jobs.Transcribe | jobs.Inspect, channel: Channel) -> object:
    return (
        _hears_speech(decode(job.file, channel))
        if isinstance(job, jobs.Inspect)
        else _transcribe(job, channel)
    )


if __name__ == "__main__":
    os.environ["HF_HUB_OFFLINE"] = "1"
    sys.modules.update(dict.fromkeys(jobs.NOT_FOR_WHISPER))  # type: ignore[arg-type]
    serve(jobs.Transcribe | jobs.Inspect, _handle)
