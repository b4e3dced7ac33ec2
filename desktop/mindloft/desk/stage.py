"""The files as they would be after a job's steps so far. Nothing here changes the disk."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase
from mindloft.core.text import format_size
from mindloft.core.tools import RunContext
from mindloft.specialists.builtin.file_steps import Step, contents, digest_of, is_respelling, stamp_of
from mindloft.specialists.builtin.places import Places, shown

MOST_KEPT_BYTES = 200_000_000
_LONGEST_NAME = 255


@dataclass
class Stage:
    """Its methods look at the disk, so call them in a thread."""

    places: Places
    context: RunContext
    steps: list[Step] = field(default_factory=list)
    told: list[str | Phrase] = field(default_factory=list)
    """What was done, a sentence for each call."""
    diverted: dict[Path, Path] = field(default_factory=dict)
    """For a file that an edit would have cost something, the copy that takes its edits."""
    notes: dict[Path, list[str]] = field(default_factory=dict)
    """For a new file, the lines that stand for it in a preview."""
    _first_versions: dict[Path, bytes] = field(default_factory=dict)
    _held: dict[Path, Path | bytes | None] = field(default_factory=dict)
    """By place: the real file that would be there, or new bytes, or nothing."""
    _taken: set[str] = field(default_factory=set)
    """The new places without their letter case, which many disks ignore."""

    def name(self, path: Path) -> str:
        return shown(path, self.context)

    def locate(self, name: str) -> Path:
        return self.places.locate(name, self.context)

    def file(self, name: str) -> Path:
        path = self.locate(name)
        path = path if self._held.get(path) is not None else self.places.existing_file(name, self.context)
        if self.has_lost(path):
            raise ToolError(Phrase("There is no file “{name}”.", name=name))
        return self.diverted.get(path, path)

    def has_lost(self, path: Path) -> bool:
        return path in self._held and self._held[path] is None

    def holds(self, path: Path) -> bool:
        return str(path).casefold() in self._taken or os.path.lexists(path)

    def free(self, path: Path) -> Path:
        """That path, or one with a number after its name."""
        numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
        return next(place for place in chain([path], numbered) if not self.holds(place))

    def real(self, path: Path) -> Path:
        """Where a file's bytes are now."""
        held = self._held.get(path, path)
        if not isinstance(held, Path):
            raise ToolError(f"{path.name} is changed by an earlier step, so that has to be applied first.")
        return held

    def read(self, path: Path) -> bytes:
        held = self._held.get(path)
        return held if isinstance(held, bytes) else contents(self.real(path)) or b""

    def first_version(self, path: Path) -> bytes:
        """What an edited file held before this job, or what the file that it is a copy of did."""
        return self._first_versions[path]

    def edit(self, path: Path, before: bytes, after: bytes) -> None:
        self._first_versions.setdefault(path, before)
        self.notes.pop(path, None)
        self.write(path, after)

    def write(self, path: Path, data: bytes) -> None:
        """Edits of one file, or of a fresh copy, make one step."""
        earlier = next((step for step in self.steps if step.path == path), None)
        if earlier and earlier.kind == "move":
            raise ToolError(f"{path.name} is moved by an earlier step, so that has to be applied first.")
        if earlier:
            self.steps.remove(earlier)
        elif path.exists() and not os.access(path, os.W_OK):
            raise ToolError(Phrase("{name} is read-only.", name=path.name))
        self._add(Step.writing(path, earlier.before if earlier else contents(path), data), data)

    def create(self, path: Path, data: bytes) -> None:
        self._refuse_taken(path)
        self.write(path, data)

    def move(self, source: Path, target: Path) -> None:
        real = self.real(source)
        if not is_respelling(target, real):
            self._refuse_taken(target)
        self._held[source] = None
        self._add(Step("move", target, source, mark=stamp_of(real)), real)

    def copy(self, source: Path, target: Path) -> None:
        self._refuse_taken(target)
        real = self.real(source)
        self._add(Step("copy", target, source, mark=digest_of(real)), real)

    def delete(self, paths: Sequence[Path]) -> None:
        if sum(self.real(path).stat().st_size for path in paths) > MOST_KEPT_BYTES:
            raise ToolError(
                f"That is over {format_size(MOST_KEPT_BYTES)}, too much to keep for undo. Move them instead."
            )
        for path in paths:
            self._add(Step.writing(path, self.read(path), None), None)

    def delete_twin(self, path: Path, kept: Path, digest: str) -> None:
        facts = self.real(path).stat()
        mode = stat.S_IMODE(facts.st_mode)
        self._add(Step("twin", path, kept, mark=digest, mode=mode, modified=facts.st_mtime_ns), None)

    def _refuse_taken(self, path: Path) -> None:
        if len(os.fsencode(path.name)) > _LONGEST_NAME:
            raise ToolError(f"A name can have at most {_LONGEST_NAME} bytes.")
        if self.holds(path):
            raise ToolError(Phrase("That would overwrite {name}.", name=self.name(path)))

    def _add(self, step: Step, held: Path | bytes | None) -> None:
        self._make_folder(step.path.parent)
        self.steps.append(step)
        self._held[step.path] = held
        self._taken.add(str(step.path).casefold())

    def _make_folder(self, folder: Path) -> None:
        if folder.is_dir() or (str(folder).casefold() in self._taken and folder not in self._held):
            return
        self._refuse_taken(folder)
        self._make_folder(folder.parent)
        self.steps.append(Step("folder", folder))
        self._taken.add(str(folder).casefold())
