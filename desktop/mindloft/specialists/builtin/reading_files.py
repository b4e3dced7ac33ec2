"""Listing, reading, searching and opening files in granted folders."""

import asyncio
import os
import sys
from asyncio.subprocess import DEVNULL
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from shutil import which
from typing import Annotated

import msgspec

from mindloft.core.clock import local_time
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.encodings import decode
from mindloft.core.errors import DownloadError, InputError, ToolError
from mindloft.core.events import Emit, ignore
from mindloft.core.text import clean, fold, format_size, literal, plural, shorten
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import MOST_ROWS, FileWidget
from mindloft.core.workers.parent import Worker
from mindloft.memory.readers import jobs
from mindloft.memory.readers.asking import ask_reader
from mindloft.memory.readers.formats import RICH
from mindloft.specialists.builtin.lines import joined
from mindloft.specialists.builtin.places import (
    TOO_MANY,
    Places,
    is_pattern,
    lacks_folder,
    shown,
    skipping_unusable,
)
from mindloft.specialists.builtin.sheet import as_csv
from mindloft.specialists.builtin.text_files import is_text

MOST_TEXT_BYTES = 5_000_000
TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".ofx", ".qfx")
_MOST_MATCHES = 100
_MOST_NAMED = 20
_READ_S = 120.0
_VIEWABLE = (
    *RICH,
    *(".txt", ".md", ".csv", ".tsv", ".json", ".log", ".ods", ".odp", ".ics"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".mp3", ".wav", ".flac", ".ogg", ".mp4", ".mov", ".mkv"),
)
"""Opening any other kind might run it."""


class List(Parameters):
    """List the files in one of the user's folders."""

    folder: Annotated[str, about("Leave out for the top folder")] = ""


class Read(Parameters):
    """Read the contents of a file."""

    path: str


class Search(Parameters):
    """Find the files whose name or text contains some words."""

    text: Annotated[str, msgspec.Meta(min_length=1)]


class Open(Parameters):
    """Open a file in its own app, for the user to look at."""

    path: str


def read_text(path: Path) -> str | None:
    """None for a file that is not text."""
    with path.open("rb") as file:
        data = file.read(MOST_TEXT_BYTES + 1)
    if len(data) > MOST_TEXT_BYTES:
        raise ToolError(f"{path.name} is larger than the limit of {format_size(MOST_TEXT_BYTES)}.")
    text = decode(data)
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a") if is_text(text) else None


@dataclass(frozen=True)
class FileReading:
    places: Places

    def tools(self) -> list[Tool]:
        traits = {"lacks": lacks_folder}
        return [
            declare(
                "list_files",
                List,
                self.list_folder,
                "files",
                effect="read",
                examples="What files are in the folder? Show the directory. How many files do I have?",
                **traits,
            ),
            declare(
                "read_file",
                Read,
                self.read,
                "files",
                effect="read",
                timeout_s=_READ_S,
                examples="What does the file say? Show, print, summarise or copy what is inside it. "
                "Look in notes.txt.",
                **traits,
            ),
            declare(
                "search_files",
                Search,
                self.search,
                "files",
                effect="read",
                examples="Which files mention or contain a word? Find, locate or look for a file.",
                **traits,
            ),
            declare(
                "open_file",
                Open,
                self.open,
                "files",
                effect="open",
                examples="Open or launch it.",
                check=lambda arguments, context: self._viewable(arguments["path"], context),
                **traits,
            ),
        ]

    async def list_folder(self, given: List, context: RunContext) -> Result:
        def describe(path: Path) -> dict[str, str]:
            facts = path.lstat()
            size = (
                "folder"
                if path.is_dir()
                else format_size(facts.st_size)
                if facts.st_size > 999
                else f"{facts.st_size} B"
            )
            changed = f"{local_time(facts.st_mtime):%Y-%m-%d %H:%M}"
            return {"path": clean(shown(path, context)), "size": size, "changed": changed}

        def gather() -> Result:
            top = given.folder.strip() in ("", ".", "/")
            folders = context.folders if top else (self.places.locate(given.folder, context),)
            if not all(each.is_dir() for each in folders):
                raise ToolError(f"There is no folder “{given.folder or folders[0]}”.")
            paths = sorted(each for folder in folders for each in folder.iterdir() if each.name[0] != ".")
            rows = [describe(each) for each in paths[:MOST_ROWS]]
            names = " and ".join(literal(each.name) for each in folders)
            answer = (
                f"{names} {'holds' if len(folders) == 1 else 'hold'} "
                f"{plural(len(paths), 'item')}{_named(each['path'] for each in rows)}."
            )
            return Result(
                "\n".join(each["path"] for each in rows) or "The folder is empty.", rows, answer=answer
            )

        return await asyncio.to_thread(gather)

    async def read(self, given: Read, context: RunContext) -> Result:
        """Several files are read as one text, and tables with the same columns as one table."""
        if not is_pattern(given.path):
            path = await asyncio.to_thread(self.places.existing_file, given.path.strip(), context)
            return Result(await read_any(path, context), widgets=(FileWidget(str(path)),))
        paths = await asyncio.to_thread(self.places.files, given.path, context)
        paths = skipping_unusable(paths, context)[0]
        if sum(each.stat().st_size for each in paths) > MOST_TEXT_BYTES:
            raise ToolError(f"Together those files are over the limit of {format_size(MOST_TEXT_BYTES)}.")
        texts = [await read_any(each, context) for each in paths]
        return Result(joined(texts, header=all(each.suffix.lower() in TABLES for each in paths)))

    async def search(self, given: Search, context: RunContext) -> Result:
        wanted = fold(given.text.strip("*"))

        def matches(path: Path) -> list[dict[str, object]]:
            small = path.stat().st_size <= MOST_TEXT_BYTES and os.access(path, os.R_OK)
            lines = ((small and read_text(path)) or "").split("\n")
            found = [
                (n, line)
                for n, line in enumerate(lines, 1)
                if wanted in (line.lower() if line.isascii() else fold(line))
            ]
            found = found[:5] or [(0, "")] * (wanted in fold(path.name))
            return [
                {"path": clean(shown(path, context)), "line": n or "", "text": shorten(line, 200)}
                for n, line in found
            ]

        rows: list[dict[str, object]] = []
        stops: list[Path] = []
        files = (path for folder in context.folders for path in self.places.walk(folder, context, stops))
        while len(rows) < _MOST_MATCHES and (some := await asyncio.to_thread(list, islice(files, 20))):
            rows += await asyncio.to_thread(lambda: [row for path in some for row in matches(path)])
        count = len({each["path"] for each in rows})
        more = " The search stopped there." if len(rows) >= _MOST_MATCHES else ""
        if stops:
            more = f" {TOO_MANY}"
        answer = (
            f"“{literal(given.text)}” is in {plural(count, 'file')}, by name or in plain "
            f"text{_named(each['path'] for each in rows)}.{more}"
        )
        lines = [f"{each['path']}: {each['text']}" for each in rows]
        return Result("\n".join(lines) or f"No file matches.{more}", rows, answer=answer)

    async def open(self, given: Open, context: RunContext) -> Result:
        path = self._viewable(given.path, context)
        if sys.platform == "win32":
            os.startfile(path)
        elif opener := which("open" if sys.platform == "darwin" else "xdg-open"):
            process = await asyncio.create_subprocess_exec(
                opener, path, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
            )
            with suppress(TimeoutError):  # Some openers stay until the app is closed.
                if await asyncio.wait_for(process.wait(), 2):
                    raise ToolError(f"This computer has no app for {path.name}.")
        else:
            raise ToolError("Opening a file needs xdg-open, which is not installed.")
        return Result(f"Opened {path.name}.", answer=f"I opened {literal(path.name)}.")

    def _viewable(self, name: str, context: RunContext) -> Path:
        path = self.places.existing_file(name, context)
        if path.suffix.lower() not in _VIEWABLE:
            raise ToolError(
                f"Only documents, pictures and recordings are opened; opening {path.name} might run it."
            )
        return path


def _named(paths: Iterable[object]) -> str:
    names = [literal(str(each)) for each in dict.fromkeys(paths)]
    return f": {', '.join(names)}" if 0 < len(names) <= _MOST_NAMED else ""


async def read_any(path: Path, context: RunContext) -> str:
    rich = path.suffix.lower() in RICH
    text = await _read_document(path, context) if rich else await asyncio.to_thread(read_text, path)
    if text is None:
        raise ToolError(f"{path.name} is not text, nor a document that can be read.")
    return text


async def parse_with(reader: Worker, path: Path, emit: Emit = ignore) -> jobs.Parsed:
    if path.stat().st_size > jobs.MOST_FILE_BYTES:
        raise ToolError(f"{path.name} is larger than the limit of {format_size(jobs.MOST_FILE_BYTES)}.")
    try:
        return await ask_reader(reader, jobs.Read(str(path)), emit, _READ_S)
    except (InputError, DownloadError) as error:
        raise ToolError(f"{path.name} cannot be read: {str(error).rstrip('.')}.") from error


async def _read_document(path: Path, context: RunContext) -> str:
    worker = Worker(jobs.WORKER, "The reader")
    try:
        parsed = await parse_with(worker, path, context.emit)
    finally:
        await worker.close()
    if path.suffix.lower() in TABLES and len(parsed.tables) == 1:
        return as_csv([[each.name for each in parsed.tables[0].columns], *parsed.tables[0].rows])
    return "\n\n".join(parsed.pages)
