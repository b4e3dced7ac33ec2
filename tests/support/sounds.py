import av
import numpy as np

from mindloft.core.events import ignore
from mindloft.foundation.senses.jobs import Sound

CODECS = {
    ".wav": "pcm_s24le",
    ".mp3": "mp3",
    ".m4a": "aac",
    ".flac": "flac",
    ".ogg": "libopus",
    ".webm": "libopus",
}


def encode(sound, path):
    """In stereo at 48 kHz, as recorders save it."""
    frame = av.AudioFrame.from_ndarray(np.frombuffer(sound.samples, np.int16)[None], "s16", "mono")
    frame.sample_rate = sound.rate
    with av.open(str(path), "w") as container:
        stream = container.add_stream(CODECS[path.suffix], 48_000, layout="stereo")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


async def recording(mind, path, *parts):
    """Each part is a text to be spoken, or some seconds of silence."""
    samples = b""
    for each in parts:
        samples += (
            (await mind.senses.speak(each, "", ignore)).samples
            if isinstance(each, str)
            else bytes(2 * 22_050 * each)
        )
    return encode(Sound(samples, 22_050), path)
