"""The process that turns Whisper's published weights into CTranslate2's 8-bit ones.

The library's own converter would need torch.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from mindloft.core.workers.child import Channel, serve
from mindloft.foundation.senses import jobs

_SIDES = ("encoder", "decoder")


class _Weights:
    """Each method fills a part of CTranslate2's model from the tensors under a name."""

    def __init__(self, file: Path) -> None:
        self._tensors = load_file(file)

    def weight(self, name: str) -> NDArray[np.float32]:
        return self._tensors[f"model.{name}.weight"].astype(np.float32)

    def bias(self, name: str) -> NDArray[np.float32]:
        """Attention's keys have none."""
        none = np.zeros(len(self._tensors[f"model.{name}.weight"]))
        return self._tensors.get(f"model.{name}.bias", none).astype(np.float32)

    def stack(self, part: Any, *names: str) -> None:
        part.weight = np.concatenate([self.weight(name) for name in names])
        part.bias = np.concatenate([self.bias(name) for name in names])

    def norm(self, part: Any, name: str) -> None:
        part.gamma, part.beta = self.weight(name), self.bias(name)

    def attention(self, part: Any, name: str, *stacked: str) -> None:
        """``stacked`` says which of the queries, keys and values share a matrix."""
        for linear, letters in zip(part.linear[:-1], stacked, strict=True):
            self.stack(linear, *(f"{name}.{letter}_proj" for letter in letters))
        self.stack(part.linear[-1], f"{name}.out_proj")
        self.norm(part.layer_norm, f"{name}_layer_norm")

    def side(self, part: Any, side: str) -> None:
        part.position_encodings.encodings = self.weight(f"{side}.embed_positions")
        self.norm(part.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(part.layer):
            name = f"{side}.layers.{number}"
            self.attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                self.attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            self.stack(layer.ffn.linear_0, f"{name}.fc1")
            self.stack(layer.ffn.linear_1, f"{name}.fc2")
            self.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")


def _model(folder: Path) -> Any:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config = json.loads((folder / "config.json").read_bytes())
    model = WhisperSpec(
        *(config[f"{side}_{key}"] for side in _SIDES for key in ("layers", "attention_heads"))
    )
    weights = _Weights(folder / "model.safetensors")
    weights.stack(model.encoder.conv1, "encoder.conv1")
    weights.stack(model.encoder.conv2, "encoder.conv2")
    weights.side(model.encoder, "encoder")
    weights.side(model.decoder, "decoder")
    model.decoder.embeddings.weight = weights.weight("decoder.embed_tokens")
    model.decoder.projection.weight = weights.weight("decoder.embed_tokens")

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    model.register_vocabulary([tokenizer.id_to_token(token) for token in range(config["vocab_size"])])
    generation = json.loads((folder / "generation_config.json").read_bytes())
    model.config.suppress_ids = generation["suppress_tokens"]
    model.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    model.config.alignment_heads = generation["alignment_heads"]
    model.config.lang_ids = sorted(generation["lang_to_id"].values())
    return model


def _convert(folder: str, channel: Channel) -> bool:
    model, target = _model(Path(folder)), Path(folder, jobs.CONVERTED)
    model.validate()
    model.optimize(quantization="int8")
    target.mkdir(exist_ok=True)
    model.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copy(Path(folder, name), target)
    Path(folder, "model.safetensors").unlink()
    return True


if __name__ == "__main__":
    sys.modules.update(dict.fromkeys(jobs.NOT_FOR_WHISPER))  # type: ignore[arg-type]
    serve(str, _convert)
