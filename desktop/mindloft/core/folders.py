"""Where the user's data, the models and our bundled files live."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import platformdirs

from mindloft.core.errors import InputError, StorageError
from mindloft.core.text import format_size

_PACKAGE = Path(__file__).resolve().parents[1]
_BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]
RESOURCES = _BUNDLED / "resources"
MODEL_FACTS = _BUNDLED / "models"
MANUAL = _BUNDLED / "docs"
INSTALLER = _BUNDLED / "installer"
"""It exists only in a checkout."""
MOVED_TO = "moved-to.txt"
_MOST_MOVES = 50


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
        models = os.environ.get("MINDLOFT_MODELS") or cache_folder() / "models"
        return cls(Path(home).expanduser().resolve(), Path(models).expanduser().resolve())

    def followed(self) -> "Folders":
        """Wherever the data folder has been moved to. Raises StorageError if that is out of reach."""
        home = self.home
        for _ in range(_MOST_MOVES):
            try:
                note, home = home / MOVED_TO, Path((home / MOVED_TO).read_text("utf-8").strip())
            except (OSError, ValueError):
                break
            if not home.is_dir():
                raise StorageError(
                    f"Your data was moved to {home}, which is not there. Connect its drive, "
                    f"or delete {note} to start afresh."
                )
        return Folders(home, self.models)

    @property
    def database(self) -> Path:
        return self.home / "mindloft.db"

    @property
    def snapshots(self) -> Path:
        return self.home / "snapshots"

    @property
    def adapters(self) -> Path:
        return self.home / "adapters"

    @property
    def chess(self) -> Path:
        return self.models / "chess"

    @property
    def world(self) -> Path:
        return self.models / "world"

    @property
    def primers(self) -> Path:
        return self.models / "primers"

    @property
    def index(self) -> Path:
        return self.home / "lancedb"

    @property
    def tables(self) -> Path:
        return self.home / "tables"

    @property
    def log(self) -> Path:
        return self.home / "mindloft.log"


def cache_folder() -> Path:
    return platformdirs.user_cache_path("mindloft", False)


def require_room(folder: Path, needed: int) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise StorageError(
            f"The disk is too full: this needs {format_size(needed)}, "
            f"and {format_size(free)} is free in {folder}."
        )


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
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write. One already at ``path`` is replaced only once the new one is whole."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        commit_file(partial, path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        yield file


def commit_file(written: Path, destination: Path) -> None:
    """Move a finished file into place, so that a crash leaves either all of it or none."""
    with written.open("rb+") as file:
        os.fsync(file.fileno())
    written.replace(destination)
