"""Writing, appending to and deleting files in granted folders, and undoing that."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.encodings import decode
from mindloft.core.errors import AmbiguousError, ToolError
from mindloft.core.language import speaking, tr
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import DiffWidget, FileWidget, Widget
from mindloft.memory.picking import Candidate, best_fits
from mindloft.memory.readers.formats import OLD_OFFICE, RICH
from mindloft.specialists.builtin.file_changes import FileChanges, undoing
from mindloft.specialists.builtin.file_steps import Step, contents
from mindloft.specialists.builtin.places import Places, lacks_folder, shown
from mindloft.specialists.builtin.text_files import TextFile

_NOT_TEXT = {
    *RICH,
    *OLD_OFFICE,
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".ico"),
    *(".mp3", ".wav", ".flac", ".ogg", ".m4a", ".mp4", ".mov", ".mkv", ".webm"),
    *(".zip", ".gz", ".tar", ".7z", ".sqlite", ".exe"),
}
"""Not even a new file of these kinds is written. Any other that exists is judged by what it holds."""

_Verb = Literal["wrote", "added to", "took a line out of", "deleted"]


class Write(Parameters):
    """Create a text file, or replace all that is in it."""

    path: str
    content: str


class Append(Parameters):
    """Add a line of text to the end of a file, keeping what is there."""

    path: str
    content: str


class RemoveLine(Parameters):
    """Take one entry out of a file that is a list."""

    path: str
    line: Annotated[str, Meta(pattern=r"\w", description="Some of its words")]


class Delete(Parameters):
    """Delete a file."""

    path: str


class Undo(Parameters):
    """Undo the last change that was made to a file."""

    change: Annotated[int | None, about("Leave out for the latest")] = None


def _rewritten(name: str, before: bytes | None, content: str) -> bytes:
    return TextFile.read(name, before or b"").rewritten(content)


def _appended(name: str, before: bytes | None, content: str) -> bytes:
    return TextFile.read(name, before or b"").appended(content)


def _without_line(name: str, before: bytes | None, words: str) -> bytes:
    if before is None:
        raise ToolError(Phrase("There is no file “{name}”.", name=name))
    file = TextFile.read(name, before)
    lines = file.lines
    filled = [Candidate(n, line, (line.strip(),)) for n, line in enumerate(lines) if line.strip()]
    numbers = [fit.item for fit in best_fits(words, filled)]
    if not numbers:
        raise ToolError(Phrase("No line of {name} fits “{words}”.", name=name, words=words))
    if len(numbers) > 1:
        raise AmbiguousError("line", [lines[number].strip() for number in numbers])
    return file.rewritten("".join(f"{line}\n" for n, line in enumerate(lines) if n != numbers[0]))


def _confirmation(verb: _Verb, name: str) -> str:
    return {
        "wrote": tr("I wrote {name}.", name=name),
        "added to": tr("I added to {name}.", name=name),
        "took a line out of": tr("I took a line out of {name}.", name=name),
        "deleted": tr("I deleted {name}.", name=name),
    }[verb]


def _undone(name: str, *, was_new: bool) -> str:
    return tr("I removed {name}, which I had made." if was_new else "I put {name} back as it was.", name=name)


def _difference(name: str, before: bytes, after: bytes) -> DiffWidget:
    return DiffWidget.of(name, decode(before), decode(after))


@dataclass(frozen=True)
class FileWriting:
    places: Places
    changes: FileChanges
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)

    def tools(self) -> list[Tool]:
        traits: dict[str, Any] = {"effect": "write", "lacks": lacks_folder}
        to_text: dict[str, Any] = traits | {
            "check": lambda arguments, context: self._text_file(arguments["path"], context),
            "composed": ("content",),
        }
        return [
            declare(
                "write_file",
                Write,
                self.write,
                "files",
                examples="Save, write, store or put the result, text or answer in, into or to a file. "
                "Make, create or overwrite a new file called notes.txt.",
                **to_text,
            ),
            declare(
                "append_file",
                Append,
                self.append,
                "files",
                examples="Append or add a line, row or note to a file.",
                **to_text,
            ),
            declare("remove_line", RemoveLine, self.remove_line, "files", **to_text),
            declare(
                "delete_file",
                Delete,
                self.delete,
                "files",
                check=lambda arguments, context: self._deletable(arguments["path"], context),
                examples="Delete, remove, erase or trash it.",
                **traits,
            ),
            declare(
                "undo_file_change",
                Undo,
                self.undo,
                "files",
                examples="Undo that. Revert, restore or put it back.",
                **traits,
            ),
        ]

    async def write(self, given: Write, context: RunContext) -> Result:
        path = self._text_file(given.path, context)
        return await self._change(
            path, lambda old: _rewritten(path.name, old, given.content), "wrote", context
        )

    async def append(self, given: Append, context: RunContext) -> Result:
        path = self._text_file(given.path, context)
        return await self._change(
            path, lambda old: _appended(path.name, old, given.content), "added to", context
        )

    async def remove_line(self, given: RemoveLine, context: RunContext) -> Result:
        path = self._text_file(given.path, context)
        return await self._change(
            path, lambda old: _without_line(path.name, old, given.line), "took a line out of", context
        )

    async def delete(self, given: Delete, context: RunContext) -> Result:
        return await self._change(self._deletable(given.path, context), lambda _: None, "deleted", context)

    async def undo(self, given: Undo, context: RunContext) -> Result:
        steps = await self.changes.find(given.change, context.chat_id)
        await asyncio.to_thread(self._check_places, steps, context)
        await self.changes.undo(steps)
        step, *others = [step for step in steps if step.kind != "folder"] or steps
        if others:
            words = Phrase("I put {count} files back as they were.", count=f"{len(others) + 1:,}")
            return Result(str(words), answer=words.translated())
        name = shown(step.source if step.kind == "move" and step.source else step.path, context)
        was_new = step.before is None and step.kind in ("write", "copy")
        with speaking("en"):
            text = _undone(name, was_new=was_new)
        return Result(text, answer=_undone(literal(name), was_new=was_new))

    def _check_places(self, steps: list[Step], context: RunContext) -> None:
        for path in (path for step in steps for path in (step.path, step.source) if path):
            if self.places.locate(str(path), context) != path:
                raise ToolError(f"{path.name} now leads somewhere else.")

    async def _change(
        self, path: Path, make: Callable[[bytes | None], bytes | None], verb: _Verb, context: RunContext
    ) -> Result:
        async with self._one_at_a_time:
            before = await asyncio.to_thread(contents, path)
            after = await asyncio.to_thread(make, before)
            number = await self.changes.apply([Step.writing(path, before, after)], context.chat_id)
        name = shown(path, context)
        note = "Deleted" if after is None else "New" if before is None else "Changed"
        widgets: list[Widget] = [FileWidget(str(path), note, number)]
        if after is not None and after != (before or b""):
            widgets.append(await asyncio.to_thread(_difference, name, before or b"", after))
        answer = _confirmation(verb, literal(name))
        return Result(f"{verb.capitalize()} {name}.", name, tuple(widgets), answer, undoing(number))

    def _text_file(self, name: str, context: RunContext) -> Path:
        path = self.places.locate(name, context)
        if path.is_dir():
            raise ToolError(f"“{name}” is a folder. Give a file name.")
        if path.suffix.lower() in _NOT_TEXT:
            raise ToolError(
                f"Only text files can be written, and {path.name} would not open. Try .txt, .md or .csv."
            )
        if path.is_file() and not os.access(path, os.W_OK):
            raise ToolError(Phrase("{name} is read-only.", name=path.name))
        return path

    def _deletable(self, name: str, context: RunContext) -> Path:
        """Only by its exact name, and never through a link, so that what was approved is what goes."""
        path = self.places.locate(name, context)
        if not path.is_file():
            raise ToolError(
                f"“{name}” is a folder, and only files are deleted."
                if path.exists()
                else Phrase("There is no file “{name}”.", name=name)
            )
        self.places.refuse_link(name, context)
        return path
