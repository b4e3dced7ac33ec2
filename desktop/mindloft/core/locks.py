"""A lock on a file, which the system releases if the process dies.

The filelock package takes the same locks, but importing it is a thirtieth of the window's start.
"""

import os
import sys
from pathlib import Path


class FileLock:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: int | None = None

    def acquire(self) -> bool:
        """Returns False at once if someone else holds it."""
        if self._held is None:
            descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
            try:
                self._held = descriptor if _lock(descriptor) else None
            finally:
                if self._held is None:
                    os.close(descriptor)
        return self._held is not None

    def release(self) -> None:
        """The file stays: were it deleted, two processes could each lock a file of that name."""
        if self._held is not None:
            os.close(self._held)
            self._held = None


def _lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
