"""Where the user's data, the models and our bundled files live."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import platformdirs

from mindloft.core.errors import InputError, StorageError

_PACKAGE = Path(__file__).resolve().parents[1]
_BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]
RESOURCES = _BUNDLED / "resources"
MODEL_FACTS = _BUNDLED / "models"


@dataclass(frozen=True)
class Folders:
    home: Path
    models: Path

    @classmethod
    def from_environment(cls, chosen: str | None = None) -> "Folders":
        home = (
            chosen
            or os.environ.get("MINDLOFT_HOME")
            or platformdirs.user_data_path("mindloft", False) / "home"
        )
        models = (
            os.environ.get("MINDLOFT_MODELS") or platformdirs.user_cache_path("mindloft", False) / "models"
        )
        return cls(Path(home).expanduser().resolve(), Path(models).expanduser().resolve())

    @property
    def database(self) -> Path:
        return self.home / "mindloft.db"

    @property
    def snapshots(self) -> Path:
        return self.home / "snapshots"

    @property
    def chess(self) -> Path:
        return self.models / "chess"

    @property
    def primers(self) -> Path:
        return self.models / "primers"

    @property
    def index(self) -> Path:
        return self.home / "lancedb"

    @property
    def log(self) -> Path:
        return self.home / "mindloft.log"


def make_private_folder(path: Path) -> Path:
    """Create ``path`` if need be, and close it to other users."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if mode := path.stat().st_mode & 0o077:
            path.chmod(path.stat().st_mode & ~mode)
    except OSError as error:
        raise StorageError(f"Cannot use the folder {path}: {error.strerror}.") from error
    return path


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """Write a text file for the user. One already at ``path`` is replaced only once the new one is whole."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            yield file
        commit_file(partial, path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def commit_file(written: Path, destination: Path) -> None:
    """Move a finished file into place, so that a crash leaves either all of it or none."""
    with written.open("rb+") as file:
        os.fsync(file.fileno())
    written.replace(destination)
