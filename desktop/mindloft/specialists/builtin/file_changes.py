"""The journal of changes to files. A job's steps are all committed first, and are undone together."""

import asyncio
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mindloft.core.calls import Invocation
from mindloft.core.errors import ToolError, explain
from mindloft.core.phrases import Phrase
from mindloft.core.text import clean, plural
from mindloft.specialists.builtin.file_steps import Step, is_as_before, make, take_back
from mindloft.store.database import Database, Repository, transaction

KEPT_CHANGES = 100
"""Jobs, whatever their size."""
_COLUMNS = "kind, path, source, before, after_digest, mode, modified, id"


def undoing(job: int) -> tuple[Invocation, ...]:
    return (Invocation("undo_file_change", {"change": job}),)


def _step(row: sqlite3.Row) -> Step:
    kind, path, source, before, *rest = row
    return Step(kind, Path(path), Path(source) if source else None, before, None, *rest)


def _take_back_all(steps: Sequence[Step]) -> dict[int, str]:
    """The reasons for those that could not be, by id."""
    stuck = {}
    for step in reversed(steps):
        try:
            take_back(step)
        except (ToolError, OSError) as error:
            if len(steps) == 1:
                raise
            stuck[step.id] = explain(error)
    return stuck


def _remove_partials(steps: Sequence[Step]) -> None:
    for step in steps:
        with suppress(OSError):
            step.partial.unlink()


class FileChanges(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._one_at_a_time = asyncio.Lock()

    async def apply(self, steps: Sequence[Step], chat_id: str | None) -> int:
        """All of them or, if one fails, none. Returns the job's number."""
        made: list[Step] = []

        def make_all() -> None:
            for step in steps:
                make(step)
                made.append(step)

        async with self._one_at_a_time:
            steps = await self._record(steps, chat_id)
            try:
                await asyncio.to_thread(make_all)
            except (ToolError, OSError):
                stuck = await asyncio.to_thread(_take_back_all, made)
                await self._drop([step.id for step in steps if step.id not in stuck])
                raise
        return steps[0].id

    async def undo(self, steps: Sequence[Step]) -> None:
        """What cannot be put back stays in the journal, and the rest is put back all the same."""
        async with self._one_at_a_time:
            stuck = await asyncio.to_thread(_take_back_all, steps)
            await self._drop([step.id for step in steps if step.id not in stuck])
        if stuck:
            reasons = " ".join(list(stuck.values())[:3])
            raise ToolError(f"All is as it was, but for {plural(len(stuck), 'file')}. {reasons}")

    async def recover(self) -> None:
        """Clear up after a crash: a half-written file, and the record of a write that was never made."""
        if not (writes := await self._writes()):
            return
        await asyncio.to_thread(_remove_partials, writes)
        last, *others = await self.find(writes[-1].id, None)
        with suppress(OSError):
            if not others and last.kind != "twin" and is_as_before(last) and not last.is_in_place:
                await self._drop([last.id])

    @transaction
    def _writes(self, db: sqlite3.Connection) -> list[Step]:
        rows = db.execute(
            "SELECT id, path FROM file_changes WHERE kind NOT IN ('move', 'folder') ORDER BY id"
        )
        return [Step("write", Path(path), id=number) for number, path in rows]

    @transaction
    def find(self, db: sqlite3.Connection, number: int | None, chat_id: str | None) -> list[Step]:
        """A job's steps. With no number, the latest job: this chat's, if it has made any."""
        job = (
            "SELECT job FROM file_changes WHERE ?1 IS NULL OR ?1 IN (job, id) "
            "ORDER BY chat_id IS ?2 DESC, id DESC LIMIT 1"
        )
        rows = db.execute(
            f"SELECT {_COLUMNS} FROM file_changes WHERE job = ({job}) ORDER BY id", (number, chat_id)
        )
        if not (steps := list(map(_step, rows))):
            raise ToolError(Phrase("There is no such change left to undo."))
        return steps

    @transaction
    def author(self, db: sqlite3.Connection, path: Path) -> str | None:
        """The chat whose tool wrote what a file now holds, if one lately did."""
        query = "SELECT chat_id, kind, after_digest FROM file_changes WHERE path = ? ORDER BY id DESC"
        row = db.execute(query, (clean(str(path)),)).fetchone()
        with suppress(OSError):
            return row[0] if row and Step(row[1], path, mark=row[2]).is_in_place else None
        return None

    @transaction
    def _record(self, db: sqlite3.Connection, steps: Sequence[Step], chat_id: str | None) -> list[Step]:
        insert = f"INSERT INTO file_changes ({_COLUMNS}, chat_id) VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?)"
        numbered = []
        for step in steps:
            places = (str(step.path), str(step.source or ""))
            values = (step.kind, *places, step.before, step.mark, step.mode, step.modified, chat_id)
            numbered.append(replace(step, id=db.execute(insert, values).lastrowid or 0))
        db.execute("UPDATE file_changes SET job = ?1 WHERE id >= ?1", (numbered[0].id,))
        jobs = db.execute("SELECT DISTINCT job FROM file_changes ORDER BY job DESC").fetchall()
        db.executemany("DELETE FROM file_changes WHERE job = ?", jobs[KEPT_CHANGES:])
        return numbered

    @transaction
    def _drop(self, db: sqlite3.Connection, numbers: Sequence[int]) -> None:
        db.executemany("DELETE FROM file_changes WHERE id = ?", [(number,) for number in numbers])
