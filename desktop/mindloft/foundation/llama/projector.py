"""Showing pictures to a GGUF vision model, through its projector. Only a worker process imports this."""

import ctypes
import io
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import llama_cpp as llama
from llama_cpp import mtmd_cpp as mtmd
from PIL import Image

from mindloft.core.errors import ModelUnavailableError
from mindloft.foundation.llama import native

_MOST_TOKENS = 512


class Projector:
    def __init__(self, file: str, model: native.Model, threads: int) -> None:
        parameters = mtmd.mtmd_context_params_default()
        parameters.use_gpu, parameters.n_threads, parameters.warmup = model.gpu, threads, False
        parameters.image_max_tokens = _MOST_TOKENS
        pointer = mtmd.mtmd_init_from_file(os.fsencode(file), model.pointer, parameters)
        if not pointer or not mtmd.mtmd_support_vision(pointer):
            raise ModelUnavailableError(f"{Path(file).name} is not a projector for this model.")
        self._pointer = pointer

    def read(self, jpeg: bytes, context: native.Context, pulse: Callable[[], bool]) -> None:
        """Its places in the sequence get a stand-in token, so the caller must cut them off afterwards."""
        picture = Image.open(io.BytesIO(jpeg)).convert("RGB")
        pixels = (ctypes.c_uint8 * (3 * picture.width * picture.height)).from_buffer_copy(picture.tobytes())
        bitmap, chunks = (
            mtmd.mtmd_bitmap_init(picture.width, picture.height, pixels),
            mtmd.mtmd_input_chunks_init(),
        )
        assert bitmap
        assert chunks
        marker, end = mtmd.mtmd_default_marker(), llama.llama_pos()
        text = mtmd.mtmd_input_text(marker, len(marker), False, True)

        def evaluate() -> int:
            status: int = mtmd.mtmd_tokenize(
                self._pointer, chunks, ctypes.pointer(text), (mtmd.mtmd_bitmap_p_ctypes * 1)(bitmap), 1
            ) or mtmd.mtmd_helper_eval_chunks(
                self._pointer,
                context.pointer,
                chunks,
                llama.llama_pos(len(context.tokens)),
                llama.llama_seq_id(0),
                context.batch,
                False,
                ctypes.pointer(end),
            )
            return status

        try:
            with ThreadPoolExecutor(1) as thread:  # It can take minutes, and the parent must hear from us.
                outcome = thread.submit(evaluate)
                while wait([outcome], 1).not_done:
                    pulse()
        finally:
            mtmd.mtmd_input_chunks_free(chunks)
            mtmd.mtmd_bitmap_free(bitmap)
        if outcome.result():
            raise ModelUnavailableError("The picture does not fit in the model's context.")
        context.tokens += [0] * (end.value - len(context.tokens))
