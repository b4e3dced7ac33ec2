"""The model's worker with a script in place of its weights. See ``scripted_engine.py``.

The vocabulary, template, cache and grammar are the real ones. Only the logits are made up:
they favour the tokens that spell the script's next reply.
"""

import json
import os
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np

from mindloft.core.errors import ModelError
from mindloft.core.workers.child import serve
from mindloft.foundation.llama import jobs, native, worker

FOLDER = Path(os.environ["SCRIPTED_ENGINE"])


class ScriptedContext:
    def __init__(self, model, size, threads):
        self.size, self.batch, self.tokens = size, 128, []
        self._first_read = None
        self._model = model
        self._by_piece = {model.piece(token): token for token in range(model.size)}
        self._end = model.tokenize(model.eos.encode(), special=True)[0]
        self._reply, self._prompt, self._batch_start = b"", b"", 0

    def expect(self, prompt, reply):
        self._prompt, self._reply, self._first_read = prompt.encode(), reply.encode(), None

    def read_as_prompt(self):
        self._prompt = b"".join(map(self._model.piece, self.tokens))

    def prompt_tokens_read(self):
        if self._first_read is None:
            return 0
        ends = accumulate(len(self._model.piece(token)) for token in self.tokens)
        return sum(end <= len(self._prompt) for end in ends) - self._first_read

    def can_keep(self, count):
        return True

    def keep(self, count):
        del self.tokens[count:]

    def read(self, tokens, logits_at=()):
        self._batch_start = len(self.tokens)
        if self._first_read is None:
            self._first_read = len(self.tokens)
        self.tokens += tokens
        return True

    def logits(self, position=-1):
        """The longer a piece of what is still to write, the likelier its token."""
        seen = self.tokens if position < 0 else self.tokens[: self._batch_start + position + 1]
        written = b"".join(map(self._model.piece, seen))[len(self._prompt) :]
        rest = self._reply[len(written) :] if self._reply.startswith(written) else b""
        logits = np.zeros(self._model.size, np.float32)
        for length in range(1, min(len(rest), 40) + 1):
            if rest[:length] in self._by_piece:
                logits[self._by_piece[rest[:length]]] = 30 + length
        if not rest:
            logits[self._end] = 30
        return logits

    @contextmanager
    def sampler(self, profile, temperature):
        yield lambda position: int(self.logits(position).argmax())

    def interruptible(self, should_stop):
        return nullcontext()

    def state_size(self):
        return len(self.tokens)

    def state(self):
        return bytearray(len(self.tokens))

    def resume(self, state, tokens):
        self.tokens = tokens

    def save(self, file):
        return bool(Path(file).write_text(json.dumps(self.tokens)))

    def restore(self, file):
        self.tokens = json.loads(Path(file).read_bytes().partition(b"]")[0] + b"]")  # A checksum follows.
        return True

    def wear(self, file):
        pass

    def use_threads(self, reading, writing):
        pass


class ScriptedRunner(worker.Runner):
    def generate(self, request, channel):
        """A request for odds alone looks at the next reply, and one that may write uses it up."""
        script = json.loads((FOLDER / "script.json").read_text("utf-8"))
        if request.max_tokens and not script:
            raise ModelError("The script has no reply left.")
        reply = script[0] if script else ""
        segments = [*self.render(request.thought, request.thinking), *request.opener]
        prompt = "".join(segment.text for segment in segments)
        self.context.expect(prompt, reply)
        completion = super().generate(request, channel)
        self._log(prompt, completion.text)
        if request.max_tokens:
            (FOLDER / "script.json").write_text(json.dumps(script[1:]), "utf-8")
        if request.shape and completion.text.strip() != reply.strip():
            raise ModelError(f"The grammar does not allow {reply!r}. It gave {completion.text!r}.")
        return completion

    def read_opening(self, opening, channel):
        self.context.expect("", "")
        is_whole = super().read_opening(opening, channel)
        self.context.read_as_prompt()
        self._log(b"".join(map(self.model.piece, self.context.tokens)).decode(), "")
        return is_whole

    def _log(self, prompt, output):
        call = {"prompt": prompt, "output": output, "read": self.context.prompt_tokens_read()}
        with (FOLDER / "calls.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(call), file=file)


if __name__ == "__main__":
    native.Model = partial(native.Model, weights=False)
    native.Context, worker.Runner = ScriptedContext, ScriptedRunner
    service = worker.Service()
    serve(jobs.Job, service.handle, service.between)
