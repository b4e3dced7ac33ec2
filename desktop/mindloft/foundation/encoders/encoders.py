"""The embedders and the reranker, seen from the main process. Each downloads on first use."""

import hashlib
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from mindloft.core.errors import InputError
from mindloft.core.events import Emit, Progress
from mindloft.core.workers.parent import Worker
from mindloft.foundation.encoders import jobs

T = TypeVar("T")

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_DEFAULT_AS_ONNX = "Xenova/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL = "routing-MiniLM-L12-int8"
"""Routing's embedder. It is not named for its source, which a user may have chosen for memory."""
MULTILINGUAL_SOURCE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_RUN_AS_ONNX = (DEFAULT_EMBEDDER, MULTILINGUAL)
_MOST_RECENT = 32
_SILENCE_S, _EXPORT_SILENCE_S = 180.0, 900.0
_MOST_CHARACTERS = 2000


def embedder_name(text: str) -> str:
    """A folder's absolute path, or a hub repository; a bare name is one of sentence-transformers' own."""
    text = text.strip().removeprefix("https://huggingface.co/")
    if (path := Path(text).expanduser()).is_absolute() and path.is_dir():
        return str(path)
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", text):
        raise InputError(f"“{text}” is neither a model's folder nor a hub repository such as owner/name.")
    return text if "/" in text else f"sentence-transformers/{text}"


class Encoders:
    def __init__(self, models: Path) -> None:
        self._folder = models / "encoders"
        self._worker = Worker(jobs.WORKER, "The search model", rests=True)
        self._recent: dict[bytes, Any] = {}
        """The last few answers, by a digest of the job, since a sent message asks what its draft did."""

    def folder(self, name: str) -> Path:
        name = _DEFAULT_AS_ONNX if name == DEFAULT_EMBEDDER else name
        return (
            Path(name)
            if Path(name).is_absolute()
            else self._folder / name.replace("/", "--").replace(".", "_")
        )

    @property
    def ready(self) -> bool:
        """Whether the default embedder is here. Tools use it whichever one memory does."""
        return self.folder(DEFAULT_EMBEDDER).exists()

    @property
    def multilingual_ready(self) -> bool:
        return self.folder(MULTILINGUAL).exists()

    def has(self, embedder: str) -> bool:
        """Whether a search would need no download."""
        return self.folder(embedder).exists() and self.folder(RERANKER).exists()

    async def provide(self, embedder: str, emit: Emit) -> None:
        """Download the embedder and the reranker, if they are not here yet."""
        if self.has(embedder):
            return
        from mindloft.foundation.encoders.fetching import fetch, sentence_transformer_files

        if embedder == DEFAULT_EMBEDDER:
            await fetch(
                _DEFAULT_AS_ONNX, lambda _: [jobs.ONNX_FILE, "tokenizer.json"], self.folder(embedder), emit
            )
        elif not Path(embedder).is_absolute():
            await fetch(embedder, sentence_transformer_files, self.folder(embedder), emit)
        export = partial(_export, emit=emit, embedder=False)
        await fetch(RERANKER, sentence_transformer_files, self.folder(RERANKER), emit, export)

    async def provide_multilingual(self, emit: Emit) -> None:
        """Download routing's embedder, if it is not here yet. No search needs it."""
        if self.multilingual_ready:
            return
        from mindloft.foundation.encoders.fetching import fetch

        files = ["model.safetensors", "config.json", "tokenizer.json"]
        export = partial(_export, emit=emit, embedder=True)
        await fetch(MULTILINGUAL_SOURCE, lambda _: files, self.folder(MULTILINGUAL), emit, export)

    async def embed(self, embedder: str, texts: Sequence[str], *, queries: bool = False) -> bytes:
        job = jobs.Embed(str(self.folder(embedder)), embedder in _RUN_AS_ONNX, _clipped(texts), queries)
        return await self._call(job, bytes)

    async def embed_whole(self, embedder: str, texts: Sequence[str]) -> bytes:
        """For texts of any length. A long one gets the mean of its pieces' vectors, weighted by length."""
        job = jobs.Embed(str(self.folder(embedder)), embedder in _RUN_AS_ONNX, list(texts), False, True)
        return await self._call(job, bytes)

    async def read(self, text: str, layers: Path) -> bytes:
        """Routing's embedding, followed by the scores from those fitted layers."""
        return await self._call(jobs.Read(str(self.folder(MULTILINGUAL)), str(layers), text), bytes)

    async def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        job = jobs.Rerank(str(self.folder(RERANKER)), query[:_MOST_CHARACTERS], _clipped(texts))
        return list(await self._call(job, list[float])) if texts else []

    async def _call(self, job: jobs.Embed | jobs.Read | jobs.Rerank, result: type[T]) -> T:
        if isinstance(job, jobs.Embed) and len(job.texts) > 1:
            return await self._worker.call(job, result, silence_s=_SILENCE_S)
        key = hashlib.sha256(msgspec.msgpack.encode(job)).digest()
        if key not in self._recent:
            answer = await self._worker.call(job, result, silence_s=_SILENCE_S)
            self._recent = dict([*self._recent.items(), (key, answer)][-_MOST_RECENT:])
        return cast(T, self._recent[key])

    async def close(self) -> None:
        await self._worker.close()


async def _export(folder: Path, *, emit: Emit, embedder: bool) -> None:
    emit(Progress("Preparing the routing model, once" if embedder else "Preparing the reranker, once"))
    exporter = Worker(jobs.WORKER, "The exporter")
    try:
        await exporter.call(jobs.Export(str(folder), embedder), bool, silence_s=_EXPORT_SILENCE_S)
    finally:
        await exporter.close()
    (folder / "model.safetensors").unlink()


def _clipped(texts: Sequence[str]) -> list[str]:
    return [text[:_MOST_CHARACTERS] for text in texts]
