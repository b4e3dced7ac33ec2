"""Copying, moving, sorting and deleting files."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import field

from mindloft.core.declaring import Parameters, about
from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase
from mindloft.core.text import plural, shorten
from mindloft.desk.job import Job, Staged
from mindloft.desk.kinds import kind_of, moment_of
from mindloft.desk.renaming import as_name
from mindloft.desk.selection import Selection, select
from mindloft.desk.stage import Stage
from mindloft.desk.topics import by_field, by_topic

_DATED = {"year": "%Y", "month": "%Y-%m", "day": "%Y-%m-%d"}


class Copy(Parameters):
    """Copy files, to a new name or into a folder."""

    path: Selection
    to: Annotated[str, about("A new name, or a folder")]


class Move(Copy):
    """Rename files, or move them into a folder."""


class Sort(Parameters):
    """Sort files into subfolders by their type or date."""

    path: Selection
    by: Literal["type", "extension", "year", "month", "day"]


class SortByTopic(Parameters):
    """Read files, and sort them into subfolders by what they are about."""

    path: Selection
    topics: Annotated[list[str], about("Leave out to have them named")] = field(default_factory=list)
    per: Annotated[str, about("In place of topics, a field to read in each, such as client")] = ""


class Delete(Parameters):
    """Delete several files."""

    path: Selection


async def _transfer(given: Copy, job: Job) -> None:
    stage, is_move, sources = job.stage, isinstance(given, Move), await job.select(given.path)

    def place() -> None:
        pairs = list(zip(sources, _targets(stage, sources, given), strict=True))
        if not (pairs := [(source, target) for source, target in pairs if source != target]):
            raise ToolError("That is where they are already.")
        for source, target in pairs:
            (stage.move if is_move else stage.copy)(source, target)
        what = Phrase("{count} files", count=f"{len(pairs):,}") if pairs[1:] else stage.name(pairs[0][0])
        to = given.to if pairs[1:] else stage.name(pairs[0][1])
        stage.told.append(
            Phrase("I moved {what} to {to}." if is_move else "I copied {what} to {to}.", what=what, to=to)
        )

    await asyncio.to_thread(place)


def _targets(stage: Stage, sources: Sequence[Path], given: Copy) -> list[Path]:
    to = given.to.strip()
    if "*" in to:
        return [_starred(stage, source, given.path, to) for source in sources]
    target = stage.locate(to)
    if target.is_dir() or to.endswith(("/", "\\")) or not target.suffix:
        folder = stage.locate(str(_existing_spelling(target)))
        return [folder / source.name for source in sources]
    if sources[1:]:
        raise ToolError(f"{len(sources)} files cannot all be called “{to}”. Give a folder.")
    return [target]


def _starred(stage: Stage, source: Path, pattern: str, to: str) -> Path:
    """The star stands for whatever the pattern's own star matched."""
    match = re.fullmatch(re.escape(Path(pattern).name).replace(r"\*", "(.*)", 1), source.name, re.IGNORECASE)
    name = to.replace("*", match[1] if match and match.groups() else source.stem, 1)
    return stage.locate(name if "/" in to else str(source.parent / name))


def _existing_spelling(folder: Path) -> Path:
    """Files for "car" go into the folder Car, if there is one."""
    if folder.exists():
        return folder
    alike = (other for other in folder.parent.glob("*") if other.name.casefold() == folder.name.casefold())
    return next(filter(Path.is_dir, alike), folder)


def _file_under(stage: Stage, folders: Mapping[Path, str]) -> None:
    """Each goes into a subfolder beside it. One whose name is taken there gets a number."""
    homes: dict[Path, Path] = {}
    moved = 0
    for path, name in folders.items():
        if not name or path.parent.name.casefold() == name.casefold():
            continue
        if (home := path.parent / name) not in homes:
            homes[home] = stage.locate(str(_existing_spelling(home)))
        stage.move(path, stage.free(homes[home] / path.name))
        moved += 1
    if not moved:
        raise ToolError("None of those files belongs in another folder.")
    names = shorten(", ".join(sorted({home.name for home in homes.values()})), 200)
    stage.told.append(f"I sorted {plural(moved, 'file')} into {names}.")
    if left := sum(not name for name in folders.values()):
        stage.told.append(f"I left {plural(left, 'file')} that fitted none.")


async def _sort(given: Sort, job: Job) -> None:
    def folder(path: Path) -> str:
        if given.by in _DATED:
            return moment_of(job.stage.real(path)).strftime(_DATED[given.by])
        return kind_of(path) if given.by == "type" else as_name(path.suffix[1:].upper()) or "Other"

    paths = await job.select(given.path)
    await asyncio.to_thread(lambda: _file_under(job.stage, {path: folder(path) for path in paths}))


async def _sort_by_topic(given: SortByTopic, job: Job) -> None:
    paths = await job.select(given.path)
    real = list(map(job.stage.real, paths))
    if given.per:
        topics = await by_field(job.contents, real, given.per)
    else:
        topics = await by_topic(job.contents, real, given.topics)
    await asyncio.to_thread(_file_under, job.stage, dict(zip(paths, map(as_name, topics), strict=True)))


async def _delete(given: Delete, job: Job) -> None:
    if not given.path.strip():
        raise ToolError("Say which files.")
    paths = await select(job.stage, job.contents, given.path, may_guess=False)
    await asyncio.to_thread(job.stage.delete, paths)
    what = plural(len(paths), "file") if paths[1:] else job.stage.name(paths[0])
    job.stage.told.append(Phrase("I deleted {name}.", name=what))


TOOLS = [
    Staged("copy_file", Copy, _transfer),
    Staged("move_file", Move, _transfer),
    Staged("sort_files", Sort, _sort, "move_file"),
    Staged("sort_by_topic", SortByTopic, _sort_by_topic, "move_file"),
    Staged("delete_files", Delete, _delete, "delete_file"),
]
