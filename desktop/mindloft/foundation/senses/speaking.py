"""The process that runs Piper."""

import functools
import json
from pathlib import Path

import onnxruntime
from piper import PiperConfig, PiperVoice

from mindloft.core.workers.child import Channel, serve
from mindloft.foundation import hardware
from mindloft.foundation.senses import jobs

_BREATH_S = 0.2


@functools.lru_cache(3)
def _voice(file: str) -> PiperVoice:
    onnxruntime.set_seed(0)  # A voice draws random numbers, and should sound the same in every run.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = hardware.threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # The chat model may be writing.
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_bytes())))


def _speak(job: jobs.Speak, channel: Channel) -> jobs.Sound:
    voice, samples = _voice(job.file), b""
    # Double brackets would be taken for phonemes.
    for sentence in voice.synthesize(job.text.replace("[", " ").replace("]", " ")):
        samples += sentence.audio_int16_bytes + bytes(2 * int(voice.config.sample_rate * _BREATH_S))
        if channel.pulse():
            break
    return jobs.Sound(samples, voice.config.sample_rate)


if __name__ == "__main__":
    serve(jobs.Speak, _speak)
