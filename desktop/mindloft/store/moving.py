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
_MOVING_TO = "moving-to.txt"
"""In the old folder, from the start of a move until it is done or its copy has been removed."""
_MOVED_BACK = "moved-back.txt"
"""What the note in the new folder becomes, if the data has been there before. That renaming is the move."""
UNFINISHED_ARCHIVE = "unfinished-archive.txt"
"""Names the file, outside the data folder, that a backup is being written to."""
_DAMAGED_COPIES = "damaged-*.db"
PARTIAL_FILES = ("archive.partial*", "restore.partial*", ".damaged-*.db.partial")
_RECORDS = ("mindloft.db", "backups", _DAMAGED_COPIES)
_THE_REST = (
    "lancedb",
    "tables",
    "snapshots",
    "adapters",
    "sign-ins",
    "mindloft.log*",
    "mindloft.db-journal",
    UNFINISHED_ARCHIVE,
    *PARTIAL_FILES,
)
_BOOKKEEPING = {
    MOVED_TO,
    _MOVED_FROM,
    _MOVING_TO,
    _MOVED_BACK,
    "owner.lock",
    "owner.json",
    f".{MOVED_TO}.partial",
    f".{_MOVED_FROM}.partial",
    f".{_MOVING_TO}.partial",
}


def our_files(home: Path) -> list[Path]:
    """The user may have named a folder that holds other things too."""
    return [path for pattern in (*_RECORDS, *_THE_REST) for path in home.glob(pattern)]


def damaged_copies(home: Path) -> list[Path]:
    """The databases that a restore set aside. Nothing can be erased from them."""
    return sorted(path for path in home.glob(_DAMAGED_COPIES) if path.stat().st_size)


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
    with suppress(OSError, ValueError):
        abandon_move(folders.home)
    with writing(folders.home / _MOVING_TO) as file:
        file.write(str(target))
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
    if (target / MOVED_TO).exists():
        (target / MOVED_TO).replace(target / _MOVED_BACK)
    with writing(folders.home / MOVED_TO) as file:
        file.write(str(target))
    finish_move(target)
    return Folders(target, folders.models)


def finish_move(home: Path) -> None:
    """Empty the folder that ``home`` came from, which would otherwise keep whatever is deleted here."""
    if not (origin := _came_from(home)) or origin == home:
        return
    with suppress(OSError):
        if (home / _MOVED_BACK).exists():
            with writing(origin / MOVED_TO) as file:
                file.write(str(home))
            (home / _MOVED_BACK).unlink()
        if Path((origin / MOVED_TO).read_text("utf-8")) == home:
            for each in our_files(origin):
                remove(each)
            (origin / _MOVING_TO).unlink(missing_ok=True)
            (home / _MOVED_FROM).unlink()


def abandon_move(home: Path) -> None:
    """Remove the copy made by a move that was cut short. Raises OSError if none was."""
    target = Path((home / _MOVING_TO).read_text("utf-8"))
    moved = (home / MOVED_TO).exists() or (target / _MOVED_BACK).exists()
    if moved or not target.is_dir():  # Its drive may come back.
        return
    opened_since = (target / "owner.lock").exists() and not (target / MOVED_TO).exists()
    if _came_from(target) == home and not opened_since:
        for path in our_files(target):
            remove(path)
        (target / _MOVED_FROM).unlink()
    (home / _MOVING_TO).unlink()


def _came_from(home: Path) -> Path | None:
    try:
        return Path((home / _MOVED_FROM).read_text("utf-8"))
    except (OSError, ValueError):
        return None
