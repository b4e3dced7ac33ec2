"""What the scheduler asks of a model, wherever it runs."""

from collections.abc import Sequence
from typing import Literal, Protocol

from msgspec import Struct

from mindloft.core.events import Emit
from mindloft.core.thought import Thought
from mindloft.foundation.profiles import Profile


class Request(Struct, frozen=True):
    thought: Thought
    max_tokens: int
    temperature: float = 0.0
    thinking: bool = False
    cache_key: str = ""
    """Whose snapshot this call continues. With none, what it reads is never written to disk."""


class Completion(Struct, frozen=True):
    text: str
    """The visible text, with the white space that the model put around it."""
    ending: Literal["stop", "length"]
    tokens: int
    read_s: float
    write_s: float


class Engine(Protocol):
    context: int
    profile: Profile

    async def count(self, texts: Sequence[str]) -> list[int]:
        """The tokens in each text; an overestimate where they cannot be counted."""

    async def measure(self, thought: Thought, thinking: bool) -> int:
        """The tokens in the whole prompt, template included."""

    async def generate(self, request: Request, emit: Emit) -> Completion:
        """Emit the prompt, then the raw output along with its text and reasoning."""
