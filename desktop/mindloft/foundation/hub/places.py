"""Naming a repository on the hub, and the places on disk that a download uses."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from mindloft.core.errors import InputError
from mindloft.foundation.catalogue import Source
from mindloft.foundation.gguf_header import part_names

_ADDRESS = re.compile(
    r"(?:(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/)?"
    r"(?P<repo>\w[\w.-]*/\w[\w.-]*)"
    r"(?:/tree/main)?(?:(?:/(?:blob|resolve)/main)?/(?P<file>[^?]+\.gguf)|:(?P<tag>[\w.-]+))?/?(?:\?.*)?"
)
_PREFERRED = ("q4_k_m", "q4_k_s", "q4_0", "q5_k_m", "iq4_xs", "q6_k", "q8_0")
_COMPANION = re.compile(r"mmproj|^(mtp|eagle3|dflash|dspark)-|imatrix", re.IGNORECASE)
_QUANTIZED = re.compile(r"[-_.]i?q\d", re.IGNORECASE)


def is_companion(name: str) -> bool:
    """A projector, a draft model or the statistics for quantizing. A model made with those may say so too."""
    found = _COMPANION.search(name)
    return bool(found and not (found[0].lower().startswith("imatrix") and _QUANTIZED.search(name)))


def parse_address(text: str) -> Source | None:
    """Read ``owner/name``, ``owner/name/file.gguf``, ``owner/name:Q8_0`` or a link to either kind of page."""
    match = _ADDRESS.fullmatch(text.strip())
    if not match or (match["repo"].lower().endswith(".gguf") and not match["file"] and not match["tag"]):
        return None
    return Source(match["repo"], unquote(match["file"] or match["tag"] or ""))


def choose_file(source: Source, paths: list[str]) -> Source:
    """Settle which GGUF is meant, preferring four bits. With none in the repository, convert it."""
    models = [
        path
        for path in paths
        if path.endswith(".gguf")
        and not is_companion(PurePosixPath(path).name)
        and path == part_names(path)[0]
    ]
    if source.file:
        models = (
            [source.file] if source.file in paths else [p for p in models if source.file.lower() in p.lower()]
        )
        if not models:
            raise InputError(f"{source.repo} has no GGUF file that matches {source.file}.")

    def rank(path: str) -> tuple[int, int]:
        return next((n for n, tag in enumerate(_PREFERRED) if tag in path.lower()), len(_PREFERRED)), len(
            path
        )

    return Source(source.repo, min(models, key=rank, default=""))


def download_target(source: Source, models: Path) -> Path:
    name = PurePosixPath(source.file.replace("\\", "/")).name or f"{source.repo.partition('/')[2]}.gguf"
    return models / "hub" / source.repo / part_names(name)[0]


def work_folder(target: Path) -> Path:
    """Holds whatever has arrived of ``target`` so far."""
    return target.parent / "incomplete" / target.stem
