"""``/v1/embeddings``."""

import base64
import math
from array import array
from typing import Annotated, Literal

from msgspec import Meta, Struct

from mindloft.core.errors import InputError
from mindloft.core.events import ignore
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.server.replies import Json

_LONGEST = 100_000
_Inputs = Annotated[
    list[Annotated[str, Meta(max_length=_LONGEST)] | int | list[int]], Meta(min_length=1, max_length=2048)
]


class EmbeddingRequest(Struct):
    input: Annotated[str, Meta(min_length=1, max_length=_LONGEST)] | _Inputs
    model: str = "default"
    encoding_format: Literal["float", "base64"] | None = "float"
    dimensions: Annotated[int, Meta(ge=1, le=8192)] | None = None

    def texts(self) -> list[str]:
        given = [self.input] if isinstance(self.input, str) else self.input
        if len(texts := [text for text in given if isinstance(text, str)]) < len(given):
            raise InputError(
                "Send text: token numbers belong to another model's vocabulary. "
                "In LangChain, set check_embedding_ctx_length=False."
            )
        return texts


async def embed(request: EmbeddingRequest, encoders: Encoders, embedder: str) -> Json:
    texts = request.texts()
    await encoders.provide(embedder, ignore)
    vectors = array("f", await encoders.embed_whole(embedder, texts))
    size, data = len(vectors) // len(texts), []
    for index in range(len(texts)):
        vector = _resized(vectors[index * size : (index + 1) * size], request.dimensions or size)
        value = base64.b64encode(vector).decode() if request.encoding_format == "base64" else vector.tolist()
        data.append({"object": "embedding", "index": index, "embedding": value})
    words = sum(len(text.split()) for text in texts)
    usage = {"prompt_tokens": words, "total_tokens": words}
    return {"object": "list", "data": data, "model": embedder, "usage": usage}


def _resized(vector: "array[float]", size: int) -> "array[float]":
    """Still of length 1. Padding with zeros keeps every cosine as it was."""
    if size >= len(vector):
        return vector + array("f", [0.0] * (size - len(vector)))
    length = math.hypot(*vector[:size]) or 1.0
    return array("f", (value / length for value in vector[:size]))
