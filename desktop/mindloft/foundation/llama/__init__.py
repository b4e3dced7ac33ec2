"""GGUF models, run by llama.cpp in a worker process."""
