"""Getting one model onto this computer, from the first source that works."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath

from mindloft.core.errors import DownloadError
from mindloft.core.events import Emit, Event, Progress
from mindloft.core.folders import commit_file, require_room
from mindloft.core.locks import FileLock
from mindloft.core.meter import Meter
from mindloft.core.workers.parent import Worker
from mindloft.foundation import hardware
from mindloft.foundation.catalogue import Source
from mindloft.foundation.convert import jobs
from mindloft.foundation.convert.family import read_config
from mindloft.foundation.gguf_header import part_names
from mindloft.foundation.hub.client import Hub, HubFile, SourceRefusedError, open_hub, partial_path
from mindloft.foundation.hub.places import work_folder

_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_SPARE_BYTES = 100_000_000
_CONVERT_SILENCE_S = 600.0


async def install(name: str, sources: Sequence[Source], target: Path, emit: Emit) -> None:
    """``target`` appears only when it is whole. After a cancel or a failure, calling again resumes."""
    async with exclusively(target, name, emit) as work:
        if target.exists():
            return
        emit(Progress(f"Looking for {name}"))
        refusals = []
        async with open_hub() as hub:
            for source in sources:
                try:
                    await (_fetch_gguf if source.file else _convert)(hub, source, name, work, target, emit)
                except SourceRefusedError as refusal:
                    refusals.append(str(refusal))
                else:
                    await asyncio.to_thread(shutil.rmtree, work)
                    return
        raise DownloadError(f"{name} could not be downloaded: {'; '.join(refusals)}.")


@asynccontextmanager
async def exclusively(target: Path, name: str, emit: Emit) -> AsyncIterator[Path]:
    """Give the work folder for ``target``. Several data folders can share one models folder, hence a lock."""
    work = work_folder(target)
    work.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(work.with_name(work.name + ".lock"))
    while not lock.acquire():
        emit(Progress(f"Waiting for another Mindloft that is fetching {name}"))
        await asyncio.sleep(1)
    try:
        yield work
    finally:
        lock.release()


async def download_all(
    hub: Hub, repo: str, files: dict[Path, HubFile], label: str, emit: Emit, extra_bytes: int = 0
) -> None:
    """Fetch each file to its path, refusing at once if the disk lacks room for them and ``extra_bytes``."""
    total = sum(file.size for file in files.values())
    held = 0
    for path, file in files.items():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        held += sum(found.stat().st_size for found in (path, partial_path(file, path)) if found.exists())
    require_room(next(iter(files)).parent, total - held + extra_bytes + _SPARE_BYTES)
    meter, done = Meter(emit, label, total), 0
    for path, file in files.items():
        await hub.download(repo, file, path, lambda size: meter.update((done + size) / total))  # noqa: B023
        done += file.size


async def _fetch_gguf(hub: Hub, source: Source, name: str, work: Path, target: Path, emit: Emit) -> None:
    listed = {file.path: file for file in await hub.list_files(source.repo)}
    parts = part_names(source.file)
    if missing := [part for part in parts if part not in listed]:
        raise SourceRefusedError(f"{source.repo} has no file {missing[0]}")
    files = {work / local: listed[part] for local, part in zip(part_names(target.name), parts, strict=True)}
    await download_all(hub, source.repo, files, f"Downloading {name}", emit)
    for path in reversed(files):
        path.replace(target.with_name(path.name))


async def _convert(hub: Hub, source: Source, name: str, work: Path, target: Path, emit: Emit) -> None:
    weights, full, partial = work / "weights", work / "full.gguf", work / "output.partial"
    worker = Worker(jobs.WORKER, "The converter")

    async def run(job: jobs.Repack | jobs.Quantize, label: str, output: Path) -> None:
        meter = Meter(emit, label)

        def follow(event: Event) -> None:
            if isinstance(event, Progress) and event.fraction is not None:
                meter.update(event.fraction)

        meter.update(0)
        await worker.call(job, bool, follow, silence_s=_CONVERT_SILENCE_S)
        await asyncio.to_thread(commit_file, partial, output)

    try:
        if not full.exists():
            await fetch_safetensors(hub, source.repo, name, weights, emit)
            await run(jobs.Repack(str(weights), str(partial), name), f"Converting {name}", full)
        await asyncio.to_thread(shutil.rmtree, weights, ignore_errors=True)
        await run(jobs.Quantize(str(full), str(partial), hardware.threads()), f"Compressing {name}", target)
    finally:
        await worker.close()
        partial.unlink(missing_ok=True)


async def fetch_safetensors(hub: Hub, repo: str, name: str, folder: Path, emit: Emit) -> None:
    listed = {
        file.path: file for file in await hub.list_files(repo) if PurePosixPath(file.path).name == file.path
    }
    weights = [path for path in listed if path.startswith("model") and path.endswith(".safetensors")]
    if not weights or "config.json" not in listed or "tokenizer.json" not in listed:
        raise SourceRefusedError(f"{repo} holds neither a GGUF file nor safetensors with a tokenizer")
    await download_all(hub, repo, {folder / "config.json": listed["config.json"]}, f"Looking at {name}", emit)
    read_config((folder / "config.json").read_bytes(), repo)
    files = {folder / path: listed[path] for path in (*_TOKENIZER_FILES, *weights) if path in listed}
    converted = sum(listed[path].size for path in weights)
    await download_all(hub, repo, files, f"Downloading the full-size {name}", emit, extra_bytes=converted)
