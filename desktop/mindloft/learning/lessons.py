"""Lessons: changes to an agent's prompt that won on held-out examples, to be adopted or undone."""

import sqlite3
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.thought import Demonstration
from mindloft.core.widgets import DiffWidget
from mindloft.learning.examples import Examples, demonstrate
from mindloft.learning.trials import labels_of
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction

State = Literal["proposed", "adopted", "undone", "lost"]


class Lesson(Struct, frozen=True):
    id: str
    agent_id: str
    at: float
    instructions: str
    """Added to the persona."""
    nearest: int
    """How many of the examples most like a message are shown with it."""
    scores: tuple[tuple[str, float], ...]
    """Of everything tried. The first is the agent as it was."""
    held_out: int
    state: State

    def taught(self, agent: Agent) -> Agent:
        return replace(agent, persona=f"{agent.persona}\n\n{self.instructions}".strip())

    def diff(self, agent: Agent) -> DiffWidget:
        before = _without(agent.persona, self.instructions)
        recalled = f"\n[The {self.nearest} examples most like each message]" * bool(self.nearest)
        after = self.taught(replace(agent, persona=before)).persona + recalled
        return DiffWidget.of(f"{agent.name}'s instructions", before, after)


def _without(persona: str, instructions: str) -> str:
    return persona.replace(f"\n\n{instructions}", "", 1) if instructions else persona


class Lessons(Repository):
    def __init__(self, database: Database, agents: Agents, examples: Examples) -> None:
        super().__init__(database)
        self._agents = agents
        self._examples = examples
        self.changed: Notifier[None] = Notifier()

    @transaction
    def of(self, db: sqlite3.Connection, agent_id: str) -> list[Lesson]:
        """Newest first."""
        return rows.select(db, "lessons", Lesson, "WHERE agent_id = ? ORDER BY at DESC", agent_id)

    @transaction
    def get(self, db: sqlite3.Connection, lesson_id: str) -> Lesson:
        if found := rows.select(db, "lessons", Lesson, "WHERE id = ?", lesson_id):
            return found[0]
        raise InputError(f"There is no lesson with the id “{lesson_id}”.")

    @transaction
    def save(self, db: sqlite3.Connection, lesson: Lesson) -> None:
        """It replaces any that was not adopted, since that one was scored against another prompt."""
        stale = "id = ? OR (agent_id = ? AND state IN ('proposed', 'lost'))"
        db.execute(f"DELETE FROM lessons WHERE {stale}", (lesson.id, lesson.agent_id))
        rows.insert(db, "lessons", lesson)
        self._database.notify_after_commit(self.changed, None)

    async def adopt(self, lesson: Lesson) -> None:
        if lesson.state != "proposed":
            raise InputError("Only a lesson that has won, and is still proposed, can be adopted.")
        await self._agents.save(lesson.taught(await self._agents.find(lesson.agent_id)))
        await self.save(replace(lesson, state="adopted"))

    async def undo(self, lesson: Lesson) -> None:
        """Whatever else the user has since written in the persona stays."""
        agent = await self._agents.find(lesson.agent_id)
        if lesson.state == "adopted":
            await self._agents.save(replace(agent, persona=_without(agent.persona, lesson.instructions)))
        await self.save(replace(lesson, state="undone"))

    async def nearest(self, agent_id: str) -> int:
        return next((each.nearest for each in await self.of(agent_id) if each.state == "adopted"), 0)

    async def recall(self, agent_id: str, text: str) -> Demonstration:
        if not (count := await self.nearest(agent_id)):
            return Demonstration()
        among = [each for each in await self._examples.of(agent_id) if each.wanted]
        sorting = bool(labels_of([each.wanted for each in among]))
        return demonstrate(await self._examples.nearest(among, text, count), sorting=sorting)
