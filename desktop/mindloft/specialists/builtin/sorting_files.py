"""Finding, copying, moving and renaming files, one or many at a time."""

import asyncio
import os
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from mindloft.core.calls import Arguments
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase
from mindloft.core.text import fold, literal, plural
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import FileWidget
from mindloft.specialists.builtin.file_changes import KEPT_CHANGES, FileChanges, contents, undoing
from mindloft.specialists.builtin.lines import GROUP, as_text, filled_lines
from mindloft.specialists.builtin.places import Places, lacks_folder, shown, skipping_unusable
from mindloft.specialists.builtin.reading_files import MOST_TEXT_BYTES, read_text
from mindloft.specialists.builtin.sheet import as_csv

MOST_AT_ONCE = KEPT_CHANGES // 2
"""A move is two changes, and all of a call's changes must stay undoable."""

Several = Annotated[str, about("A file, or a pattern such as *.pdf")]


class Find(Parameters):
    """List the names of the files that fit a pattern, and that contain some words."""

    pattern: Several
    containing: str = ""


class Describe(Parameters):
    """Make a table of files, with the columns name, bytes, lines, words and modified."""

    pattern: Several


class Copy(Parameters):
    """Copy files, to a new name or into a folder."""

    path: Several
    to: Annotated[str, about("A new name, or a folder")]


class Move(Copy):
    """Rename files, or move them into a folder."""


@dataclass(frozen=True)
class FileSorting:
    places: Places
    changes: FileChanges

    def tools(self) -> list[Tool]:
        def check(arguments: Arguments, context: RunContext) -> None:
            self.places.locate(arguments["to"].replace("*", "_"), context)

        traits: dict[str, Any] = {"effect": "write", "lacks": lacks_folder, "check": check}
        return [
            declare("find_files", Find, self.find, GROUP, effect="read", lacks=lacks_folder, needs="files"),
            declare(
                "describe_files",
                Describe,
                self.describe,
                GROUP,
                effect="read",
                lacks=lacks_folder,
                needs="files",
            ),
            declare("copy_file", Copy, self.transfer, "files", **traits),
            declare("move_file", Move, self.transfer, "files", **traits),
        ]

    async def find(self, given: Find, context: RunContext) -> Result:
        paths, wanted = await self._matching(given.pattern, context), fold(given.containing)

        def gather() -> list[str]:
            return [shown(path, context) for path in paths if not wanted or wanted in fold(_text_of(path))]

        return Result(as_text(await asyncio.to_thread(gather)))

    async def describe(self, given: Describe, context: RunContext) -> Result:
        def row(path: Path) -> list[str]:
            facts, text = path.stat(), _text_of(path)
            sizes = (facts.st_size, len(filled_lines(text)), len(text.split()))
            return [
                shown(path, context),
                *map(str, sizes),
                f"{datetime.fromtimestamp(facts.st_mtime):%Y-%m-%d}",
            ]

        paths = await self._matching(given.pattern, context)
        rows = await asyncio.to_thread(lambda: list(map(row, paths)))
        return Result(as_csv([["name", "bytes", "lines", "words", "modified"], *rows]))

    async def transfer(self, given: Copy, context: RunContext) -> Result:
        """The copy is whole before the original goes, and nothing is overwritten."""
        moving, widgets, numbers = isinstance(given, Move), [], []
        for name in filled_lines(given.path) if moving else ():
            self.places.refuse_link(name, context)
        found = await asyncio.to_thread(self.places.files, given.path, context)
        sources, skipped = skipping_unusable(found, context)
        if not sources:
            raise ToolError(skipped)
        pairs = await asyncio.to_thread(self._pairs, sources, given, context)
        for source, target in pairs:
            data = await asyncio.to_thread(contents, source)
            number = await self.changes.change(target, None, data, context.chat_id, original=source)
            numbers.append(number)
            if moving:
                removal = await self.changes.change(source, data, None, context.chat_id)
                numbers.append(removal)
                widgets.append(FileWidget(str(source), "Moved away", removal))
            widgets.append(FileWidget(str(target), "New", number))
        names = [shown(target, context) for _, target in pairs]
        what = Phrase("{count} files", count=len(pairs)) if pairs[1:] else shown(pairs[0][0], context)
        to = given.to if pairs[1:] else names[0]
        words = Phrase("I moved {what} to {to}." if moving else "I copied {what} to {to}.", what=what, to=to)
        text = f"{'Moved' if moving else 'Copied'} {what} to {to}. {skipped}".rstrip()
        return Result(text, names, tuple(widgets), literal(words.translated()), undoing(numbers))

    async def _matching(self, pattern: str, context: RunContext) -> list[Path]:
        return skipping_unusable(await asyncio.to_thread(self.places.matching, pattern, context), context)[0]

    def _pairs(self, sources: list[Path], given: Copy, context: RunContext) -> list[tuple[Path, Path]]:
        pairs = [(source, self._target(source, given, len(sources), context)) for source in sources]
        pairs = [(source, target) for source, target in pairs if source != target]
        if not 0 < len(pairs) <= MOST_AT_ONCE:
            raise ToolError(
                f"That is {plural(len(pairs), 'file')} to change; it must be 1 to {MOST_AT_ONCE}."
            )
        targets = [target for _, target in pairs]
        if taken := next(
            (each for each in targets if os.path.lexists(each) or targets.count(each) > 1), None
        ):
            raise ToolError(Phrase("That would overwrite {name}.", name=shown(taken, context)))
        return pairs

    def _target(self, source: Path, given: Copy, count: int, context: RunContext) -> Path:
        to = given.to.strip()
        if "*" in to:  # The star stands for whatever the pattern's own star matched.
            pattern = re.escape(Path(given.path).name).replace(r"\*", "(.*)", 1)
            match = re.fullmatch(pattern, source.name, re.IGNORECASE)
            name = to.replace("*", match[1] if match and match.groups() else source.stem, 1)
            return self.places.locate(name if "/" in to else str(source.parent / name), context)
        target = self.places.locate(to, context)
        if target.is_dir() or to.endswith(("/", "\\")) or not target.suffix:
            return self.places.locate(str(target / source.name), context)
        if count > 1:
            raise ToolError(f"{count} files cannot all be called “{to}”. Give a folder.")
        return target


def _text_of(path: Path) -> str:
    return (path.stat().st_size <= MOST_TEXT_BYTES and os.access(path, os.R_OK) and read_text(path)) or ""
