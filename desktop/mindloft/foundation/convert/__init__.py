"""Turning safetensors of the SmolLM2 and SmolLM3 families into a quantized GGUF."""
