"""The record of each training: its samples, its loss curve, and how it compared."""

import sqlite3
from collections.abc import Sequence

from msgspec import Struct

from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.thought import Section, Segment
from mindloft.learning.trials import wins
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import Erasure
from mindloft.store.rows import IN_LIST, as_list

NOT_UNTRAINED = (
    "Forgetting a memory, or deleting a chat or a document, does not untrain an adapter. "
    "To be rid of what one has learned, delete it."
)


class Sample(Struct, frozen=True):
    id: str
    training_id: str
    asked: str
    wanted: str
    passages: str = ""
    example_id: str | None = None
    message_id: str | None = None
    document_ids: str = ""
    """It goes when any of these three origins does."""
    held_out: bool = False
    before: str = ""
    after: str = ""

    @property
    def context(self) -> list[Segment]:
        return [Segment(Section.PASSAGES, self.passages)] * bool(self.passages)


class Training(Struct, frozen=True):
    id: str
    agent_id: str
    model_id: str
    at: float
    sources: tuple[str, ...]
    passes: int
    steps: int = 0
    """Settled when it starts."""
    losses: tuple[float, ...] = ()
    before: float | None = None
    after: float | None = None
    adopted_at: float = 0.0
    earlier_model: str = ""
    """The agent's, before this was adopted."""

    @property
    def state(self) -> str:
        if self.before is None or self.after is None:
            return "paused" if self.steps else "ready"
        return "adopted" if self.adopted_at else "won" if wins(self.after, self.before) else "lost"


class Trainings(Repository):
    def __init__(self, database: Database, erasure: Erasure) -> None:
        super().__init__(database)
        self._erasure = erasure
        self.changed: Notifier[Training] = Notifier()

    @transaction
    def of(self, db: sqlite3.Connection, agent_id: str) -> list[Training]:
        """Newest first."""
        return rows.select(db, "trainings", Training, "WHERE agent_id = ? ORDER BY at DESC", agent_id)

    @transaction
    def get(self, db: sqlite3.Connection, training_id: str) -> Training:
        if found := rows.select(db, "trainings", Training, "WHERE id = ?", training_id):
            return found[0]
        raise InputError(f"There is no training with the id “{training_id}”.")

    @transaction
    def adopted(self, db: sqlite3.Connection, training_id: str) -> Training | None:
        found = rows.select(db, "trainings", Training, "WHERE id = ? AND adopted_at", training_id)
        return found[0] if found else None

    @transaction
    def samples(self, db: sqlite3.Connection, training: Training) -> list[Sample]:
        return rows.select(
            db, "training_samples", Sample, "WHERE training_id = ? ORDER BY rowid", training.id
        )

    @transaction
    def add(self, db: sqlite3.Connection, training: Training, samples: Sequence[Sample]) -> None:
        rows.insert(db, "trainings", training)
        rows.insert(db, "training_samples", *samples)
        self._database.notify_after_commit(self.changed, training)

    @transaction
    def update(self, db: sqlite3.Connection, training: Training, *samples: Sample) -> Training:
        rows.update(db, "trainings", training)
        for each in samples:
            rows.update(db, "training_samples", each)
        self._database.notify_after_commit(self.changed, training)
        return training

    @transaction
    def leave_out(self, db: sqlite3.Connection, training: Training, ids: Sequence[str]) -> None:
        if training.steps:
            raise InputError("Its samples cannot be changed once training has begun.")
        db.execute(f"DELETE FROM training_samples WHERE id {IN_LIST}", (as_list(ids),))
        self._database.notify_after_commit(self.changed, training)

    async def erase(self, training: Training) -> None:
        def remove(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM trainings WHERE id = ?", (training.id,))

        await self._erasure.erase(remove, derived=True)
        self.changed.notify(training)
