"""Downloads in progress. They belong to the app, so they go on while turns and pages come and go."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mindloft.core.changes import Notifier
from mindloft.core.errors import DownloadError, explain
from mindloft.core.events import Emit, Event, Progress
from mindloft.foundation.catalogue import Source


@dataclass
class Download:
    name: str
    task: asyncio.Task[None]
    progress: Progress
    error: str = ""

    @property
    def running(self) -> bool:
        return not self.task.done()


class Downloads:
    def __init__(self) -> None:
        self._downloads: dict[Path, Download] = {}
        self.changed: Notifier[Path] = Notifier()
        self.on_arrival: Callable[[Path], Awaitable[None]] | None = None

    @property
    def fetched_any(self) -> bool:
        return any(target.exists() for target in self._downloads)

    def get(self, target: Path) -> Download | None:
        """The running or last download of ``target`` in this run."""
        return self._downloads.get(target)

    def start(self, name: str, sources: Sequence[Source], target: Path) -> Download:
        if (download := self.get(target)) and download.running:
            return download

        def report(event: Event) -> None:
            if isinstance(event, Progress):
                self._downloads[target].progress = event
                self.changed.notify(target)

        async def run() -> None:
            from mindloft.foundation.hub.install import install

            try:
                await install(name, sources, target, report)
                if self.on_arrival:
                    await self.on_arrival(target)
            except Exception as error:  # noqa: BLE001 - shown wherever the download is
                self._downloads[target].error = explain(error)

        download = Download(name, asyncio.create_task(run()), Progress(f"Looking for {name}"))
        download.task.add_done_callback(lambda _: self.changed.notify(target))
        self._downloads[target] = download
        self.changed.notify(target)
        return download

    async def fetch(self, name: str, sources: Sequence[Source], target: Path, emit: Emit) -> None:
        """Start the download if need be, and wait for it. Cancelling the caller leaves it running."""
        download = self.start(name, sources, target)
        emit(download.progress)
        with self.changed.listening(lambda changed: emit(download.progress) if changed == target else None):
            await asyncio.wait([download.task])
        if download.task.cancelled():
            raise DownloadError(f"The download of {name} was paused. Try again to resume it.")
        if download.error:
            raise DownloadError(download.error)

    async def pause(self, target: Path) -> None:
        if download := self.get(target):
            download.task.cancel()
            await asyncio.wait([download.task])

    async def close(self) -> None:
        for target in list(self._downloads):
            await self.pause(target)
