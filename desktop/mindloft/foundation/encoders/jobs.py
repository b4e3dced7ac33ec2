"""The requests that the encoder worker takes."""

from msgspec import Struct

WORKER = "mindloft.foundation.encoders.worker"
ONNX_FILE = "onnx/model.onnx"
INPUTS = ("input_ids", "attention_mask", "token_type_ids")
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
    """Answered with a logit for each text, which is higher the better it answers the query."""

    folder: str
    query: str
    texts: list[str]


class Compare(Struct, tag=True):
    """Answered with each text's cosine to the query."""

    folder: str
    query: str
    texts: list[str]


class Infer(Struct, tag=True):
    """Answered, for each premise, with the chances that it contradicts the claim, and that it entails it."""

    folder: str
    claim: str
    premises: list[str]


class Export(Struct, tag=True):
    """Write the checkpoint in ``folder`` as 8-bit ONNX."""

    folder: str


Job = Embed | Read | Rerank | Compare | Infer | Export
