"""Moving the data folder. The old one keeps a note of the new place, and writing that note is the move."""

import filecmp
import shutil
from contextlib import suppress
from pathlib import Path

from mindloft.core.errors import InputError, StorageError
from mindloft.core.folders import MOVED_TO, Folders, commit_file, make_private_folder, require_room, writing
from mindloft.store.opening import check

_MOVED_FROM = "moved-from.txt"
"""In the new folder, from the start of a move until the old one has been emptied."""
_RECORDS = ("mindloft.db", "backups", "damaged-*.db")
_THE_REST = (
    "lancedb",
    "snapshots",
    "adapters",
    "mindloft.log*",
    "mindloft.db-journal",
    "archive.partial",
    "restore.partial",
)
_BOOKKEEPING = {
    MOVED_TO,
    _MOVED_FROM,
    "owner.lock",
    "owner.json",
    f".{MOVED_TO}.partial",
    f".{_MOVED_FROM}.partial",
}


def our_files(home: Path) -> list[Path]:
    """The user may have named a folder that holds other things too."""
    return [path for pattern in (*_RECORDS, *_THE_REST) for path in home.glob(pattern)]


def size_of(*paths: Path) -> int:
    total = 0
    for file in (each for path in paths for each in (path, *path.rglob("*"))):
        with suppress(OSError):  # It may have just been deleted.
            total += file.lstat().st_size * file.is_file()
    return total


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def check_destination(folders: Folders, target: Path) -> None:
    if target.is_relative_to(folders.home):
        raise InputError("Choose a folder outside the present data folder.")
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file. Choose a folder.")
    held = {each for each in target.glob("*") if each.name not in _BOOKKEEPING}
    if _came_from(target) == folders.home:  # A move that was cut short.
        held -= set(our_files(target))
    if held:
        raise InputError(f"{target} is not empty. Choose an empty folder, or a new one.")


def move(folders: Folders, target: Path) -> Folders:
    """The database must be closed. Snapshots are only a cache, and stay behind to be deleted."""
    check_destination(folders, target := target.resolve())
    if folders.database.exists():
        check(folders.database)  # This also plays back any journal.
    wanted = [each for each in our_files(folders.home) if each != folders.snapshots]
    require_room(make_private_folder(target), size_of(*wanted))
    with writing(target / _MOVED_FROM) as file:
        file.write(str(folders.home))
    for each in our_files(target):
        remove(each)
    for source in (each for path in wanted for each in (path, *path.rglob("*")) if each.is_file()):
        copy = target / source.relative_to(folders.home)
        copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        commit_file(Path(shutil.copy2(source, copy)), copy)
        if not filecmp.cmp(source, copy, shallow=False):
            raise StorageError(f"The copy of {source.name} differs from it. Nothing was moved.")
    (target / MOVED_TO).unlink(missing_ok=True)  # It may be moving back.
    with writing(folders.home / MOVED_TO) as file:
        file.write(str(target))
    finish_move(target)
    return Folders(target, folders.models)


def finish_move(home: Path) -> None:
    """Empty the folder that ``home`` came from, which would otherwise keep whatever is deleted here."""
    if not (origin := _came_from(home)) or origin == home:
        return
    with suppress(OSError):
        if Path((origin / MOVED_TO).read_text("utf-8")) == home:
            for each in our_files(origin):
                remove(each)
            (home / _MOVED_FROM).unlink()


def _came_from(home: Path) -> Path | None:
    try:
        return Path((home / _MOVED_FROM).read_text("utf-8"))
    except (OSError, ValueError):
        return None
