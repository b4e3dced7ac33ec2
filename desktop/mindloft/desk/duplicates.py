"""Files that hold the very same bytes."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from mindloft.core.declaring import Parameters, about
from mindloft.core.text import format_size, literal, plural
from mindloft.core.tools import Result
from mindloft.desk.job import Job, Staged
from mindloft.desk.selection import Selection
from mindloft.desk.stage import Stage
from mindloft.specialists.builtin.file_steps import digest_of

_NONE = "No two of those files are the same."
_MOST_NAMED = 30


class Find(Parameters):
    """List the files that are exact copies of one another."""

    path: Selection = "*"


class Remove(Parameters):
    """Delete files that are exact copies, keeping one of each."""

    path: Selection = "*"
    to: Annotated[str, about("A folder to move them to instead")] = ""


def _sets(stage: Stage, everything: list[Path], chosen: Collection[Path]) -> dict[str, list[Path]]:
    """By digest: the file to keep, and then its copies among those chosen. Empty files are left alone."""
    by_size, by_digest = defaultdict(list), defaultdict(list)
    for path in everything:
        by_size[stage.real(path).stat().st_size].append(path)
    for size, paths in by_size.items():
        for path in paths if size and paths[1:] and any(path in chosen for path in paths) else ():
            by_digest[digest_of(stage.real(path)) or ""].append(path)

    def claim_to_stay(path: Path) -> tuple[bool, int, bool, float, int]:
        """A name that only adds to another's, as "x (1)" does to "x", is the copy's."""
        extends = any(path.stem != other.stem and other.stem in path.stem for other in same)
        return path in chosen, len(path.parts), extends, stage.real(path).stat().st_mtime, len(path.name)

    found = {}
    for digest, same in by_digest.items():
        kept, *others = sorted(same, key=claim_to_stay)
        if copies := [path for path in others if path in chosen]:
            found[digest] = [kept, *copies]
    return found


async def _duplicates(names: str, job: Job) -> dict[str, list[Path]]:
    chosen = await job.select(names, "**")
    everything = list(dict.fromkeys([*chosen, *await job.select("*", "**")]))
    return await asyncio.to_thread(_sets, job.stage, everything, set(chosen))


async def find(given: Find, job: Job) -> Result:
    sets = [list(map(job.stage.name, same)) for same in (await _duplicates(given.path, job)).values()]
    if not sets:
        return Result(_NONE, answer=_NONE)
    lines = [" = ".join(names) for names in sets]
    count = f"I found {plural(sum(len(names) - 1 for names in sets), 'duplicate')}."
    listed = "\n".join(f"- {literal(line)}" for line in lines[:_MOST_NAMED])
    rows = [{"original": kept, "copy": copy} for kept, *copies in sets for copy in copies]
    return Result(
        "\n".join([count, *lines]), rows if lines[_MOST_NAMED:] else None, answer=f"{count}\n\n{listed}"
    )


async def _remove(given: Remove, job: Job) -> None:
    stage, sets = job.stage, await _duplicates(given.path, job)
    copies = [(copy, kept, digest) for digest, (kept, *others) in sets.items() for copy in others]

    def clear() -> str:
        size = sum(stage.real(copy).stat().st_size for copy, _, _ in copies)
        for copy, kept, digest in copies:
            if given.to:
                stage.move(copy, stage.free(stage.locate(f"{given.to}/{copy.name}")))
            else:
                stage.delete_twin(copy, kept, digest)
        what = f"{plural(len(copies), 'duplicate')} ({format_size(size)})"
        return f"I moved {what} to {given.to}." if given.to else f"I deleted {what}, and kept one of each."

    stage.told.append(await asyncio.to_thread(clear) if copies else _NONE)


TOOLS = [Staged("remove_duplicates", Remove, _remove)]
