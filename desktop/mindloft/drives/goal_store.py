"""Where goals and their tasks' results are kept."""

import sqlite3

import msgspec

from mindloft.core.changes import Notifier
from mindloft.drives.goals import ENDED, Goal, Task
from mindloft.drives.monitor import Monitor
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list


class Goals(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.live: dict[str, Goal] = {}
        """Those being worked on. The user's edits go to the very object that the work reads."""
        self.changed: Notifier[Goal] = Notifier()

    async def latest(self, chat_id: str | None) -> Goal | None:
        return next(iter(await self._select("WHERE chat_id = ? ORDER BY rowid DESC LIMIT 1", chat_id)), None)

    async def all(self, *, open_only: bool = False) -> list[Goal]:
        return await self._select(
            f"WHERE NOT state {IN_LIST} ORDER BY rowid DESC", as_list(ENDED * open_only)
        )

    async def save(self, goal: Goal, task: Task | None = None, value: str = "") -> None:
        """A task's result goes in the same commit as the mark that it is done."""
        await self._write(goal, msgspec.json.encode(goal).decode(), task, value)

    async def stop(self, goal: Goal | None, reason: str = "") -> None:
        """For a goal that is not being worked on."""
        if goal and not goal.ended:
            Monitor(goal).end("stopped", reason or goal.outcome)
            await self.save(goal)

    async def pause_abandoned(self) -> None:
        """Those that were being worked on when the app last died."""
        for goal in await self._select("WHERE state = 'working'"):
            goal.state, goal.outcome = "paused", "Mindloft closed while this was under way."
            await self.save(goal)

    @transaction
    def values(self, db: sqlite3.Connection, goal: Goal) -> dict[str, str]:
        """By task."""
        return dict(db.execute("SELECT task_id, text FROM goal_values WHERE goal_id = ?", (goal.id,)))

    async def _select(self, rest: str, *parameters: object) -> list[Goal]:
        query = f"SELECT id, body FROM goals {rest}"
        found = await self._database.run(lambda db: db.execute(query, parameters).fetchall())
        return [self.live.get(key) or msgspec.json.decode(body, type=Goal) for key, body in found]

    @transaction
    def _write(self, db: sqlite3.Connection, goal: Goal, body: str, task: Task | None, value: str) -> None:
        upsert = "INSERT INTO goals VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET state = ?3, body = ?4"
        db.execute(upsert, (goal.id, goal.chat_id, goal.state, body))
        if task:
            db.execute("REPLACE INTO goal_values VALUES (?, ?, ?)", (goal.id, task.id, value))
        if goal.ended:
            db.execute("DELETE FROM goal_values WHERE goal_id = ?", (goal.id,))
        self._database.notify_after_commit(self.changed, goal)
