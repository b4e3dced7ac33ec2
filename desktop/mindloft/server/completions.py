"""OpenAI's older API, ``/v1/completions``, in which a model carries on from a text. Editors use it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from mindloft.foundation.profiles import Profile
from mindloft.server.replies import Json, Reply
from mindloft.server.requests import ChatMessage, ChatRequest, Limit, StreamOptions

_USUAL_TOKENS = 16
"""OpenAI's."""


class CompletionRequest(Struct):
    prompt: str | Annotated[list[str], Meta(min_length=1, max_length=1)]
    suffix: str | None = None
    model: str = "default"
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: Limit | None = _USUAL_TOKENS
    n: Literal[1] | None = 1
    stop: str | list[str] | None = None

    def as_chat(self) -> ChatRequest:
        """The text becomes the start of the model's own reply."""
        start = self.prompt if isinstance(self.prompt, str) else self.prompt[0]
        task = (
            f"{Profile().prompt('lead_up_to')}\n\n{self.suffix}" if self.suffix else Profile().prompt("go_on")
        )
        messages = [ChatMessage("user", task), ChatMessage("assistant", start)]
        return ChatRequest(
            messages,
            self.model,
            self.stream,
            self.stream_options,
            self.temperature,
            self.max_tokens,
            stop=self.stop,
        )


class CompletionReply(Reply):
    def piece(self, delta: Json) -> list[Json]:
        return [self._as_completion(delta.get("content", ""), None)]

    def closing(self) -> list[Json]:
        return [self._as_completion("", self.ending) | self.figures()]

    def whole(self) -> Json:
        return self._as_completion(self.text, self.ending) | self.figures()

    def _as_completion(self, text: str, ending: str | None) -> Json:
        choice = {"index": 0, "text": text, "logprobs": None, "finish_reason": ending}
        return self.head | {"object": "text_completion", "choices": [choice]}
