"""The OpenAI-compatible server: on loopback, behind a token, and off unless asked for."""

PORT = 8765
