"""SmolVLM as a GGUF model with its projector, such as a user would download."""

import json
import shutil

import gguf
import numpy as np
from safetensors.numpy import save_file
from safetensors.torch import load_file

from mindloft.foundation.convert import family, repack


def write_vision_model(source, folder, patch):
    config = json.loads((source / "config.json").read_bytes())
    weights = {name: each.float().numpy() for name, each in load_file(source / "model.safetensors").items()}
    seeing = {
        name: weights.pop(name) for name in list(weights) if "vision_model" in name or "connector" in name
    }
    _write_projector(folder / "mmproj-SmolVLM-f32.gguf", config, seeing)

    (text := folder / "text").mkdir()
    save_file(
        {name.replace("text_model.", ""): each.astype("f2") for name, each in weights.items()},
        text / "model.safetensors",
    )
    (text / "config.json").write_text(json.dumps(config["text_config"]))
    (text / "chat_template.jinja").write_text(
        json.loads((source / "chat_template.json").read_bytes())["chat_template"]
    )
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(source / name, text)
    patch.setattr(family, "_SMOLLM2_VOCABULARY", config["text_config"]["vocab_size"])
    repack.repack(text, folder / "SmolVLM-f16.gguf", "SmolVLM", lambda _: None)
    shutil.rmtree(text)
    return folder / "SmolVLM-f16.gguf"


def _write_projector(path, config, weights):
    writer, vision = gguf.GGUFWriter(path, "clip"), config["vision_config"]
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    for name, value in {
        "projection_dim": config["text_config"]["hidden_size"],
        "image_size": vision["image_size"],
        "preproc_image_size": vision["image_size"],
        "patch_size": vision["patch_size"],
        "embedding_length": vision["hidden_size"],
        "feed_forward_length": 4 * vision["hidden_size"],
        "block_count": 12,
        "head_count": vision["num_attention_heads"],
        "image_mean": [0.5] * 3,
        "image_std": [0.5] * 3,
        "attention_layernorm_eps": 1e-6,
        "projector_scale_factor": config["scale_factor"],
        "use_gelu": True,
    }.items():
        getattr(writer, f"add_vision_{name}")(value)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, 12)
    for name, each in weights.items():
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), np.ascontiguousarray(each))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
