"""What a stage would change, as lines that start with - or +: a tree of files, then cells and text."""

import difflib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from mindloft.core.text import plural, shorten
from mindloft.desk.sheets.editing import EDITABLE
from mindloft.desk.stage import Stage
from mindloft.desk.word import Document, text_of
from mindloft.memory.readers.workbooks import read_grids

_MOST_IN_A_FOLDER, _MOST_FOLDERS = 25, 40
_MOST_LINES, _MOST_COMPARED, _LONGEST_LINE = 60, 2000, 400


def preview(stage: Stage) -> str:
    steps = [step for step in stage.steps if step.kind != "folder"]
    edits = [step for step in steps if step.after is not None]
    leaving = [
        step.source or step.path if step.kind == "move" else step.path
        for step in steps
        if step.kind in ("move", "twin") or (step.kind == "write" and step.after is None)
    ]
    arriving = [step.path for step in steps if step.kind in ("move", "copy")]
    lines = [*_tree(stage, "+", arriving), *_tree(stage, "-", leaving)]
    for step in edits:
        lines.append(stage.name(step.path) if step.before is not None else f"+ {stage.name(step.path)}")
        if step.path in stage.notes:
            changes = [f"+   {line}" for line in stage.notes[step.path]]
        else:
            changes = _difference(
                _lines(step.path, stage.first_version(step.path)), _lines(step.path, step.after or b"")
            )
        lines += _some(changes, _MOST_LINES, "line")
    return "\n".join(line[:_LONGEST_LINE] for line in lines)


def _some(lines: Sequence[str], most: int, noun: str) -> list[str]:
    return (
        [*lines[:most], f"    and {plural(len(lines) - most, f'more {noun}')}"]
        if lines[most:]
        else list(lines)
    )


def _tree(stage: Stage, sign: str, paths: Sequence[Path]) -> Iterator[str]:
    folders = defaultdict(list)
    for path in paths:
        folders[Path(stage.name(path)).parent.as_posix()].append(path.name)
    for folder, names in islice(sorted(folders.items()), _MOST_FOLDERS):
        if folder != ".":
            yield f"{sign} {folder}/"
        indent = " " if folder == "." else "   "
        yield from _some([f"{sign}{indent}{name}" for name in names], _MOST_IN_A_FOLDER, "file")
    if len(folders) > _MOST_FOLDERS:
        yield f"    and {plural(len(folders) - _MOST_FOLDERS, 'more folder')}"


def _lines(path: Path, data: bytes) -> list[str]:
    if path.suffix.lower() not in EDITABLE:
        return list(filter(str.strip, map(text_of, Document(path.name, data).everywhere())))
    lines: list[str] = []
    for title, grid in read_grids(data).items():
        lines += [f"[{title}]"] if lines else []
        lines += [" | ".join(row).rstrip(" |") for row in grid if any(row)]
    return lines


def _difference(old: list[str], new: list[str]) -> list[str]:
    """Comparing takes quadratic time, so only so much past the first difference is compared."""
    same = next(
        (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other),
        min(len(old), len(new)),
    )
    window = slice(max(same - 1, 0), same + _MOST_COMPARED)
    lines = list(difflib.unified_diff(old[window], new[window], n=1, lineterm=""))[3:]
    shown = [
        "    …" if line.startswith("@@") else f"{line[0]}   {shorten(line[1:], _LONGEST_LINE)}"
        for line in lines
    ]
    return [*shown, "    …"] if max(len(old), len(new)) > window.stop else shown
