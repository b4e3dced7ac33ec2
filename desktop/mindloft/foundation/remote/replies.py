"""What an OpenAI-compatible server sends back. Servers differ, so nearly everything is optional."""

from typing import Any

import msgspec
from msgspec import Struct

from mindloft.core.text import shorten


class Function(Struct):
    name: str | None = None
    arguments: Any = None
    """Should be a piece of JSON text, but some servers send the value itself."""


class CallPiece(Struct):
    index: int | None = None
    function: Function | None = None


class Delta(Struct):
    tool_calls: list[CallPiece] | None = None
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None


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
    message: str | None = None
    detail: str | None = None

    @property
    def complaint(self) -> str:
        if isinstance(self.error, Problem):
            return self.error.message
        return self.error or self.message or self.detail or ""


class Meta(Struct):
    n_ctx: int | None = None


class ServedModel(Struct):
    id: str
    max_model_len: int | None = None
    context_length: int | None = None
    meta: Meta | None = None

    @property
    def context(self) -> int | None:
        return self.max_model_len or self.context_length or (self.meta.n_ctx if self.meta else None)


class ModelList(Struct):
    data: list[ServedModel]


def quote_error(body: bytes, key: str | None) -> str:
    """The server's own words about a failure, short, and without the key that some of them echo."""
    try:
        text = msgspec.json.decode(body, type=Refusal).complaint
    except (msgspec.DecodeError, UnicodeDecodeError):
        text = "" if body.lstrip().startswith(b"<") else body.decode(errors="replace")
    return shorten(text.replace(key, "[key]") if key else text, 200)
