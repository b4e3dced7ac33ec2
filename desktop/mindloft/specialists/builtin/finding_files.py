"""Finding and measuring the files that fit a pattern."""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from mindloft.core.clock import local_time
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.text import fold
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.specialists.builtin.lines import GROUP, as_text, filled_lines
from mindloft.specialists.builtin.places import Places, lacks_folder, shown, skipping_unusable
from mindloft.specialists.builtin.reading_files import MOST_TEXT_BYTES, read_text
from mindloft.specialists.builtin.sheet import as_csv

Several = Annotated[str, about("A file, or a pattern such as *.pdf")]


class Find(Parameters):
    """List the names of the files that fit a pattern, and that contain some words."""

    pattern: Several
    containing: str = ""


class Describe(Parameters):
    """Make a table of files, with the columns name, bytes, lines, words and modified."""

    pattern: Several


@dataclass(frozen=True)
class FileFinding:
    places: Places

    def tools(self) -> list[Tool]:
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
                f"{local_time(facts.st_mtime):%Y-%m-%d}",
            ]

        paths = await self._matching(given.pattern, context)
        rows = await asyncio.to_thread(lambda: list(map(row, paths)))
        return Result(as_csv([["name", "bytes", "lines", "words", "modified"], *rows]))

    async def _matching(self, pattern: str, context: RunContext) -> list[Path]:
        return skipping_unusable(await asyncio.to_thread(self.places.matching, pattern, context), context)[0]


def _text_of(path: Path) -> str:
    return (path.stat().st_size <= MOST_TEXT_BYTES and os.access(path, os.R_OK) and read_text(path)) or ""
