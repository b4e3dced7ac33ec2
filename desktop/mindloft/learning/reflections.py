"""The record of what reflection did, each piece with the memories behind it. A trigger in the database
removes a piece, and whatever it made, when one of those memories goes.
"""

import sqlite3
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mindloft.drives.inbox import Inbox, Item
from mindloft.memory.memories import Memories, Memory, relink, select
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list

Kind = Literal["merge", "insight", "suggestion"]


class Reflection(Struct, frozen=True):
    id: str
    agent_id: str
    kind: Kind
    at: float
    cites: tuple[str, ...]
    made: str = ""
    """The id of an insight's memory, a suggestion's inbox item, or the duplicate that was merged away."""
    merged: str = ""
    """That duplicate, as JSON."""
    undone: bool = False
    """One that was undone, or failed its test, is kept so that it is not tried again."""


@dataclass(frozen=True)
class Told:
    reflection: Reflection
    text: str
    behind: list[Memory]


class Reflections(Repository):
    def __init__(self, database: Database, memories: Memories, inbox: Inbox) -> None:
        super().__init__(database)
        self._memories = memories
        self._inbox = inbox

    @transaction
    def all(self, db: sqlite3.Connection) -> list[Reflection]:
        return rows.select(db, "reflections", Reflection, "ORDER BY at DESC")

    @transaction
    def told(self, db: sqlite3.Connection) -> list[Told]:
        """Those that stand, newest first."""
        made = "SELECT text FROM memories WHERE id = ?1 UNION SELECT text FROM inbox WHERE id = ?1"
        found = []
        for each in rows.select(db, "reflections", Reflection, "WHERE NOT undone ORDER BY at DESC"):
            row = [_duplicate(each).text] if each.merged else db.execute(made, (each.made,)).fetchone()
            if row:
                found.append(Told(each, row[0], select(db, f"WHERE id {IN_LIST}", as_list(each.cites))))
        return found

    async def keep(self, reflection: Reflection, subject: Memory | Item | None = None) -> None:
        """``subject`` is what it made, or the duplicate to merge away. All happens in one commit, and only
        if every cited memory is still there.
        """
        await self._keep(reflection, subject)
        self._announce()

    async def undo(self, reflection: Reflection) -> None:
        await self._undo(reflection)
        self._announce()

    def _announce(self) -> None:
        self._memories.touch()
        self._inbox.changed.notify(None)

    @transaction
    def _keep(self, db: sqlite3.Connection, reflection: Reflection, subject: Memory | Item | None) -> None:
        if len(select(db, f"WHERE id {IN_LIST}", as_list(reflection.cites))) < len(reflection.cites):
            return
        if isinstance(subject, Memory) and reflection.kind == "merge":
            if not db.execute("DELETE FROM memories WHERE id = ?", (subject.id,)).rowcount:
                return
            reflection = replace(reflection, merged=msgspec.json.encode(subject).decode())
            relink(db, subject.topic)
        elif subject:
            rows.insert(db, "memories" if isinstance(subject, Memory) else "inbox", subject)
        rows.insert(db, "reflections", replace(reflection, made=subject.id) if subject else reflection)

    @transaction
    def _undo(self, db: sqlite3.Connection, reflection: Reflection) -> None:
        undo = "UPDATE reflections SET undone = 1, merged = '' WHERE id = ? AND NOT undone"
        if not db.execute(undo, (reflection.id,)).rowcount:
            return
        if reflection.merged:
            rows.insert(db, "memories", duplicate := _duplicate(reflection))
            relink(db, duplicate.topic)
        else:
            db.execute("DELETE FROM memories WHERE id = ?", (reflection.made,))
            db.execute("DELETE FROM inbox WHERE id = ?", (reflection.made,))


def _duplicate(reflection: Reflection) -> Memory:
    return msgspec.json.decode(reflection.merged, type=Memory)
