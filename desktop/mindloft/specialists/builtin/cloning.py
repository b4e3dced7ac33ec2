"""Cloning a Git repository into a granted folder. Run as a module, this is the worker that does it."""

import asyncio
import io
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import FileWidget
from mindloft.core.workers.child import Channel, serve
from mindloft.core.workers.parent import Worker
from mindloft.foundation.network import Purpose, admit, host_and_port
from mindloft.specialists.builtin.places import Places, lacks_folder, shown
from mindloft.specialists.http import checked_url, host_of

_CLONE_S = 300.0


class Clone(Parameters):
    """Clone a Git repository from its web address into the user's folder."""

    url: str
    folder: Annotated[str, about("Leave out to use the repository's name")] = ""


@dataclass(frozen=True)
class Cloning:
    places: Places

    def tool(self) -> Tool:
        return declare(
            "clone_repository",
            Clone,
            self.clone,
            "files",
            effect="download",
            host=lambda arguments: host_of(arguments["url"]),
            check=lambda arguments, context: self._target(Clone(**arguments), context),
            lacks=lacks_folder,
            timeout_s=_CLONE_S,
        )

    async def clone(self, given: Clone, context: RunContext) -> Result:
        target = self._target(given, context)
        await admit(host_and_port(checked_url(given.url)), Purpose.TOOL)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = tempfile.mkdtemp(prefix=".mindloft-", dir=target.parent)
        worker = Worker("mindloft.specialists.builtin.cloning", "Git")
        try:
            await worker.call((checked_url(given.url), partial), bool, silence_s=_CLONE_S)
            Path(partial).rename(target)
        finally:
            await worker.close()
            await asyncio.to_thread(shutil.rmtree, partial, ignore_errors=True)
        name = shown(target, context)
        return Result(
            f"Cloned into {name}.",
            name,
            (FileWidget(str(target), "Cloned"),),
            f"I cloned it into {literal(name)}.",
        )

    def _target(self, given: Clone, context: RunContext) -> Path:
        name = (
            urlsplit(checked_url(given.url)).path.strip("/").rpartition("/")[2].removesuffix(".git")
            or "repository"
        )
        target = self.places.locate(given.folder or name, context)
        target = target / name if given.folder and target.is_dir() else target
        if target.exists() or target.is_symlink():
            raise ToolError(f"{shown(target, context)} already exists.")
        return self.places.locate(str(target), context)


def _clone(job: tuple[str, str], channel: Channel) -> bool:
    """The user's Git settings are left out, and with them their credentials, filters and rewrites."""
    from dulwich import porcelain
    from dulwich.config import ConfigDict

    try:
        porcelain.clone(*job, errstream=io.BytesIO(), depth=1, config=ConfigDict()).close()
    except Exception as error:  # dulwich passes on the errors of its HTTP library too
        raise ToolError(f"No public Git repository could be fetched from {job[0]}.") from error
    return True


if __name__ == "__main__":
    serve(tuple[str, str], _clone)
