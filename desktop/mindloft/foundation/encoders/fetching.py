"""Downloading the files of a small model, such as an embedder or a voice."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path, PurePosixPath

from mindloft.core.errors import DownloadError, InputError
from mindloft.core.events import Emit
from mindloft.foundation.hub.client import SourceRefusedError, open_hub
from mindloft.foundation.hub.install import download_all, exclusively

_OTHER_RUNTIMES = ("onnx", "openvino", "coreml", ".git")


def sentence_transformer_files(paths: list[str]) -> list[str]:
    """Its settings, vocabulary and weights, but no code and no copies for other runtimes."""
    own = [
        path
        for path in paths
        if not path.startswith(_OTHER_RUNTIMES) and ".." not in PurePosixPath(path).parts
    ]
    weights = [path for path in own if path.endswith(".safetensors")]
    weights = weights or [path for path in own if path.endswith("pytorch_model.bin")]
    return weights and weights + [path for path in own if path.endswith((".json", ".txt", ".model"))]


async def fetch(
    repo: str,
    select: Callable[[list[str]], list[str]],
    target: Path,
    emit: Emit,
    finish: Callable[[Path], Awaitable[object]] | None = None,
) -> None:
    """The folder ``target`` appears only when it is whole, and ``finish`` has been run on its files."""
    name = repo.partition("/")[2]
    async with exclusively(target, name, emit) as work:
        if target.exists():
            return
        try:
            async with open_hub() as hub:
                listed = {
                    file.path: file for file in await hub.list_files(repo) if not file.path.startswith("/")
                }
                if not (wanted := select(list(listed))):
                    raise InputError(f"{repo} is not a sentence-transformers model, or lacks its files.")
                await download_all(
                    hub, repo, {work / path: listed[path] for path in wanted}, f"Downloading {name}", emit
                )
        except SourceRefusedError as refusal:
            raise DownloadError(f"{name} could not be downloaded: {refusal}.") from refusal
        if finish:
            await finish(work)
        await asyncio.to_thread(shutil.move, work, target)
