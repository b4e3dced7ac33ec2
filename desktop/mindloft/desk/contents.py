"""What a job learns from inside files: their text, their topics, and the fields that are asked for."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mindloft.core.errors import ToolError, WorkerError
from mindloft.core.events import Progress
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.core.workers.parent import Worker
from mindloft.desk.fields import Cell, read_fields
from mindloft.foundation.engine import Shape
from mindloft.foundation.notation import literally
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.readers import jobs
from mindloft.memory.readers.formats import is_document
from mindloft.specialists.builtin.reading_files import parse_with

MOST_READ = 500
"""Files in one job, since a model takes seconds over each."""
_GLIMPSE, _TOPIC_TOKENS = 160, 32
_NO_TOPIC = "other"
_ANY_TOPIC = r"[A-Z][a-z]{2,14}( [a-z]{2,14})?"


@dataclass
class Contents:
    """One job's. Close it afterwards."""

    scheduler: Scheduler
    caller: Caller
    _glimpses: dict[Path, str] = field(default_factory=dict)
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
        if path not in self._glimpses:
            pages = await self.pages(path) if is_document(path.name) else []
            self._glimpses[path] = shorten(" ".join(pages), _GLIMPSE)
        return self._glimpses[path]

    async def topics(self, paths: Sequence[Path], given: Sequence[str]) -> list[str]:
        """For each file one of those given, or nothing. With none given, the model names them as it goes."""
        found: list[str] = []
        choices = "|".join(map(literally, [*given, _NO_TOPIC])) if given else _ANY_TOPIC
        async for path in self._each(paths):
            known = given or list(dict.fromkeys(filter(None, found)))
            folders = ", ".join([*known, _NO_TOPIC if given else "or a new one"])
            topic = await self._ask("topic", f"Folders: {folders}", path, choices)
            same = (name for name in known if name.casefold() == topic.casefold())
            found.append(next(same, topic if not given and re.fullmatch(_ANY_TOPIC, topic) else ""))
        return found

    async def about(self, paths: Sequence[Path], subject: str) -> list[bool]:
        return [
            await self._ask("about", f"Wanted: {subject}", path, "yes|no") == "yes"
            async for path in self._each(paths)
        ]

    async def fields(self, paths: Sequence[Path], names: Sequence[str]) -> list[list[Cell]]:
        return [
            await read_fields(await self.pages(path), names, self.scheduler, self.caller)
            async for path in self._each(paths)
        ]

    async def _each(self, paths: Sequence[Path]) -> AsyncIterator[Path]:
        if len(paths) > MOST_READ:
            raise ToolError(f"That would read {len(paths):,} files, and one job reads up to {MOST_READ}.")
        for done, path in enumerate(paths):
            self.caller.emit(Progress(f"Reading {path.name} ({done + 1} of {len(paths)})", done / len(paths)))
            yield path

    async def _ask(self, entry: str, heading: str, path: Path, choices: str) -> str:
        """The model sees the file's name and first words, and says what it is before it chooses."""
        glimpse = await self.glimpse(path)
        text, shape = (
            f"{heading}\n{path.name}\n{glimpse}".strip(),
            Shape(pattern=rf"[^\n:]{{3,40}}: ({choices})"),
        )

        async def ask(assignment: Assignment) -> str:
            return await assignment.complete(opening(f"reading.{entry}"), text, shape, _TOPIC_TOKENS)

        return (await self.scheduler.run(Task.ACT, self.caller, ask)).partition(":")[2].strip()
