"""Writing a LoRA adapter as the GGUF that llama.cpp loads beside its model."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
from numpy.typing import NDArray

from mindloft.foundation.convert.family import read_config
from mindloft.foundation.convert.repack import architecture_of, in_llama_order


def write_adapter(matrices: Mapping[str, NDArray[Any]], alpha: float, weights: Path, output: Path) -> None:
    """``matrices`` have PEFT's names. ``weights`` is the folder of the model that they were trained on."""
    config = read_config((weights / "config.json").read_bytes(), weights.name)
    architecture = architecture_of(config)
    names = gguf.get_tensor_name_map(architecture, config.num_hidden_layers)
    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
    for name, matrix in matrices.items():
        ((layer, side),) = re.findall(r"(model\.layers\..+)\.lora_([AB])", name)
        rows = in_llama_order(f"{layer}.weight", matrix, config) if side == "B" else matrix
        writer.add_tensor(f"{names.get_name(layer)}.weight.lora_{side.lower()}", rows)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()
