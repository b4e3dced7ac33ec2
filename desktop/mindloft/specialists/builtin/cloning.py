"""Cloning a Git repository into a granted folder."""

import asyncio
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import FileWidget
from mindloft.core.workers.parent import Worker
from mindloft.specialists.builtin.places import Places, lacks_folder, shown
from mindloft.specialists.http import checked_url, fetching, host_of, send

_CLONE_S = 300.0
_REFERENCES = "/info/refs?service=git-upload-pack"
"""What Git asks for first. It is the only request whose redirects Git follows."""
_PAGE = re.compile(r"(\w+://[^/]+/[^/]+/.+?)(?:/-)?/(?:tree|blob|src/branch)/(.+)")
"""How the hosting sites address a branch, or a folder or file in one."""
_MOST_NAMED = 5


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
            examples="git clone a repo.",
        )

    async def clone(self, given: Clone, context: RunContext) -> Result:
        target = self._target(given, context)
        url, page = _repository_of(given.url)
        found = await send(fetching(url + _REFERENCES, doubted=context.doubted))
        url, is_repository, _ = found.url.rpartition("/info/refs")
        if found.status != 200 or not is_repository:
            raise ToolError(f"No public Git repository could be fetched from {host_of(found.url)}.")
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = tempfile.mkdtemp(prefix=".mindloft-", dir=target.parent)
        worker = Worker("mindloft.specialists.builtin.git_worker", "Git")
        try:
            pointers = await worker.call((url, page, partial, found.peer), list[str], silence_s=_CLONE_S)
            Path(partial).rename(target)
        finally:
            await worker.close()
            await asyncio.to_thread(shutil.rmtree, partial, ignore_errors=True)
        name = shown(target, context)
        return Result(
            f"Cloned into {name}.{_about_pointers(pointers)}",
            name,
            (FileWidget(str(target), "Cloned"),),
            f"I cloned it into {literal(name)}.{literal(_about_pointers(pointers))}",
        )

    def _target(self, given: Clone, context: RunContext) -> Path:
        path = urlsplit(_repository_of(given.url)[0]).path
        name = path.rpartition("/")[2].removesuffix(".git") or "repository"
        target = self.places.locate(given.folder or name, context)
        target = target / name if given.folder and target.is_dir() else target
        if target.exists() or target.is_symlink():
            raise ToolError(f"{shown(target, context)} already exists.")
        return self.places.locate(str(target), context)


def _repository_of(address: str) -> tuple[str, str]:
    """Its address, and what follows if a page in it was given: the branch, and perhaps a path."""
    url = checked_url(address).partition("#")[0].partition("?")[0].rstrip("/")
    return (page[1], unquote(page[2])) if (page := _PAGE.fullmatch(url)) else (url, "")


def _about_pointers(names: list[str]) -> str:
    if not names:
        return ""
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    listed = ", ".join(names[:_MOST_NAMED]) + more
    return f" Files kept in Git LFS were not fetched, so these are only pointers: {listed}."
