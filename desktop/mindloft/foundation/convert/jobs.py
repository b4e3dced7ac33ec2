"""What the conversion worker is asked to do."""

from msgspec import Struct

WORKER = "mindloft.foundation.convert.worker"


class Repack(Struct, tag=True):
    """Write the safetensors in ``folder`` as one GGUF at full precision."""

    folder: str
    output: str
    name: str


class Quantize(Struct, tag=True):
    file: str
    output: str
    threads: int
