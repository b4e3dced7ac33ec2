"""Projects: groups of chats that share instructions. Their files and memories are in long-term memory."""

import sqlite3

from msgspec import Struct
from msgspec.structs import replace

from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction

LONGEST_NAME, LONGEST_INSTRUCTIONS = 60, 4000


class Project(Struct, frozen=True):
    id: str
    name: str
    instructions: str = ""

    @property
    def briefing(self) -> str:
        """What a model is told in each of its chats."""
        return f"This chat is part of the user's project “{self.name}”.\n{self.instructions}".strip()


class Projects(Repository):
    def __init__(self, database: Database, chats_changed: Notifier[str | None]) -> None:
        super().__init__(database)
        self.changed = chats_changed
        """The chats' own, since whatever lists them shows their projects too."""

    @transaction
    def all(self, db: sqlite3.Connection) -> list[Project]:
        return rows.select(db, "projects", Project, "ORDER BY name COLLATE NOCASE")

    @transaction
    def get(self, db: sqlite3.Connection, project_id: str | None) -> Project | None:
        return next(iter(rows.select(db, "projects", Project, "WHERE id = ?", project_id)), None)

    @transaction
    def save(self, db: sqlite3.Connection, project: Project) -> None:
        name, instructions = " ".join(clean(project.name).split()), clean(project.instructions).strip()
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"Give the project a name of up to {LONGEST_NAME} characters.")
        if len(instructions) > LONGEST_INSTRUCTIONS:
            raise InputError(
                f"The instructions can have {LONGEST_INSTRUCTIONS:,} characters, and these have "
                f"{len(instructions):,}. Add longer texts as files."
            )
        known = {other.id: other.name.casefold() for other in rows.select(db, "projects", Project, "")}
        is_new = known.pop(project.id, None) is None
        if name.casefold() in known.values():
            raise InputError(f"There is already a project called “{name}”.")
        (rows.insert if is_new else rows.update)(
            db, "projects", replace(project, name=name, instructions=instructions)
        )
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def move_chat(self, db: sqlite3.Connection, chat_id: str, project_id: str | None) -> None:
        db.execute("UPDATE chats SET project_id = ? WHERE id = ?", (project_id, chat_id))
        self._database.notify_after_commit(self.changed, chat_id)
