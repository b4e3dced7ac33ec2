"""What the scheduler asks of a model, wherever it runs."""

from collections.abc import Sequence
from typing import Literal, Protocol

from msgspec import Struct

from mindloft.core.calls import Schema, ToolSpec
from mindloft.core.events import Emit
from mindloft.core.thought import Segment, Thought
from mindloft.foundation.profiles import Profile


class Shape(Struct, frozen=True):
    """What a local model's output is constrained to. Give one field."""

    words: tuple[str, ...] = ()
    schema: Schema | None = None
    pattern: str = ""
    """A regular expression."""
    calls: dict[str, Schema] = {}
    """``{"name": ..., "arguments": ...}`` for one of these tools."""
    functions: dict[str, Schema] = {}
    """Calls of these, as ``notation.py`` has them. ``words`` may be given too, as replies in their place."""


class Decline(Struct, frozen=True):
    """A word with which a model may decline. Its odds say more than whether it would have been written."""

    word: str
    odds: float
    """Above these, a local model writes nothing. Below them, it may not start with the word."""


class Request(Struct, frozen=True):
    thought: Thought
    max_tokens: int
    temperature: float = 0.0
    thinking: bool = False
    cache_key: str = ""
    """Whose snapshot this call continues. With none, what it reads is never written to disk."""
    opener: tuple[Segment, ...] = ()
    """The start of the reply, written for the model. Like ``shape``, ``options`` and ``avoid``, it has no
    effect on a server."""
    shape: Shape | None = None
    options: tuple[str, ...] = ()
    """Ways in which the reply might start, to be given their odds."""
    avoid: tuple[str, ...] = ()
    """Control tokens that the reply must not start with."""
    decline: Decline | None = None
    tools: tuple[ToolSpec, ...] = ()
    """For a server, which has its own way of offering them."""
    must_call: bool = False
    primer: int = 0
    """How many of the Thought's first entries are fixed text of our own, to be read once and kept on disk."""
    draft: Literal["", "growing", "paused"] = ""
    """Whether the last entry is yet to be sent. It is then never saved, and while it grows, what follows the
    message is left unread."""
    pictures: tuple[bytes, ...] = ()
    """JPEGs that open the last entry, for a model that sees."""
    adapter: str = ""
    """The file of a LoRA adapter, for a local model."""
    continued: bool = False
    """Whether the next prompt is likely to be this one, its whole reply, and a new message."""


class RawCall(Struct, frozen=True):
    """A call as a model wrote it, unchecked."""

    name: str
    arguments: str


class Completion(Struct, frozen=True):
    text: str
    """The visible text, with the white space that the model put around it."""
    ending: Literal["stop", "length"]
    tokens: int
    read_s: float
    write_s: float
    odds: tuple[float, ...] = ()
    """For each of the request's options, the probability of its first token."""
    calls: tuple[RawCall, ...] = ()


class Engine(Protocol):
    context: int
    profile: Profile

    async def count(self, texts: Sequence[str]) -> list[int]:
        """The tokens in each text; an overestimate where they cannot be counted."""

    async def measure(self, thought: Thought, thinking: bool) -> int:
        """The tokens in the whole prompt, template included."""

    async def generate(self, request: Request, emit: Emit) -> Completion:
        """Emit the prompt, then the raw output along with its text and reasoning."""
