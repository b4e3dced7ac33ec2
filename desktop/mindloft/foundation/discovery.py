"""Finding the models that LM Studio and Ollama already hold. Their files are only ever read."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindloft.foundation.gguf_header import part_names

_OLLAMA_WEIGHTS = "application/vnd.ollama.image.model"
OLLAMA_SERVICE_FOLDERS = (Path("/usr/share/ollama/.ollama/models"), Path("/var/lib/ollama/models"))


@dataclass(frozen=True)
class Found:
    name: str
    path: Path
    origin: str


def discover() -> list[Found]:
    """Every model file found, once each. Whether it is a usable chat model is not checked here."""
    found = {each.path.resolve(): each for each in (*_ollama(), *_lm_studio())}
    return sorted(found.values(), key=lambda each: each.name.casefold())


def _json(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _files(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        yield from (Path(parent, name) for name in sorted(names))


def _lm_studio() -> Iterator[Found]:
    homes = [Path.home() / ".lmstudio", Path.home() / ".cache" / "lm-studio"]
    pointer = Path.home() / ".lmstudio-home-pointer"
    if pointer.is_file() and (moved := pointer.read_text("utf-8-sig", errors="replace").strip().strip('"')):
        homes.append(Path(moved))
    for home in homes:
        chosen = _json(home / "settings.json").get("downloadsFolder")
        for folder in {home / "models", *([Path(chosen)] if chosen and isinstance(chosen, str) else [])}:
            for path in _files(folder):
                if path.suffix == ".gguf" and path.name == part_names(path.name)[0] and path.is_file():
                    yield Found(path.stem, path, "LM Studio")


def _ollama() -> Iterator[Found]:
    chosen = [Path(os.environ["OLLAMA_MODELS"])] if os.environ.get("OLLAMA_MODELS") else []
    for folder in (*chosen, Path.home() / ".ollama" / "models", *OLLAMA_SERVICE_FOLDERS):
        for manifest in _files(folder / "manifests"):
            layers = _json(manifest).get("layers")
            for layer in layers if isinstance(layers, list) else []:
                if isinstance(layer, dict) and layer.get("mediaType") == _OLLAMA_WEIGHTS:
                    blob = folder / "blobs" / Path(str(layer.get("digest")).replace(":", "-")).name
                    if blob.is_file():
                        yield Found(f"{manifest.parent.name}:{manifest.name}", blob, "Ollama")
