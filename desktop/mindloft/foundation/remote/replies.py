"""What an OpenAI-compatible server sends back. Servers differ, so nearly everything is optional."""

from typing import Any

import msgspec
from msgspec import Struct

from mindloft.core.calls import as_text
from mindloft.core.text import shorten


class Function(Struct):
    name: str | None = None
    arguments: Any = None
    """Should be a piece of JSON text, but some servers send the value itself."""


class CallPiece(Struct):
    index: int | None = None
    id: str | None = None
    function: Function | None = None


class Part(Struct):
    """Mistral sends content as a list of these."""

    text: str = ""
    thinking: "list[Part]" = []


class Delta(Struct):
    tool_calls: list[CallPiece] | None = None
    content: str | list[Part] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or ""

    @property
    def thought(self) -> str:
        parts = self.content if isinstance(self.content, list) else []
        inner = "".join(piece.text for part in parts for piece in part.thinking)
        return self.reasoning_content or self.reasoning or inner


class Choice(Struct):
    delta: Delta | None = None
    message: Delta | None = None
    """Takes the place of ``delta`` when a server ignores the request to stream."""
    finish_reason: str | None = None


class PromptDetails(Struct):
    cached_tokens: int | None = None


class TokenUsage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: PromptDetails | None = None


class Problem(Struct):
    message: str = ""


class Chunk(Struct):
    choices: list[Choice] | None = None
    usage: TokenUsage | None = None
    error: Problem | str | None = None


class Refusal(Struct):
    error: Problem | str | None = None
    message: Any = None
    detail: Any = None
    """Where a request fails validation, these two hold a list of the faults."""

    @property
    def complaint(self) -> str:
        if isinstance(self.error, Problem):
            return self.error.message
        return self.error or as_text(self.message or self.detail or "")


class Meta(Struct):
    n_ctx: int | None = None


class ServedModel(Struct):
    id: str
    max_model_len: int | None = None
    context_length: int | None = None
    max_context_length: int | None = None
    context_window: int | None = None
    owned_by: str | None = None
    capabilities: Any = None
    meta: Meta | None = None

    @property
    def context(self) -> int | None:
        listed = self.max_model_len or self.context_length or self.max_context_length or self.context_window
        return listed or (self.meta.n_ctx if self.meta else None)

    @property
    def sees(self) -> bool:
        return isinstance(self.capabilities, dict) and self.capabilities.get("vision") is True


class ModelList(Struct):
    data: list[ServedModel] | None
    """Ollama sends null for none."""


def complaint_in(body: bytes) -> str:
    """Gemini wraps its refusal in a list."""
    try:
        found: Refusal | list[Refusal] = msgspec.json.decode(body, type=Refusal | list[Refusal])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return "" if body.lstrip().startswith(b"<") else body.decode(errors="replace")
    return " ".join(refusal.complaint for refusal in (found if isinstance(found, list) else [found]))


def quote_error(body: bytes, key: str | None) -> str:
    """The server's own words about a failure, short, and without the key that some of them echo."""
    text = complaint_in(body)
    return shorten(text.replace(key, "[key]") if key else text, 200)
