"""Work that needs the database closed. The window goes while it is done, and then comes back."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from mindloft.core.folders import Folders
from mindloft.store import moving


@dataclass(frozen=True)
class Interlude:
    doing: str
    run: Callable[[Folders], Awaitable[str]]
    """Returns what to tell the user."""
    final: bool = False


def restoring(source: Path) -> Interlude:
    async def run(folders: Folders) -> str:
        from mindloft.store.archive import restore

        return f"The backup has been restored. {await asyncio.to_thread(restore, folders, source)}"

    return Interlude("Restoring the backup", run)


def moving_to(target: Path) -> Interlude:
    async def run(folders: Folders) -> str:
        return f"Your data is now in {(await asyncio.to_thread(moving.move, folders, target)).home}."

    return Interlude("Moving your data", run)


def uninstalling(*, with_data: bool) -> Interlude:
    async def run(folders: Folders) -> str:
        from mindloft.upkeep import housekeeping

        await housekeeping.uninstall(folders, with_data=with_data)
        return (
            f"The models, engines and keys are gone. {housekeeping.last_step(folders, with_data=with_data)}"
        )

    return Interlude("Uninstalling", run, final=True)
