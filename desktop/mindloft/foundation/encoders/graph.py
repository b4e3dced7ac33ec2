"""Writing a BERT or RoBERTa checkpoint as an 8-bit ONNX graph, so that no step of using it needs torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from mindloft.foundation.encoders.jobs import INPUTS, SHARED_LAYERS

_RUNTIME = "com.microsoft"
_OPSET, _IR_VERSION = 17, 9
_LARGEST_WEIGHT = 63
"""Seven bits keep sums from overflowing on processors without VNNI, so that all compute alike."""
_LARGEST_EMBEDDING = 127


def write_graph(folder: Path, target: Path) -> None:
    """A classifier gives its logits. An embedder gives its last states, and those after ``SHARED_LAYERS``."""
    config = json.loads((folder / "config.json").read_text("utf-8"))
    graph = _Graph(config, load_file(folder / "model.safetensors"))
    states = [graph.embeddings()]
    mask = graph.node("Cast", "attention_mask", to=TensorProto.INT32)
    for number in range(config["num_hidden_layers"]):
        states.append(graph.layer(f"encoder.layer.{number}", states[-1], mask))
    outputs = [graph.head(states[-1])] if graph.classifies else [states[-1], *states[SHARED_LAYERS:-1][:1]]
    graph.save(outputs, target)


def _quantized(values: NDArray[Any], axis: int, largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    steps = np.maximum(np.abs(values).max(axis=axis, keepdims=True), 1e-9) / largest
    return np.rint(values / steps).astype(np.int8), steps.astype(np.float32)


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self._config = config
        self._weights = {
            name.removeprefix("bert.").removeprefix("roberta."): values.astype(np.float32, copy=False)
            for name, values in weights.items()
        }
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self.classifies = any(name.startswith("classifier.") for name in weights)

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"node_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, values: object) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def embeddings(self) -> str:
        table, steps = _quantized(self._weights["embeddings.word_embeddings.weight"], 1, _LARGEST_EMBEDDING)
        rows = self.node("Cast", self.node("Gather", self.constant(table), "input_ids"), to=TensorProto.FLOAT)
        words = self.node("Mul", rows, self.node("Gather", self.constant(steps), "input_ids"))

        first_position = 0 if self._config["model_type"] == "bert" else self._config["pad_token_id"] + 1
        positions = self._weights["embeddings.position_embeddings.weight"][first_position:]
        length = self.node("Shape", "input_ids", start=1)
        places = self.node("Slice", self.constant(positions), self.constant(np.zeros(1, np.int64)), length)

        # RoBERTa has one row for both texts of a pair.
        sides = self._weights["embeddings.token_type_embeddings.weight"][[0, -1]]
        side = self.node("Gather", self.constant(sides), "token_type_ids")
        return self._normalised("embeddings.LayerNorm", self.node("Add", words, places), side)

    def layer(self, name: str, states: str, mask: str) -> str:
        parts = [self._dense(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *parts, "", mask, num_heads=heads, domain=_RUNTIME)
        mixed = self._dense(f"{name}.attention.output.dense", attended)
        states = self._normalised(f"{name}.attention.output.LayerNorm", mixed, states)
        inner = self.node("Gelu", self._dense(f"{name}.intermediate.dense", states), domain=_RUNTIME)
        return self._normalised(
            f"{name}.output.LayerNorm", self._dense(f"{name}.output.dense", inner), states
        )

    def head(self, states: str) -> str:
        is_bert = self._config["model_type"] == "bert"
        inner, outer = (
            ("pooler.dense", "classifier") if is_bert else ("classifier.dense", "classifier.out_proj")
        )
        first = self.node("Gather", states, self.constant(np.int64(0)), axis=1)
        pooled = self.node("Tanh", self.node("Gemm", first, *self._parameters(inner), transB=1))
        return self.node("Gemm", pooled, *self._parameters(outer), transB=1)

    def save(self, outputs: list[str], target: Path) -> None:
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in INPUTS],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        operators = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=_IR_VERSION)
        target.write_bytes(model.SerializeToString())

    def _parameters(self, name: str) -> list[str]:
        return [self.constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias")]

    def _dense(self, name: str, states: str) -> str:
        weights, steps = _quantized(self._weights[f"{name}.weight"].T, 0, _LARGEST_WEIGHT)
        bias = self.constant(self._weights[f"{name}.bias"])
        inputs = [states, self.constant(weights), self.constant(steps[0]), "", bias]
        return self.node("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME)

    def _normalised(self, name: str, states: str, earlier: str) -> str:
        inputs = [states, earlier, *self._parameters(name)]
        epsilon = self._config["layer_norm_eps"]
        return self.node("SkipLayerNormalization", *inputs, epsilon=epsilon, domain=_RUNTIME)
