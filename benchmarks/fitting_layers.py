"""Tuning some upper layers of routing's embedder.

Its embedding holds a message's subject, but little of whether that is ordered, asked or only mentioned.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from torch.nn import functional
from transformers import BertModel

from benchmarks.fitting_models import Example
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.jobs import SHARED_LAYERS
from mindloft.foundation.encoders.linear import Floats
from mindloft.foundation.encoders.profiles import MULTILINGUAL, MULTILINGUAL_SOURCE
from mindloft.foundation.encoders.worker import OnnxBert
from mindloft.workspace.routing.intents import LABELS, spoken

_TUNED_LAYERS = 3
_DRAWS, _BATCH = 48_000, 32
_RATE, _SMOOTHING = 3e-4, 0.03
_TEXTS_AT_ONCE = 512

States = dict[str, Floats]


def shared_states(texts: Sequence[str], models: Path) -> States:
    """From the very model that users run, so that the layers learn its rounding."""
    embedder, states = OnnxBert(str(Encoders(models).folder(MULTILINGUAL))), {}
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    for start in range(0, len(distinct), _TEXTS_AT_ONCE):
        some = distinct[start : start + _TEXTS_AT_ONCE]
        for batch in embedder.batches([spoken(text) for text in some]):
            for row, position in enumerate(batch.positions):
                states[some[position]] = batch.outputs[1][row, : batch.mask[row].sum()].copy()
    return states


class _Layers(torch.nn.Module):
    """It takes texts of one length at a time, and so needs no mask."""

    def __init__(self) -> None:
        super().__init__()
        whole = BertModel.from_pretrained(MULTILINGUAL_SOURCE, attn_implementation="eager")
        self.layers = whole.encoder.layer[SHARED_LAYERS : SHARED_LAYERS + _TUNED_LAYERS]
        self.scores = torch.nn.Linear(whole.config.hidden_size, len(LABELS) + 2)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            output = layer(states)
            states = output[0] if isinstance(output, tuple) else output
        scores: torch.Tensor = self.scores(states.mean(dim=1))
        return scores


def _batches(examples: Sequence[Example], states: States) -> list[list[list[Example]]]:
    """Drawn by weight. Each batch is split into runs of one length."""
    chance = random.Random(0)
    total = sum(example.weight for example in examples)
    drawn = [
        example for example in examples for _ in range(int(example.weight * _DRAWS / total + chance.random()))
    ]
    chance.shuffle(drawn)
    by_length: dict[int, list[Example]] = {}
    for example in drawn:
        by_length.setdefault(len(states[example.text]), []).append(example)
    half = _BATCH // 2
    runs = [
        alike[start : start + half] for alike in by_length.values() for start in range(0, len(alike), half)
    ]
    chance.shuffle(runs)
    return [runs[start : start + 2] for start in range(0, len(runs), 2)]


def _loss(scores: torch.Tensor, run: Sequence[Example]) -> torch.Tensor:
    shares = [[example.labels.count(label) / len(example.labels) for label in LABELS] for example in run]
    loss = functional.cross_entropy(
        scores[:, : len(LABELS)], torch.tensor(shares), reduction="sum", label_smoothing=_SMOOTHING
    )
    answers = [(example.several, example.acts) for example in run]
    known = torch.tensor([[answer is not None for answer in pair] for pair in answers]).float()
    targets = torch.tensor([[bool(answer) for answer in pair] for pair in answers]).float()
    return loss + functional.binary_cross_entropy_with_logits(
        scores[:, len(LABELS) :], targets, known, reduction="sum"
    )


def tune(examples: Sequence[Example], states: States, path: Path) -> None:
    torch.manual_seed(0)
    model, batches = _Layers().train(), _batches(examples, states)
    optimiser = torch.optim.AdamW(model.parameters(), _RATE, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, total_steps=len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    for batch in batches:
        optimiser.zero_grad()
        for run in batch:
            scores = model(torch.from_numpy(np.stack([states[example.text] for example in run])))
            (_loss(scores, run) / _BATCH).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    sample = torch.from_numpy(states[examples[0].text][None])
    axes = {"states": {1: "tokens"}}
    torch.onnx.export(model.eval(), (sample,), path, input_names=["states"], dynamic_axes=axes, dynamo=False)
    # The reduced range keeps sums from overflowing on processors without VNNI.
    quantize_dynamic(path, path, per_channel=True, reduce_range=True)


def with_scores(
    vectors: dict[str, bytes], states: States, texts: Sequence[str], path: Path
) -> dict[str, bytes]:
    """The embeddings of ``texts`` as ``Encoders.read`` gives them."""
    session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
    return {
        text: vectors[text] + session.run(None, {"states": states[text][None]})[0].tobytes() for text in texts
    }
