"""Copying safetensors into a GGUF one tensor at a time, so that the model is never in memory whole."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from mindloft.core.errors import InputError
from mindloft.foundation.convert.family import Config, read_config

# NumPy has no bfloat16, which is why the safetensors package cannot read these for us. Its bits pass as they
# are.
_TYPES: dict[str, tuple[type[np.generic], gguf.GGMLQuantizationType]] = {
    "BF16": (np.uint16, gguf.GGMLQuantizationType.BF16),
    "F16": (np.float16, gguf.GGMLQuantizationType.F16),
    "F32": (np.float32, gguf.GGMLQuantizationType.F32),
}


@dataclass(frozen=True)
class _Tensor:
    name: str
    path: Path
    offset: int
    kind: str
    shape: tuple[int, ...]

    def read(self, config: Config) -> NDArray[Any]:
        data: NDArray[Any] = np.memmap(self.path, _TYPES[self.kind][0], "r", self.offset, self.shape)
        if data.ndim == 1:  # llama.cpp wants norms as 32-bit floats.
            return (
                (data.astype(np.uint32) << 16).view(np.float32) if self.kind == "BF16" else data.astype("f4")
            )
        return in_llama_order(self.name, data, config)


def architecture_of(config: Config) -> gguf.MODEL_ARCH:
    return gguf.MODEL_ARCH.SMOLLM3 if config.model_type == "smollm3" else gguf.MODEL_ARCH.LLAMA


def in_llama_order(name: str, weights: NDArray[Any], config: Config) -> NDArray[Any]:
    if name.endswith("q_proj.weight"):
        return _interleave(weights, config.num_attention_heads)
    if name.endswith("k_proj.weight"):
        return _interleave(weights, config.num_key_value_heads)
    return weights


def _interleave(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """transformers rotates a head's first half against its second; llama.cpp rotates neighbouring rows."""
    rows = np.arange(len(weights)).reshape(heads, 2, -1).transpose(0, 2, 1).ravel()
    return weights[rows]


def _tensors(folder: Path) -> Iterator[_Tensor]:
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            index = json.loads(file.read(min(length, path.stat().st_size)))
        index.pop("__metadata__", None)
        for name, entry in index.items():
            yield _Tensor(
                name, path, 8 + length + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"])
            )


def repack(folder: Path, output: Path, name: str, report: Callable[[float], None]) -> None:
    config = read_config((folder / "config.json").read_bytes(), name)
    architecture = architecture_of(config)
    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_name(name)
    _add_shape(writer, config)
    _add_tokenizer(writer, config, folder, name)
    names = gguf.get_tensor_name_map(architecture, config.num_hidden_layers)
    tensors = list(_tensors(folder))
    for tensor in tensors:
        gguf_name = names.get_name(tensor.name, try_suffixes=(".weight",))
        if gguf_name is None or tensor.kind not in _TYPES:
            raise InputError(f"{name} cannot be converted: it has an unexpected tensor, {tensor.name}.")
        element, kind = _TYPES[tensor.kind if len(tensor.shape) > 1 else "F32"]
        size = int(np.prod(tensor.shape)) * np.dtype(element).itemsize
        writer.add_tensor_info(gguf_name, tensor.shape, np.dtype(element), size, kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors):
            report(done / len(tensors))
            writer.write_tensor_data(tensor.read(config))
    finally:
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_base)
    writer.add_rope_dimension_count(config.hidden_size // config.num_attention_heads)
    writer.add_vocab_size(config.vocab_size)


def _add_tokenizer(writer: gguf.GGUFWriter, config: Config, folder: Path, name: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    template_file = folder / "chat_template.jinja"
    template = template_file.read_text("utf-8") if template_file.exists() else settings.get("chat_template")
    if not template:
        raise InputError(f"{name} is not a chat model: it has no chat template.")
    texts = [f"[UNUSED{number}]" for number in range(config.vocab_size)]
    kinds = [gguf.TokenType.UNUSED] * config.vocab_size
    for text, number in tokenizer["model"]["vocab"].items():
        texts[number], kinds[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        texts[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(config.pre_tokenizer)
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_eos_token_id(texts.index(settings["eos_token"]))
    if config.bos_token_id is not None:
        writer.add_bos_token_id(config.bos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)
