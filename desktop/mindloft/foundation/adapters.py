"""Trained adapters. The database is their record; the files that llama.cpp loads are copies."""

import sqlite3
from pathlib import Path

from mindloft.core.folders import make_private_folder, replacing
from mindloft.store.database import Database, Repository, transaction


class Adapters(Repository):
    def __init__(self, database: Database, folder: Path) -> None:
        super().__init__(database)
        self._folder = folder

    def place(self, training_id: str, suffix: str) -> Path:
        return make_private_folder(self._folder) / f"{training_id}{suffix}"

    @transaction
    def worn(self, db: sqlite3.Connection, agent_id: str, model_id: str) -> str:
        """The file of the one that this agent adopted last for this model. Empty if there is none."""
        row = db.execute(
            (
                "SELECT id FROM trainings WHERE agent_id = ? AND model_id "
                "= ? AND adopted_at ORDER BY adopted_at DESC"
            ),
            (agent_id, model_id),
        ).fetchone()
        return self._file(db, row[0]) if row else ""

    @transaction
    def file(self, db: sqlite3.Connection, training_id: str) -> str:
        return self._file(db, training_id)

    @transaction
    def keep(self, db: sqlite3.Connection, training_id: str, written: Path) -> None:
        db.execute("REPLACE INTO adapters VALUES (?, ?)", (training_id, written.read_bytes()))

    @transaction
    def sweep(self, db: sqlite3.Connection) -> None:
        """Delete the copies and checkpoints of trainings that are gone."""
        kept = {key for (key,) in db.execute("SELECT id FROM trainings")}
        for path in self._folder.glob("*"):
            if path.stem not in kept:
                path.unlink(missing_ok=True)

    def _file(self, db: sqlite3.Connection, training_id: str) -> str:
        if not (path := self.place(training_id, ".gguf")).exists():
            query = "SELECT gguf FROM adapters WHERE training_id = ?"
            with replacing(path) as partial:
                partial.write_bytes(db.execute(query, (training_id,)).fetchone()[0])
        return str(path)
