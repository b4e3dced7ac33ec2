"""The requests that the llama.cpp worker takes."""

from msgspec import Struct

from mindloft.core.thought import Thought
from mindloft.foundation.engine import Request
from mindloft.foundation.profiles import Profile

WORKER = "mindloft.foundation.llama.worker"


class Check(Struct, tag=True):
    """See that llama.cpp knows this file's architecture and tensors, and that its template renders."""

    file: str


class Load(Struct, tag=True):
    file: str
    context: int
    threads: int


class Loaded(Struct):
    profile: Profile
    gpu: bool
    library: str


class Count(Struct, tag=True):
    texts: list[str]


class Measure(Struct, tag=True):
    thought: Thought
    thinking: bool


class Generate(Struct, tag=True):
    request: Request
    projector: str = ""


class ReadOpening(Struct, tag=True):
    """Read these entries, and stop where the next message would start."""

    opening: Thought


class Save(Struct, tag=True):
    file: str


class Restore(Struct, tag=True):
    file: str


class Threads(Struct, frozen=True, tag=True):
    reading: int
    writing: int


class Tune(Struct, tag=True):
    """Time each of these thread counts, and use the best from now on."""

    counts: list[int]


class Wear(Struct, tag=True):
    """Use this adapter from now on, or with no file none."""

    file: str


class Clear(Struct, tag=True):
    pass


class Forget(Struct, tag=True):
    """Drop the sequences that were set aside in memory."""


Job = (
    Check
    | Load
    | Count
    | Measure
    | Generate
    | ReadOpening
    | Save
    | Restore
    | Clear
    | Forget
    | Threads
    | Tune
    | Wear
)
