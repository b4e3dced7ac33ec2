"""Renaming files by a pattern, whose fields come from their names, their dates or their contents."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

from mindloft.core.declaring import Parameters, about
from mindloft.core.errors import ToolError
from mindloft.core.text import plural
from mindloft.desk.job import Job, Staged
from mindloft.desk.kinds import by_name, kind_of, moment_of
from mindloft.desk.selection import Selection
from mindloft.desk.stage import Stage
from mindloft.memory.words import words

_FIELD = re.compile(r"<([^<>]+)>")
_UNFIT = re.compile(r'[\\/:*?"<>|\x00-\x1f]+')
_DAYS = {"date": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_TITLES = ("title", "description")
OWN_FIELDS = ("name", "lowercase name", "uppercase name", "n", "nn", "nnn", "saved", *_DAYS, *_TITLES)


class Rename(Parameters):
    """Rename files by a pattern. Each keeps its ending."""

    path: Selection
    pattern: Annotated[
        str, about("With <name>, <n>, <date>, <title>, or a field to read, such as <customer>")
    ]
    example: Annotated[str, about("One file's new name, whose wording then holds for all")] = ""


class ReplaceInNames(Parameters):
    """Replace some text in the names of files."""

    path: Selection
    old: str
    new: str


def as_name(text: str) -> str:
    """Without what some system forbids in a name, or would take for a path."""
    return _UNFIT.sub("-", text).strip(" .")


def _own_fields(path: Path, number: int, moment: datetime) -> dict[str, str]:
    return {
        "name": path.stem,
        "lowercase name": path.stem.lower(),
        "uppercase name": path.stem.upper(),
        "n": str(number),
        "nn": f"{number:02}",
        "nnn": f"{number:03}",
        "saved": f"{moment:%Y-%m-%d}",
    }


async def _rename(given: Rename, job: Job) -> None:
    stage, paths = job.stage, await job.select(given.path)
    moments = await asyncio.to_thread(lambda: {path: moment_of(stage.real(path)) for path in paths})
    paths.sort(key=lambda path: (moments[path], by_name(path)))
    values = {path: _own_fields(path, number, moments[path]) for number, path in enumerate(paths, 1)}
    wanted = list(dict.fromkeys(_FIELD.findall(given.pattern)))
    if paths[1:] and not wanted:
        raise ToolError(f"{len(paths)} files cannot all be called “{given.pattern}”. Add <n> to number them.")
    for path in paths if _DAYS.keys() & wanted else ():
        day = await job.contents.day(stage.real(path))
        values[path] |= {name: day.strftime(form) for name, form in _DAYS.items()}
    async for path in job.contents.one_by_one(paths if set(_TITLES) & set(wanted) else []):
        values[path] |= dict.fromkeys(_TITLES, await _title(job, stage.real(path)))
    if to_read := [name for name in wanted if name not in values[paths[0]]]:
        rows = await job.contents.fields(list(map(stage.real, paths)), to_read)
        for path, row in zip(paths, rows, strict=True):
            values[path] |= {name: cell.text for name, cell in zip(to_read, row, strict=True)}
    pattern = _as_in_example(given, wanted, values.values())
    names = {path: _filled(pattern, path, own) for path, own in values.items() if all(own.values())}
    sought = " and ".join(to_read) or "any text"
    if not names:
        raise ToolError(f"I could not find {sought} in any of those files.")
    await asyncio.to_thread(_give_names, stage, names)
    if unread := len(paths) - len(names):
        stage.told.append(f"I left {plural(unread, 'file')} in which I could not find {sought}.")


async def _title(job: Job, path: Path) -> str:
    """Empty for a file with no text."""
    described = await job.contents.describe(path) if await job.contents.glimpse(path) else ""
    return described[:1].upper() + described[1:]


def _as_in_example(given: Rename, fields: Sequence[str], files: Iterable[Mapping[str, str]]) -> str:
    """The example, with fields in place of the values of the file that it was made from."""
    for values in files if fields and "<" not in given.example else ():
        pattern = given.example
        for name in sorted(fields, key=lambda name: -len(values[name])):
            whole = re.compile(rf"(?<![^\W_])(?<!<){re.escape(values[name])}(?![^\W_])", re.IGNORECASE)
            if not values[name] or not (found := whole.search(pattern)):
                break
            pattern = f"{pattern[: found.start()]}<{name}>{pattern[found.end() :]}"
        else:
            if set(words(given.pattern)) <= set(words(pattern)):
                return pattern
    return given.pattern


def _filled(pattern: str, path: Path, values: Mapping[str, str]) -> str:
    """An ending in the pattern is taken only within the file's own kind, as .jpg is for .jpeg."""
    ending = Path(pattern).suffix
    is_ending = ending.casefold() == path.suffix.casefold() or kind_of(Path(pattern)) != "Other"
    stem = as_name(
        _FIELD.sub(lambda field: values[field[1]], pattern.removesuffix(ending) if is_ending else pattern)
    )
    if not stem:
        raise ToolError("A name cannot be empty.")
    return stem + (ending if is_ending and kind_of(Path(pattern)) == kind_of(path) else path.suffix)


async def _replace(given: ReplaceInNames, job: Job) -> None:
    if not given.old:
        raise ToolError("Say what to replace.")
    old = re.compile(re.escape(given.old), re.IGNORECASE)
    new = _UNFIT.sub("-", given.new)

    def changed(path: Path) -> str:
        if given.old.casefold() == path.suffix.casefold():
            return path.stem + new
        return (as_name(old.sub(new, path.stem)) or path.stem) + path.suffix

    paths = [path for path in await job.select(given.path) if old.search(path.name)]
    await asyncio.to_thread(_give_names, job.stage, {path: changed(path) for path in paths})


def _give_names(stage: Stage, names: Mapping[Path, str]) -> None:
    """Among several, a name that is taken gets a number."""
    if not (targets := {path: path.with_name(name) for path, name in names.items() if name != path.name}):
        raise ToolError("That would change no file's name.")
    for path, target in targets.items():
        is_exact = len(names) == 1 or target.name.casefold() == path.name.casefold()
        stage.move(path, target if is_exact else stage.free(target))
    path, target = next(iter(targets.items()))
    what = f"{path.name} to {target.name}" if len(targets) == 1 else plural(len(targets), "file")
    stage.told.append(f"I renamed {what}.")


TOOLS = [
    Staged("rename_files", Rename, _rename, "move_file"),
    Staged("replace_in_names", ReplaceInNames, _replace, "move_file"),
]
