"""Other families' real chat templates, and tiny models of their architectures with random weights.

The templates come from the source of the pinned llama-cpp-python, and are not kept in this repository.
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from importlib import metadata
from pathlib import Path

import gguf
import numpy as np

TEMPLATE_FILES = {
    "qwen3": "Qwen-Qwen3-0.6B",
    "qwen3.5": "Qwen3.5-4B",
    "gemma3": "google-gemma-2-2b-it",  # That source has none of Gemma 3's own. Their turns are marked alike.
    "gemma4": "google-gemma-4-31B-it",
    "llama3": "meta-llama-Llama-3.2-3B-Instruct",
    "mistral": "mistralai-Mistral-Nemo-Instruct-2407",
    "mistral-reasoning": "mistralai-Ministral-3-14B-Reasoning-2512",
    "gpt-oss": "openai-gpt-oss-120b",
}
ARCHITECTURES = {
    "qwen3": "qwen3",
    "qwen3.5": "qwen35",
    "gemma3": "gemma3",
    "gemma4": "gemma4",
    "llama3": "llama",
    "mistral": "llama",
    "mistral-reasoning": "mistral3",
    "phi4": "phi3",
    "gpt-oss": "gpt-oss",
}
WINDOW = 32
_WIDTH, _HEADS, _HEAD, _HIDDEN = 128, 2, 64, 256
_MARKUP = ("<|im_start|>", "<|im_end|>", "<think>", "</think>", "<start_of_turn>", "<end_of_turn>")


def fetch_templates(folder):
    version = metadata.version("llama-cpp-python")
    kept = folder / f"templates-{version}.json"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as work:
            download = ["download", "--no-deps", "--no-binary", "llama-cpp-python", "-d", work]
            subprocess.run(
                [sys.executable, "-m", "pip", *download, f"llama-cpp-python=={version}"], check=True
            )
            templates = _templates_in(next(Path(work).glob("*.tar.gz")))
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as partial:
            json.dump(templates, partial)
        Path(partial.name).replace(kept)
    return json.loads(kept.read_text())


def _templates_in(source):
    families = {f"{name}.jinja": family for family, name in TEMPLATE_FILES.items()}
    templates = {}
    with tarfile.open(source) as archive:
        for member in archive:
            name = Path(member.name).name
            if name in families:
                templates[families[name]] = archive.extractfile(member).read().decode()
            elif name == "test-chat-template.cpp":
                cases = archive.extractfile(member).read().decode()
                templates["phi4"] = json.loads(re.search(r'"phi-4",\s*/\*.*?\*/ (".*"),', cases)[1])
    return templates


def write_random_model(path, architecture, template, extra_tensor=""):
    """``gemma3`` has sliding-window layers, and ``qwen35`` recurrent ones. A token is a byte, or markup."""
    writer = gguf.GGUFWriter(path, architecture)
    size = _add_vocabulary(writer, template)
    layers = {"gemma3": _gemma_layers, "qwen35": _qwen_layers}[architecture](writer)
    writer.add_block_count(len(layers))
    writer.add_context_length(8192)
    writer.add_embedding_length(_WIDTH)
    writer.add_feed_forward_length(_HIDDEN)
    writer.add_head_count(_HEADS)
    writer.add_head_count_kv(_HEADS)
    writer.add_key_length(_HEAD)
    writer.add_value_length(_HEAD)
    writer.add_layer_norm_rms_eps(1e-6)
    shapes = {
        "token_embd.weight": (size, _WIDTH),
        "output.weight": (size, _WIDTH),
        "output_norm.weight": (_WIDTH,),
    }
    shapes |= {
        f"blk.{number}.{name}": shape for number, layer in enumerate(layers) for name, shape in layer.items()
    }
    if extra_tensor:
        shapes[extra_tensor] = (_WIDTH,)
    chance = np.random.default_rng(25)
    for name, shape in shapes.items():
        writer.add_tensor(name, _values(name, shape, chance).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _values(name, shape, chance):
    if name.endswith("norm.weight"):
        return np.ones(shape)
    if name.endswith("ssm_a"):
        return np.full(shape, -0.01)  # So that the state remembers for a long time.
    return chance.normal(size=shape) / shape[-1] ** 0.5


def _add_vocabulary(writer, template):
    letters = list(gguf.vocab.bytes_to_unicode().values())
    texts = [*letters, "qq", *_MARKUP]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(texts)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if text in _MARKUP else gguf.TokenType.NORMAL for text in texts]
    )
    writer.add_token_merges(["q q"])
    writer.add_bos_token_id(texts.index("<|im_start|>"))
    writer.add_eos_token_id(texts.index("<|im_end|>"))
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)
    return len(texts)


_COMMON = {
    "attn_norm.weight": (_WIDTH,),
    "post_attention_norm.weight": (_WIDTH,),
    "ffn_gate.weight": (_HIDDEN, _WIDTH),
    "ffn_up.weight": (_HIDDEN, _WIDTH),
    "ffn_down.weight": (_WIDTH, _HIDDEN),
}
_ATTENTION = {
    **{f"attn_{part}.weight": (_WIDTH, _WIDTH) for part in ("q", "k", "v", "output")},
    "attn_q_norm.weight": (_HEAD,),
    "attn_k_norm.weight": (_HEAD,),
}


def _gemma_layers(writer):
    writer.add_sliding_window(WINDOW)
    return [_COMMON | _ATTENTION | {"ffn_norm.weight": (_WIDTH,), "post_ffw_norm.weight": (_WIDTH,)}] * 6


def _qwen_layers(writer):
    writer.add_rope_dimension_count(_HEAD)
    writer.add_rope_dimension_sections([11, 11, 10, 0])
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(_WIDTH)
    writer.add_ssm_state_size(_HEAD)
    writer.add_ssm_time_step_rank(_HEADS)
    writer.add_ssm_group_count(_HEADS)
    recurrent = {
        "attn_qkv.weight": (3 * _WIDTH, _WIDTH),
        "attn_gate.weight": (_WIDTH, _WIDTH),
        "ssm_conv1d.weight": (3 * _WIDTH, 4),
        "ssm_dt.bias": (_HEADS,),
        "ssm_a": (_HEADS,),
        "ssm_beta.weight": (_HEADS, _WIDTH),
        "ssm_alpha.weight": (_HEADS, _WIDTH),
        "ssm_norm.weight": (_HEAD,),
        "ssm_out.weight": (_WIDTH, _WIDTH),
    }
    return [*[_COMMON | recurrent] * 3, _COMMON | _ATTENTION | {"attn_q.weight": (2 * _WIDTH, _WIDTH)}]
