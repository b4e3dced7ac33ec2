"""What training will take, worked out before anything is downloaded."""

import math
from collections.abc import Sequence

from msgspec import Struct

from mindloft.core.text import format_size, format_wait
from mindloft.foundation.training.jobs import Device, Sample
from mindloft.foundation.training.packing import shared_length

PACKED_TOKENS = 768
_CHARACTERS_A_TOKEN = 3.8
_TEMPLATE_TOKENS = 12
_OPERATIONS_A_WEIGHT = 4
"""For each token: two forward and two back, since frozen weights need no gradient of their own."""
_SHARE_OF_PEAK = 0.5
_ACTIVATIONS = 40
"""The numbers kept for each token come to about this many times the root of the model's size."""
_RUNTIME_BYTES, _START_S = 900_000_000, 20


class Estimate(Struct, frozen=True):
    seconds: float
    memory: int
    download: int
    device: str

    def __str__(self) -> str:
        download = f" It first downloads {format_size(self.download)}." * bool(self.download)
        return (
            f"About {format_wait(self.seconds)} on {self.device}, with {format_size(self.memory)} of memory."
            f"{download}"
        )


def estimate(
    batches: Sequence[Sequence[Sample]], parameters: int, device: Device, *, fetched: bool
) -> Estimate:
    total = longest = 0.0
    for batch in batches:
        texts = ["".join(entry.text for entry in each.thought) + each.answer for each in batch]
        shared = shared_length(texts) / _CHARACTERS_A_TOKEN
        own = [len(each) / _CHARACTERS_A_TOKEN - shared + _TEMPLATE_TOKENS for each in texts]
        packs = min(math.ceil(sum(own) / max(PACKED_TOKENS - shared, 1)), len(own))
        total += sum(own) + packs * shared
        longest = max(longest, shared + max(own), min(shared + sum(own), PACKED_TOKENS))
    seconds = total * parameters * _OPERATIONS_A_WEIGHT / (device.operations_per_s * _SHARE_OF_PEAK)
    numbers = parameters + longest * _ACTIVATIONS * math.sqrt(parameters)
    memory = int(numbers * device.weight_bytes) + _RUNTIME_BYTES
    return Estimate(seconds + _START_S, memory, 0 if fetched else parameters * 2, device.name)
