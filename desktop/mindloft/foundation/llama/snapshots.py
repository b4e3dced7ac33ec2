"""Saved model states on disk, so that returning to a chat does not mean reading it again."""

import hashlib
from pathlib import Path

from mindloft.core.folders import make_private_folder

_CAP_BYTES = 2_000_000_000


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


class Snapshots:
    def __init__(self, folder: Path, cap: int = _CAP_BYTES) -> None:
        self._folder = folder
        self._cap = cap

    def path(self, key: str, writer: str, opening: str = "") -> Path:
        """``writer`` names the model file and library: llama.cpp does not check who wrote a state.

        ``opening`` is the text that the sequence starts with.
        """
        middle = f"{_digest(opening)}-" if opening else ""
        return make_private_folder(self._folder) / f"{_digest(key)}-{middle}{_digest(writer)}.state"

    def of(self, key: str, writer: str) -> list[Path]:
        return list(self._folder.glob(f"{_digest(key)}-*{_digest(writer)}.state"))

    def starting_with(self, opening: str, writer: str) -> Path | None:
        """The smallest snapshot of any chat with the same agent, for a new chat to start from."""
        found = self._folder.glob(f"*-{_digest(opening)}-{_digest(writer)}.state")
        return min(found, key=lambda path: path.stat().st_size, default=None)

    def delete(self, key: str | None) -> None:
        """Delete every model's snapshot for ``key``, or with None all snapshots."""
        for path in self._folder.glob("*" if key is None else f"{_digest(key)}-*"):
            path.unlink(missing_ok=True)

    def thin(self) -> None:
        """Delete the oldest snapshots past the cap."""
        total = 0
        for path in sorted(self._folder.glob("*"), key=lambda path: path.stat().st_mtime, reverse=True):
            total += path.stat().st_size
            if total > self._cap:
                path.unlink()
