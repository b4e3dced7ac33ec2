"""Copies of the database in the data folder: made by themselves, verified, and thinned over time."""

import asyncio
import re
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mindloft.core.errors import StorageError
from mindloft.store.database import Database
from mindloft.store.opening import STAMP, backup_folder, check, connect, copy_database, keep_copy

EVERY_S = 3600
_NEWEST = 2
_PERIODS = {"%Y %j": 3, "%G %V": 3, "%Y %m": 4}
"""The newest backup is kept for each of this many days, weeks and months."""
_SELF_FILLING = (
    "calendars",
    "settings",
    "agents",
    "models",
    "connections",
    "tool_vectors",
    "trigger_states",
    "erasures",
    "message_index",
)
"""Tables that get rows before the user has made anything."""
_NAME = re.compile(r"(\d{8}-\d{6})-(.+)\.db")


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime

    @property
    def when(self) -> str:
        return f"{self.made.day} {self.made:%B %Y, %H:%M}"


def list_backups(database: Path) -> list[Backup]:
    """Newest first."""
    found = []
    for path in backup_folder(database).glob("*.db"):
        with suppress(ValueError):
            if match := _NAME.fullmatch(path.name):
                found.append(Backup(path, datetime.strptime(match[1], STAMP)))
    return sorted(found, key=lambda each: (each.made, each.path.stat().st_mtime), reverse=True)


def holds_anything(backup: Backup) -> bool:
    """Whether it can be read, and holds anything that the user made."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    with suppress(sqlite3.Error, UnicodeDecodeError), closing(connect(backup.path)) as db:
        tables = [name for (name,) in db.execute(query) if not name.startswith(_SELF_FILLING)]
        return any(db.execute(f'SELECT 1 FROM "{name}"').fetchone() for name in tables)
    return False


def latest_sound(database: Path) -> Backup | None:
    """A backup of an empty database is the last resort, however new it is."""
    for backup in sorted(list_backups(database), key=holds_anything, reverse=True):
        with suppress(StorageError):
            if check(backup.path, thoroughly=True):
                return backup
    return None


def surplus(backups: Sequence[Backup]) -> list[Backup]:
    """Periods are counted among those that have a backup, so a long absence thins nothing."""
    kept = set(backups[:_NEWEST])
    for pattern, count in _PERIODS.items():
        newest: dict[str, Backup] = {}
        for each in backups:
            newest.setdefault(each.made.strftime(pattern), each)
        kept.update(list(newest.values())[:count])
    return [each for each in backups if each not in kept]


class Backups:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._making = asyncio.Lock()

    @property
    def due(self) -> bool:
        """Whether the newest is an hour old, and something has changed since."""
        if not (
            backups := [each for each in list_backups(self._database.path) if each.made <= datetime.now()]
        ):
            return True
        changed = self._database.path.stat().st_mtime > backups[0].path.stat().st_mtime
        return changed and time.time() - backups[0].made.timestamp() > EVERY_S

    async def make_if_due(self) -> None:
        if self.due:
            await self.make()

    async def make(self) -> None:
        """Copying holds the database, and verifying does not. A deletion meanwhile takes the copy away."""
        path = self._database.path
        async with self._making:
            partial = await self._database.run(lambda db: copy_database(db, path), atomic=False)
            try:
                await asyncio.to_thread(check, partial, thoroughly=True)
                await self._database.run(lambda _: keep_copy(partial, "automatic"), atomic=False)
            finally:
                partial.unlink(missing_ok=True)
        await self._database.run(lambda _: _thin(path), atomic=False)


def _thin(database: Path) -> None:
    """Empty and unreadable backups are thinned among themselves, so that they never push out a good one."""
    backups = list_backups(database)
    good = [backup for backup in backups if holds_anything(backup)]
    others = [backup for backup in backups if backup not in good]
    for backup in (*surplus(good), *others[_NEWEST:]):
        backup.path.unlink(missing_ok=True)


def back_up_file(database: Path, reason: str) -> None:
    with closing(sqlite3.connect(database)) as db:
        keep_copy(copy_database(db, database), reason)
