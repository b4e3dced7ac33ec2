"""The large packages that few features need. Set-up leaves them out, and they are installed on first use.

A bundle, and an install by pip, have them all from the start.
"""

import asyncio
import importlib
import logging
import shutil
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from mindloft.core.errors import DownloadError
from mindloft.core.events import Emit, Progress
from mindloft.core.folders import INSTALLER, require_room
from mindloft.core.text import format_size
from mindloft.core.workers.parent import APART
from mindloft.foundation.network import Purpose, admit

log = logging.getLogger(__name__)
_SHOW_EVERY_S, _NEARLY = 1.0, 0.99


@dataclass(frozen=True)
class Extra:
    group: str
    """Its lock, in installer/locks/."""
    name: str
    purpose: str
    size: int
    """On disk."""
    module: str

    @property
    def here(self) -> bool:
        is_unfinished = Path(sys.prefix, f"{self.group}.unfinished").exists()
        return PathFinder.find_spec(self.module) is not None and not is_unfinished

    async def provide(self, emit: Emit) -> None:
        """Raises DownloadError if it is missing and cannot be had."""
        if self.here:
            return
        if not (script := INSTALLER / "add_extra.py").exists():
            raise DownloadError(f"{self.name} is missing. Install Mindloft again, with its dependencies.")
        await admit("Python's package server", Purpose.DOWNLOAD)
        require_room(Path(sys.prefix), self.size)
        process = await asyncio.create_subprocess_exec(
            sys.executable, script, self.group, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, **APART
        )
        showing = asyncio.create_task(self._show_progress(emit))
        try:
            output, _ = await process.communicate()
        finally:
            showing.cancel()
            if process.returncode is None:
                _end_with_children(process.pid)
                await process.wait()
        importlib.invalidate_caches()
        if process.returncode or not self.here:
            log.warning("Installing %s failed:\n%s", self.group, output.decode(errors="replace"))
            raise DownloadError(
                f"{self.name} could not be fetched. Check the connection and the free disk, and try again."
            )

    async def _show_progress(self, emit: Emit) -> None:
        """pip gives no figure for the whole, so this goes by the disk that has been taken."""
        label = f"Getting {self.name.lower()} ({format_size(self.size)}, once)"
        free = shutil.disk_usage(sys.prefix).free
        while True:
            taken = free - shutil.disk_usage(sys.prefix).free
            emit(Progress(label, min(max(taken / self.size, 0.0), _NEARLY)))
            await asyncio.sleep(_SHOW_EVERY_S)


OCR = Extra("ocr", "The picture reader", "Reading pictures and scans", 260_000_000, "rapidocr")
SPEECH = Extra("speech", "The sound software", "Hearing and speaking", 470_000_000, "faster_whisper")
TORCH = Extra(
    "torch",
    "The torch library",
    "Training, describing pictures, other embedders",
    1_100_000_000,
    "transformers",
)
EXTRAS = (OCR, SPEECH, TORCH)


def _end_with_children(pid: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        installer = psutil.Process(pid)
        for process in (installer, *installer.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
