"""What a job learns from inside files: their text, what each is, and the fields that are asked for."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from mindloft.core.errors import ToolError, WorkerError
from mindloft.core.events import Progress
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.core.workers.parent import Worker
from mindloft.desk.fields import Cell, first_date, read_fields
from mindloft.desk.kinds import kind_of, moment_of
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.readers import jobs
from mindloft.memory.readers.formats import is_document
from mindloft.memory.words import stem
from mindloft.specialists.builtin.reading_files import parse_with

MOST_READ = 500
"""Files in one job, since a model takes seconds over each."""
_GLIMPSE, _DATED_WITHIN = 200, 2000
"""Characters of a file's start."""
_TOKENS = 48


@dataclass
class Contents:
    """One job's. Close it afterwards."""

    scheduler: Scheduler
    caller: Caller
    _starts: dict[Path, str] = field(default_factory=dict)
    _descriptions: dict[Path, str] = field(default_factory=dict)
    _reader: Worker = field(default_factory=lambda: Worker(jobs.WORKER, "The reader"))

    async def close(self) -> None:
        await self._reader.close()

    async def parse(self, path: Path) -> jobs.Parsed:
        try:
            return await parse_with(self._reader, path)
        except WorkerError as error:
            raise ToolError(f"{path.name} cannot be read: {str(error).rstrip('.')}.") from error

    async def pages(self, path: Path) -> list[str]:
        """Empty for a file with no text that can be read."""
        with suppress(ToolError):
            return (await self.parse(path)).pages
        return []

    async def glimpse(self, path: Path) -> str:
        """A document's first words, which mostly say what it is."""
        return shorten(await self._start(path), _GLIMPSE)

    async def day(self, path: Path) -> date:
        """The first date in it, since old papers are often scanned or fetched on one day."""
        return first_date(await self._start(path)) or moment_of(path).date()

    async def describe(self, path: Path) -> str:
        """What it is, in a few words. A model that knew what is sought would find that in every file."""
        if not (glimpse := await self.glimpse(path)):
            return f"{stem(kind_of(path).lower())} ({path.stem})"
        if path not in self._descriptions:
            self._descriptions[path] = await self.ask("describe", f"{path.name}\n{glimpse}", r"[^\n]{3,70}")
        return self._descriptions[path]

    async def weigh(self, path: Path, subject: str) -> float:
        """The log-odds that it is such a file."""
        question = f"Is “{await self.describe(path)}” an example of “{subject}”?"
        return await self.scheduler.weigh(self.caller, opening("reading.about"), question)

    async def about(self, paths: Sequence[Path], subject: str, margin: float) -> list[Path]:
        """Beside a clear case, a small model's faint yes is mostly wrong. ``margin`` is in log-odds."""
        odds = {path: await self.weigh(path, subject) async for path in self.one_by_one(paths)}
        least = max(0, max(odds.values(), default=0) - margin)
        return [path for path in paths if odds[path] > least]

    async def fields(self, paths: Sequence[Path], names: Sequence[str]) -> list[list[Cell]]:
        return [
            await read_fields(await self.pages(path), names, self.scheduler, self.caller)
            async for path in self.one_by_one(paths)
        ]

    async def one_by_one(self, paths: Sequence[Path]) -> AsyncIterator[Path]:
        """For files that a model reads. It shows the progress."""
        if len(paths) > MOST_READ:
            raise ToolError(f"That would read {len(paths):,} files, and one job reads up to {MOST_READ}.")
        for done, path in enumerate(paths):
            self.caller.emit(Progress(f"Reading {path.name} ({done + 1} of {len(paths)})", done / len(paths)))
            yield path

    async def ask(self, entry: str, text: str, pattern: str) -> str:
        async def complete(assignment: Assignment) -> str:
            return await assignment.complete(
                opening(f"reading.{entry}"), text, Shape(pattern=pattern), _TOKENS
            )

        return await self.scheduler.run(Task.ACT, self.caller, complete)

    async def _start(self, path: Path) -> str:
        if path not in self._starts:
            pages = await self.pages(path) if is_document(path.name) else []
            self._starts[path] = "\n".join(pages)[:_DATED_WITHIN]
        return self._starts[path]
