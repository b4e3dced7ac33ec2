"""What the user has allowed each agent for good: tools, the hosts that they were shown, and folders."""

import sqlite3
from pathlib import Path

from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.store.database import Database, Repository, transaction


def real_folder(path: Path) -> Path:
    if not path.is_dir():
        raise InputError(f"There is no folder at {path}.")
    return path.resolve()


class Permissions(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.changed: Notifier[None] = Notifier()

    @property
    def own_data(self) -> Path:
        """The folder that holds these permissions, which no grant reaches."""
        return self._database.path.parent

    @transaction
    def grants(self, db: sqlite3.Connection, agent_id: str) -> dict[str, set[str]]:
        """Each tool that is always allowed, with the hosts that it was approved for."""
        found: dict[str, set[str]] = {}
        for tool, host in db.execute("SELECT tool, host FROM grants WHERE agent_id = ?", (agent_id,)):
            found.setdefault(tool, set()).add(host)
        return found

    @transaction
    def grant(self, db: sqlite3.Connection, agent_id: str, tool: str, host: str = "") -> None:
        db.execute("INSERT OR IGNORE INTO grants VALUES (?, ?, ?)", (agent_id, tool, host))
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def revoke(self, db: sqlite3.Connection, agent_id: str, tool: str) -> None:
        db.execute("DELETE FROM grants WHERE agent_id = ? AND tool = ?", (agent_id, tool))
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def folders(self, db: sqlite3.Connection, agent_id: str) -> tuple[Path, ...]:
        rows = db.execute("SELECT path FROM granted_folders WHERE agent_id = ? ORDER BY rowid", (agent_id,))
        return tuple(Path(path) for (path,) in rows)

    @transaction
    def any_folder(self, db: sqlite3.Connection) -> bool:
        return db.execute("SELECT 1 FROM granted_folders LIMIT 1").fetchone() is not None

    @transaction
    def grant_folder(self, db: sqlite3.Connection, agent_id: str, path: Path) -> None:
        db.execute("INSERT OR IGNORE INTO granted_folders VALUES (?, ?)", (agent_id, str(real_folder(path))))
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def revoke_folder(self, db: sqlite3.Connection, agent_id: str, path: Path) -> None:
        drop = "DELETE FROM granted_folders WHERE agent_id = ? AND path IN (?, ?)"
        if not db.execute(drop, (agent_id, str(path), str(path.resolve()))).rowcount:
            raise InputError(f"{path} has not been granted.")
        self._database.notify_after_commit(self.changed, None)
