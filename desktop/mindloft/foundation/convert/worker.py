"""The process that converts and quantizes. Quantizing cannot be interrupted, so cancelling kills it."""

import ctypes
import os
import re
from pathlib import Path

from mindloft.core.errors import DownloadError
from mindloft.core.events import Progress
from mindloft.core.workers.child import Channel, serve
from mindloft.foundation.convert.jobs import Quantize, Repack
from mindloft.foundation.convert.repack import repack

_FOUR_BIT_FROM_BYTES = 2_000_000_000
"""Smaller models lose too much at four bits, and are small enough at eight."""
_TENSOR_LINE = re.compile(rb"\[\s*(\d+)/\s*(\d+)\]")


def _quantize(job: Quantize, channel: Channel) -> None:
    import llama_cpp as llama

    def follow_log(level: int, text: bytes, _: object) -> None:
        if match := _TENSOR_LINE.match(text):
            channel.emit(Progress("Compressing", (int(match[1]) - 1) / int(match[2])))

    callback = llama.llama_log_callback(follow_log)
    llama.llama_log_set(callback, ctypes.c_void_p())
    parameters = llama.llama_model_quantize_default_params()
    parameters.nthread = job.threads
    large = Path(job.file).stat().st_size > _FOUR_BIT_FROM_BYTES
    parameters.ftype = llama.LLAMA_FTYPE_MOSTLY_Q4_K_M if large else llama.LLAMA_FTYPE_MOSTLY_Q8_0
    if llama.llama_model_quantize(os.fsencode(job.file), os.fsencode(job.output), ctypes.pointer(parameters)):
        raise DownloadError("Compressing the model failed. Check that the disk has room, and try again.")


def _handle(job: Repack | Quantize, channel: Channel) -> bool:
    if isinstance(job, Repack):
        repack(
            Path(job.folder),
            Path(job.output),
            job.name,
            lambda done: channel.emit(Progress("Converting", done)),
        )
    else:
        _quantize(job, channel)
    return True


if __name__ == "__main__":
    serve(Repack | Quantize, _handle)
