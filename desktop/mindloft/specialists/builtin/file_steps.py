"""One step on the disk, and the way back. Taking back a step that was never made does nothing."""

import hashlib
import io
import os
import shutil
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase
from mindloft.core.text import format_size

MOST_UNDOABLE_BYTES = 20_000_000

Kind = Literal["write", "move", "copy", "twin", "folder"]
"""A ``twin`` is deleted with no copy kept, since its ``source`` holds the same bytes."""


@dataclass(frozen=True)
class Step:
    kind: Kind
    path: Path
    source: Path | None = None
    before: bytes | None = None
    after: bytes | None = None
    """For a write. With none, the file is deleted. It is not kept in the journal."""
    mark: str | None = None
    """The digest of what is written, copied or deleted as a twin; or the stamp of what is moved."""
    mode: int | None = None
    modified: int | None = None
    """In nanoseconds, for a file that is deleted."""
    id: int = 0

    @classmethod
    def writing(cls, path: Path, before: bytes | None, after: bytes | None) -> "Step":
        mark = None if after is None else hashlib.sha256(after).hexdigest()
        if before is None:
            return cls("write", path, after=after, mark=mark)
        facts = path.stat()
        modified = facts.st_mtime_ns if after is None else None
        return cls("write", path, None, before, after, mark, stat.S_IMODE(facts.st_mode), modified)

    @property
    def partial(self) -> Path:
        """Named after its step, so that the next start can find one that a crash left."""
        return self.path.with_name(f".mindloft-{self.id}.partial")

    @property
    def is_in_place(self) -> bool:
        """Whether the file is as this step left it."""
        return self.mark == (stamp_of if self.kind == "move" else digest_of)(self.path)


def contents(path: Path) -> bytes | None:
    """None if there is no such file."""
    if not path.exists():
        return None
    if not path.is_file():
        raise ToolError(f"{path.name} is not an ordinary file.")
    if path.stat().st_size > MOST_UNDOABLE_BYTES:
        raise ToolError(
            f"{path.name} is over {format_size(MOST_UNDOABLE_BYTES)}, too large to undo a change to."
        )
    return path.read_bytes()


def digest_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    facts = path.stat()
    return f"{facts.st_size} {facts.st_mtime_ns}"


def make(step: Step) -> None:
    """Raises ToolError if the disk is no longer as it was when the step was planned."""
    path = step.path
    if step.kind == "folder":
        path.mkdir(exist_ok=True)
        return
    if not _is_as_planned(step):
        raise ToolError(f"{path.name} has changed since this was worked out, so nothing was done.")
    if step.kind == "move" and step.source:
        shutil.move(step.source, path)
    elif step.kind == "copy" and step.source:
        with step.source.open("rb") as original:
            _put(step, original, step.source)
    elif step.after is None:
        path.unlink()
        _flush_folder(path.parent)
    elif step.after != step.before:
        _put(step, io.BytesIO(step.after))


def _is_as_planned(step: Step) -> bool:
    if not step.source:
        return contents(step.path) == step.before
    if step.kind == "twin":
        return digest_of(step.path) == digest_of(step.source) == step.mark
    if step.kind == "copy":
        return not os.path.lexists(step.path) and digest_of(step.source) == step.mark
    return _is_free(step.path, step.source) and stamp_of(step.source) == step.mark


def is_respelling(path: Path, source: Path) -> bool:
    """Where a disk ignores letter case, a name that differs only in that seems to be taken."""
    return str(path).casefold() == str(source).casefold() and path.exists() and path.samefile(source)


def _is_free(path: Path, source: Path) -> bool:
    return not os.path.lexists(path) or is_respelling(path, source)


def take_back(step: Step) -> None:
    """Raises ToolError where that would lose something."""
    if step.kind == "folder":
        with suppress(OSError):  # It stays if anything else has been put in it.
            step.path.rmdir()
    elif step.kind == "move" and step.source:
        _move_back(step, step.source)
    elif step.kind == "twin" and step.source:
        _restore_twin(step, step.source)
    elif not is_as_before(step):
        if not step.is_in_place:
            raise _changed_again(step.path)
        if step.before is None:
            step.path.unlink()
            _flush_folder(step.path.parent)
        else:
            _put(step, io.BytesIO(step.before))
            _restore_time(step)


def is_as_before(step: Step) -> bool:
    """For a write or a copy."""
    if step.before is None:
        return not os.path.lexists(step.path)
    return digest_of(step.path) == hashlib.sha256(step.before).hexdigest()


def _move_back(step: Step, source: Path) -> None:
    if step.path.is_file() and _is_free(source, step.path):
        source.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(step.path, source)
    elif step.path.is_file() and stamp_of(source) != step.mark:
        raise ToolError(f"Another file is now called {source.name}.")
    elif not source.exists():
        raise ToolError(f"{step.path.name} is no longer where it was put.")


def _restore_twin(step: Step, source: Path) -> None:
    if step.is_in_place:
        return
    if os.path.lexists(step.path):
        raise _changed_again(step.path)
    if digest_of(source) != step.mark:
        raise ToolError(
            f"{step.path.name} was a duplicate of {source.name}, which has since changed or moved."
        )
    with source.open("rb") as original:
        _put(step, original)
    _restore_time(step)


def _changed_again(path: Path) -> ToolError:
    return ToolError(Phrase("{name} has changed again since, so undoing would lose that.", name=path.name))


def _restore_time(step: Step) -> None:
    if step.modified is not None:
        os.utime(step.path, ns=(step.modified, step.modified))


def _put(step: Step, data: IO[bytes], original: Path | None = None) -> None:
    """The file is at every moment the old one or the new. A copy gets the times of its ``original``."""
    path, partial = step.path, step.partial
    path.parent.mkdir(parents=True, exist_ok=True)
    partial.unlink(missing_ok=True)
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            shutil.copyfileobj(data, file)
            file.flush()
            os.fsync(file.fileno())
        _take_on(partial, original or path, step.mode, times=original is not None)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    _flush_folder(path.parent)


def _take_on(partial: Path, model: Path, mode: int | None, *, times: bool) -> None:
    """The group, permissions and extended attributes of ``model``, as far as the disk has such things."""
    with suppress(OSError):
        if sys.platform != "win32":
            os.chown(partial, -1, model.stat().st_gid)
    with suppress(OSError):
        shutil.copystat(model, partial)
        if not times:
            os.utime(partial)
    if mode is not None and stat.S_IMODE(partial.stat().st_mode) != mode:
        with suppress(OSError):
            partial.chmod(mode)


def _flush_folder(folder: Path) -> None:
    """So that a power cut cannot take back a change whose undo copy has gone. Windows cannot open folders."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
