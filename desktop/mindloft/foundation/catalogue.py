"""The models that we know how to fetch, from models/catalogue.toml."""

import functools
from pathlib import Path

import msgspec

from mindloft.core.folders import MODEL_FACTS
from mindloft.foundation.specs import LocalModel


class Source(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    repo: str
    file: str = ""
    """A ready GGUF. Without one, the repository's safetensors are converted."""


class Listing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    name: str
    about: str
    licence: str
    size: int
    cache_per_token: int
    trained_context: int
    sources: tuple[Source, ...]
    suggest: bool = False
    parameters: int = 0
    """Given only for a model that can be trained here."""

    def model(self, folder: Path) -> LocalModel:
        file = str(folder / f"{self.id}.gguf")
        return LocalModel(
            self.id, self.name, file, self.size, self.cache_per_token, self.trained_context, "catalogue"
        )


@functools.cache
def catalogue() -> tuple[Listing, ...]:
    text = (MODEL_FACTS / "catalogue.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, tuple[Listing, ...]])["models"]


def find_listing(name: str) -> Listing | None:
    """Look a model up by its id, its name or one of its repositories, in any case."""
    for listing in catalogue():
        names = (listing.id, listing.name, *(source.repo for source in listing.sources))
        if name.casefold() in map(str.casefold, names):
            return listing
    return None


def suggest(budget: int) -> Listing:
    """The best model that fits in ``budget`` bytes, or else the smallest that we would suggest."""
    candidates = [listing for listing in catalogue() if listing.suggest]
    return next((listing for listing in candidates if listing.model(Path()).fits(budget)), candidates[-1])
