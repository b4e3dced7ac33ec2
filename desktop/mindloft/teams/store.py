"""Where teams, their runs, their messages and the plans that worked are kept."""

import sqlite3
from collections.abc import Sequence

import msgspec

from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.teams.hierarchy.playbook import GLOBAL, Play
from mindloft.teams.records import Run, Said, Team

_MOST_PLAYS = 2000


class Teams(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.live: dict[str, Run] = {}
        """The runs being worked on."""
        self.changed: Notifier[Run | None] = Notifier()

    @transaction
    def all(self, db: sqlite3.Connection) -> list[Team]:
        return [
            msgspec.json.decode(body, type=Team)
            for (body,) in db.execute("SELECT body FROM teams ORDER BY rowid")
        ]

    @transaction
    def save(self, db: sqlite3.Connection, team: Team) -> None:
        team.check()
        row = (team.id, msgspec.json.encode(team).decode())
        db.execute("INSERT INTO teams VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2", row)
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def remove(self, db: sqlite3.Connection, team: Team) -> None:
        db.execute("DELETE FROM teams WHERE id = ?", (team.id,))
        self._database.notify_after_commit(self.changed, None)

    async def runs(self) -> list[Run]:
        """Newest first. One that was under way when the app died is paused."""
        query = "SELECT id, body FROM team_runs ORDER BY rowid DESC"
        stored = await self._database.run(lambda db: db.execute(query).fetchall())
        found = [self.live.get(key) or msgspec.json.decode(body, type=Run) for key, body in stored]
        for run in found:
            if run.goal.state == "working" and run.id not in self.live:
                run.goal.state, run.goal.outcome = "paused", "Mindloft closed while this was under way."
        return found

    async def run(self, run_id: str) -> Run:
        if found := [each for each in await self.runs() if each.id == run_id]:
            return found[0]
        raise InputError(f"No team run has the id “{run_id}”. See: mindloft team list")

    async def record(self, run: Run, said: Sequence[Said] = (), plays: Sequence[Play] = ()) -> None:
        """A step's state, messages and plans go in one commit."""
        await self._record(run, msgspec.json.encode(run).decode(), said, plays)

    @transaction
    def messages(self, db: sqlite3.Connection, run: Run, skip: int = 0) -> list[Said]:
        return rows.select(
            db, "team_messages", Said, "WHERE run_id = ? ORDER BY number LIMIT -1 OFFSET ?", run.id, skip
        )

    @transaction
    def plays(self, db: sqlite3.Connection, run: Run, task: str) -> list[Play]:
        """Every run's global ones, and this run's groups' own."""
        rest = f"WHERE task = ? AND (scope = ? OR run_id = ?) ORDER BY rowid DESC LIMIT {_MOST_PLAYS}"
        return rows.select(db, "team_plans", Play, rest, task, GLOBAL, run.id)

    @transaction
    def _record(
        self, db: sqlite3.Connection, run: Run, body: str, said: Sequence[Said], plays: Sequence[Play]
    ) -> None:
        upsert = "INSERT INTO team_runs VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET body = ?3"
        db.execute(upsert, (run.id, run.goal.chat_id, body))
        rows.insert(db, "team_messages", *said)
        db.executemany(
            "INSERT INTO team_plans VALUES (?, ?, ?, ?, ?, ?)",
            [(run.id, *rows.to_row(each)) for each in plays],
        )
        self._database.notify_after_commit(self.changed, run)
