"""Saving and removing a project, where that reaches into long-term memory."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mindloft.chats.projects import Project, Projects
from mindloft.memory.long_term import LongTerm
from mindloft.memory.memories import Memory
from mindloft.memory.scopes import of_project
from mindloft.store.erasure import Erasure


@dataclass(frozen=True)
class ProjectContents:
    projects: Projects
    long_term: LongTerm
    erasure: Erasure

    async def files(self, project: Project) -> tuple[Path, ...]:
        return await self.long_term.shelves.paths(of_project(project.id))

    async def memories(self, project: Project) -> list[Memory]:
        scope = of_project(project.id)
        return [memory for memory in await self.long_term.memories.listed() if memory.scope == scope]

    async def save(self, project: Project, was: Sequence[Path], now: Sequence[Path]) -> None:
        """``was`` and ``now`` are its files and folders as the form began, and as it stands."""
        await self.long_term.shelves.check(of_project(project.id), [path for path in now if path not in was])
        await self.projects.save(project)
        await self.long_term.shelves.change(of_project(project.id), was, now)

    async def remove(self, project: Project) -> None:
        """Its memories, and what was read from its files, are erased. Its chats stay, in no project."""

        def remove(db: sqlite3.Connection) -> None:
            for table in ("memories", "documents", "folders", "tables"):
                db.execute(f"DELETE FROM {table} WHERE scope = ?", (of_project(project.id),))
            db.execute("DELETE FROM projects WHERE id = ?", (project.id,))

        try:
            await self.erasure.erase(remove, derived=True)
        finally:
            self.projects.changed.notify(None)
