"""The process that trains. It keeps the weights and the optimiser; the parent chooses each step's samples."""

import time
from pathlib import Path
from typing import Any

import torch

from mindloft.core.errors import ModelError
from mindloft.core.folders import commit_file
from mindloft.core.workers.child import Channel, serve
from mindloft.foundation import hardware
from mindloft.foundation.convert.adapters import write_adapter
from mindloft.foundation.llama import native, tokens
from mindloft.foundation.llama.template import ChatTemplate
from mindloft.foundation.training import jobs
from mindloft.foundation.training.costs import PACKED_TOKENS
from mindloft.foundation.training.packing import SHARED, Pack, Tokens, pack

RANK, ALPHA = 8, 16
_PROBE_SIZE, _PROBE_S = 1024, 0.5


def _device() -> tuple[str, torch.dtype]:
    """Half precision is used only where the hardware has it: emulated, it is many times slower."""
    if torch.cuda.is_available():
        return "cuda", torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float32
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    return "cpu", torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def _probe() -> jobs.Device:
    device, dtype = _device()
    square = torch.rand(_PROBE_SIZE, _PROBE_SIZE, device=device, dtype=dtype)
    (square @ square).sum().item()
    started, done = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < _PROBE_S:
        (square @ square).sum().item()
        done += 2 * _PROBE_SIZE**3
    memory = torch.cuda.mem_get_info()[0] if device == "cuda" else 0
    return jobs.Device(
        "the processor" if device == "cpu" else "the GPU", done / elapsed, dtype.itemsize, memory
    )


class Learner:
    def __init__(self, job: jobs.Begin, channel: Channel) -> None:
        import peft
        from transformers import AutoModelForCausalLM

        self._job = job
        self._words = words = native.Model(job.gguf, channel.pulse, gpu=False, weights=False)
        self._template = ChatTemplate(words.template, words.profile, words.bos, words.eos)
        self._device, self._dtype = _device()
        torch.manual_seed(0)
        base: Any = AutoModelForCausalLM.from_pretrained(
            job.weights, dtype=self._dtype, local_files_only=True
        )
        lora = peft.LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules="all-linear")
        self._model = peft.get_peft_model(base.to(self._device), lora)
        self._learned = {name: each for name, each in self._model.named_parameters() if each.requires_grad}
        self._optimiser = torch.optim.AdamW(self._learned.values(), weight_decay=0.0)
        self.losses: list[float] = []
        if Path(job.checkpoint).exists():
            saved = torch.load(job.checkpoint, self._device, weights_only=True)
            self._model.load_state_dict(saved["weights"], strict=False)
            self._optimiser.load_state_dict(saved["optimiser"])
            self.losses = saved["losses"]

    def advance(self, job: jobs.Advance, channel: Channel) -> float:
        packs = list(pack([self._encode(each) for each in job.samples], PACKED_TOKENS))
        count, total = sum(len(each.targets) for each in packs), 0.0
        self._optimiser.zero_grad()
        for each in packs:
            loss = self._loss(each) / count
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.item()
            channel.pulse()
        if not torch.nn.utils.clip_grad_norm_(self._learned.values(), 1.0).isfinite():
            raise ModelError("Training went off course, and was stopped. Nothing was changed.")
        for group in self._optimiser.param_groups:
            group["lr"] = job.rate
        self._optimiser.step()
        self.losses.append(total)
        return total

    def save(self) -> None:
        path = Path(self._job.checkpoint)
        weights = {name: each.detach() for name, each in self._learned.items()}
        state = {"weights": weights, "optimiser": self._optimiser.state_dict(), "losses": self.losses}
        torch.save(state, partial := path.with_suffix(".partial"))
        commit_file(partial, path)

    def export(self, file: Path) -> None:
        matrices = {name: each.detach().half().cpu().numpy() for name, each in self._learned.items()}
        write_adapter(matrices, ALPHA, Path(self._job.weights), file)

    def _encode(self, sample: jobs.Sample) -> Tokens:
        words = self._words
        prompt = tokens.encode(words, self._template.render(sample.thought, False))
        answer = tokens.encode_text(words, sample.answer.encode())
        return prompt, [*answer, *words.tokenize(words.eos.encode(), special=True)]

    def _loss(self, packed: Pack) -> torch.Tensor:
        def tensor(values: list[int]) -> torch.Tensor:
            return torch.tensor(values, device=self._device)

        owners = tensor(packed.owners)
        visible = ((owners[:, None] == owners) | (owners == SHARED)).tril()
        with torch.autocast(self._device, self._dtype, enabled=self._dtype is torch.bfloat16):
            logits = self._model(
                input_ids=tensor(packed.tokens)[None],
                position_ids=tensor(packed.positions)[None],
                attention_mask=visible[None, None],
                logits_to_keep=tensor(packed.predicting),
                use_cache=False,
            ).logits[0]
        return torch.nn.functional.cross_entropy(logits.float(), tensor(packed.targets), reduction="sum")


class Service:
    def __init__(self) -> None:
        self._learner: Learner | None = None
        torch.set_num_threads(hardware.threads())

    def handle(self, job: jobs.Job, channel: Channel) -> object:
        try:
            return self._handle(job, channel)
        except (MemoryError, torch.OutOfMemoryError):
            raise ModelError(
                "There is not enough memory to train this model. Choose a smaller one."
            ) from None

    def _handle(self, job: jobs.Job, channel: Channel) -> object:
        if isinstance(job, jobs.Probe):
            return _probe()
        if isinstance(job, jobs.Begin):
            self._learner = Learner(job, channel)
            return self._learner.losses
        if not self._learner:
            raise ModelError("Training stopped unexpectedly. Resume it to go on.")
        if isinstance(job, jobs.Advance):
            return self._learner.advance(job, channel)
        if isinstance(job, jobs.Export):
            self._learner.export(Path(job.file))
        else:
            self._learner.save()
        return True


if __name__ == "__main__":
    serve(jobs.Job, Service().handle)
