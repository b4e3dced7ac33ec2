"""Calendars that are files. Each is read again whenever it has changed, and never written to."""

import functools
from pathlib import Path

from mindloft.calendars.ics import MOST_BYTES, Contents, read_calendar
from mindloft.core.errors import InputError


def read_file(path: Path) -> Contents:
    """Raises InputError or OSError."""
    if not path.is_file():
        raise InputError(f"There is no calendar file at {path}.")
    status = path.stat()
    return _read(path, status.st_size, status.st_mtime_ns)


@functools.lru_cache(16)
def _read(path: Path, size: int, changed_at: int) -> Contents:
    with path.open("rb") as file:
        return read_calendar(file.read(MOST_BYTES + 1), path.name)
