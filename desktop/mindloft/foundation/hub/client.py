"""Listing a hub repository, and downloading its files resumably with their hashes checked."""

import asyncio
import hashlib
import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import httpx2
import msgspec

from mindloft.core.errors import DownloadError
from mindloft.core.folders import commit_file
from mindloft.core.text import format_wait
from mindloft.foundation.bodies import read_body
from mindloft.foundation.network import Purpose, open_client

RETRY_DELAYS_S = (1.0, 3.0, 8.0)
_LONGEST_WAIT_S = 30.0
_READ_S = 120.0
_BLOCK = 1 << 20
_CHATTING = (None, "text-generation", "image-text-to-text")
_MOST_FOUND = 12


class SourceRefusedError(DownloadError):
    """The hub will not give us this repository or file, so another source is worth a try."""


class _Lfs(msgspec.Struct):
    oid: str


class HubFile(msgspec.Struct):
    path: str
    oid: str = ""
    size: int = 0
    type: str = "file"
    lfs: _Lfs | None = None

    @property
    def digest(self) -> str:
        return self.lfs.oid if self.lfs else self.oid

    def matches(self, path: Path) -> bool:
        """Large files are listed with their SHA-256, and small ones with their git hash."""
        start = (
            hashlib.sha256() if self.lfs else hashlib.sha1(b"blob %d\0" % self.size, usedforsecurity=False)
        )
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: start).hexdigest() == self.digest


class HubModel(msgspec.Struct):
    id: str
    downloads: int = 0
    pipeline_tag: str | None = None


class Hub:
    def __init__(self, client: httpx2.AsyncClient, endpoint: str) -> None:
        self._client = client
        self._endpoint = endpoint

    async def search(self, words: str) -> list[HubModel]:
        """Chat models that come as GGUF files, the most downloaded first."""
        wanted = {"search": words, "filter": "gguf", "sort": "downloads", "direction": "-1", "limit": "40"}
        try:
            async with self._client.stream("GET", f"{self._endpoint}/api/models", params=wanted) as response:
                if not response.is_success:
                    raise DownloadError(f"The model hub refused the search (HTTP {response.status_code}).")
                found = msgspec.json.decode(await read_body(response), type=list[HubModel])
        except httpx2.HTTPError as error:
            raise DownloadError("Cannot reach the model hub. Check the connection and try again.") from error
        except msgspec.DecodeError as error:
            raise DownloadError("The model hub's answer made no sense. Try again later.") from error
        return [model for model in found if model.pipeline_tag in _CHATTING][:_MOST_FOUND]

    async def list_files(self, repo: str) -> list[HubFile]:
        url: str | None = f"{self._endpoint}/api/models/{quote(repo)}/tree/main?recursive=true"
        files: list[HubFile] = []
        delays = iter(RETRY_DELAYS_S)
        try:
            while url:
                async with self._client.stream("GET", url) as response:
                    if _is_busy(response):
                        await _wait_out(response, next(delays, None))
                        continue
                    _check(response, repo)
                    files += msgspec.json.decode(await read_body(response), type=list[HubFile])
                url = response.links.get("next", {}).get("url")
        except httpx2.HTTPError as error:
            raise DownloadError("Cannot reach the model hub. Check the connection and try again.") from error
        except msgspec.DecodeError as error:
            raise SourceRefusedError(f"the hub's list of files for {repo} made no sense") from error
        return [file for file in files if file.type == "file"]

    async def download(self, repo: str, file: HubFile, target: Path, report: Callable[[int], None]) -> None:
        """Fetch ``file``, reporting the bytes held so far.

        ``target`` exists only once it is whole and right.
        """
        if target.exists():
            return
        partial = partial_path(file, target)
        for _ in range(2):
            await self._fetch(repo, file, partial, report)
            if await asyncio.to_thread(file.matches, partial):
                await asyncio.to_thread(commit_file, partial, target)
                return
            partial.unlink()
        raise SourceRefusedError(f"{file.path} arrived damaged twice (its hash was wrong) and was discarded")

    async def _fetch(self, repo: str, file: HubFile, partial: Path, report: Callable[[int], None]) -> None:
        partial.touch(mode=0o600)
        delays = iter(RETRY_DELAYS_S)
        while (held := partial.stat().st_size) < file.size:
            with suppress(httpx2.HTTPError):  # Judged below, by whether it got us any further.
                await self._append(repo, file, partial, report)
            if partial.stat().st_size > held:
                delays = iter(RETRY_DELAYS_S)
            elif (delay := next(delays, None)) is None:
                raise DownloadError("The download was interrupted. Try again to continue where it stopped.")
            else:
                await asyncio.sleep(delay)

    async def _append(self, repo: str, file: HubFile, partial: Path, report: Callable[[int], None]) -> None:
        held = partial.stat().st_size
        url = f"{self._endpoint}/{quote(repo)}/resolve/main/{quote(file.path)}"
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
        async with self._client.stream("GET", url, headers=headers) as response:
            if _is_busy(response):
                response.raise_for_status()
            _check(response, f"{repo}/{file.path}")
            resumed = response.status_code == 206
            with partial.open("ab" if resumed else "wb", buffering=_BLOCK) as output:
                async for block in response.aiter_bytes():
                    output.write(block)
                    report(output.tell())
                    if output.tell() > file.size:
                        return


def partial_path(file: HubFile, target: Path) -> Path:
    """Named by hash, so that a file which changed on the hub is never joined to the start of the old one."""
    return target.with_name(f"{hashlib.sha256(file.digest.encode()).hexdigest()[:16]}.partial")


def _is_busy(response: httpx2.Response) -> bool:
    return response.status_code == 429 or response.is_server_error


async def _wait_out(response: httpx2.Response, delay: float | None) -> None:
    """A busy hub has not refused the source, so no other is tried: that one may be three times the size."""
    reset = re.search(r";\s*t=(\d+)", response.headers.get("RateLimit", ""))
    asked = float(reset[1]) if reset and response.status_code == 429 else 0.0
    if delay is None or asked > _LONGEST_WAIT_S:
        raise DownloadError(
            f"The model hub is busy. Try again {f'in {format_wait(asked)}' if asked else 'later'}."
        )
    await asyncio.sleep(asked or delay)


def _check(response: httpx2.Response, what: str) -> None:
    if not response.is_success:
        raise SourceRefusedError(f"the hub refused {what} (HTTP {response.status_code})")


@asynccontextmanager
async def open_hub() -> AsyncIterator[Hub]:
    """HF_ENDPOINT names a mirror, and HF_TOKEN opens gated repositories."""
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    async with await open_client(
        endpoint, Purpose.DOWNLOAD, os.environ.get("HF_TOKEN"), _READ_S, redirects=True
    ) as client:
        yield Hub(client, endpoint)
