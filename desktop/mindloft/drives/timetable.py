"""Every trigger that is switched on, reminders among them, and how far each has got."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from mindloft.agents.profiles import Agents
from mindloft.agents.triggers import Cause, Schedule, Trigger
from mindloft.agents.validation import trigger_problems
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.drives.recurrence import moment_of, next_after
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list

Kind = Literal["reminder", "alarm", "timer"]
MOST_REMINDERS = 500


class Progress(Struct, frozen=True):
    """Stored. It starts afresh when the trigger's cause is changed."""

    cause: Cause
    done_until: datetime | None = None
    """On the schedule's wall clock."""
    snoozed_until: float = 0.0
    seen: tuple[str, ...] | None = None
    """The files, or the coming events, that have been dealt with."""


class Bell(Struct, frozen=True):
    """What sort of reminder one is."""

    kind: Kind = "reminder"
    length_s: int = 0
    """Of a timer."""
    left_s: int = 0
    """While a timer is paused."""


@dataclass(frozen=True)
class Armed:
    agent_id: str
    trigger: Trigger
    progress: Progress
    reminder: Bell | None = None
    """A reminder is the user's own, and no part of an agent's form, history or export."""

    @property
    def next_time(self) -> datetime | None:
        cause = self.trigger.cause
        if self.is_paused or not isinstance(cause, Schedule):
            return None
        return next_after(cause, self.progress.done_until)

    @property
    def is_paused(self) -> bool:
        return bool(self.reminder and self.reminder.left_s)

    @property
    def due(self) -> float | None:
        cause, wall = self.trigger.cause, self.next_time
        return (
            max(moment_of(cause, wall), self.progress.snoozed_until)
            if wall and isinstance(cause, Schedule)
            else None
        )


def keep_progress(db: sqlite3.Connection, armed: Armed) -> None:
    """A reminder with no time left is done with."""
    if armed.reminder and not armed.next_time and not armed.is_paused:
        db.execute("DELETE FROM reminders WHERE id = ?", (armed.trigger.id,))
    row = (armed.trigger.id, msgspec.json.encode(armed.progress).decode())
    db.execute("REPLACE INTO trigger_states VALUES (?, ?)", row)


class Timetable(Repository):
    def __init__(self, database: Database, agents: Agents) -> None:
        super().__init__(database)
        self._agents = agents
        self.changed: Notifier[None] = Notifier()
        agents.changed.listen(self.changed.notify)

    async def armed(self) -> list[Armed]:
        agents = await self._agents.all()
        return await self._load(
            [(agent.id, each) for agent in agents for each in agent.triggers if each.enabled]
        )

    async def upcoming(self) -> list[Armed]:
        return sorted((each for each in await self.armed() if each.due), key=lambda each: each.due or 0)

    async def find(self, trigger_id: str) -> Armed:
        if found := next((each for each in await self.armed() if each.trigger.id == trigger_id), None):
            return found
        raise InputError("That has been cancelled, or has already happened.")

    @transaction
    def remind(self, db: sqlite3.Connection, agent_id: str, trigger: Trigger, bell: Bell) -> None:
        for problem in trigger_problems(trigger).values():
            raise InputError(problem)
        row = (trigger.id, agent_id, msgspec.json.encode(trigger).decode(), *astuple(bell))
        db.execute("REPLACE INTO reminders VALUES (?, ?, ?, ?, ?, ?)", row)
        if db.execute("SELECT count(*) FROM reminders").fetchone()[0] > MOST_REMINDERS:
            raise InputError(f"There can be {MOST_REMINDERS} reminders. Cancel some first.")
        self._database.notify_after_commit(self.changed, None)

    async def change(self, armed: Armed, trigger: Trigger) -> None:
        if armed.reminder:
            await self.remind(armed.agent_id, trigger, armed.reminder)
            return
        agent = await self._agents.find(armed.agent_id)
        triggers = tuple(trigger if each.id == trigger.id else each for each in agent.triggers)
        await self._agents.save(replace(agent, triggers=triggers))

    async def cancel(self, armed: Armed) -> None:
        """A reminder is removed. An agent's trigger is only switched off."""
        if not armed.reminder:
            await self.change(armed, replace(armed.trigger, enabled=False))
            return
        key = (armed.trigger.id,)
        await self._database.run(lambda db: db.execute("DELETE FROM reminders WHERE id = ?", key).close())
        self.changed.notify(None)

    @transaction
    def keep(self, db: sqlite3.Connection, armed: Armed) -> None:
        keep_progress(db, armed)
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def _load(self, db: sqlite3.Connection, own: list[tuple[str, Trigger]]) -> list[Armed]:
        found: list[tuple[str, Trigger, Bell | None]] = [
            (agent_id, trigger, None) for agent_id, trigger in own
        ]
        rows = db.execute("SELECT agent_id, body, kind, length_s, left_s FROM reminders ORDER BY rowid")
        for agent_id, body, *bell in rows:
            found.append((agent_id, msgspec.json.decode(body, type=Trigger), Bell(*bell)))
        keys = as_list(trigger.id for _, trigger, _ in found)
        db.execute(f"DELETE FROM trigger_states WHERE NOT id {IN_LIST}", (keys,))
        stored = {
            key: msgspec.json.decode(body, type=Progress)
            for key, body in db.execute("SELECT * FROM trigger_states")
        }

        def progress(trigger: Trigger) -> Progress:
            kept = stored.get(trigger.id)
            return kept if kept and kept.cause == trigger.cause else Progress(trigger.cause)

        return [Armed(agent_id, trigger, progress(trigger), bell) for agent_id, trigger, bell in found]
