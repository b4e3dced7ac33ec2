"""The process that embeds and reranks.

Only an embedder of the user's own imports torch.
"""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindloft.core.errors import InputError
from mindloft.core.folders import commit_file
from mindloft.core.workers.child import Channel, serve
from mindloft.foundation import hardware
from mindloft.foundation.encoders import jobs, vocabulary
from mindloft.foundation.encoders.linear import softmax

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

Floats = NDArray[np.float32]

_MOST_TOKENS = 256
_BATCH = 8


class Batch(NamedTuple):
    positions: list[int]
    """Of its texts, among those that were given."""
    outputs: list[Floats]
    mask: NDArray[np.int64]


@functools.cache
def _session(path: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = hardware.threads()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # The chat model needs the cores.
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class OnnxBert:
    def __init__(self, folder: str) -> None:
        from tokenizers import Tokenizer

        self._session = _session(str(Path(folder, jobs.ONNX_FILE)))
        self._tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._folder = Path(folder)
        self._pieces_on_disk = (self._folder / vocabulary.PIECES_FILE).exists()
        if not self._pieces_on_disk and self._tokenizer.get_vocab_size() <= len(vocabulary.SPECIAL):
            raise InputError(f"{self._folder.name} lacks its vocabulary.")

    def fits(self, text: str) -> bool:
        return not self._tokenizer.encode(text).overflowing

    def batches(self, inputs: Sequence[str | tuple[str, str]]) -> Iterator[Batch]:
        """Texts of like length are batched together, so that little time goes on padding."""
        model_ids = None
        if self._pieces_on_disk:
            texts = {text for given in inputs for text in ([given] if isinstance(given, str) else given)}
            model_ids = vocabulary.load_pieces(self._tokenizer, self._folder, list(texts))
        encoded = self._tokenizer.encode_batch(list(inputs))
        order = np.argsort([len(encoding.ids) for encoding in encoded], kind="stable").tolist()
        for start in range(0, len(order), _BATCH):
            positions = order[start : start + _BATCH]
            batch = [encoded[position] for position in positions]
            arrays = np.zeros((3, len(batch), len(batch[-1].ids)), np.int64)
            for row, encoding in enumerate(batch):
                arrays[:, row, : len(encoding.ids)] = encoding.ids, encoding.attention_mask, encoding.type_ids
            if model_ids is not None:
                arrays[0] = model_ids[arrays[0]]
            yield Batch(
                positions, self._session.run(None, dict(zip(jobs.INPUTS, arrays, strict=True))), arrays[1]
            )

    def run(
        self, inputs: Sequence[str | tuple[str, str]], reduce: Callable[[Batch], Floats], channel: Channel
    ) -> Floats:
        positions, outputs = [], []
        for batch in self.batches(inputs):
            if channel.pulse():
                return np.zeros(0, np.float32)
            positions += batch.positions
            outputs.append(reduce(batch))
        ordered: Floats = np.concatenate(outputs)[np.argsort(positions)]
        return ordered


_onnx = functools.cache(OnnxBert)


@functools.lru_cache(1)
def _sentence_transformer(folder: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(folder, local_files_only=True, trust_remote_code=False)
    except (OSError, ValueError, KeyError, TypeError, ImportError) as error:
        raise InputError(
            f"{Path(folder).name} is not a sentence-transformers model that can be loaded."
        ) from error


def _mean_direction(batch: Batch) -> Floats:
    total = (batch.outputs[0] * batch.mask[:, :, None].astype(np.float32)).sum(axis=1)
    unit: Floats = total / np.linalg.norm(total, axis=1, keepdims=True)
    return unit


def _read(job: jobs.Read) -> bytes:
    (batch,) = _onnx(job.folder).batches([job.text])
    (scores,) = _session(job.layers).run(None, {"states": batch.outputs[1]})
    return _mean_direction(batch).tobytes() + bytes(scores.tobytes())


def _vectors(job: jobs.Embed, texts: list[str], channel: Channel) -> Floats:
    if job.onnx:
        return _onnx(job.folder).run(texts, _mean_direction, channel)
    model = _sentence_transformer(job.folder)
    encode = model.encode_query if job.queries else model.encode_document
    return np.asarray(encode(texts, normalize_embeddings=True, show_progress_bar=False), np.float32)


def _fits(job: jobs.Embed, text: str) -> bool:
    if job.onnx:
        return _onnx(job.folder).fits(text)
    model = _sentence_transformer(job.folder)
    prompt = max((model.prompts or {}).values(), key=lambda words: len(words or ""), default="") or ""
    return not model.max_seq_length or len(model.tokenizer.encode(prompt + text)) <= model.max_seq_length


def _pieces(job: jobs.Embed, text: str) -> list[str]:
    """Halve a text, between words where it has them, until the model reads each piece to its end."""
    if len(text) < 2 or _fits(job, text):
        return [text]
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2, middle)
    cut = space if space > 0 else middle
    return [*_pieces(job, text[:cut]), *_pieces(job, text[cut:])]


def _embed(job: jobs.Embed, channel: Channel) -> bytes:
    if not job.whole:
        return _vectors(job, job.texts, channel).tobytes()
    embedded = []
    for text in job.texts:
        pieces = _pieces(job, text)
        vectors = _vectors(job, pieces, channel)
        if channel.pulse():
            return b""
        mean = np.average(vectors, axis=0, weights=[len(piece) or 1 for piece in pieces])
        embedded.append(mean / (np.linalg.norm(mean) or 1))
    return np.asarray(embedded, np.float32).tobytes()


def _export(job: jobs.Export) -> None:
    from mindloft.foundation.encoders.graph import write_graph

    target = Path(job.folder, jobs.ONNX_FILE)
    target.parent.mkdir(exist_ok=True)
    partial = target.with_suffix(".partial")
    write_graph(Path(job.folder), partial)
    vocabulary.move_pieces_out(Path(job.folder))
    commit_file(partial, target)


def _compare(job: jobs.Compare, channel: Channel) -> list[float]:
    vectors = _onnx(job.folder).run([job.query, *job.texts], _mean_direction, channel)
    return list((vectors[1:] @ vectors[0]).tolist()) if len(vectors) else []


def _handle(job: jobs.Job, channel: Channel) -> object:
    match job:
        case jobs.Embed():
            return _embed(job, channel)
        case jobs.Read():
            return _read(job)
        case jobs.Rerank():
            pairs = [(job.query, text) for text in job.texts]
            return _onnx(job.folder).run(pairs, lambda batch: batch.outputs[0][:, 0], channel).tolist()
        case jobs.Compare():
            return _compare(job, channel)
        case jobs.Infer():
            pairs = [(premise, job.claim) for premise in job.premises]
            return (
                _onnx(job.folder).run(pairs, lambda batch: softmax(batch.outputs[0])[:, :2], channel).tolist()
            )
        case jobs.Export():
            _export(job)
            return True


if __name__ == "__main__":
    os.environ["HF_HUB_OFFLINE"] = "1"
    serve(jobs.Job, _handle)
