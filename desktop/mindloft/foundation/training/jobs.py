"""What the training worker is asked to do."""

from msgspec import Struct

from mindloft.core.thought import Thought

WORKER = "mindloft.foundation.training.worker"


class Probe(Struct, tag=True):
    """Time this computer's arithmetic, with no model."""


class Device(Struct, frozen=True):
    name: str
    operations_per_s: float
    weight_bytes: int
    memory: int
    """A GPU's own. 0 for the processor."""


class Begin(Struct, tag=True):
    """Answered with the losses of the steps that the checkpoint holds, if there is one."""

    weights: str
    gguf: str
    """The same model, for the vocabulary and the template that it will be run with."""
    checkpoint: str


class Sample(Struct, frozen=True):
    thought: Thought
    answer: str


class Advance(Struct, tag=True):
    """Take one step. Answered with its loss."""

    samples: list[Sample]
    rate: float


class Save(Struct, tag=True):
    pass


class Export(Struct, tag=True):
    file: str


Job = Probe | Begin | Advance | Save | Export
