"""The embedders and the reranker, seen from the main process. Each downloads on first use."""

import hashlib
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import msgspec

from mindloft.core.errors import InputError
from mindloft.core.events import Emit, Progress
from mindloft.core.workers.parent import Worker
from mindloft.foundation.encoders import jobs
from mindloft.foundation.encoders.profiles import (
    DEFAULT_EMBEDDER,
    ENGLISH,
    INFERENCE,
    MULTILINGUAL,
    MULTILINGUAL_SOURCE,
    RERANKER,
    SIX_LANGUAGES,
    SearchProfile,
)
from mindloft.foundation.extras import TORCH

T = TypeVar("T")

_DEFAULT_AS_ONNX = "Xenova/all-MiniLM-L6-v2"
_PREPARED = {MULTILINGUAL: MULTILINGUAL_SOURCE, RERANKER: RERANKER, INFERENCE: INFERENCE}
"""Those that are turned into 8-bit ONNX here, each with its repository."""
_RUN_AS_ONNX = (DEFAULT_EMBEDDER, MULTILINGUAL)
_CHECKPOINT = ["model.safetensors", "config.json", "tokenizer.json"]
_MOST_RECENT = 32
_SILENCE_S, _EXPORT_SILENCE_S = 180.0, 900.0
_MOST_CHARACTERS = 2000


class Inference(NamedTuple):
    contradicts: float
    entails: float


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

    @property
    def complete(self) -> bool:
        return all(self.folder(name).exists() for name in _PREPARED)

    @property
    def profile(self) -> SearchProfile:
        return ENGLISH if self._holds(ENGLISH) and not self._holds(SIX_LANGUAGES) else SIX_LANGUAGES

    def _holds(self, profile: SearchProfile) -> bool:
        return self.folder(profile.reranker).exists() and self.folder(profile.comparer).exists()

    def has(self, embedder: str) -> bool:
        """Whether a search would need no download."""
        can_run = embedder in _RUN_AS_ONNX or TORCH.here
        return can_run and self.folder(embedder).exists() and self._holds(self.profile)

    async def provide(self, embedder: str, emit: Emit) -> None:
        """Download what a search with that embedder needs, if it is not here yet."""
        if self.has(embedder):
            return
        from mindloft.foundation.encoders.fetching import fetch, sentence_transformer_files

        if embedder == DEFAULT_EMBEDDER:
            await fetch(
                _DEFAULT_AS_ONNX, lambda _: [jobs.ONNX_FILE, "tokenizer.json"], self.folder(embedder), emit
            )
        elif not Path(embedder).is_absolute():
            await fetch(embedder, sentence_transformer_files, self.folder(embedder), emit)
        if embedder not in _RUN_AS_ONNX:
            await TORCH.provide(emit)
        if not self._holds(self.profile):
            await self.provide_multilingual(emit)

    async def provide_multilingual(self, emit: Emit) -> None:
        """Download the models that route, rank and check, those that are not here yet."""
        from mindloft.foundation.encoders.fetching import fetch

        for name, source in _PREPARED.items():
            if not self.folder(name).exists():
                await fetch(
                    source, lambda _: _CHECKPOINT, self.folder(name), emit, partial(_export, emit=emit)
                )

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
        job = jobs.Rerank(str(self.folder(self.profile.reranker)), query[:_MOST_CHARACTERS], _clipped(texts))
        return list(await self._call(job, list[float])) if texts else []

    async def compare(self, query: str, texts: Sequence[str]) -> list[float]:
        """How alike each text is to the query in meaning, as a cosine."""
        job = jobs.Compare(str(self.folder(self.profile.comparer)), query[:_MOST_CHARACTERS], _clipped(texts))
        return list(await self._call(job, list[float])) if texts else []

    async def judge(self, query: str, texts: Sequence[str]) -> list[float]:
        """For each text, the log-odds that it bears on the query."""
        profile = self.profile
        return list(map(profile.log_odds, await self.rerank(query, texts), await self.compare(query, texts)))

    async def infer(self, claim: str, premises: Sequence[str]) -> list[Inference]:
        """For English. Empty if that model is not here."""
        if not premises or not self.folder(INFERENCE).exists():
            return []
        job = jobs.Infer(str(self.folder(INFERENCE)), claim[:_MOST_CHARACTERS], _clipped(premises))
        return [Inference(*pair) for pair in await self._call(job, list[tuple[float, float]])]

    async def _call(self, job: jobs.Job, result: type[T]) -> T:
        if isinstance(job, jobs.Embed) and len(job.texts) > 1:
            return await self._worker.call(job, result, silence_s=_SILENCE_S)
        key = hashlib.sha256(msgspec.msgpack.encode(job)).digest()
        if key not in self._recent:
            answer = await self._worker.call(job, result, silence_s=_SILENCE_S)
            self._recent = dict([*self._recent.items(), (key, answer)][-_MOST_RECENT:])
        return cast(T, self._recent[key])

    async def close(self) -> None:
        await self._worker.close()


async def _export(folder: Path, *, emit: Emit) -> None:
    emit(Progress("Preparing a search model, once"))
    exporter = Worker(jobs.WORKER, "The exporter")
    try:
        await exporter.call(jobs.Export(str(folder)), bool, silence_s=_EXPORT_SILENCE_S)
    finally:
        await exporter.close()
    (folder / "model.safetensors").unlink()


def _clipped(texts: Sequence[str]) -> list[str]:
    return [text[:_MOST_CHARACTERS] for text in texts]
