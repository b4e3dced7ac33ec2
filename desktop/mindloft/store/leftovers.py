"""Copies of the user's data that a crash left half made. They would keep whatever is deleted later."""

from contextlib import suppress
from pathlib import Path

from mindloft.core.folders import Folders
from mindloft.store.moving import PARTIAL_FILES, UNFINISHED_ARCHIVE, abandon_move
from mindloft.store.opening import backup_folder


def clear_leftovers(folders: Folders) -> None:
    """The caller must own the data folder. What cannot be removed now is tried again at the next start."""
    backups = backup_folder(folders.database)
    orphaned_journals = [
        path for path in backups.glob("*.db-journal") if not path.with_suffix(".db").exists()
    ]
    partial_files = [path for pattern in PARTIAL_FILES for path in folders.home.glob(pattern)]
    for path in (*partial_files, *backups.glob("*.partial*"), *orphaned_journals):
        with suppress(OSError):
            path.unlink()
    with suppress(OSError, ValueError):
        _remove_unfinished_archive(folders.home / UNFINISHED_ARCHIVE)
    with suppress(OSError, ValueError):
        abandon_move(folders.home)


def _remove_unfinished_archive(note: Path) -> None:
    partial = Path(note.read_text("utf-8", "surrogateescape"))
    if partial.match(".*.partial"):
        if not partial.parent.is_dir():  # Its drive may come back.
            return
        partial.unlink(missing_ok=True)
    note.unlink()
