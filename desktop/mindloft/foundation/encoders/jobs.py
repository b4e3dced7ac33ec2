"""The requests that the encoder worker takes."""

from msgspec import Struct

WORKER = "mindloft.foundation.encoders.worker"
ONNX_FILE = "onnx/model.onnx"
SHARED_LAYERS = 8


class Embed(Struct, tag=True):
    """Answered with unit vectors, as the bytes of 32-bit floats."""

    folder: str
    onnx: bool
    texts: list[str]
    queries: bool
    whole: bool = False
    """Whether a text that is too long for the model is read in pieces, and not only from its start."""


class Read(Struct, tag=True):
    """Answered with routing's embedding of a text and then the scores that ``layers`` give it, as floats."""

    folder: str
    layers: str
    """An ONNX file, which takes the states of the tokens after ``SHARED_LAYERS`` of the embedder's layers."""
    text: str


class Rerank(Struct, tag=True):
    """Answered with a logit for each text: above 0 usually answers the query, and -11 is unrelated."""

    folder: str
    query: str
    texts: list[str]


class Export(Struct, tag=True):
    """Write the model in ``folder`` as ONNX, so that using it never needs torch."""

    folder: str
    embedder: bool = False
    """An embedder is also quantized to 8 bits. Otherwise it is the reranker."""


Job = Embed | Read | Rerank | Export
