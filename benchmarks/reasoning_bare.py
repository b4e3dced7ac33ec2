"""The bare model with its own template, greedy. Several problems are decoded at once, to save time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import llama_cpp as llama
import numpy as np
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from mindloft.foundation import hardware

_AT_ONCE, _CONTEXT, _BATCH = 16, 1024, 512


@dataclass
class _Problem:
    number: int
    unread: list[int]
    read: int = 0
    written: list[int] = field(default_factory=list)


class Bare:
    def __init__(self, file: str, most_tokens: int) -> None:
        self._model = model = llama.Llama(file, n_ctx=_BATCH, verbose=False)
        self._most_tokens = most_tokens
        self._template = Jinja2ChatFormatter(model.metadata["tokenizer.chat_template"], "", "")
        settings = llama.llama_context_default_params()
        settings.n_ctx, settings.n_seq_max, settings.n_batch = _AT_ONCE * _CONTEXT, _AT_ONCE, _BATCH
        settings.n_threads = settings.n_threads_batch = hardware.threads()
        settings.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        settings.kv_unified = True
        context = llama.llama_init_from_model(model.model, settings)
        assert context
        self._context = context
        self._batch = llama.llama_batch_init(_BATCH, 0, 1)

    def answers(self, questions: Sequence[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Each with its number, in the order in which they are finished."""
        waiting = [_Problem(number, self._prompt(question)) for number, question in reversed(questions)]
        running: dict[int, _Problem] = {}
        vocabulary, memory = (
            llama.llama_model_get_vocab(self._model.model),
            llama.llama_get_memory(self._context),
        )
        assert vocabulary
        assert memory
        while waiting or running:
            if waiting and len(running) < _AT_ONCE:
                running[min(set(range(_AT_ONCE)) - set(running))] = waiting.pop()
            for sequence, token in self._next_tokens(running).items():
                problem = running[sequence]
                if llama.llama_vocab_is_eog(vocabulary, token) or len(problem.written) == self._most_tokens:
                    llama.llama_memory_seq_rm(memory, sequence, -1, -1)
                    del running[sequence]
                    yield problem.number, self._model.detokenize(problem.written).decode(errors="replace")
                else:
                    problem.written.append(token)
                    problem.unread = [token]

    def _prompt(self, question: str) -> list[int]:
        messages = [{"role": "system", "content": "/no_think"}, {"role": "user", "content": question}]
        prompt = self._template(messages=messages).prompt  # type: ignore[arg-type]
        return self._model.tokenize(prompt.encode(), add_bos=False, special=True)

    def _next_tokens(self, running: dict[int, _Problem]) -> dict[int, int]:
        batch, place, last_places = self._batch, 0, {}
        for sequence, problem in running.items():
            for token in problem.unread:
                batch.token[place], batch.pos[place], batch.logits[place] = token, problem.read, False
                batch.n_seq_id[place], batch.seq_id[place][0] = 1, sequence
                place, problem.read = place + 1, problem.read + 1
            batch.logits[place - 1], last_places[sequence] = True, place - 1
        batch.n_tokens = place
        if llama.llama_decode(self._context, batch):
            raise RuntimeError("llama.cpp could not read the batch.")
        return {sequence: self._likeliest(place) for sequence, place in last_places.items()}

    def _likeliest(self, place: int) -> int:
        logits = llama.llama_get_logits_ith(self._context, place)
        return int(np.ctypeslib.as_array(logits, (self._model.n_vocab(),)).argmax())
