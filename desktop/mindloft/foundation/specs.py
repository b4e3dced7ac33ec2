"""The two kinds of model in the pool. Both are stored as JSON, so new fields need defaults."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from mindloft.foundation import hardware

_SMALL_CONTEXT = 4096
_MIDDLE_CONTEXT = 6144
"""The least in which the guided policy's opening keeps all its examples."""
_LARGE_CONTEXT = 8192
_WORKING_BYTES = 300_000_000


class LocalModel(Struct, frozen=True, tag="local", tag_field="kind"):
    """A GGUF file that we run ourselves."""

    id: str
    name: str
    file: str
    size: int
    cache_per_token: int
    trained_context: int
    origin: str

    @property
    def ours(self) -> bool:
        """Whether we downloaded the file. Any other is the user's, and is only ever read."""
        return self.origin in ("catalogue", "hub")

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def installed(self) -> bool:
        return self.path.is_file()

    @property
    def projector(self) -> Path | None:
        """The file beside it that lets it see: one named after it, or after none if it is there alone."""
        files = sorted(self.path.parent.glob("*.gguf"))
        projectors = [each for each in files if "mmproj" in each.name.lower()]
        family = re.split(r"[-_.](?:i?q\d|b?f16|f32)", self.path.stem.lower())[0]
        named = [each for each in projectors if family in each.name.lower()]
        unnamed = [
            each
            for each in projectors
            if re.fullmatch(r"mmproj([-_.](model|b?f16|f32|q8_0))*", each.stem.lower())
        ]
        alone = all(family in each.name.lower() for each in files if each not in projectors)
        return next(iter(named or unnamed * alone), None)

    @property
    def sees(self) -> bool:
        return self.projector is not None

    @property
    def remote(self) -> bool:
        return False

    @property
    def place(self) -> str:
        return "on this computer"

    def memory(self, context: int) -> int:
        return int(self.size * hardware.weight_factor()) + context * self.cache_per_token + _WORKING_BYTES

    def context(self, wanted: int, budget: int) -> int:
        """The context to run with. A ``wanted`` of 0 takes the larger size where memory is plentiful."""
        automatic = _MIDDLE_CONTEXT if self.memory(_MIDDLE_CONTEXT) <= budget else _SMALL_CONTEXT
        if self.memory(_LARGE_CONTEXT) <= budget / 2:
            automatic = _LARGE_CONTEXT
        return min(wanted or automatic, self.trained_context)

    def fits(self, budget: int) -> bool:
        return self.memory(self.context(0, budget)) <= budget


class ServerModel(Struct, frozen=True, tag="server", tag_field="kind"):
    """A model behind an OpenAI-compatible server."""

    id: str
    name: str
    url: str
    served_as: str
    trained_context: int
    remote: bool
    """Whether what we send leaves this computer."""
    secret: str = ""
    """The keyring entry that holds its key."""
    key_variable: str = ""
    """The environment variable that holds its key."""
    sees: bool = False
    """Whether it takes pictures."""

    @property
    def installed(self) -> bool:
        return True

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def place(self) -> str:
        return f"remote, through {self.host}" if self.remote else "on a server on this computer"

    def context(self, wanted: int, budget: int) -> int:
        return min(wanted or self.trained_context, self.trained_context)


ModelSpec = LocalModel | ServerModel
