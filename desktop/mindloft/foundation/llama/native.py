"""Thin wrappers over llama.cpp's C interface. Only a worker process imports this."""

import ctypes
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from mindloft.core.errors import ModelError, ModelUnavailableError
from mindloft.foundation.profiles import Profile, match_profile

VERSION: str = llama.__version__

_ERROR_LEVEL = 4
_ABORTED = 2
_SPECIAL = llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_USER_DEFINED
_errors: deque[str] = deque(maxlen=8)


def _keep_errors(level: int, text: bytes, _: object) -> None:
    if level == _ERROR_LEVEL:
        _errors.append(text.decode(errors="replace").strip())


_log_callback = llama.llama_log_callback(_keep_errors)
llama.llama_log_set(_log_callback, ctypes.c_void_p())
llama.llama_backend_init()


class Model:
    """A GGUF file's weights and vocabulary."""

    def __init__(self, file: str, pulse: Callable[[], bool], *, gpu: bool, weights: bool = True) -> None:
        """Without ``weights``, their names and shapes are still checked."""
        parameters = llama.llama_model_default_params()
        if not weights:
            parameters.no_alloc, parameters.load_mode = True, llama.LLAMA_LOAD_MODE_NONE
        parameters.n_gpu_layers = -1 if gpu else 0
        parameters.progress_callback = llama.llama_progress_callback(lambda fraction, _: not pulse())
        _errors.clear()
        pointer = llama.llama_model_load_from_file(os.fsencode(file), parameters)
        if not pointer:
            reason = _errors[0].rpartition("error loading model: ")[2] if _errors else "no reason given"
            raise ModelUnavailableError(f"llama.cpp cannot load it ({reason})")
        self.pointer = pointer
        self.gpu = gpu
        vocabulary = llama.llama_model_get_vocab(pointer)
        assert vocabulary
        self.vocabulary = vocabulary
        self.can_rewind = not (
            llama.llama_model_is_recurrent(pointer) or llama.llama_model_is_hybrid(pointer)
        )
        self.window: int = llama.llama_model_n_swa(pointer)
        """How many tokens its sliding-window layers see, if it has any."""
        self.size: int = llama.llama_vocab_n_tokens(vocabulary)
        self._pieces: dict[int, bytes] = {}
        self._controls: dict[int, bool] = {}
        self.template = (llama.llama_model_chat_template(pointer, None) or b"").decode(errors="replace")
        architecture = ctypes.create_string_buffer(128)
        llama.llama_model_meta_val_str(pointer, b"general.architecture", architecture, len(architecture))
        self.profile = match_profile(architecture.value.decode(), self.template)
        self.bos = self._text(llama.llama_vocab_bos(vocabulary))
        self.eos = self._text(llama.llama_vocab_eos(vocabulary))
        self.needs_bos = bool(llama.llama_vocab_get_add_bos(vocabulary))

    def free(self) -> None:
        llama.llama_model_free(self.pointer)

    @property
    def forgets(self) -> bool:
        """Whether a saved state holds only what is needed to go on from its end."""
        return bool(self.window) or not self.can_rewind

    def tokenize(self, text: bytes, special: bool) -> list[int]:
        buffer = (llama.llama_token * (len(text) + 8))()
        count = llama.llama_tokenize(self.vocabulary, text, len(text), buffer, len(buffer), False, special)
        if count < 0:  # Normalising can lengthen the text.
            buffer = (llama.llama_token * -count)()
            count = llama.llama_tokenize(self.vocabulary, text, len(text), buffer, -count, False, special)
        return list(buffer[:count])

    def piece(self, token: int) -> bytes:
        if token not in self._pieces:
            buffer = ctypes.create_string_buffer(1024)
            length = llama.llama_token_to_piece(self.vocabulary, token, buffer, len(buffer), 0, True)
            self._pieces[token] = buffer.raw[: max(length, 0)]
        return self._pieces[token]

    def is_control(self, token: int) -> bool:
        """Some vocabularies add tokens for plain white space, so the spelling counts as well as the flag."""
        if token not in self._controls:
            flagged = llama.llama_vocab_get_attr(self.vocabulary, token) & _SPECIAL
            text = self._text(token)
            markup = len(text.strip()) > 1 and text not in self.profile.text_tokens
            self._controls[token] = bool(flagged) and markup
        return self._controls[token]

    def ends_reply(self, token: int) -> bool:
        if llama.llama_vocab_is_eog(self.vocabulary, token):
            return True
        return self.is_control(token) and self._text(token) in self.profile.stop_tokens

    def _text(self, token: int) -> str:
        return self.piece(token).decode(errors="replace") if token >= 0 else ""


class Context:
    """The one sequence of tokens that a model has read."""

    def __init__(self, model: Model, size: int, threads: int) -> None:
        parameters = llama.llama_context_default_params()
        self.size = parameters.n_ctx = size
        self.batch = parameters.n_batch = parameters.n_ubatch = 512 if model.gpu else 128
        parameters.n_threads = parameters.n_threads_batch = threads
        if not model.gpu:  # On a CPU, flash attention is slow for the short batches that a chat is made of.
            parameters.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        pointer = llama.llama_init_from_model(model.pointer, parameters)
        if not pointer:
            raise ModelUnavailableError(f"there is not enough memory for a context of {size:,} tokens")
        self.pointer = pointer
        memory = llama.llama_get_memory(pointer)
        assert memory
        self._memory = memory
        self._model = model
        self.tokens: list[int] = []
        self._adapters: dict[str, object] = {}

    def wear(self, file: str) -> None:
        """Apply a LoRA adapter, or with no file none. What was read with another must be forgotten first."""
        if file and file not in self._adapters:
            if not (loaded := llama.llama_adapter_lora_init(self._model.pointer, os.fsencode(file))):
                raise ModelError(
                    "This agent's training could not be loaded. Stop using it in Labs, under Fine-tuning."
                )
            self._adapters[file] = loaded
        adapters = (llama.llama_adapter_lora_p_ctypes * 1)(self._adapters.get(file))  # type: ignore[misc]
        llama.llama_set_adapters_lora(self.pointer, adapters, int(bool(file)), (ctypes.c_float * 1)(1.0))

    def use_threads(self, reading: int, writing: int) -> None:
        llama.llama_set_n_threads(self.pointer, writing, reading)

    def can_keep(self, count: int) -> bool:
        """Whether it could go on from there. llama.cpp would agree to, with part of the window missing."""
        if count >= len(self.tokens) or not self._model.forgets:
            return True
        oldest = llama.llama_memory_seq_pos_min(self._memory, 0)
        return self._model.can_rewind and oldest <= max(count - self._model.window + 1, 0)

    def keep(self, count: int) -> None:
        """Forget all but the first ``count`` tokens, or all of them if it cannot go back there."""
        if count and self.can_keep(count) and llama.llama_memory_seq_rm(self._memory, 0, count, -1):
            del self.tokens[count:]
        else:
            llama.llama_memory_clear(self._memory, False)
            self.tokens = []

    def read(self, tokens: Sequence[int], logits_at: Sequence[int] = ()) -> bool:
        """Append at most a batch of tokens, and return False if that was interrupted.

        Logits are worked out after the last of them, or at the positions given.
        """
        buffer = (llama.llama_token * len(tokens))(*tokens)
        batch = llama.llama_batch_get_one(buffer, len(tokens))
        if logits_at:
            batch.logits = (ctypes.c_int8 * len(tokens))(*(each in logits_at for each in range(len(tokens))))
        status = llama.llama_decode(self.pointer, batch)
        if status == 0:
            self.tokens += tokens
            return True
        self.keep(len(self.tokens))
        if status != _ABORTED:
            raise ModelError(f"llama.cpp failed while reading (status {status}).")
        return False

    def logits(self, position: int = -1) -> NDArray[np.float32]:
        """For the next token. This is llama.cpp's own memory, so the sampler sees any change to it."""
        return np.ctypeslib.as_array(llama.llama_get_logits_ith(self.pointer, position), (self._model.size,))

    @contextmanager
    def interruptible(self, should_stop: Callable[[], bool]) -> Iterator[None]:
        """Ask ``should_stop`` between the operations of a batch. Too costly to leave on while writing."""
        callback = llama.ggml_abort_callback(lambda _: should_stop())
        llama.llama_set_abort_callback(self.pointer, callback, ctypes.c_void_p())
        try:
            yield
        finally:
            llama.llama_set_abort_callback(self.pointer, llama.ggml_abort_callback(), ctypes.c_void_p())

    @contextmanager
    def sampler(self, profile: Profile, temperature: float) -> Iterator[Callable[[int], int]]:
        """Give a function that picks the token after a position in the last batch. At 0, the likeliest."""
        stages = [llama.llama_sampler_init_top_k(profile.top_k)]
        if profile.repeat_penalty != 1:
            size = self._model.size
            stages.append(llama.llama_sampler_init_penalties(size, 64, profile.repeat_penalty, 0.0, 0.0))
        if temperature:
            stages += [
                llama.llama_sampler_init_top_p(profile.top_p, 1),
                llama.llama_sampler_init_min_p(profile.min_p, 1),
                llama.llama_sampler_init_temp(temperature),
                llama.llama_sampler_init_dist(llama.LLAMA_DEFAULT_SEED),
            ]
        else:
            stages.append(llama.llama_sampler_init_greedy())
        chain = llama.llama_sampler_chain_init(llama.llama_sampler_chain_default_params())
        for stage in stages:
            llama.llama_sampler_chain_add(chain, stage)
        try:
            yield lambda position: llama.llama_sampler_sample(chain, self.pointer, position)
        finally:
            llama.llama_sampler_free(chain)

    def state_size(self) -> int:
        return int(llama.llama_state_seq_get_size(self.pointer, 0))

    def state(self) -> bytearray:
        state = bytearray(self.state_size())
        buffer = (ctypes.c_uint8 * len(state)).from_buffer(state)
        llama.llama_state_seq_get_data(self.pointer, buffer, len(state), 0)
        return state

    def resume(self, state: bytearray, tokens: list[int]) -> None:
        """Go on from a ``state`` of this context. If that fails, nothing has been read."""
        self.keep(0)
        buffer = (ctypes.c_uint8 * len(state)).from_buffer(state)
        if llama.llama_state_seq_set_data(self.pointer, buffer, len(state), 0):
            self.tokens = list(tokens)
        else:
            self.keep(0)

    def save(self, file: str) -> bool:
        buffer = (llama.llama_token * len(self.tokens))(*self.tokens)
        return bool(llama.llama_state_seq_save_file(self.pointer, os.fsencode(file), 0, buffer, len(buffer)))

    def restore(self, file: str) -> bool:
        self.keep(0)
        buffer, count = (llama.llama_token * self.size)(), ctypes.c_size_t()
        path = os.fsencode(file)
        if llama.llama_state_seq_load_file(self.pointer, path, 0, buffer, self.size, ctypes.pointer(count)):
            self.tokens = list(buffer[: count.value])
            return True
        self.keep(0)
        return False


def supports_gpu() -> bool:
    return bool(llama.llama_supports_gpu_offload())
