"""Which hub repositories we can convert, judged from their config.json."""

import msgspec

from mindloft.core.errors import InputError

_SMOLLM2_VOCABULARY = 49152


class _Rope(msgspec.Struct):
    rope_theta: float = 0.0


class Config(msgspec.Struct):
    model_type: str
    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int
    max_position_embeddings: int
    rms_norm_eps: float
    bos_token_id: int | None = None
    rope_theta: float = 0.0
    rope_parameters: _Rope | None = None
    rope_scaling: dict[str, object] | None = None

    @property
    def rope_base(self) -> float:
        return self.rope_parameters.rope_theta if self.rope_parameters else self.rope_theta

    @property
    def pre_tokenizer(self) -> str:
        """llama.cpp's name for the way this family splits text. The wrong one yields fluent nonsense."""
        return "smaug-bpe" if self.model_type == "smollm3" else "smollm"


def read_config(text: bytes, repo: str) -> Config:
    refusal = InputError(
        f"{repo} has no GGUF file, and only the SmolLM2 and SmolLM3 families can be converted. "
        "Look for a repository with “GGUF” in its name."
    )
    try:
        config = msgspec.json.decode(text, type=Config)
    except msgspec.DecodeError:
        raise refusal from None
    smollm2 = config.model_type == "llama" and config.vocab_size == _SMOLLM2_VOCABULARY
    if not (smollm2 or config.model_type == "smollm3") or config.rope_scaling or not config.rope_base:
        raise refusal
    return config
