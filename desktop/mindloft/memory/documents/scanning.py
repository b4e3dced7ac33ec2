"""Looking at the disk: what a folder holds, and whether a file has changed."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.memory.readers.formats import is_document

MOST_FILES = 20_000
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "venv", "site-packages"}


def stamp_of(path: Path) -> str | None:
    """Changes when the file does. None if it is not there, or is not an ordinary file."""
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return None
    return f"{facts.st_size} {facts.st_mtime_ns}" if stat.S_ISREG(facts.st_mode) else None


@dataclass
class Scan:
    stamps: dict[str, str] = field(default_factory=dict)
    unseen: list[Path] = field(default_factory=list)
    """Folders that could not be listed. Their files are unavailable rather than deleted."""

    def covers(self, path: str) -> bool:
        return not any(Path(path).is_relative_to(folder) for folder in self.unseen)


def scan_folder(root: Path, skip: Path) -> Scan:
    """Hidden files, keys and links are passed over, so nothing outside the folder is ever read."""
    scan = Scan()
    for parent, folders, names in os.walk(
        root, onerror=lambda error: scan.unseen.append(Path(error.filename))
    ):
        if parent == str(root) and not folders and not names and not _looks_ordinary(root):
            scan.unseen.append(root)
        folders[:] = [
            n
            for n in folders
            if not n.startswith(".") and n not in _SKIPPED_FOLDERS and Path(parent, n) != skip
        ]
        for path in (Path(parent, name) for name in names if is_document(name)):
            if clean(str(path)) == str(path) and not path.is_symlink() and (stamp := stamp_of(path)):
                scan.stamps[str(path)] = stamp
        if len(scan.stamps) > MOST_FILES:
            raise InputError(
                f"{root} holds more than {MOST_FILES:,} documents, which is the limit for one folder."
            )
    return scan


def _looks_ordinary(folder: Path) -> bool:
    """Whether an empty folder was emptied, rather than being the place where a drive is usually mounted."""
    mount_places = ("/mnt", "/media", "/run/media", "/Volumes")
    return os.path.ismount(folder) or not any(folder.is_relative_to(place) for place in mount_places)
